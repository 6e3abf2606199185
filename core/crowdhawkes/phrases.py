"""Numbers, dates and lists as a reader would say them."""

from collections.abc import Sequence
from datetime import date


def amount(value: float) -> str:
    """An estimate to the precision that it deserves: 1,204, 38, 3.1 or 0.042."""
    if value >= 9.95:
        return f"{value:,.0f}"
    return f"{value:.2g}" if value >= 1e-4 else "0"


def reports_amount(value: float) -> str:
    """An estimate with its noun: "3.1 reports", but "1 report"."""
    return f"{amount(value)} report{'s' * (amount(value) != '1')}"


def chance(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def counted(count: float, noun: str) -> str:
    """``counted(1, "report")`` is "1 report", and any other count takes an s."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def listed(items: Sequence[str]) -> str:
    """ "a", "a and b" or "a, b and c"."""
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)
