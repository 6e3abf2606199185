"""What a column's name says about its contents.

Patterns are matched against :func:`words`, and mostly without word boundaries, because exports
run words together (``DATEOCCUR``) and shapefiles cut them short (``x_coordina``).
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

Clues = Mapping[str, float]
"""Pattern → how much a match speaks for a role, or against it."""

YEAR = r"year|\byr\b|\bani?o\b|annee|jahr|jaar"
MONTH = r"month|\bmon?\b|\bmes\b|mois|monat|maand"
DAY = r"day|\bdia\b|jour|\btag\b|\bdag\b"
HOUR = r"hour|\bhr\b|(franja )?\bhora(ri[ao])?|heure|stunde|\buur\b|\bora\b"
MINUTE = r"minut[eo]|\bmin\b"
CLOCK = rf"time|tm\b|zeit|tijd|clock|{HOUR}"
DATE = r"date?|dt\b|stamp|fecha|datum|\bdata\b|\bts\b|\b(at|on|when)\b|epoch"
WHEN = rf"{DATE}|{CLOCK}|{YEAR}|{MONTH}|{DAY}|occur|creat|report"

STAGE: Clues = {
    r"occ(ur|\b)|\bocc|ocurr|ocorr|hecho|\bfato|commit|\btat|\bfaits?\b|happen|pleeg": 4,
    r"incident|\binc\b|event|offen[cs]e|crime|crash|collision|accident": 2,
    r"start|begin|\bfr(om)?\b|first|earliest|inicio|debut|anfang|[a-z] ?1\b": 1.5,
    r"report|rpt|\brep\b|receiv|creat|request|open|call|submit|regist|denunc|melde|\bbo\b": -2.5,
    r"dispatch|arriv|scene|enter|entry|approv|publi|coded|arrest": -3,
    r"end\b|\bend|\bto\b|latest|until|\bfin\b|[a-z] ?2\b": -3.5,
    r"updat|modif|edit|clos|clear|resol|\bdb\b|load|\bdue\b|expect|export|extract|dispos": -8,
    r"response|durat|elapsed|delay|zone|week|status|target": -8,
}
"""Which moment of a report's life a time marks. When it happened comes first."""

_BEFORE = r"(\b|geo|gps|data|wgs ?84 ?)"
LONGITUDE = rf"longit[a-z]*|{_BEFORE}(long?|lng)\b(?! (desc|name|text))|\blange(ngrad)?\b|[经経]度"
LATITUDE = rf"latit[a-z]*|{_BEFORE}lat\b|\bbreite(ngrad)?\b|[纬緯]度"
EASTING = r"\b(geo|point|map|utm|coord[a-z]*)?x(\b|co|block|pos)|easting|\beast\b|rechtswert"
NORTHING = r"\b(geo|point|map|utm|coord[a-z]*)?y(\b|co|block|pos)|northing|\bnorth\b|hochwert"
POINT = r"geo|point|punto|coord|locat|locali|position|wkt|shape|gps|lat ?lo?n|lo?ng? ?lat"

_ASIDE = (
    r"locat|\bloc\b|premis|place|weapon|status|outcome|dispos|resol|clear|agency|report type|"
    r"victim|suspect|district|beat|neighbo|area|source|method|priority|shift|weather|street|"
    r"addr|unit|geometry|flag|bias|vehicle|property"
)
CATEGORY: Clues = {
    r"categor|kategor|rubri|\bcat\b": 4,
    r"offen[cs]|ofns|crime|\bcrm|delit|delikt|delict|infraction|straftat|reato|natur|problem": 3,
    r"service name|ucr|nibrs|legend|topic|charge|violation|reason|issue": 2.5,
    r"typ|tipo|class|group|kind|label|\bart\b": 2,
    r"desc|title": 1,
    r"primary|major|main|general|parent|final": 0.5,
    r"complaint|incident|call|event|request": 1,
    r"sub|second|minor|detail|initial|original": -1,
    r"\b(id|key|no|num|number)\b": -4,
    _ASIDE: -6,
}
TEXT: Clues = {
    r"^text[eo]?$|narrat|free ?text|synopsis|relato|sachverhalt": 3,
    r"comment|\bnotes?\b|summary|remark|details|message|story|happened|\bbody\b|observa": 2,
    r"desc|text|beschreib|omschrijv|modus|\bmo\b|context": 1,
    _ASIDE: -4,
}
ADDRESS: Clues = {
    r"addr|adres|direccion|endereco|indirizzo|logradouro": 3,
    r"block|\bblk": 2.5,
    r"intersection|street|strasse|straat|calle|\brue\b|\broad\b": 2,
    r"locat|\bplace\b|lugar|\blieu\b": 1,
    r"cross|[a-z] ?2\b": -1.5,
    r"type|desc|categ|group|census|mail|\bip\b|home|resid|victim|suspect|\bcomp\b|caller": -5,
}

_TRAITS = "age|sex|race|gender"
_DEMOGRAPHIC = re.compile(
    rf"\b(vic|vict|victim|susp|suspect|perp|offender|subject|comp|driver|officer|person|arrestee)?"
    rf"({_TRAITS})(group|range|code)?\b(?! (offen|crime))|gender|ethnic|descent\b|birth|\bdob\b|"
    r"nationality|citizenship|religio|hispanic|racial|sexual orientation|disabilit|"
    r"\b(sexo|sexe|edad|idade|genero|raza|raca|etnia|alter|geschlecht|leeftijd|nacionalidad)\b"
)


@lru_cache(maxsize=10_000)
def words(name: str) -> str:
    """A name as lower-case words without accents: ``FechaCreación_1`` is ``fecha creacion 1``."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)", " ", letters
    )
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def says(name: str, pattern: str) -> bool:
    return re.search(pattern, words(name)) is not None


def weigh(name: str, clues: Clues) -> float:
    return sum(weight for pattern, weight in clues.items() if says(name, pattern))


def stem(name: str, pattern: str = "$") -> str:
    """A name's letters less what ``pattern`` matches: what ``OCC_DATE`` and ``occTime`` share."""
    return re.sub(pattern, "", words(name)).replace(" ", "")


def sibling(name: str, own: str, other: str, header: Iterable[str]) -> str | None:
    """The column named as this one is, but for its part: ``occ_month`` beside ``occ_year``."""
    shared = stem(name, own)
    alike = (c for c in header if says(c, other) and stem(c, f"of (the )?month|{other}") == shared)
    return next((column for column in alike if column != name), None)


def is_demographic(name: str) -> bool:
    """Whether a column describes people. Such columns are never read."""
    return _DEMOGRAPHIC.search(words(name)) is not None
