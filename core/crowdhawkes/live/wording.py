"""Releases in a resident's words. Names are passed through ``escape``, for pages."""

from collections.abc import Callable

from crowdhawkes.live.releases import Releases
from crowdhawkes.live.trends import FEWEST_WEEKS, RECENT_WEEKS
from crowdhawkes.phrases import counted


def roughly(rate: float) -> str:
    """A noisy rate deserves no more than a whole number."""
    return f"{rate:,.0f}"


def about(rate: float, low: float, high: float) -> str:
    if high < 0.5:
        return "almost none"
    likely = f"likely {roughly(max(low, 0))} to {roughly(high)}"
    return f"{'under 1' if rate < 0.5 else 'about ' + roughly(rate)} a week ({likely})"


def what_changed(releases: Releases, area: int | None, escape: Callable[[str], str] = str) -> str:
    """What is rising or falling beyond noise, in Markdown."""
    names = releases.plan.map.area_names
    where = f" in {escape(names[area])}" if area is not None and len(names) > 1 else ""
    if not releases.unbroken:
        return "Recent weeks are missing, so it is not possible to say what is rising or falling."
    if not releases.can_compare:
        return (
            f"It is too early to say what is rising or falling: that takes {FEWEST_WEEKS} weeks of "
            f"figures, and there {'is' if releases.complete.sum() == 1 else 'are'} "
            f"{counted(releases.complete.sum(), 'week')} so far."
        )
    sentences = [
        f"Reports of **{escape(releases.plan.topics[change.series])}** are "
        f"**{'rising' if change.rising else 'falling'}**{where}: about {roughly(change.recent)} a "
        f"week in the latest {RECENT_WEEKS} weeks, against {roughly(change.before)} before."
        for change in releases.changes(area)
    ]
    return " ".join(sentences) or f"Nothing is rising or falling{where} by more than chance."
