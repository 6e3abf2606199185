"""A small live model on a clock that tests can move."""

import secrets
from functools import cache

import numpy as np
import pandas as pd
import shapely

from crowdhawkes.live.draft import Draft
from crowdhawkes.live.message import Message
from crowdhawkes.live.store import Store
from crowdhawkes.periods import to_day, to_times
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Area, Settings

MONDAY = int(to_day("2025-03-03"))
NEXT_QUARTER = int(to_day("2025-04-01"))
BIKES, NOISE, CARS, OTHER = range(4)
WEST, EAST = (-40.005, 38.005), (-39.995, 38.005)

SETTINGS = Settings(
    timezone="UTC",
    areas=(
        Area(name="West End", outline=shapely.box(-40.01, 38, -40, 38.01).wkt),
        Area(name="<b>East</b> =1", outline=shapely.box(-40, 38, -39.99, 38.01).wkt),
    ),
    seed_words={
        "Bikes": ("bicycle", "bike", "lock", "rack"),
        "Noise": ("loud", "music", "party", "noise"),
        "Cars": ("car", "window", "smashed", "parked"),
    },
)


class Clock:
    def __init__(self, day=MONDAY):
        self.day = day

    def __call__(self):
        return self.day


@cache
def draft(on_the_real_clock=False):
    return Draft.of(SETTINGS, name="Testville", clock=None if on_the_real_clock else Clock())


def create(home):
    """An empty model. Move its date with ``store.today.day``."""
    draft().create(home)
    return Store.open(home, Clock())


def message(store, cell=0, topic=BIKES, words=(), **changes):
    fields = {"checkout": store.checkout().id, "id": secrets.token_hex(16)}
    return Message(cell=cell, topic=topic, words=list(words), **{**fields, **changes})


def records(days, place=WEST, text="bicycle lock cut"):
    """An agency's reports at these times, which must be in order."""
    lon, lat = np.transpose(place)
    columns = {"row": np.arange(len(days)), "time": to_times(days), "lon": lon, "lat": lat}
    return Reports(pd.DataFrame(columns).assign(text=text))
