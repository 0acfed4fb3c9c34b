"""Recorded games of any board game, as a few arrays.

A move is kept as its number among the children that the rules list, so every recorded move is legal
and positions cost no memory until `sparring.records.replay` is asked for them. The numbers follow
the order in which the rules list moves, so no file may store them.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.errors import InputError
from sparring.games.interface.game import Game
from sparring.games.interface.rules import PASSED
from sparring.kernel.types import Floats, Ints, Positions

_PER_PLY = ("rolls", "choices")
_PER_GAME = (
    "starts", "lengths", "results", "theoretical", "solved_after", "years", "players", "tournaments"
)  # fmt: skip


@dataclass(frozen=True)
class Rejection:
    """Something in a file that could not be kept. Games and moves count from 1."""

    file: str
    reason: str
    game: int | None = None
    """None if the whole file is at fault."""
    move: int | None = None
    games: int = 1
    """How many games are lost by it."""

    def __str__(self) -> str:
        places = (("game", self.game), ("move", self.move))
        place = "".join(f", {name} {number}" for name, number in places if number is not None)
        return f"{self.file}{place}: {self.reason}"


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """`rolls` and `choices` have an entry a ply, game after game; other arrays have one a game."""

    game: Game
    starts: Positions
    lengths: Ints
    """In plies, passes included."""
    rolls: NDArray[np.int32]
    choices: NDArray[np.int32]
    """The index of the move among `game.children(position, roll)`, or `PASSED`."""
    results: Floats
    """The first seat's points, or NaN if the game stops early."""
    theoretical: Floats
    """The first seat's points with perfect play after `solved_after` moves, or NaN if unknown."""
    solved_after: Ints
    years: Ints
    """0 if unknown."""
    players: NDArray[np.object_]
    """Shape (games, 2): the name in each seat, empty if unknown."""
    tournaments: NDArray[np.object_]
    rejections: tuple[Rejection, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "starts", self.game.check_positions(self.starts))
        plies = int(self.lengths.sum())
        fits = len(self.starts) == len(self.lengths) and self.lengths.min(initial=0) >= 0
        if not fits or not len(self.rolls) == len(self.choices) == plies:
            raise InputError(
                "records need a start for each game, and a roll and choice for each ply"
            )

    @classmethod
    def of(
        cls,
        game: Game,
        *,
        lengths: ArrayLike = (),
        choices: ArrayLike = (),
        results: ArrayLike = np.nan,
        rolls: ArrayLike = 0,
        starts: ArrayLike | None = None,
        theoretical: ArrayLike = np.nan,
        solved_after: ArrayLike = 0,
        years: ArrayLike = 0,
        players: ArrayLike = "",
        tournaments: ArrayLike = "",
        rejections: Sequence[Rejection] = (),
    ) -> Self:
        """Records from what a format knows. A single value stands for every game or ply."""
        count, plies, start = np.size(lengths), int(np.sum(lengths)), game.start()

        def spread(values: ArrayLike, dtype: Any, *shape: int) -> NDArray[Any]:
            return np.broadcast_to(np.asarray(values, dtype), shape).copy()

        return cls(
            game=game,
            starts=spread(start if starts is None else starts, np.int8, count, len(start)),
            lengths=spread(lengths, np.int64, count),
            rolls=spread(rolls, np.int32, plies),
            choices=spread(choices, np.int32, plies),
            results=spread(results, np.float32, count),
            theoretical=spread(theoretical, np.float32, count),
            solved_after=spread(solved_after, np.int64, count),
            years=spread(years, np.int64, count),
            players=spread(players, object, count, 2),
            tournaments=spread(tournaments, object, count),
            rejections=tuple(rejections),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        return f"<Records of {len(self):,} {self.game.name} games>"

    @property
    def moves(self) -> int:
        """In all the games, with passes left out."""
        return int(np.count_nonzero(self.choices != PASSED))

    @property
    def finished(self) -> NDArray[np.bool_]:
        finished: NDArray[np.bool_] = ~np.isnan(self.results)
        return finished

    @property
    def rejected(self) -> int:
        """The number of games that could not be kept."""
        return sum(rejection.games for rejection in self.rejections)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """The games for which `keep` is true, in their order."""
        kept_plies = np.repeat(keep, self.lengths)
        kept = {name: getattr(self, name)[keep] for name in _PER_GAME}
        kept |= {name: getattr(self, name)[kept_plies] for name in _PER_PLY}
        return dataclasses.replace(self, **kept)

    def courses(self) -> Ints:
        """A number for each game, which is shared only by games that ran exactly alike."""
        plies = np.column_stack([self.rolls, self.choices])
        numbers: dict[bytes, int] = {}
        courses = (
            start.tobytes() + plies[end - length : end].tobytes()
            for start, length, end in zip(
                self.starts, self.lengths.tolist(), self.lengths.cumsum().tolist(), strict=True
            )
        )
        return np.array([numbers.setdefault(course, len(numbers)) for course in courses], np.int64)


def join_records(parts: Sequence[Records]) -> Records:
    """The games of all `parts`, of which there is at least one, in order."""
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in _PER_GAME + _PER_PLY
    }
    rejections = tuple(rejection for part in parts for rejection in part.rejections)
    return Records(game=parts[0].game, rejections=rejections, **arrays)
