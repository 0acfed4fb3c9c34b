"""Recorded games of any board game, as a few arrays.

A move is kept as its number among the children that the rules list, so every recorded move is legal
and positions cost no memory until `sparring.records.replay` is asked for them. The numbers follow
the order in which the rules list moves, so no file may store them.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.past import Ending
from sparring.games.rules import PASSED
from sparring.kernel.types import Floats, Ints, Positions
from sparring.wording import counted

NO_ROLL = -1
DROPPED, RESIGNED, STOPPED = "dropped cube", "resignation", "stopped"
CUT_OFF, REPEATED = "cut off", "repetition"
ENDINGS = ("", DROPPED, RESIGNED, STOPPED, CUT_OFF, REPEATED)
PLAYED_ENDINGS = {Ending.BY_RULES: "", Ending.CUT_OFF: CUT_OFF, Ending.REPEATED: REPEATED}

_UNSTATED = {
    "pending_rolls": (NO_ROLL, np.int32),
    "endings": ("", object),
    "awarded": (np.nan, np.float32),
    "doubles": ((), object),
    "files": ("", object),
    "numbers": (0, np.int32),
}
_PER_PLY = ("rolls", "choices")
_PER_GAME = (
    "starts", "lengths", "results", "theoretical", "solved_after", "years", "players",
    "tournaments", *_UNSTATED,
)  # fmt: skip
_REMARKS = ("rejections", "warnings", "skipped")


def _unstated() -> NDArray[Any]:
    return np.empty(0)


@dataclass(frozen=True)
class Rejection:
    """Something in a file that could not be kept. Games and moves count from 1."""

    file: str
    reason: str
    game: int | None = None
    """None if the whole file is at fault."""
    move: int | None = None
    games: int = 1
    """The number of games that this fault loses."""

    def __str__(self) -> str:
        places = (("game", self.game), ("move", self.move))
        place = "".join(f", {name} {number}" for name, number in places if number is not None)
        return f"{self.file}{place}: {self.reason}"


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """Recorded games. `rolls` and `choices` have an entry for each ply; other arrays, each game."""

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
    pending_rolls: NDArray[np.int32] = field(default_factory=_unstated)
    """The roll that is thrown but not played where the game stops, or `NO_ROLL`."""
    endings: NDArray[np.object_] = field(default_factory=_unstated)
    """Why a game stopped before the rules ended it: one of `ENDINGS`, or else empty."""
    awarded: Floats = field(default_factory=_unstated)
    """The first seat's points as the record states them, cube included, or NaN."""
    doubles: NDArray[np.object_] = field(default_factory=_unstated)
    """For each game, a tuple: how many plies came before each turn of the doubling cube.

    A beaver repeats the number. Every double was taken, except the last of a `DROPPED` game.
    """
    files: NDArray[np.object_] = field(default_factory=_unstated)
    """The path that each game was read from, or empty."""
    numbers: NDArray[np.int32] = field(default_factory=_unstated)
    """Each game's number in its file, from 1 and with rejected games counted; or 0."""
    warnings: tuple[str, ...] = ()
    """Possible faults in the files that lost no game."""
    skipped: tuple[str, ...] = ()
    """What the folders held that was not read."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "starts", self.game.check_positions(self.starts))
        plies = int(self.lengths.sum())
        fits = len(self.starts) == len(self.lengths) and self.lengths.min(initial=0) >= 0
        if not fits or not len(self.rolls) == len(self.choices) == plies:
            raise InputError(
                "records need a start for each game, and a roll and choice for each ply"
            )
        for name, (value, dtype) in _UNSTATED.items():
            if len(getattr(self, name)) != len(self):
                (column := np.empty(len(self), dtype)).fill(value)
                object.__setattr__(self, name, column)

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
        pending_rolls: ArrayLike = NO_ROLL,
        endings: ArrayLike = "",
        awarded: ArrayLike = np.nan,
        doubles: Iterable[tuple[int, ...]] = (),
        warnings: Sequence[str] = (),
        skipped: Sequence[str] = (),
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
            pending_rolls=spread(pending_rolls, np.int32, count),
            endings=spread(endings, object, count),
            awarded=spread(awarded, np.float32, count),
            doubles=np.fromiter(doubles, object),
            warnings=tuple(warnings),
            skipped=tuple(skipped),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        return f"<Records of {counted(len(self), self.game.name + ' game')}>"

    @property
    def moves(self) -> int:
        """The number of moves in all the games, without passes."""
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


def number_games(batches: Iterable[Records], file: str) -> Iterator[Records]:
    """The batches of one file, with their `files` and `numbers`."""
    earlier = 0
    for records in batches:
        rejected = [rejection.game for rejection in records.rejections if rejection.game]
        numbers = np.arange(len(records) + len(rejected), dtype=np.int32) + earlier + 1
        earlier += len(numbers)
        numbers = numbers[~np.isin(numbers, rejected)] if rejected else numbers
        files = np.array([file], object).repeat(len(records))
        yield dataclasses.replace(records, files=files, numbers=numbers[: len(records)])


def join_records(parts: Iterable[Records]) -> Records:
    """The games of all `parts`, of which there is at least one, in order.

    Parts that come from a generator are freed one array at a time, which halves the peak memory.
    """
    columns: dict[str, list[Any]] = {name: [] for name in _PER_GAME + _PER_PLY + _REMARKS}
    for part in parts:
        game = part.game
        for name, column in columns.items():
            if name != "rolls" or game.rules.max_rolls > 1:
                column.append(getattr(part, name))
    joined: dict[str, Any] = {
        name: tuple(remark for remarks in columns.pop(name) for remark in remarks)
        for name in _REMARKS
    }
    if not columns["rolls"]:  # zeros take no memory until they are written to
        del columns["rolls"]
        joined["rolls"] = np.zeros(sum(map(len, columns["choices"])), np.int32)
    joined |= {name: np.concatenate(columns.pop(name)) for name in list(columns)}
    return Records(game=game, **joined)
