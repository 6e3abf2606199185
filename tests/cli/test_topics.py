import pandas as pd
from typer.testing import CliRunner

from crowdhawkes.cli.commands.topics import app


def run(tmp_path, columns, *options):
    times = ["2024-01-03", "not a date", "2024-01-01", "2024-01-02"]
    pd.DataFrame({"time": times, **columns}).to_csv(tmp_path / "in.csv", index=False)
    arguments = [str(tmp_path / "in.csv"), "--out", str(tmp_path / "out.csv"), *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return result.stdout, pd.read_csv(tmp_path / "out.csv").to_dict("list")


def test_it_saves_each_used_rows_topic_and_prints_keywords_and_coherence(tmp_path):
    text = ["my bike lock was cut", "bike", "loud music all night", "zzz"]
    seeds = "Bikes: bicycle lock; Noise: loud music"
    printed, saved = run(tmp_path, {"text": text}, "--seed-words", seeds, "--lda")
    assert saved == {"row": [0, 2, 3], "topic": ["Bikes", "Noise", "Other"]}
    assert "Bikes: 1 report, UCI coherence 1.10\n    cut, lock, bike" in printed
    assert "LDA" in printed


def test_without_text_it_lists_the_categories(tmp_path):
    printed, saved = run(tmp_path, {"category": ["Theft", "Theft", "Noise", "Theft"]})
    assert saved["topic"] == ["Theft", "Noise", "Theft"]
    assert "Theft: 2 reports\n" in printed
