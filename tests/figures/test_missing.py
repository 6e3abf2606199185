import pandas as pd

from crowdhawkes.figures.missing import count_histogram, family_trees, mark_bars
from crowdhawkes.figures.posteriors import quantile_histograms, validation_scores
from crowdhawkes.missing.validation import Validation


def test_family_trees_link_each_child_to_its_parent_and_leave_out_lone_events():
    events = pd.DataFrame({"time": [0.0, 1, 2, 3], "parent": [-1, -1, 0, 2]})
    links, recorded, missing = family_trees(events.assign(missing=events["time"] == 2)).data
    assert links.x == (0, 2, None, 2, 3, None)
    assert (list(recorded.x), list(missing.x)) == ([0, 3], [2])
    assert not family_trees(events.assign(parent=-1)).data[0].x


def test_the_chances_of_a_count_sum_to_one_even_if_it_never_varies():
    for draws in ([0] * 8, range(1000)):
        assert round(count_histogram(pd.Series(draws).to_numpy()).data[0].y.sum(), 9) == 1


def test_a_types_name_stays_text():
    marks = pd.DataFrame({"mean": 1, "q05": 1, "q95": 1}, ["<a href='x'>y</a>"])
    assert "<" not in mark_bars(marks).data[0].y[0]


def test_validation_plots_set_a_failing_quantity_apart():
    even = [(rank + 0.5) / 100 for rank in range(100)]
    quantiles = {"quantity": ["decay"] * 100 + ["spread"] * 100, "quantile": even + [0.99] * 100}
    result = Validation(pd.DataFrame({"model": "space-time", "missing_share": 0.5, **quantiles}))
    flat, piled = quantile_histograms(result).data
    assert (round(max(flat.y), 9), round(max(piled.y), 9)) == (1, 10)
    assert len(set(validation_scores(result).data[0].marker.color)) == 2
