"""A model's weights as short text, which `unpack` in `encoding.js` reads."""

import dataclasses
import string
from typing import Any

import numpy as np

from sparring.kernel.types import Floats, Ints, Positions
from sparring.models.model import Model

ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_DIGIT_BITS = 5
"""A sixth bit says that a higher digit follows."""
_ERRORS = (1e-4, 3e-4, 1e-3, 2e-3)
"""Limits on how far rounding may change a value. The first that gives short text is used."""
_SHORT = 1_000_000
_FEWEST_BITS, _MOST_BITS = 3, 30


def _digits(multiples: Ints) -> str:
    """0, -1, 1, -2 are written as 0, 1, 2, 3. A run of zeros is a 0, then its length - 1."""
    is_zero = multiples == 0
    kept = np.flatnonzero(~(is_zero & np.append(False, is_zero[:-1])))
    numbers = 2 * np.abs(multiples[kept]) - (multiples[kept] < 0)
    skipped = np.diff(kept, append=len(multiples)) - 1
    runs = np.flatnonzero(numbers == 0)
    numbers = np.insert(numbers, runs + 1, skipped[runs])
    shifts = range(0, max(1, int(numbers.max()).bit_length()), _DIGIT_BITS)
    digits = np.empty((len(numbers), len(shifts)), np.uint8)
    for place, shift in enumerate(shifts):
        rest = numbers >> shift
        digits[:, place] = rest & 31 | (rest > 31) << _DIGIT_BITS
    is_needed = np.ones(digits.shape, bool)
    is_needed[:, 1:] = digits[:, :-1] > 31
    return np.frombuffer(ALPHABET.encode(), np.uint8)[digits[is_needed]].tobytes().decode()


def _step(tensor: Floats, bits: int) -> float:
    return float(np.ldexp(float(np.abs(tensor).max(initial=0) or 1), -bits))


def pack_weights(model: Model, positions: Positions) -> dict[str, dict[str, Any]]:
    """Each tensor, rounded as coarsely as it can be with nearly the same outputs on `positions`."""
    tensors = model.architecture.tensors(model.weights)
    exact = np.column_stack([model.predict(positions), model.outputs(positions)])

    def multiples(tensor: Floats, bits: int) -> Ints:
        return np.asarray(np.rint(tensor.ravel().astype(float) / _step(tensor, bits)), np.int64)

    def error(bits: int) -> float:
        parts = [multiples(tensor, bits) * _step(tensor, bits) for tensor in tensors.values()]
        rounded = dataclasses.replace(model, weights=np.concatenate(parts))
        found = np.column_stack([rounded.predict(positions), rounded.outputs(positions)])
        return float(np.abs(found - exact).max())

    # Each bit halves the error, so one trial tells nearly how many are needed.
    trial = 12
    seen, packed = error(trial), {}
    for allowed in _ERRORS:
        bits = max(_FEWEST_BITS, trial + int(np.ceil(np.log2(max(seen, 1e-9) / allowed))))
        while bits < _MOST_BITS and error(bits) > allowed:
            bits += 1
        packed = {
            name: {"size": t.size, "step": _step(t, bits), "digits": _digits(multiples(t, bits))}
            for name, t in tensors.items()
        }
        if sum(len(str(each["digits"])) for each in packed.values()) <= _SHORT:
            break
    return packed
