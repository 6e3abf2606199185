import pandas as pd
import pytest
import shapely

from crowdhawkes.reports.cautions import cautions
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from tests.reports.samples import tidy

TIDY = tidy(400)


def quarter(**values):
    """With every fourth report changed."""
    fourth = TIDY.index % 4 == 0
    return TIDY.assign(**{name: TIDY[name].mask(fourth, value) for name, value in values.items()})


def said(frame, **settings):
    return cautions(read_reports(frame), Settings(**settings))


def test_tidy_reports_inside_their_boundary_need_no_caution():
    assert said(TIDY, boundary=shapely.box(-88, 41, -87, 42).wkt) == []


@pytest.mark.parametrize(
    ("frame", "caution"),
    [
        (pd.concat([TIDY, TIDY[::20]]), "20 of the reports (5%) are duplicates"),
        (quarter(lon=-87.6, lat=41.8), "100 reports share one point"),
        (TIDY.assign(time=TIDY["time"].dt.floor("D")), "timed at midnight, so shifts"),
        (quarter(time=TIDY["time"].dt.floor("D")), "(25%) are timed at midnight"),
        (TIDY.assign(time=TIDY["time"].dt.strftime("%F %I:%M")), "AM and PM"),
        (TIDY.assign(time=TIDY["time"].dt.strftime("%Y-%m")), "Only the month"),
        (quarter(lon=None), "25% of the rows were skipped"),
        (quarter(category=None), "(25%) have no category"),
        (pd.concat([TIDY, TIDY[:1].assign(time=pd.Timestamp("2020-01-01"))]), "seem to start"),
    ],
)  # fmt: skip
def test_each_flaw_gets_its_own_sentence(frame, caution):
    (sentence,) = said(frame)
    assert caution in sentence


def test_a_boundary_that_misses_the_data_is_named():
    assert (
        "No report lies inside the boundary" in said(TIDY, boundary=shapely.box(0, 0, 1, 1).wkt)[0]
    )
    west = shapely.box(-88, 41, TIDY["lon"].median(), 42).wkt
    assert "(50%) lie outside the boundary" in said(TIDY, boundary=west)[0]
