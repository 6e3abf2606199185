import json

import pytest

from crowdhawkes import InputError, Settings, example_settings

SAVED_AS_VERSION_1 = b"""{
  "version": 1,
  "columns": {"time": "Date", "clock": "Hour", "lon": "X", "lat": "Y", "text": "",
              "category": "Type", "address": null},
  "crs": "EPSG:2913", "timezone": "America/Los_Angeles", "day_first": false, "time_only": false,
  "cell_size": 200.0, "boundary": "POLYGON ((0 0, 1 0, 1 1, 0 0))",
  "areas": [{"name": "North", "outline": "POLYGON ((0 0, 1 0, 1 1, 0 0))", "population": 900.0}],
  "by": "category", "topics": 8, "seed_from": "words", "seed_words": {"Bikes": ["bicycle"]},
  "vectors": null, "groups": {"ROBBERY": "Violence"}, "names": {"Violence": "Harm"},
  "rule": "online", "shifts": [{"name": "A", "start_hour": 6}, {"name": "B", "start_hour": 18}],
  "gaps": [{"start": "2024-02-01T00:00:00", "end": "2024-02-08T00:00:00"}],
  "boxes": 2, "patrol_topics": ["Violence"],
  "struck": [[0.6, 0.2]], "seed": 3, "tile_style": "https://tiles.example/style.json"
}"""


def test_version_1_opens_whole():
    reopened = json.loads(Settings.from_json(SAVED_AS_VERSION_1).to_json())
    assert json.loads(SAVED_AS_VERSION_1).items() <= reopened.items()


def test_saved_settings_open_as_they_were(tmp_path):
    settings = example_settings().change(time="When", names={"Noise": "Bruit à minuit"})
    settings.save(tmp_path / "settings.json")
    assert Settings.load(tmp_path / "settings.json") == settings


def test_a_file_saved_again_by_notepad_opens():
    assert Settings.from_json(b'\xef\xbb\xbf{\r\n"topics": 4}\r\n').topics == 4


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'{"version": 2, "new": 1}', "newer crowdhawkes"),
        (b'{"cellsize": 100}', "cellsize"),
        (b'{"cell_size": -1}', "cell_size"),
        (b'{"gaps": [{"start": "2024-02-01", "end": "2024-01-01"}]}', "end after it starts"),
        (b"\xff\xfe junk", "Invalid JSON"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        Settings.from_json(saved)


def test_two_topics_cannot_share_a_name():
    with pytest.raises(InputError, match="Two topics would be called 'B'"):
        Settings(names={"A": "B"}).shown_names(["A", "B"])
