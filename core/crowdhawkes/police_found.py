"""Offences that police mostly find for themselves.

Their reports mark where officers were sent, so a map that counted them would send officers back
to the same places (Lum and Isaac, 2016). Combined maps leave these topics out by default.
"""

import re

_POLICE_FOUND = re.compile(
    r"\b(drugs?|narcotics?|cannabis|marijuana|cocaine|heroin|controlled substances?|paraphernalia"
    r"|(traffic|subject|vehicle|pedestrian|person) stops?|stop (and|&) (search|frisk)"
    r"|(traffic|moving) (violation|offen[cs]e|arrest)s?|dui|dwi|driving under"
    r"|liquor|prostitution|loitering|gambling|warrants?|(area|premises?) checks?"
    r"|weapons? (law|violation|offen[cs]e)s?|possession of weapons?)\b",
    re.IGNORECASE,
)


def is_police_found(topic: str) -> bool:
    """Whether a topic's name is that of such an offence."""
    return bool(_POLICE_FOUND.search(topic.replace("_", " ")))
