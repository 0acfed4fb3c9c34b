"""Backgammon in the Smart Game Format, as GNU Backgammon saves matches, games and positions.

    (;FF[4]GM[6]PW[Ann]PB[Bo]RE[B+1];W[31hefe];B[double];W[drop])

A move is its dice and two letters a step: `a` to `x` are White's points 1 to 24 and Black's 24 to
1, `y` is the bar and `z` is off. Analyses, comments and variations are passed over, and the cube
and seats are treated as in `mat`.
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
from sparring.records.single_game import (
    Heading,
    Reading,
    RecordedGame,
    Turn,
    Walker,
    gather_batches,
)
from sparring.records.titles import looks_like_data, year_in

SUFFIXES = (".sgf",)
MARK = re.compile(r"\(\s{0,8};\s{0,8}[A-Za-z]{1,2}\s?\[")

_VALUE = r"\[((?:[^\]\\]++|\\.?)*+)\]?"
_PART = re.compile(
    rf"(?P<name>[A-Za-z]++)\s*+(?P<values>(?:{_VALUE}\s*+)++)|[();]|(?P<stray>[A-Za-z]++|\S)", re.S
)
_MOVE = re.compile(r"(\d\d)((?:[a-y][a-z]){0,4})")
_RESULT = re.compile(r"([WB])\+(\d{1,9})(R?)")
_COLOURS = "WB"
_CUBE_ACTIONS = ("double", "take", "drop")
_USED = {"W", "B", "AE", "AW", "AB", "PL", "DI", "GM", "RU", "RE", "PW", "PB", "DT", "EV", "MI"}
_START = {6: 5, 8: 3, 13: 5, 24: 2}


@dataclass(eq=False)
class _Tree:
    """A game's main line."""

    properties: list[tuple[str, list[str]]] = field(default_factory=list)
    fault: str | None = None
    end: int = 0
    """Its place in the text."""


def _tree(text: str, start: int) -> _Tree:
    tree, depth, is_main_line = _Tree(), 0, True
    for part in _PART.finditer(text, start):
        if part[0] == "(":
            depth, tree.end = depth + 1, part.start()
        elif part[0] == ")":
            depth, is_main_line = depth - 1, False
            if not depth:
                tree.end = part.end()
                return tree
        elif part["stray"]:
            stray = text[part.start() : part.start() + 12]
            tree.fault = tree.fault or f"cannot read {stray!r} as SGF, such as W[31hefe]"
        elif (name := (part["name"] or "").upper()) == "GM" and depth > 1:
            break  # the next game begins
        elif name in _USED and is_main_line:
            values = re.findall(_VALUE, part["values"], re.S)
            tree.properties.append((name, [re.sub(r"\\(.)", r"\1", v, flags=re.S) for v in values]))
    else:
        tree.end = len(text)
    tree.fault = tree.fault or "the game is cut off before its closing bracket"
    return tree


def _trees(text: str) -> Iterator[_Tree]:
    end = 0
    while True:
        mark = MARK.search(text, end)
        between = text[end : mark.start() if mark else None]
        if re.search(r"[WB]\[", between) or looks_like_data(between):
            yield _Tree(fault=f"{between.strip()[:20]!r} stands outside the brackets of any game")
        if not mark:
            return
        yield (tree := _tree(text, mark.start()))
        end = tree.end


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
    """Each colour's on its own points, if the position is set up."""
    pending_roll: int = NO_ROLL
    is_dropped: bool = False

    def add(self, name: str, values: list[str]) -> None:
        value = "".join(values[0].lower().split())
        if name in ("W", "B"):
            self._add_move(name, value)
        elif name == "DI":
            self.pending_roll = self.game.parse_roll(value)
        elif name == "PL" and value not in ("w", "b"):
            raise InputError(f"the player on roll is W or B, not {value[:12]!r}")
        elif name == "PL" and not self.turns:
            self.first = value.upper()
        elif name == "PL":
            self._check_turn(value.upper())
        elif name in ("AE", "AW", "AB"):
            self._set_up(name[1], values)

    def _check_turn(self, colour: str) -> None:
        self.first = self.first or colour
        if colour != _COLOURS[(_COLOURS.index(self.first) + len(self.turns)) % 2]:
            raise InputError("one side moves twice running: is a move missing?")

    def _add_move(self, colour: str, value: str) -> None:
        if self.is_dropped:
            raise InputError("it comes after the cube was dropped")
        if value in _CUBE_ACTIONS:
            self.is_dropped, self.first = value == "drop", self.first or colour
            return
        if not (move := _MOVE.fullmatch(value)):
            raise InputError(f"cannot read {value[:20]!r} as a roll and a move, as in 31hefe")
        self._check_turn(colour)
        points = [_point(letter, colour) for letter in move[2]]
        steps = (f"{start}/{end}" for start, end in zip(points[::2], points[1::2], strict=True))
        self.turns.append((self.game.parse_roll(move[1]), " ".join(steps) or PASS))
        self.pending_roll = NO_ROLL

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
        """Those of the two seats."""
        return "BW" if self.first == "B" else "WB"

    def start(self) -> Position:
        if self.checkers is None:
            return self.game.start()
        mover, waiting = (self.checkers[colour][1:] for colour in self.colours())
        return make_position(mover, waiting)


def _check_variant(tags: dict[str, str]) -> None:
    if tags.get("GM", "6").strip() != "6":
        raise InputError(f"it is SGF for game {tags['GM'][:8]!r}, and backgammon is 6")
    if variant := re.search(r"(?:nack|hyper)gammon", tags.get("RU", ""), re.IGNORECASE):
        raise InputError(f"it is a game of {variant[0]!r}, not of backgammon")


def _set_ending(recorded: RecordedGame, course: _Course, stated: str) -> None:
    result = _RESULT.match(stated.strip().upper())
    if result:
        recorded.awarded = int(result[2]) * (1 if result[1] == course.colours()[0] else -1)
    if math.isnan(recorded.result) and course.is_dropped:
        recorded.ending = DROPPED
    elif math.isnan(recorded.result) and result:
        recorded.ending = RESIGNED if result[3] else STOPPED


def _readings(game: Game, text: str, source: str) -> Iterator[Reading]:
    walker, of_match = Walker(game), dict[str, str]()
    for number, tree in enumerate(_trees(text), 1):
        tags = {name: values[0] for name, values in tree.properties}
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
