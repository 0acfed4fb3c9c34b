"""What the game loop leaves behind: the one record of play that all else reads."""

from typing import NamedTuple

import numpy as np

from sparring.games.past import Ending
from sparring.games.rules import Rules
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
    """Player A's; NaN until the game is over."""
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
    """Where it did, the position that the player would have chosen."""
    findings: FloatRows
    """What a `ReportingMover` found wherever there was a choice: a row a ply, game after game."""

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


def new_trajectories(
    games: int, rules: Rules | None = None, *, preferred: bool = False, findings: bool = False
) -> Trajectories:
    """With room for the longest games under `rules`, or without them for the results alone."""
    room, width = (rules.max_plies + 1, len(rules.start)) if rules else (0, 0)
    return Trajectories(
        findings=np.zeros(
            (games * room * findings, POLICY + (rules.max_moves if rules else 0)), np.float32
        ),
        points=np.full(games, np.nan, np.float32),
        a_seats=np.zeros(games, np.int32),
        plies=np.zeros(games, np.int64),
        fingerprints=np.zeros(games, np.int64),
        endings=np.zeros(games, np.int32),
        positions=np.zeros((games, room, width), np.int8),
        rolls=np.zeros((games, room), np.int32),
        choices=np.zeros((games, room), np.int32),
        was_random=np.zeros((games, room), np.uint8),
        preferred=np.zeros((games, room * preferred, width), np.int8),
    )
