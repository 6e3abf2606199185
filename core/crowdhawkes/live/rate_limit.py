"""How often one sender may report. Addresses are held in memory only, until their window ends."""

import ipaddress
import math
import time

from limits import parse_many
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from crowdhawkes.errors import InputError

IPV6_PREFIX = 56
"""A household is given a whole network of this size, so all of it counts as one sender."""


class RateLimit:
    def __init__(self, rate: str) -> None:
        try:
            self._limits = parse_many(rate)
        except ValueError:
            raise InputError(f"{rate!r} is not a rate such as '20/hour; 40/day'.") from None
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def wait(self, address: str) -> int:
        """Count a report, and return 0; or return the seconds until this sender may report."""
        sender = _sender(address)
        for limit in self._limits:
            if not self._limiter.hit(limit, sender):
                reset = self._limiter.get_window_stats(limit, sender).reset_time
                return max(1, math.ceil(reset - time.time()))
        return 0


def _sender(address: str) -> str:
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> (128 - IPV6_PREFIX))
