import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.missing.priors import LEWIS
from crowdhawkes.missing.published import sample_as_published
from crowdhawkes.missing.sampler import sample
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.simulate import simulate_branching


@pytest.mark.parametrize(
    "gaps", [[], [(0, 20), (50, 80)], [(10 * i + 5, 10 * i + 9) for i in range(12)]]
)
def test_the_published_steps_and_the_default_ones_find_the_same_posterior(gaps):
    times = simulate_branching(0.5, 0.6, 2, 120, seed=1)["time"]
    for gap in gaps:
        times = times[~times.between(*gap)]
    series = Series(times, (0, 120), gaps)
    published = sample_as_published(series, LEWIS, draws=700).posterior.parameters
    default = sample(series, "constant", LEWIS).parameters
    assert ((published["mean"] - default["mean"]).abs() < 0.25 * default["sd"]).all()
    assert published["sd"].tolist() == pytest.approx(default["sd"].tolist(), rel=0.2)


def test_what_the_slides_do_not_cover_is_refused():
    with pytest.raises(InputError, match="empty gaps"):
        sample_as_published(Series([1.5, 2.25, 7.125], (0, 10), [(2, 3)]))
