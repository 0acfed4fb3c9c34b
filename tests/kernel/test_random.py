import numpy as np
import pytest
from scipy import stats

from sparring import InputError
from sparring.kernel.compile import kernel
from sparring.kernel.random import add_noise, below, draw, stream_key
from sparring.kernel.types import Ints


@kernel
def _draws(key: int, count: int, out: Ints) -> None:
    for index in range(len(out)):
        out[index] = below(key, index, count) if count else draw(key, index)


def noise(key, count):
    values = np.empty(count, np.float32)
    add_noise(np.zeros(count, np.float32), 1.0, key, values)
    return values


def test_draws_are_splitmix64_without_its_lowest_bit():
    out = np.empty(3, np.int64)
    _draws(0, 0, out)
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert out.tolist() == [word >> 1 for word in published]


def test_whole_numbers_are_even():
    out = np.empty(70_000, np.int64)
    _draws(stream_key(1, "test"), 7, out)
    assert stats.chisquare(np.bincount(out)).pvalue > 0.001 and out.max() == 6


@pytest.mark.bounds
def test_noise_is_normal_in_its_body_and_its_tails():
    values = noise(stream_key(1, "test"), 2_000_000)
    edges = np.array([-np.inf, -4, -3.65, *np.linspace(-3, 3, 61), 3.65, 4, np.inf])
    expected = len(values) * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(values, edges)[0], expected).pvalue > 0.001


def test_streams_differ_by_seed_purpose_and_index():
    keys = [stream_key(1, "a"), stream_key(2, "a"), stream_key(1, "b"), stream_key(1, "a", 0)]
    correlations = np.corrcoef([noise(key, 40_000) for key in keys])
    assert np.abs(correlations - np.eye(4)).max() < 0.02  # four standard errors


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, None])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed"):
        stream_key(seed, "test")
