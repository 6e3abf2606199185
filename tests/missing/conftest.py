import numpy as np
import pytest

from crowdhawkes.missing.chain import ADAPT, Chain, Target
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.trace import Trace, posterior_of


@pytest.fixture(scope="session")
def run_chain():
    """A posterior from one chain of a set length."""

    def run(series, draws=300, background="constant", priors=None, seed=0):
        rng = np.random.default_rng(seed)
        trace = Trace(Chain(Target(series, background, priors or Priors()), rng))
        trace.extend(ADAPT + draws)
        return posterior_of([trace], rng)

    return run
