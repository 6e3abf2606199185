"""What about a set of reports would mislead, in plain sentences."""

from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings


def cautions(reports: Reports, settings: Settings) -> list[str]:
    """Sentences to show after loading."""
    return [] if reports.has_hours else ["The reports have no time of day."]
