"""Random streams without state: a draw is a function of a key and an index.

So results cannot depend on the number of workers, and a checkpoint need store no generator.
Keys are non-negative int64, which keeps unsigned arithmetic inside this module.
"""

import hashlib
import math

import numpy as np

from sparring.errors import check_count
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Doubles, Floats, Ints

MAX_SEED = 2**63 - 1


def stream_key(seed: int, purpose: str, *indices: int) -> int:
    """The key of the stream that `seed` gives to one purpose, such as "match" or "mutation"."""
    check_count("seed", seed, least=0, most=MAX_SEED)
    text = "/".join(map(str, (seed, purpose, *indices)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little") >> 1


@inline
def draw(key: int, index: int) -> int:
    """63 random bits, usable as the key of another stream (SplitMix64: Steele et al. 2014)."""
    bits = np.uint64(key) + (np.uint64(index) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@inline
def uniform(key: int, index: int) -> float:
    """A number in [0, 1)."""
    return (draw(key, index) >> 10) * 2.0**-53


@inline
def below(key: int, index: int, count: int) -> int:
    """A whole number in [0, count)."""
    return int(uniform(key, index) * count)


# The ziggurat of Marsaglia & Tsang (2000): 256 layers of equal area under the normal curve.
_LAYERS, _TAIL_START, _LAYER_AREA = 256, 3.6541528853610088, 0.00492867323399


def _layer_edges() -> Doubles:
    edges = [_LAYER_AREA / math.exp(-0.5 * _TAIL_START**2), _TAIL_START]
    while len(edges) < _LAYERS:
        height = _LAYER_AREA / edges[-1] + math.exp(-0.5 * edges[-1] ** 2)
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


_EDGES = _layer_edges()
_HEIGHTS = np.exp(-0.5 * _EDGES**2)


@inline
def _tail(key: int) -> float:
    index = 0
    while True:
        excess = -math.log1p(-uniform(key, index)) / _TAIL_START
        if -2 * math.log1p(-uniform(key, index + 1)) > excess * excess:
            return _TAIL_START + excess
        index += 2


@inline
def normal(key: int, index: int) -> float:
    """A standard normal number."""
    bits = draw(key, index)
    while True:
        layer = bits & (_LAYERS - 1)
        value = float(((bits >> 10) * 2.0**-52 - 1.0) * _EDGES[layer])
        if abs(value) < _EDGES[layer + 1]:
            return value
        if layer == 0:
            return math.copysign(_tail(bits), value)
        height = _HEIGHTS[layer] + uniform(bits, 0) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-0.5 * value * value):
            return value
        bits = draw(bits, 1)


@kernel
def _draw_each(key: int, first: int, keys: Ints) -> None:
    for index in range(len(keys)):
        keys[index] = draw(key, first + index)


def draws(key: int, indices: range) -> Ints:
    """`draw` at each of the consecutive `indices`, for calling from Python."""
    keys = np.empty(len(indices), np.int64)
    _draw_each(key, indices.start, keys)
    return keys


@kernel
def add_noise(weights: Floats, sigma: float, key: int, noisy: Floats) -> None:
    """Write `weights` plus Gaussian noise of deviation `sigma` into `noisy`."""
    for index in range(len(weights)):
        noisy[index] = weights[index] + sigma * normal(key, index)
