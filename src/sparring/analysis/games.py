"""Whole games, judged move by move.

A game keeps a few numbers a ply and names its moves only on request, so a database fits in memory.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sparring.analysis.analyst import Analyst
from sparring.analysis.verdict import REMARKS, VERDICTS
from sparring.arena.workers import share_work
from sparring.games.game import PASS, Game
from sparring.games.rules import PASSED
from sparring.kernel.types import Position, Positions
from sparring.records.records import Records
from sparring.records.single_game import RecordedGame, Walker, each_game, plain_name
from sparring.tabular import Tabular

PLY = np.dtype(
    [
        *((name, np.int16) for name in ("roll", "choice", "best")),
        *((name, np.uint8) for name in ("seat", "verdict", "remark")),
        *((name, np.bool_) for name in ("forced", "solved")),
        *((name, np.float32) for name in ("value", "loss", "severity", "luck")),
    ]
)
_DIGITS = 6


@dataclass(frozen=True)
class MoveAnalysis:
    """Values are for the side that moves."""

    number: int
    """From 1, with passes counted."""
    seat: int
    player: str
    dice: str | None
    move: str
    value: float
    loss: float
    """How far its value falls short of the best move's: 0 or more."""
    better: str | None
    """The best move, if this one lost anything or passed over a proven win."""
    verdict: str | None
    """An "inaccuracy", a "mistake" or a "blunder"."""
    remark: str | None
    """What the move changes for certain, such as "misses a win"."""
    exact: bool
    """Whether both moves are solved, so that the loss is exact and in points."""
    forced: bool
    luck: float | None


@dataclass(frozen=True, eq=False, repr=False)
class GameAnalysis(Tabular):
    ROWS = "moves"

    file: str
    number: int
    """The game's number within its file, from 1."""
    players: tuple[str, str]
    result: float | None
    """The first seat's points, or None if the game was not played out."""
    game: Game = field(repr=False)
    start: Position
    plies: NDArray[np.void]
    """One `PLY` record for each ply."""
    ending: str = ""
    awarded: float | None = None
    """`ending` and `awarded` are as `endings` and `awarded` in `Records`."""

    def __repr__(self) -> str:
        return f"<GameAnalysis of {self.title}>"

    @property
    def title(self) -> str:
        return f"{self.file}{', ' if self.file else ''}game {self.number}"

    @property
    def positions(self) -> Positions:
        """The position before each ply, and the one after the last."""
        rolls, choices = self.plies["roll"].tolist(), self.plies["choice"].tolist()
        return Walker(self.game).positions(RecordedGame(self.start, rolls, choices))

    def move_at(self, ply: int, positions: Positions) -> MoveAnalysis:
        """`positions` are the game's own, which take time to make."""
        position, child = positions[ply : ply + 2]
        game, row = self.game, dict(zip(PLY.names or (), self.plies[ply].item(), strict=True))
        roll, has_dice, remark = row["roll"], game.rules.max_rolls > 1, REMARKS[row["remark"]]
        better = None
        if row["loss"] or remark:
            better = game.name_move(position, roll, game.children(position, roll)[row["best"]])

        return MoveAnalysis(
            number=ply + 1,
            seat=row["seat"],
            player=self.players[row["seat"]],
            dice=game.format_roll(roll) if has_dice else None,
            move=PASS if row["choice"] == PASSED else game.name_move(position, roll, child),
            value=round(row["value"], _DIGITS) + 0,
            loss=round(row["loss"], _DIGITS),
            better=better,
            verdict=VERDICTS[row["verdict"]],
            remark=remark,
            exact=row["solved"],
            forced=row["forced"],
            luck=round(row["luck"], _DIGITS) + 0 if has_dice else None,
        )

    def costliest(self) -> MoveAnalysis | None:
        """The worst move, even if it is no error; None if no move lost anything."""
        if not self.plies["loss"].any():
            return None
        by_cost = np.lexsort([self.plies[name] for name in ("loss", "severity", "verdict")])
        return self.move_at(int(by_cost[-1]), self.positions)

    @property
    def moves(self) -> tuple[MoveAnalysis, ...]:
        """A pass is among them only where there are dice, since its roll has luck."""
        is_listed = (self.plies["choice"] != PASSED) | (self.game.rules.max_rolls > 1)
        positions = self.positions
        return tuple(self.move_at(n, positions) for n in np.flatnonzero(is_listed).tolist())


def _judge_ply(
    analyst: Analyst, line: Positions, roll: int, choice: int, room: Positions
) -> tuple[object, ...]:
    """A `PLY`, for the last position of `line`. The children are written into `room`."""
    past, position = line[:-1], line[-1]
    children = room[: max(analyst.game.rules.moves(position, roll, room), 1)]
    best, found = analyst.review(position, children, past).assess(max(choice, 0))
    luck = analyst.luck(position, roll) if analyst.scale.has_dice else 0.0
    words = VERDICTS.index(found.verdict), REMARKS.index(found.remark)
    flags = len(children) == 1, found.solved
    sizes = found.value, found.loss, found.severity, luck
    return roll, choice, best, position[-1], *words, *flags, *sizes


def analyse_games(
    analyst: Analyst,
    records: Records,
    sides: tuple[str, str],
    workers: int | None,
    report: Callable[[int], object],
) -> Iterator[GameAnalysis]:
    """`sides` name the players who have no name. `report` hears how many plies are done."""
    walker, done = Walker(records.game), 0

    def report_within_game(plies: int) -> None:
        report(done + plies)

    for index, (heading, recorded) in enumerate(each_game(records)):
        plies = _judge_plies(analyst, walker, recorded, workers, report_within_game)
        done += len(plies)
        first, second = (name or side for name, side in zip(heading.players, sides, strict=True))
        yield GameAnalysis(
            file=plain_name(records.files[index]),
            number=int(records.numbers[index]) or index + 1,
            players=(first, second),
            result=None if math.isnan(recorded.result) else recorded.result + 0,
            game=records.game,
            start=recorded.start.copy(),
            plies=plies,
            ending=recorded.ending,
            awarded=None if math.isnan(recorded.awarded) else recorded.awarded + 0,
        )


def _judge_plies(
    analyst: Analyst,
    walker: Walker,
    recorded: RecordedGame,
    workers: int | None,
    report: Callable[[int], object],
) -> NDArray[np.void]:
    positions, plies = walker.positions(recorded), np.zeros(len(recorded.rolls), PLY)

    def work(first: int, last: int) -> None:
        room = np.empty((analyst.game.rules.max_moves, positions.shape[1]), np.int8)
        for ply in range(first, last):
            roll, choice = recorded.rolls[ply], recorded.choices[ply]
            plies[ply] = _judge_ply(analyst, positions[: ply + 1], roll, choice, room)

    share_work(work, len(plies), workers, report)
    return plies
