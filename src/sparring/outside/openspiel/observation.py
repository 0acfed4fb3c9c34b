"""OpenSpiel's observation tensor as a model's inputs.

The inputs are the tensor for player 0, flattened, and then 1 if player 1 is to move. A cell is one
byte, so an input that can be other than 0 or 1 is rounded to the nearest of `LEVELS`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.games.encoding import CELL_BLOCK, Cell, Encoding, Viewpoint
from sparring.kernel.binding import bind_first
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.types import Cells, Positions
from sparring.outside.openspiel.states import sampled_states

LEVELS = np.concatenate(
    [
        np.arange(-16, -1),
        np.arange(-8, 0) / 8,
        np.arange(96) / 96,
        np.arange(4, 64) / 4,
        np.arange(16, 65),
    ]
)
_ZERO = int(np.searchsorted(LEVELS, 0))
_SMALL_TENSOR = 512


@dataclass(frozen=True, eq=False)
class Observation(Encoding):
    game: Any = None

    def __reduce__(self) -> Any:
        return observation_encoding, (self.game,)


@kernel
def _encode(function: Callback, positions: Positions, cells: Cells) -> None:
    call_python(function.identity, (positions,), cells)


def _graded_inputs(game: Any) -> NDArray[np.bool_]:
    """Which inputs use all of `LEVELS`: those that random play shows to be other than 0 or 1.

    Play may miss some. Levels cost little in a small tensor, so there one such input marks all.
    """
    graded = np.zeros(game.observation_tensor_size(), bool)
    for state in sampled_states(game):
        tensor = np.array(state.observation_tensor(0))
        graded |= (tensor != 0) & (tensor != 1)
    graded |= graded.any() and len(graded) <= _SMALL_TENSOR
    return graded


def observation_encoding(game: Any) -> Encoding:
    """The encoding of `game`, which is an `OpenSpielGame`."""
    states, graded = game.states, np.append(_graded_inputs(game.spiel), False)
    width = ((len(graded) - 1) // CELL_BLOCK + 1) * CELL_BLOCK
    between = (LEVELS[1:] + LEVELS[:-1]) / 2

    def encode(rows: bytes) -> bytes:
        positions = np.frombuffer(rows, np.int8).reshape(-1, states.width)
        values = np.empty((len(positions), len(graded)), np.float32)
        for row, position in zip(values, positions, strict=True):
            row[:-1], row[-1] = states.state(position).observation_tensor(0), position[-1]
        cells = np.zeros((len(positions), width), np.uint8)
        cells[:, : len(graded)] = values > 0.5
        nearest = np.searchsorted(between, values[:, graded])
        cells[:, np.flatnonzero(graded)] = (nearest - _ZERO) % len(LEVELS)
        return cells.tobytes()

    tables = np.array([[0.0], [1.0]]), np.roll(LEVELS, -_ZERO)[:, None]  # byte 0 stands for 0
    return Observation(
        name="observation",
        cells=tuple(
            Cell(byte, tables[is_graded]) for byte, is_graded in enumerate(graded.tolist())
        ),
        encode=bind_first(_encode, callback(encode)),
        viewpoint=Viewpoint.FIRST_SEAT,
        check=game.check_positions,
        game=game,
    )
