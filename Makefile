PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.ready
	$(BIN)/crowdhawkes

test: .venv/.ready-for-tests
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.ready-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.ready-for-tests
	$(BIN)/pip install -q -c requirements.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

.venv/.ready: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements.txt -e .
	touch $@

.venv/.ready-for-tests: .venv/.ready
	$(BIN)/pip install -q -c requirements.txt -e '.[dev]'
	touch $@
