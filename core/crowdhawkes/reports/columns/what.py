"""The columns of words: a narrative, a category and a block address."""

import numpy as np
import pandas as pd

from crowdhawkes.reports import names
from crowdhawkes.reports.columns.trial import best, share
from crowdhawkes.reports.names import weigh

_OFFENCES = (
    r"(?i)theft|larcen|burglar|robber|assault|batter|vandal|fraud|stolen|homicide|drug|narcot|"
    r"trespass|disturb|disorder|arson|mischief|weapon|violen|shoplift|noise|graffiti|pothole|"
    r"\brobo|hurto|furto|roubo|lesion|\bvol\b|diebstahl|einbruch|diefstal|inbraak"
)
_PROSE = r"(?i)\b(?:the|an|was|were|is|my|his|her|they|he|she|that|there|had|has|el|une?|der|het)\b"
_STREET = (
    r"(?i)\b(?:st|street|ave?|avenue|rd|road|bl|blvd|dr|drive|ln|lane|way|pl|ct|hwy|block|blk|"
    r"calle|rua|rue|via|on or near)\b|stra(?:ss|ß)e"
)


def find_text(sample: pd.DataFrame) -> str | None:
    """Narratives are mostly told once, or in sentences. Coded descriptions are neither."""
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        clue, length = weigh(name, names.TEXT), _words(filled)
        if clue < 0 or length < 1 or (not clue and weigh(name, names.ADDRESS) > 0):
            continue
        in_sentences = length >= 5 and share(filled.str.contains(_PROSE)) > 0.4
        # In a short file even coded descriptions are one-offs, so there they must also be long.
        enough = 2 if clue >= 2 else 3 if clue and len(filled) >= 200 else 6
        varied = _one_offs(filled) > 0.6 and length >= enough
        coded = filled.nunique() < 0.05 * len(filled) and share(filled.str.isupper()) > 0.5
        seldom = len(filled) < 0.2 * len(values)
        if clue >= 3 or ((in_sentences or varied) and not coded and not seldom):
            scores[name] = clue + min(length, 20) / 10 + share(values != "")
    return best(scores)


def find_category(sample: pd.DataFrame) -> str | None:
    """A name that says so, values that are offences, and no more of them than one would map."""
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        if len(filled) and names.words(name) == "category":
            return name
        clue, kinds = weigh(name, names.CATEGORY), filled.nunique()
        offences = min(1, share(filled.str.contains(_OFFENCES)) / 0.3)
        is_flag = filled.str.fullmatch(r"(?i)[ynft01]|yes|no|true|false").all()
        if is_flag or (clue < 1 and offences < 0.5) or (kinds > 50 and _one_offs(filled) > 0.8):
            continue
        unwieldy = 0.4 * np.log(kinds) + (kinds < 4)
        codes, empty = _words(filled) < 0.5, share(values == "")
        scores[name] = min(clue, 4.5) + 3 * (offences - codes - empty) - unwieldy
    return best(scores, least=-2)


def find_address(sample: pd.DataFrame) -> str | None:
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        clue, streets = weigh(name, names.ADDRESS), share(filled.str.contains(_STREET))
        plausible = clue >= 2 or (clue >= 0 and streets > (0.3 if clue else 0.7))
        if plausible and _words(filled) >= 0.5:
            numbered = share(filled.str.contains(r"^\d+\w* +\pL"))
            scores[name] = clue + 2 * streets + numbered + 2 * share(values != "")
    return best(scores)


def _words(values: pd.Series) -> float:
    """The mean number of words in a cell."""
    return float(values.str.count(r"\pL{2,}").mean()) if len(values) else 0.0


def _one_offs(values: pd.Series) -> float:
    return share(~values.duplicated(keep=False))
