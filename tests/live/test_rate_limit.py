import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.live.rate_limit import RateLimit


def test_a_household_is_one_sender_however_many_addresses_it_has():
    limit = RateLimit("2/hour; 5/day")
    assert [limit.wait(f"2001:db8:0:{n}::{n}") > 0 for n in range(3)] == [False, False, True]
    assert limit.wait("2001:db8:1::1") == 0
    waits = [limit.wait(address) for address in ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1")]
    assert waits[:2] == [0, 0] and 3_500 < waits[2] <= 3_600


def test_a_rate_that_cannot_be_read_is_explained():
    with pytest.raises(InputError, match="20/hour"):
        RateLimit("often")
