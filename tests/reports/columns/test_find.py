"""Headers in the manner of many agencies, over simulated values."""

import numpy as np
import pandas as pd
import pytest

from crowdhawkes.reports.columns.find import find_columns
from crowdhawkes.reports.names import is_demographic
from crowdhawkes.settings import Columns
from tests.reports.samples import tidy

TIDY = tidy(60)
RNG = np.random.default_rng(0)


def pick(*options):
    return pd.Series(RNG.choice(options, len(TIDY)))


LATER = TIDY["time"] + pd.Timedelta(hours=30)
VALUES = {
    "stamp": TIDY["time"], "date": TIDY["time"].dt.date, "clock": TIDY["time"].dt.time,
    "military": TIDY["time"].dt.strftime("%H%M"), "hour": TIDY["time"].dt.hour,
    "month": TIDY["time"].dt.strftime("%Y-%m"), "rare": TIDY["time"].where(TIDY.index < 5),
    "later": LATER, "laterdate": LATER.dt.date, "laterclock": LATER.dt.time,
    "lon": TIDY["lon"], "lat": TIDY["lat"], "feet": (TIDY["lat"] * 45_000).round(), "empty": "",
    "point": "(" + TIDY["lat"].astype("str") + ", " + TIDY["lon"].astype("str") + ")",
    "id": 1_700_000_000 + TIDY.index * 977, "number": pick(100, 245, 930, 1415),
    "offence": TIDY["category"], "service": pick("Dumping", "Street light", "Rats", "Tree"),
    "coded": TIDY["category"] + pick(" - FROM A VEHICLE", " - OVER $500", " IN THE FIRST DEGREE"),
    "premise": pick("STREET", "RESIDENCE", "BAR"), "flag": pick("Y", "N"),
    "block": pick("100", "2300", "4500") + pick(" N MAIN ST", " OAK AVE"),
    "story": pick("A man", "My neighbour") + pick(" left", " broke") + " glass in the alley",
}  # fmt: skip

# Each column is NAME=values, and NAME=values>role where it must be given that role.
HEADERS = [
    "Reported=later, Occurred=stamp>time, Updated=later, Long=lon>lon, Lat=lat>lat",
    "CMPLNT_NUM=id, FR_DT=date>time, FR_TM=clock>clock, TO_DT=laterdate, TO_TM=laterclock",
    "Date Rptd=laterdate, Time Rptd=military, DATE OCC=date>time, TIME OCC=military>clock",
    "OCC_DATE=date>time, REPORT_HOUR=hour, OCC_HOUR=hour>clock, LONG_84=lon>lon, LAT_84=lat>lat",
    "Date=date>time, Response Time=number, Time Closed=laterclock, Type=service>category",
    "CodedMonth=month, Start=rare, Received=stamp>time, Event No=id",
    "a=later, b=stamp>time, c=id, d=lat>lat, e=lon>lon, f=offence>category, g=block>address",
    "fecha_inicio=laterdate, fecha_hecho=date>time, hora_hecho=clock>clock, tipo=service>category",
    "time=stamp>time, X=feet, Y=feet, Latitude=lat>lat, Longitude=lon>lon, Location=point",
    "time=stamp>time, Latitude=empty, Longitude=empty, XCoord=feet>lon, YCoord=feet>lat",
    "time=stamp>time, Home Lat=lat, Home Lon=lon, Incident Lat=lat>lat, Incident Lon=lon>lon",
    "time=stamp>time, Primary Type=offence>category, Description=coded, Location Type=premise",
    "time=stamp>time, Crime=number, FlagCrime=flag, Description=coded>category, Blk=block>address",
    "created=stamp>time, service_name=service>category, description=story>text, status_notes=story",
    "When=stamp>time, What=offence>category, What happened?=story>text, Where=block>address",
    "time=stamp>time, LOCATION_DESC=premise, JURISDICTION_CODE=number, Weapon Type=service",
]


@pytest.mark.parametrize("header", HEADERS)
def test_columns_are_found_whatever_their_order_and_case(header):
    columns = [column.replace(">", "=").split("=") for column in header.split(", ")]
    sample = pd.DataFrame({name: VALUES[kind] for name, kind, *_ in columns})
    sample = sample.astype("str").fillna("")
    roles = {role: name for name, _, *marked in columns for role in marked}
    assert find_columns(sample, Columns()) == Columns(**roles)
    if "d" not in sample:  # Unnamed coordinates are told apart by their order alone.
        shouted = sample.iloc[:, ::-1].rename(columns=str.upper)
        assert find_columns(shouted, Columns()) == Columns(
            **{r: n.upper() for r, n in roles.items()}
        )


def test_demographic_columns_are_known_by_name_and_their_lookalikes_are_not():
    people = ["Vict Age", "VIC_AGE_GROUP", "PERPSEX", "CompRace", "Vict Descent", "DOB", "Género"]
    others = ["Agency", "Damage", "Village", "Terrace", "Sex Offense Type", "Essex", "Message"]
    assert [name for name in people + others if is_demographic(name)] == people
