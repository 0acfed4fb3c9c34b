"""Two bodies in an open plane compete for a cube, after Sims (1995). Only their controllers evolve.

    first  o        []        o  second
         x = -1    x = 0    x = 1

A body is a disc that drives and steers; the cube is a square that slides without turning. Points
in the plane are complex numbers, and a velocity of 1 is a body's top speed.
"""

import cmath
import functools
import math
from collections.abc import Callable

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.contest import Contest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.random import uniform
from sparring.kernel.types import Floats, Scratch

STEPS, JUDGED_STEPS = 80, 40
RADIUS, HALF_SIDE = 0.15, 0.15
STRIDE = 0.08
"""How far a step moves at top speed."""
DRAG, STIFFNESS, STEERING = 0.2, 5.0, 0.25
SENSES, HIDDEN = 6, 4
N_WEIGHTS = HIDDEN * (SENSES + 3) + 2
"""For each hidden unit its inputs, bias, drive and steering weights; then the two output biases."""
MAX_GRID = 10**6


@inline
def _length(z: complex) -> float:
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@inline
def _squash(x: float) -> float:
    return x / (1 + abs(x))


@inline
def _snap(z: complex, cell: float) -> complex:
    return complex(np.rint(z.real / cell), np.rint(z.imag / cell)) * cell if cell else z


@inline
def _start(key: int, seat: int) -> tuple[complex, complex]:
    """A place and a heading. The second seat's are drawn as the first's, then turned half round."""
    across, along = uniform(key, 3 * seat), uniform(key, 3 * seat + 1)
    heading = cmath.rect(1.0, 2 * math.pi * uniform(key, 3 * seat + 2))
    side = 1.0 - 2 * seat
    return side * complex(0.4 * across - 1.2, along - 0.5), side * heading


@inline
def _control(
    weights: Floats, heading: complex, to_cube: complex, to_rival: complex, velocity: complex
) -> tuple[float, float]:
    """Drive and steering, from -1 to 1. It senses in its own frame: ahead, and to its left."""
    frame = heading.conjugate()
    cube, rival, motion = to_cube * frame, to_rival * frame, velocity * frame
    senses = cube.real, cube.imag, rival.real, rival.imag, motion.real, motion.imag
    drive, steer = np.float64(weights[N_WEIGHTS - 2]), np.float64(weights[N_WEIGHTS - 1])
    for first in range(0, HIDDEN * (SENSES + 3), SENSES + 3):
        total = np.float64(weights[first + SENSES])
        for sense in range(SENSES):
            total += weights[first + sense] * senses[sense]
        unit = _squash(total)
        drive += weights[first + SENSES + 1] * unit
        steer += weights[first + SENSES + 2] * unit
    return _squash(drive), _squash(steer)


@inline
def _turned(heading: complex, steer: float) -> complex:
    """Turned left by 2 atan(STEERING × steer), which needs no trigonometry."""
    tangent = STEERING * steer
    return heading * complex(1 - tangent * tangent, 2 * tangent) * (1 / (1 + tangent * tangent))


@inline
def _spring(gap: complex, reach: float) -> complex:
    """The push along `gap` on something that is nearer than `reach`."""
    distance = _length(gap)
    return gap * (STIFFNESS * (reach - distance) / distance) if 0 < distance < reach else 0j


@inline
def _cube_push(offset: complex) -> complex:
    """The push on a body at `offset` from the cube's centre, away from the cube's nearest point."""
    x = min(max(offset.real, -HALF_SIDE), HALF_SIDE)
    y = min(max(offset.imag, -HALF_SIDE), HALF_SIDE)
    return _spring(offset - complex(x, y), RADIUS)


@kernel
def _simulate(first: Floats, second: Floats, key: int, cell: float) -> float:
    """Sims's margin (d₂ − d₁) / (d₁ + d₂), of the distances to the cube over the last steps."""
    a, a_heading = _start(key, 0)
    b, b_heading = _start(key, 1)
    cube = a_velocity = b_velocity = cube_velocity = 0j
    a_distance = b_distance = 0.0
    for step in range(STEPS):
        a_seen, b_seen, cube_seen = _snap(a, cell), _snap(b, cell), _snap(cube, cell)
        a_drive, a_steer = _control(
            first,
            _snap(a_heading, cell),
            cube_seen - a_seen,
            b_seen - a_seen,
            _snap(a_velocity, cell),
        )
        b_drive, b_steer = _control(
            second,
            _snap(b_heading, cell),
            cube_seen - b_seen,
            a_seen - b_seen,
            _snap(b_velocity, cell),
        )
        if step >= STEPS - JUDGED_STEPS:
            a_distance += _length(cube_seen - a_seen)
            b_distance += _length(cube_seen - b_seen)
        a_push, b_push = _cube_push(a - cube), _cube_push(b - cube)
        shove = _spring(a - b, 2 * RADIUS)
        a_velocity += DRAG * (a_drive * a_heading - a_velocity) + a_push + shove
        b_velocity += DRAG * (b_drive * b_heading - b_velocity) + b_push - shove
        cube_velocity -= DRAG * cube_velocity + (a_push + b_push)
        a_heading, b_heading = _turned(a_heading, a_steer), _turned(b_heading, b_steer)
        a, b = a + STRIDE * a_velocity, b + STRIDE * b_velocity
        cube += STRIDE * cube_velocity
    lead = b_distance - a_distance
    # On a grid the sums can be equal but for the order of their terms.
    return lead / (a_distance + b_distance) if abs(lead) > 1e-9 else 0.0


@functools.cache
def _contest_kernel(grid: int) -> Callable[[Floats, Floats, int, Scratch], float]:
    cell = 2 / grid if grid else 0.0

    def play(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
        return _simulate(first, second, key, cell)

    return kernel(play, key=f"grid{grid}", remake=functools.partial(_contest_kernel, grid))


class Cube(Contest):
    name = "cube"
    version = "1"
    n_weights = N_WEIGHTS

    def __init__(self, grid: int) -> None:
        grid = check_count("grid", grid, least=0, most=MAX_GRID)
        if grid == 1:
            raise InputError("grid must be 0, for none, or at least 2 cells")
        self.parameters = {"grid": grid}
        self.play = _contest_kernel(grid)


def create(grid: int = 0) -> Cube:
    """`grid` is the number of cells between the two starts, or 0 for no grid.

    Everything that is sensed or judged is rounded to that grid.
    """
    return Cube(grid)
