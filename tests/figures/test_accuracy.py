import numpy as np
import pandas as pd

from crowdhawkes import fit_hawkes, simulate_hawkes
from crowdhawkes.figures.accuracy import pai_figure, published_figure, rescaling_figure


def test_a_good_fit_stays_in_the_band_that_a_constant_rate_leaves():
    band, fitted, constant = rescaling_figure(fit_hawkes(simulate_hawkes(0.5, 0.5, 2, 2000))).data
    assert np.abs(fitted.y).max() < max(band.y) < np.abs(constant.y).max()


def test_topic_names_stay_text():
    row = {"topic": "<a href='x'>y</a>", "model": "online", "reports": 9}
    results = pd.DataFrame([{**row, "pai": 2, "pai_low": 1, "pai_high": 4}])
    for figure in (pai_figure(results), published_figure(results, results)):
        assert "<" not in figure.data[0].y[0]
        assert (figure.data[0].error_x.arrayminus[0], figure.data[0].error_x.array[0]) == (1, 2)
