import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import shapely
from typer.testing import CliRunner

from crowdhawkes import Settings, example_city
from crowdhawkes.cli import app
from crowdhawkes.topics.words import builtin_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ADDED_OPTIONS = {
    # These need a network, run for minutes or never end, so only their options are checked.
    **dict.fromkeys(["serve", "fetch", "follow", "report", "validate"], ("--help",)),
    "init": ("--yes",),
    "impute": ("--effort", "0.02"),
}


def examples(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def commands(page):
    script = "".join(examples(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|[ /])crowdhawkes (\w.*)", script, re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROWDHAWKES_HOME", str(tmp_path))
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.fixture(scope="module")
def readers_folder(tmp_path_factory):
    """Simulated reports under each name that the docs use, laid out as their text says."""
    folder = tmp_path_factory.mktemp("docs")
    table = example_city().table.drop(columns="row")[::30]
    for name in ("reports", "export", "la", "2023"):
        table.to_csv(folder / f"{name}.csv", index=False)
    table.to_excel(folder / "2024.xlsx", index=False)
    table.to_parquet(folder / "chicago.parquet")
    table[["time", "text"]].to_csv(folder / "posts.csv", index=False)
    calls = {"date": table["time"], "x": 7_650_000 + table.index, "y": 680_000 + table.index % 999}
    pd.DataFrame(calls | {"CALL GROUPS": table["category"]}).to_csv(folder / "calls.csv")

    days = pd.date_range("1990", "1998", len(table))
    attacks = table[["lon", "lat"]].assign(
        iyear=days.year, imonth=days.month, iday=days.day, attacktype1_txt=table["category"]
    )
    attacks[(days.year != 1993) | (days.day == 1)][::3].to_csv(folder / "colombia.csv", index=False)
    outline = shapely.multipoints(table[["lon", "lat"]]).envelope
    (folder / "colombia.geojson").write_text(shapely.to_geojson(outline))

    vectors = builtin_table().to_keyed_vectors()
    vectors.save_word2vec_format(folder / "GoogleNews-vectors-negative300.bin", binary=True)
    Settings().save(folder / "crowdhawkes-settings.json")
    return folder


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, readers_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(readers_folder)
    monkeypatch.setenv("CROWDHAWKES_HOME", str(tmp_path))
    for words in commands(page):
        added = [option for word in words[:2] for option in ADDED_OPTIONS.get(word, ())]
        result = CliRunner().invoke(app, words + added, catch_exceptions=False)
        assert result.exit_code == 0, (words, result.output)


def test_every_local_link_leads_to_a_file_and_a_heading():
    def anchors(file):
        headings = re.findall(r"^#+ (.+)", file.read_text("utf-8"), re.M)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    links = [
        (page.parent / (target or page.name), anchor)
        for page in PAGES
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        )
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []
