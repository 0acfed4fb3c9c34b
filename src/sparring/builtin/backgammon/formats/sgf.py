"""Backgammon in the Smart Game Format, as GNU Backgammon saves matches, games and positions.

    (;FF[4]GM[6]PW[Ann]PB[Bo]RE[B+1];W[31hefe];B[double];W[drop])

A move is its dice and two letters a step: `a` to `x` are White's points 1 to 24 and Black's 24 to
1, `y` is the bar and `z` is off. Analyses, comments and variations are passed over, and the cube
and seats are treated as in `mat`.

After `hint`, GNU Backgammon saves the best move as if it had been played (`SaveGame` in its sgf.c).
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sparring.builtin.backgammon.board import BAR, OFF, make_position
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.types import Position
from sparring.records.records import DROPPED, NO_ROLL, RESIGNED, STOPPED, Records, Rejection
from sparring.records.sgf import TREE, Tree, check_game, trees
from sparring.records.single_game import (
    Heading,
    Reading,
    RecordedGame,
    Turn,
    Walker,
    gather_batches,
)
from sparring.records.titles import year_in

SUFFIXES = (".sgf",)
MARK = TREE

_MOVE = re.compile(r"(\d\d)((?:[a-y][a-z]){0,4})")
_RESULT = re.compile(r"([WB])\+(\d{1,9})(R?)")
_COLOURS = "WB"
_CUBE_ACTIONS = ("double", "take", "drop")
_USED = {"W", "B", "AE", "AW", "AB", "PL", "DI", "GM", "RU", "RE", "PW", "PB", "DT", "EV", "MI"}
_USED |= {"A", "GS", "CV", "CP"}  # which tell a hint from a move
_MOVE_COUNTS = re.compile(r"M:\s*\d+\s+\d+\s+(\d{1,9})\s+(\d{1,9})\s")
_START = {6: 5, 8: 3, 13: 5, 24: 2}


def _ends_in_a_hint(tree: Tree) -> bool:
    """Whether the last move is only GNU Backgammon's advice for a roll that is still to be played.

    Such a move has an analysis, but so may a real one. In a saved game, the statistics count each
    side's real moves. A saved position is the board, the cube, and then the roll that is on hand.
    """
    names = [name for name, _ in tree.properties]
    if names[-2:] not in (["W", "A"], ["B", "A"]) or "RE" in names:
        return False
    plays = [values[0].strip() for name, values in tree.properties if name in ("W", "B")]
    if not plays[-1][:1].isdecimal():  # a cube action
        return False
    moves = sum(play[:1].isdecimal() for play in plays)
    if moves == 1 and "AE" in names and names[-4:-2] == ["CV", "CP"]:
        return True
    counts = _MOVE_COUNTS.match(tree.tags().get("GS", ""))
    return bool(counts and int(counts[1]) + int(counts[2]) == moves - 1)


def _point(letter: str, colour: str) -> int:
    number = ord(letter) - ord("a") + 1
    if number >= BAR:
        return BAR if number == BAR else OFF
    return number if colour == "W" else BAR - number


@dataclass(eq=False)
class _Course:
    """What a game's properties say of its play, taken in order."""

    game: Game
    turns: list[Turn] = field(default_factory=list)
    first: str | None = None
    """The colour of the first seat."""
    checkers: dict[str, list[int]] | None = None
    """Each colour's checkers by its own point numbers, if the position is set up."""
    pending_roll: int = NO_ROLL
    on_roll: str | None = None
    """The colour that `PL` last put on roll, if it has done so since the latest move."""
    doubles: list[int] = field(default_factory=list)
    """For each double that was answered, the number of turns before it."""
    offers: int = 0
    is_dropped: bool = False

    def add(self, name: str, values: list[str]) -> None:
        value = "".join(values[0].lower().split())
        if name in ("W", "B"):
            self._add_move(name, value)
        elif name == "DI":
            self.pending_roll = self.game.parse_roll(value)
        elif name == "PL" and value not in ("w", "b"):
            raise InputError(f"the player on roll is W or B, not {value[:12]!r}")
        elif name == "PL":  # the next move overrules it, since `set turn` leaves no trace
            self.on_roll = value.upper()
        elif name in ("AE", "AW", "AB"):
            self._set_up(name[1], values)

    def finish(self, *, ends_in_a_hint: bool) -> None:
        if ends_in_a_hint:
            self.pending_roll = self.turns.pop()[0]
        elif self.on_roll:
            self._check_turn(self.on_roll)

    def _check_turn(self, colour: str) -> None:
        self.first = self.first or colour
        if colour != _COLOURS[(_COLOURS.index(self.first) + len(self.turns)) % 2]:
            raise InputError("one side moves twice running: is a move missing?")

    def _add_move(self, colour: str, value: str) -> None:
        if self.is_dropped:
            raise InputError("it comes after the cube was dropped")
        if value in _CUBE_ACTIONS:
            self.is_dropped, self.first = value == "drop", self.first or colour
            self.offers += value == "double"  # a beaver is the other side's double
            if value != "double":
                self.doubles += [len(self.turns)] * self.offers
                self.offers = 0
            return
        if not (move := _MOVE.fullmatch(value)):
            raise InputError(f"cannot read {value[:20]!r} as a roll and a move, as in 31hefe")
        self._check_turn(colour)
        points = [_point(letter, colour) for letter in move[2]]
        steps = (f"{start}/{end}" for start, end in zip(points[::2], points[1::2], strict=True))
        self.turns.append((self.game.parse_roll(move[1]), " ".join(steps) or PASS))
        self.on_roll, self.pending_roll = None, NO_ROLL

    def _set_up(self, colour: str, values: list[str]) -> None:
        """Add a colour's checkers, or with `E` empty some points."""
        if self.turns:
            raise InputError("the position is changed by hand")
        usual = [_START.get(point, 0) for point in range(BAR + 1)]
        self.checkers = self.checkers or {"W": usual, "B": usual.copy()}
        for value in values:
            if not (span := re.fullmatch(r"([a-y])(?::([a-y]))?|z?", value.strip().lower())):
                raise InputError(f"cannot read {value[:20]!r} as a point, from a to y")
            for code in range(ord(span[1]), ord(span[2] or span[1]) + 1) if span[1] else ():
                for side, counts in self.checkers.items():
                    point = _point(chr(code), side)
                    counts[point] = 0 if colour == "E" else counts[point] + (side == colour)

    def colours(self) -> str:
        """The colours of the first and second seats."""
        return "BW" if self.first == "B" else "WB"

    def start(self) -> Position:
        if self.checkers is None:
            return self.game.start()
        mover, waiting = (self.checkers[colour][1:] for colour in self.colours())
        return make_position(mover, waiting)


def _check_variant(tags: dict[str, str]) -> None:
    check_game(tags, "backgammon", 6)
    if variant := re.search(r"(?:nack|hyper)gammon", tags.get("RU", ""), re.IGNORECASE):
        raise InputError(f"it is a game of {variant[0]!r}, not of backgammon")


def _set_ending(recorded: RecordedGame, course: _Course, stated: str) -> None:
    result, recorded.doubles = _RESULT.match(stated.strip().upper()), tuple(course.doubles)
    if result:
        recorded.awarded = int(result[2]) * (1 if result[1] == course.colours()[0] else -1)
    if math.isnan(recorded.result) and course.is_dropped:
        recorded.ending = DROPPED
    elif math.isnan(recorded.result) and result:
        recorded.ending = RESIGNED if result[3] else STOPPED


def _readings(game: Game, text: str, source: str) -> Iterator[Reading]:
    walker, of_match = Walker(game), dict[str, str]()
    for number, tree in enumerate(trees(text, _USED, "W[31hefe]"), 1):
        tags = tree.tags()
        # The date and event are given only with the first game of a match.
        goes_on = any(
            re.match("(?i)game:[1-9]", each) for each in dict(tree.properties).get("MI", ())
        )
        of_match = (of_match if goes_on else {}) | tags
        course, recorded, fault = _Course(game), None, tree.fault
        try:
            _check_variant(tags)
            try:
                for name, values in tree.properties:
                    course.add(name, values)
                course.finish(ends_in_a_hint=_ends_in_a_hint(tree))
            except InputError as error:
                fault = str(error)
            recorded = RecordedGame(course.start(), pending_roll=course.pending_roll)
            walker.follow(recorded, course.turns, may_resign=True)
        except InputError as error:
            fault = str(error)
        if fault or not recorded:
            yield Rejection(source, str(fault), number, recorded.next_move if recorded else None)
            continue
        _set_ending(recorded, course, tags.get("RE", ""))
        first, second = (tags.get(f"P{colour}", "") for colour in course.colours())
        year = year_in(of_match.get("DT", ""))
        yield Heading((first, second), of_match.get("EV", ""), year), recorded


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    return gather_batches(game, _readings(game, "".join(blocks), source))
