"""Goes between `Records` and single games, given as positions or as moves in words."""

import functools
import itertools
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.games.past import Past, ending_at
from sparring.games.rules import PASSED
from sparring.kernel.types import Position, Positions
from sparring.records.records import NO_ROLL, PLAYED_ENDINGS, Records, Rejection
from sparring.records.replay import replay

Turn = tuple[int, str]
"""A roll, and the move in words or `PASS`."""
BATCH = 2048
"""The number of games that are read from a text at a time."""
_Item = TypeVar("_Item")


@dataclass
class Heading:
    """What a record says of a game apart from its moves."""

    players: tuple[str, str] = ("", "")
    tournament: str = ""
    year: int = 0


@dataclass(eq=False)
class RecordedGame:
    """One game, in the terms of `Records`."""

    start: Position
    rolls: list[int] = field(default_factory=list)
    choices: list[int] = field(default_factory=list)
    result: float = np.nan
    pending_roll: int = NO_ROLL
    ending: str = ""
    awarded: float = np.nan
    doubles: tuple[int, ...] = ()

    @property
    def next_move(self) -> int:
        """The number of the move that would come next, from 1."""
        return len(self.choices) - self.choices.count(PASSED) + 1


@functools.lru_cache(256)
def plain_name(name: str) -> str:
    """`name` on one line, with accents composed and without control characters."""
    return "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", name).split())))


def gather(
    game: Game, games: Sequence[tuple[Heading, RecordedGame]], rejections: Sequence[Rejection] = ()
) -> Records:
    if not games:
        return Records.of(game, rejections=rejections)
    headings, courses = [pair[0] for pair in games], [pair[1] for pair in games]
    return Records.of(
        game,
        starts=[recorded.start for recorded in courses],
        lengths=[len(recorded.choices) for recorded in courses],
        rolls=[roll for recorded in courses for roll in recorded.rolls],
        choices=[choice for recorded in courses for choice in recorded.choices],
        results=[recorded.result for recorded in courses],
        years=[heading.year for heading in headings],
        players=[list(map(plain_name, heading.players)) for heading in headings],
        tournaments=[plain_name(heading.tournament) for heading in headings],
        rejections=rejections,
        pending_rolls=[recorded.pending_roll for recorded in courses],
        endings=[recorded.ending for recorded in courses],
        awarded=[recorded.awarded for recorded in courses],
        doubles=[recorded.doubles for recorded in courses],
    )


def batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, BATCH)):
        yield batch


Reading = tuple[Heading, RecordedGame] | Rejection
"""What comes of reading one game."""


def gather_batches(game: Game, readings: Iterable[Reading]) -> Iterator[Records]:
    for batch in batches(readings):
        kept = [each for each in batch if not isinstance(each, Rejection)]
        yield gather(game, kept, [each for each in batch if isinstance(each, Rejection)])


def each_game(records: Records) -> Iterator[tuple[Heading, RecordedGame]]:
    """The reverse of `gather`, with names that are safe on one line."""
    ends = records.lengths.cumsum().tolist()
    for index, (first, last) in enumerate(zip([0, *ends], ends, strict=False)):
        one, other = map(plain_name, records.players[index])
        tournament, year = plain_name(records.tournaments[index]), int(records.years[index])
        plies = records.rolls[first:last].tolist(), records.choices[first:last].tolist()
        recorded = RecordedGame(records.starts[index], *plies, float(records.results[index]))
        recorded.pending_roll = int(records.pending_rolls[index])
        recorded.ending, recorded.awarded = records.endings[index], float(records.awarded[index])
        recorded.doubles = records.doubles[index]
        yield Heading((one, other), tournament, year), recorded


def named_games(records: Records) -> Iterator[tuple[Heading, RecordedGame, list[str]]]:
    """`each_game`, with each ply in words: the reverse of `Walker.follow`."""
    moves = replay(records, after=False)
    listed = moves.positions, moves.rolls, moves.choices, moves.counts
    names = iter(records.game.name_choices(*listed))
    for heading, recorded in each_game(records):
        yield (
            heading,
            recorded,
            [PASS if each == PASSED else next(names) for each in recorded.choices],
        )


class Walker:
    """Plays single games through. It calls the rules directly, so starts must have been checked."""

    def __init__(self, game: Game) -> None:
        self._game, self._rules = game, game.rules
        self._children = np.empty((game.rules.max_moves, len(game.rules.start)), np.int8)
        self._points, self._chances = np.empty(1, np.float32), np.empty(game.rules.max_rolls)

    def result(self, line: Past) -> float:
        """The first seat's points after the positions of `line`, or NaN if the game goes on."""
        rules, position = self._rules, line[-1]
        if rules.outcomes(position[None], self._points):
            return float(-self._points[0] if position[-1] else self._points[0])
        may_be_drawn = rules.repeats or len(line) > rules.max_plies
        return 0.0 if may_be_drawn and ending_at(rules, line[:-1], position) else np.nan

    def check_roll(self, line: Past, roll: int) -> None:
        if not math.isnan(self.result(line)):
            raise InputError("it comes after the end of the game")
        if roll or self._rules.max_rolls > 1:
            possible = self._rules.chances(line[-1], self._chances)
            if not (0 <= roll < possible and self._chances[roll] > 0):
                raise InputError("that roll is impossible here")

    def _list_moves(self, line: Past, roll: int) -> int:
        self.check_roll(line, roll)
        return self._rules.moves(line[-1], roll, self._children)

    def _set_result(self, recorded: RecordedGame, line: Past) -> None:
        recorded.result = self.result(line)
        if recorded.result == 0 and (ending := ending_at(self._rules, line[:-1], line[-1])):
            recorded.ending = PLAYED_ENDINGS[ending]

    def follow(
        self,
        recorded: RecordedGame,
        turns: Sequence[Turn],
        *,
        may_resign: bool = False,
        may_omit_passes: bool = False,
    ) -> None:
        """Play `turns` into the empty game `recorded`. An `InputError` keeps the legal turns.

        With `may_resign`, the last roll need not be played, and is then the game's pending roll.
        """
        line = [recorded.start.copy()]

        def play(roll: int, choice: int) -> None:
            recorded.rolls.append(roll)
            recorded.choices.append(choice)
            line.append(self._children[max(choice, 0)].copy())

        with self._game.finding_moves() as find_move:
            for number, (roll, move) in enumerate(turns, 1):
                count = self._list_moves(line, roll)
                if may_omit_passes and not count and move != PASS:
                    play(roll, PASSED)
                    count = self._list_moves(line, roll)
                if count:
                    choice = find_move(line[-1], self._children[:count], move, roll)
                else:
                    choice = PASSED if move == PASS else None
                if choice is None:
                    if move == PASS and may_resign and number == len(turns):
                        recorded.pending_roll = roll
                        break
                    dice = f" with {self._game.format_roll(roll)}" * (self._rules.max_rolls > 1)
                    raise InputError(f"{move[:40]!r} is not a legal move{dice}")
                play(roll, choice)
        if recorded.pending_roll != NO_ROLL:
            self.check_roll(line, recorded.pending_roll)
        self._set_result(recorded, line)

    def trace(self, positions: Positions, rolls: Sequence[int]) -> RecordedGame:
        """The game that runs through `positions`."""
        recorded = RecordedGame(positions[0], list(rolls))
        for ply, roll in enumerate(rolls):
            count = self._list_moves(positions[: ply + 1], roll)
            same = (self._children[: max(count, 1)] == positions[ply + 1]).all(axis=1)
            if not same.any():
                raise InputError(f"no legal move leads from position {ply + 1} to the next")
            recorded.choices.append(int(same.argmax()) if count else PASSED)
        self._set_result(recorded, positions[: len(rolls) + 1])
        return recorded

    def positions(self, recorded: RecordedGame) -> Positions:
        """The reverse of `trace`."""
        positions = [recorded.start.copy()]
        for roll, choice in zip(recorded.rolls, recorded.choices, strict=True):
            count = self._list_moves(positions, roll)
            if not (0 <= choice < count or (count, choice) == (0, PASSED)):
                raise InputError("a game of these records breaks the rules")
            positions.append(self._children[max(choice, 0)].copy())
        return np.array(positions)


def record_game(
    game: Game,
    positions: ArrayLike,
    rolls: Sequence[int] | None = None,
    *,
    players: tuple[str, str] = ("", ""),
    pending_roll: int | None = None,
) -> Records:
    """One game from its start and the position after each ply, passes included.

    `pending_roll` has been thrown in the last position. It is ignored in a finished game, and in
    one without dice.
    """
    line = np.array(positions, np.int8)
    game.check_position(line[0])
    rolls = [0] * (len(line) - 1) if rolls is None else rolls
    if len(rolls) != len(line) - 1:
        raise InputError(f"{len(line):,} positions need {len(line) - 1:,} rolls")
    walker = Walker(game)
    recorded = walker.trace(line, rolls)
    if pending_roll is not None and game.rules.max_rolls > 1 and np.isnan(recorded.result):
        walker.check_roll(line, pending_roll)
        recorded.pending_roll = pending_roll
    return gather(game, [(Heading(players), recorded)])


def game_positions(records: Records, index: int = 0) -> Positions:
    """The reverse of `record_game`, for one of the games."""
    ((_, recorded),) = each_game(records.where(np.arange(len(records)) == index))
    return Walker(records.game).positions(recorded)


def final_positions(records: Records) -> Positions:
    """Where each game stops."""
    moves, finals = replay(records), records.starts.copy()
    is_last = np.diff(moves.games, append=len(records)) > 0
    finals[moves.games[is_last]] = moves.positions[is_last]
    played = np.flatnonzero(records.lengths)
    for index in played[records.choices[records.lengths.cumsum()[played] - 1] == PASSED]:
        finals[index] = game_positions(records, int(index))[-1]
    return finals
