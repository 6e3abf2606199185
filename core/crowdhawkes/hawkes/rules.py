"""The online learning rules, by the names that settings give them."""

from crowdhawkes.hawkes.forecaster import Domain, OnlineForecaster
from crowdhawkes.hawkes.online import OnlineHawkes
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.settings import Rule

RULES: dict[Rule, type[OnlineHawkes | PaperHawkes]] = {"online": OnlineHawkes, "paper": PaperHawkes}


def make_hawkes(rule: Rule, domain: Domain) -> OnlineForecaster:
    return RULES[rule](domain)
