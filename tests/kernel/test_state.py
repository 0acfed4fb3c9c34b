import numpy as np
import pytest

from sparring.kernel.compile import kernel
from sparring.kernel.memory import aligned_zeros
from sparring.kernel.structs import State, Struct, carver
from sparring.kernel.types import Doubles, Scratch


class Total(State):
    count: int
    is_odd: bool
    sum: float


class Sums(State):
    numbers: Doubles
    total: Total


_carve_total, _carve_sums = carver(Total), carver(Sums)


@kernel
def _add_next(sums: Sums) -> None:
    total = sums.total
    total.sum += sums.numbers[total.count]
    sums.numbers[total.count] = total.sum
    total.count, total.is_odd = total.count + 1, not total.is_odd


@kernel
def _accumulate(numbers: Doubles, scratch: Scratch) -> bool:
    sums, scratch = _carve_sums(scratch)
    sums.total, scratch = _carve_total(scratch)
    sums.numbers = numbers
    scratch[:] = 7
    for _ in numbers:
        _add_next(sums)
    return sums.total.is_odd


@pytest.mark.parametrize("count", [4, 5])
def test_fields_start_at_zero_and_keep_what_another_kernel_wrote(count):
    numbers, used = np.arange(count) + 0.5, aligned_zeros((256,), np.uint8)
    used[:] = 255
    expected = numbers.cumsum()
    assert _accumulate(numbers, used) == count % 2
    np.testing.assert_array_equal(numbers, expected)


def test_a_state_that_does_not_fit_is_refused():
    with pytest.raises(MemoryError):
        _accumulate(np.ones(1), aligned_zeros((64,), np.uint8))


class Limits(Struct):
    most: int


@kernel
def _raise_limit(limits: Limits) -> None:
    limits.most += 1


def test_a_struct_stays_frozen():
    with pytest.raises(Exception, match="Limits is frozen"):
        _raise_limit(Limits(most=1))
