import pytest

from crowdhawkes.police_found import is_police_found


@pytest.mark.parametrize("name", ["Drugs", "NARCOTICS", "TRAFFIC STOP", "Liquor Laws", "DUI"])
def test_offences_that_police_find_are_recognised(name):
    assert is_police_found(name)


@pytest.mark.parametrize("name", ["Traffic Collision", "Assault with a Weapon", "Bus stop robbery"])
def test_offences_that_victims_report_are_not(name):
    assert not is_police_found(name)
