from functools import partial

import numpy as np
import pandas as pd
import pytest

from crowdhawkes.missing import families
from crowdhawkes.missing.process import DROPPED
from crowdhawkes.missing.simulate import simulate_branching
from crowdhawkes.missing.validation import Validation, one_chain, validate

brief = partial(one_chain, draws=70)


def test_every_model_passes_with_nothing_and_half_missing():
    result = validate(30, sampler=brief)
    assert result.passed, result.tests
    assert result.tests.groupby(["model", "missing_share"]).ngroups == 6


def test_a_sampler_that_gives_missing_events_no_offspring_is_caught(monkeypatch):
    def childless(events, *rest, right=families.add_families):
        filled = right(events, *rest)
        new = filled[len(events) :]
        new["source"][new["parent"] >= len(events)] = DROPPED
        return filled

    monkeypatch.setattr(families, "add_families", childless)
    assert validate(60, ["temporal"], [0.5], sampler=brief).verdict.startswith("Failed")


@pytest.mark.parametrize(("mean", "sd"), [(0.4, 1), (0, 1.3), (0, 0.75)])
def test_biased_narrow_and_wide_posteriors_all_fail(mean, sd):
    from scipy.stats import norm

    def passes(scores):
        labels = {"model": "temporal", "missing_share": 0, "quantity": "decay"}
        return Validation(pd.DataFrame({"quantile": norm.cdf(scores), **labels})).passed

    scores = norm.ppf((np.arange(200) + 0.5) / 200)
    assert passes(scores)
    assert not passes(mean + sd * scores)


def test_the_simulator_has_the_rates_that_it_was_given():
    events = simulate_branching(2, 0.6, 4, 5000, mark_shares=[0.8, 0.2])
    children = events.query("parent >= 0")
    delays = children["time"].to_numpy() - events["time"][children["parent"]].to_numpy()
    measured = len(events) / 5000, len(children) / len(events), delays.mean(), events["mark"].mean()
    np.testing.assert_allclose(measured, [5, 0.6, 0.25, 0.2], 0.05)
