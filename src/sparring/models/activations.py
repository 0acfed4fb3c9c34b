"""Hidden units' activations, on vectors."""

from typing import Any

from sparring.kernel.compile import inline
from sparring.kernel.vectors import maximum, minimum

ACTIVATIONS = ("logistic", "tanh", "relu")
LOGISTIC, TANH, RELU = range(3)
TOLERANCE = 1e-6
"""How far an approximation here may be from the exact function."""


@inline
def _tanh(x: Any) -> Any:
    # A minimax rational fit on [-8, 8], beyond which tanh is ±1 to within 3e-7.
    x = maximum(minimum(x, 8.0), -8.0)
    square = x * x
    above = ((1.13102019e-05 * square + 0.00293882546) * square + 0.129136391) * square
    below = ((2.42383477e-07 * square + 0.000237028168) * square + 0.0237638176) * square
    return x * (above + 0.999999362) / ((below + 0.462467378) * square + 1.0)


@inline
def activate(sums: Any, activation: int) -> Any:
    if activation == LOGISTIC:
        return 0.5 * _tanh(0.5 * sums) + 0.5
    if activation == TANH:
        return _tanh(sums)
    # Without the addition, LLVM turns an in-place relu into a masked store, which is slow on AMD.
    return maximum(sums + 0.0, 0.0)


@inline
def derivative(units: Any, activation: int) -> Any:
    """The derivative of `activate`, computed from its output `units`."""
    if activation == LOGISTIC:
        return units * (1.0 - units)
    if activation == TANH:
        return 1.0 - units * units
    return minimum(units * 1e30, 1.0)


@inline
def exponential(x: Any) -> Any:
    """Within 3e-6 for x ≤ 0: the series of exp(x/32), squared five times."""
    x = maximum(x, -32.0) * (1 / 32)
    series = ((x * (1 / 720) + 1 / 120) * x + 1 / 24) * x + 1 / 6
    power = ((series * x + 0.5) * x + 1.0) * x + 1.0
    for _ in range(5):
        power = power * power
    return power
