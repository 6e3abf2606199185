import geopandas as gpd
import pandas as pd
import pytest
from typer.testing import CliRunner

from crowdhawkes.briefing.patrols import middles
from crowdhawkes.briefing.week import brief
from crowdhawkes.cli import app
from crowdhawkes.errors import InputError
from crowdhawkes.figures.briefing import briefing_html
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from tests.briefing.town import holds, stream, strips


def briefing(*arguments):
    return CliRunner().invoke(app, ["briefing", *arguments], catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.concat([stream(10, (120, 0)), stream(2, (120, 0), (0.2, 0.3))])
    table.assign(time=table["time"].dt.floor("min")).to_csv("town.csv", index=False)
    return tmp_path


def test_saved_settings_give_the_pages_briefing_with_its_strike_outs(folder):
    settings = Settings(areas=strips("West", "East"), boxes=2)
    first = brief(read_reports("town.csv"), settings)
    settings = settings.change(struck=middles(first.boxes[holds(first.boxes, (0.2, 0.3))]))
    settings.save("saved.json")
    done = briefing(
        *("town.csv", "--settings", "saved.json", "--out", "{date}.html", "--out", "boxes.GPKG"),
        *("--changes", "changes.csv", "--hotspots", "spots.geojson", "--shares", "shares.csv"),
    )
    week = brief(first.replay, settings)
    assert (folder / "2025-07-01.html").read_text("utf-8") == briefing_html(week)
    boxes = gpd.read_file("boxes.GPKG")
    assert len(boxes) == 12
    assert not holds(boxes, (0.2, 0.3)).any()
    assert (folder / "changes.csv").read_bytes() == week.export("changes", ".csv")
    assert gpd.read_file("spots.geojson")["status"].to_list() == ["persistent"]
    assert pd.read_csv("shares.csv")["flags_share"].sum() == pytest.approx(1)
    assert "data through 30 June 2025" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "page.pdf"], "Cannot write page.pdf"),
        (["--out", "both.csv", "--changes", "both.csv"], "two tables"),
        (["--shares", "shares.csv"], "need beats"),
        (["--time-only", "--out", "boxes.csv"], "no places"),
        (["--boxes", "0"], "boxes"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(folder, arguments, message):
    with pytest.raises(InputError, match=message):
        briefing("town.csv", "--out", "page.html", *arguments)
    assert [path.name for path in folder.iterdir()] == ["town.csv"]
