"""A portal as a feed.

A portal cannot be asked what is new: rows are added under old dates, and replacing a dataset
marks every row as changed. So each round downloads the whole window, and record ids tell.
"""

from collections.abc import Callable, Iterator

import numpy as np

from crowdhawkes.errors import InputError
from crowdhawkes.live.feeds.feed import Batch, Cursor, find_id_column, numbered
from crowdhawkes.periods import to_date
from crowdhawkes.reports.portals.portal import Portal

LOOK_BACK = 30
"""Days before the window in which late rows are counted, where a portal cannot count them all."""


class PortalFeed:
    """``first_day`` is where a new feed starts."""

    def __init__(
        self, portal: Portal, first_day: int, window: int, today: Callable[[], int]
    ) -> None:
        self.portal, self.first_day, self.window, self.today = portal, first_day, window, today
        self.name = portal.identity

    def batches(self, cursor: Cursor) -> Iterator[Batch]:
        portal, today = self.portal, self.today()
        id_column = find_id_column(portal.sample, cursor.id_column)
        if not id_column:
            raise InputError("A portal is followed by its record ids. Name them with --id.")
        edge = self.first_day if cursor.edge is None else cursor.edge
        # A day either side covers any difference between the portal's clock and the city's.
        earlier = portal.count_before(to_date(edge - 1))
        start = edge - 1 - (LOOK_BACK if earlier is None else 0)
        rows = portal.download(to_date(min(start, today)), to_date(today + 2))
        days = portal.days(rows)

        def count_before(day: int) -> int:
            floor = day - LOOK_BACK if earlier is None else -np.inf
            return (earlier or 0) + int(((days >= floor) & (days < day)).sum())

        # The edge moves only with a round that is stored, so no pause leaves a hole.
        next_edge = max(edge, today - self.window)
        batch = Batch(
            Cursor(id_column=id_column, edge=next_edge, before_edge=count_before(next_edge))
        )
        if cursor.edge is not None:
            batch.too_late = max(count_before(edge) - cursor.before_edge, 0)
        rows = rows[~(days < edge)]
        if len(rows):
            settings = portal.settings.change(**portal.columns.model_dump(exclude_none=True))
            if reports := batch.read(rows, settings, numbered(rows[id_column])):
                batch.parts.append(reports)
        yield batch
