"""What the game loop leaves behind: the one record of play that all else reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.games.past import Ending
from sparring.games.rules import Rules
from sparring.kernel.memory import sparse_zeros
from sparring.kernel.structs import Struct
from sparring.kernel.types import (
    Cells,
    FloatRows,
    Floats,
    IndexRows,
    Indices,
    Ints,
    PositionLists,
    Positions,
)
from sparring.players.reporting import POLICY

Packed = dict[str, NDArray[Any]]
"""Some rows of `Trajectories`, without the room that their games left unused."""
_BY_GAME = ("points", "a_seats", "plies", "fingerprints", "endings")
_BY_PLY = ("positions", "rolls", "choices", "was_random", "preferred", "findings")


class Trajectory(NamedTuple):
    """One game, copied out of `Trajectories`."""

    positions: Positions
    rolls: Indices
    choices: Indices
    points: float
    fingerprint: int
    ending: Ending


class Trajectories(Struct):
    """A row for each of some games. Tables by ply have room for every ply, or for none."""

    points: Floats
    """Player A's points; NaN until the game is over."""
    a_seats: Indices
    plies: Ints
    fingerprints: Ints
    """A hash of the game's positions. Its images under the loop's symmetries have the same."""
    endings: Indices
    """An `Ending`."""
    positions: PositionLists
    """The position before each ply, and after the last."""
    rolls: IndexRows
    choices: IndexRows
    """The index of the move among the children, or `PASSED`."""
    was_random: Cells
    """Whether the variant forced a random move among several."""
    preferred: PositionLists
    """Where `was_random` is set, the position that the player would have chosen."""
    findings: FloatRows
    """What a `ReportingMover` found wherever it had a choice: a row for each ply of each game."""

    def game(self, row: int) -> Trajectory:
        plies = self.plies[row]
        return Trajectory(
            self.positions[row, : plies + 1].copy(),
            self.rolls[row, :plies].copy(),
            self.choices[row, :plies].copy(),
            float(self.points[row]),
            int(self.fingerprints[row]),
            Ending(self.endings[row]),
        )

    def _in_use(self, name: str, rows: slice) -> tuple[NDArray[Any], Any]:
        """A view of a table, and the index of its used part. Needs `plies` and `was_random` set."""
        table, plies = getattr(self, name), self.plies[rows]
        if name in _BY_GAME or not table.size:
            return table[rows], ...
        if name == "findings":
            table = table.reshape(len(self.plies), -1, table.shape[1])
        used = np.arange(plies.max() + 1) < plies[:, None] + (name == "positions")
        if name == "preferred":
            used &= self.was_random[rows, : used.shape[1]] > 0
        return table[rows, : used.shape[1]], used

    def packed(self, rows: slice) -> Packed:
        views = {name: self._in_use(name, rows) for name in (*_BY_GAME, *_BY_PLY)}
        return {name: np.array(view[used]) for name, (view, used) in views.items()}

    def unpack(self, packed: Packed, rows: slice) -> None:
        for name in (*_BY_GAME, *_BY_PLY):
            view, used = self._in_use(name, rows)
            view[used] = packed[name]


def new_trajectories(
    games: int, rules: Rules | None = None, *, preferred: bool = False, findings: bool = False
) -> Trajectories:
    """With room for the longest games under `rules`; without `rules`, for the results alone."""
    room, width = (rules.max_plies + 1, len(rules.start)) if rules else (0, 0)
    return Trajectories(
        findings=sparse_zeros(
            (games * room * findings, POLICY + (rules.max_moves if rules else 0)), np.float32
        ),
        points=np.full(games, np.nan, np.float32),
        a_seats=np.zeros(games, np.int32),
        plies=np.zeros(games, np.int64),
        fingerprints=np.zeros(games, np.int64),
        endings=np.zeros(games, np.int32),
        positions=sparse_zeros((games, room, width), np.int8),
        rolls=sparse_zeros((games, room), np.int32),
        choices=sparse_zeros((games, room), np.int32),
        was_random=sparse_zeros((games, room), np.uint8),
        preferred=sparse_zeros((games, room * preferred, width), np.int8),
    )
