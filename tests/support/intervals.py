import numpy as np
import pytest
from scipy import stats


def assert_interval_over_seeds(interval, shares):
    """It is Student's, or, where all seeds agree, it still has a width."""
    low, high = interval
    assert low < high
    if len(set(shares)) > 1:
        margins = np.multiply(stats.t.interval(0.95, len(shares) - 1), stats.sem(shares))
        assert interval == pytest.approx(np.clip(np.mean(shares) + margins, 0, 1))
