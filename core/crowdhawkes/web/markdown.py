"""Users' text in Streamlit's Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji and icons are found after escapes are read, so an invisible joiner breaks them up.
_FOUND_LATER = re.compile(r"(:(?=[a-z/+-])|@|\bwww(?=\.))", re.IGNORECASE)


def escape(text: str) -> str:
    """Text that shows as typed in any label, caption or message: no links, images or formatting."""
    one_line = " ".join(text.split())
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATER.sub("\\1\u2060", one_line))
