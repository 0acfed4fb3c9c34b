"""Backgammon matches in Jellyfish's `.mat` layout, which has no specification.

     Game 1
     first : 0                       second : 0
      1)                             54: 24/20 13/8
      2) 31: 8/5 6/5                  Doubles => 2

Play here is cubeless, so the cube is only noted, to be written again. A game that ends by a dropped
cube or a resignation is kept as unfinished, with its ending. The first seat is that of the player
who moves first.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from sparring.builtin.backgammon.board import ROLLS
from sparring.builtin.backgammon.notation import find_steps
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.games.rules import PASSED
from sparring.records.records import DROPPED, NO_ROLL, RESIGNED, STOPPED, Records, Rejection
from sparring.records.single_game import (
    Heading,
    Reading,
    RecordedGame,
    Walker,
    each_game,
    gather_batches,
)
from sparring.records.text import numbered_lines
from sparring.records.titles import looks_like_data, year_in

SUFFIXES = WRITES = (".mat", ".txt")
MARK = None
NEEDS_USUAL_START = True

_TAG = re.compile(r'[;#\s]*+\[([\w\s]{1,60}+)"(.*)"\s*\]')
_GAME = re.compile(r"game\s*+#?\d", re.IGNORECASE)
_STEP = re.compile(r"(?<![\w/])(?:bar|\d\d?)/(?:off|\d\d?)\b(?!/\d{4})", re.IGNORECASE)
_TURN = re.compile(rf"(?<![\w/])\d[-,]?\d[ :]\W{{0,8}}{_STEP.pattern}", re.IGNORECASE)
_SCORES = re.compile(r"(.{0,200}?):\s*+\d++\s(.{0,200}?):\s*+\d+")
_NUMBER = re.compile(r"(?<!\S)(\d{1,5})[).](?!\d/)")
_ENTRY = re.compile(
    r"(?<![\w/-])(?:(\d)[-,]?(\d) ?:"
    r"|(?:re)?doubles|beavers|raccoons|takes|accepts|drops|passes|rejects|resigns|wins|loss?es)"
)
_NO_MOVE = re.compile(r"[?.-]*|\(?(?:can(?:not|['’]?t| not) move|no (?:move|play)|pass)\)?\.?")
_POINTS = re.compile(r"\s*+(\d{1,9})\s*+point")
_UNPLAYED = "????"
_ROLL_OF = {
    (str(first), str(second)): number
    for number, dice in enumerate(ROLLS)
    for first, second in (dice, dice[::-1])
}
_CUBE_TURNS = ("Doubles", "Beavers", "Raccoons")
_MOST_DOUBLES = 30  # further doubles do not raise the cube's written value
_COLUMN = 28
_MAX_NAME = 31  # in GNU Backgammon


@dataclass(eq=False)
class _Written:
    tags: dict[str, str]
    is_headed: bool = False
    """Whether it begins with a line such as `Game 1`."""
    columns: tuple[str, str] | None = None
    """The players' names above the two columns."""
    turns: list[tuple[int, str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of the file that each turn is on."""
    fault: str | None = None
    """Why the text after `turns` cannot be read."""
    starts_alone: bool = False
    """Whether the first turn has its row to itself."""
    is_indented: bool = False
    """Whether the first turn stands far enough in to be in the second column."""
    has_full_row: bool = False
    row: int = 0
    """The latest number before a row."""
    is_unplayed: bool = False
    """Whether the last roll has question marks for its move."""
    middle: float | None = None
    """Halfway between the columns, if spaces line them up. It gives a lone entry its column."""
    doubles: list[int] = field(default_factory=list)
    is_offered: bool = False
    """Whether the last of `doubles` awaits its answer."""
    ending: str = ""
    points: int | None = None
    winning_column: int | None = None

    def is_game(self) -> bool:
        """A title may look like a game's heading or like its names, but not like both."""
        return bool(self.turns or self.fault or (self.is_headed and self.columns))

    def add_line(self, line: str, number: int) -> None:
        if self.fault:
            return
        body = _NUMBER.sub(" ", re.split(r"\s[;#]", line.lower(), maxsplit=1)[0])
        entries = list(_ENTRY.finditer(body))
        ends = [entry.start() for entry in entries] + [len(body)]
        row, stray = _row(line), body[: ends[0]].strip()
        has_roll = any(entry[1] for entry in entries)
        if stray and (row or has_roll or _STEP.search(stray) or looks_like_data(line)):
            self.fault = f"cannot read {stray[:40]!r} as a roll and a move, as in 31: 8/5 6/5"
            self.fault += f" (line {number})"
        elif has_roll and row > self.row + 1 > 1:
            self.fault = f"row {self.row + 1} is missing (line {number})"
        self.row = row or self.row
        self.has_full_row |= len(entries) > 1
        if len(entries) == 2 and body[: ends[1]].endswith("   "):
            self.middle = (ends[0] + ends[1]) / 2
        for column, (entry, end) in enumerate(zip(entries, ends[1:], strict=True)):
            move = " ".join(body[entry.end() : end].split())
            if self.fault:
                break
            if not entry[1]:
                place = column if len(entries) == 2 else self._column_at(body[: entry.start()])
                self._add_action(entry[0], move, place, number)
                continue
            if (roll := _ROLL_OF.get((entry[1], entry[2]))) is None:
                self.fault = f"{entry[1]}{entry[2]} is not a roll (line {number})"
                continue
            if not self.turns:
                self.starts_alone = len(entries) == 1
                self.is_indented = len(body[: entry.start()].expandtabs()) > _COLUMN // 2
            self.is_unplayed, move = set(move) == {"?"}, move.rstrip("!?")
            self.turns.append((roll, PASS if _NO_MOVE.fullmatch(move) else move))
            self.lines.append(number)
            self.ending, self.is_offered = "", False  # a resignation may be refused

    def _column_at(self, indent: str) -> int | None:
        if self.middle is None or len(indent) < 2 or "\t" in indent:
            return None
        return int(len(indent) > self.middle)

    def _add_action(self, word: str, rest: str, column: int | None, number: int) -> None:
        """A cube action, a resignation or a result."""
        if _STEP.search(rest):
            self.fault = f"cannot read {rest[:40]!r} after {word!r}: is its roll missing?"
            self.fault += f" (line {number})"
        elif word in ("doubles", "redoubles", "beavers", "raccoons"):
            self.doubles.append(len(self.turns))
            self.is_offered = word.endswith("doubles")
        elif word in ("takes", "accepts"):
            self.is_offered = False
        elif word in ("drops", "passes", "rejects"):
            self.ending, self.is_offered = DROPPED, False
        elif word == "resigns":
            self.ending = RESIGNED
        elif points := word in ("wins", "loses", "losses") and _POINTS.match(rest):
            self.ending = self.ending or (STOPPED if STOPPED in rest else RESIGNED)
            self.points = int(points[1])
            if column is not None:
                self.winning_column = column if word == "wins" else 1 - column

    def _right_starts(self) -> bool:
        # Pasting may lose the spacing, but a lone turn above full rows is in the second column.
        has_columns = self.has_full_row and len(self.turns) > 1
        return self.starts_alone if has_columns else self.is_indented

    def set_ending(self, recorded: RecordedGame) -> None:
        """Note how the game ended, once `recorded` has its moves."""
        answered = self.doubles[: len(self.doubles) - self.is_offered]
        recorded.doubles = tuple(min(plies, len(recorded.choices)) for plies in answered)
        winner = None if self.winning_column is None else self.winning_column ^ self._right_starts()
        if not math.isnan(recorded.result):
            winner = int(recorded.result < 0)
        else:
            recorded.ending = self.ending
            if winner is None and self.ending == DROPPED:
                winner = len(recorded.choices) % 2  # the doubler was on roll
        if self.points is not None and winner is not None:
            recorded.awarded = -self.points if winner else self.points

    def heading(self) -> Heading:
        tagged = self.tags.get("player 1", ""), self.tags.get("player 2", "")
        left, right = self.columns or tagged
        players = (right, left) if self._right_starts() else (left, right)
        return Heading(players, self.tags.get("event", ""), year_in(self.tags.get("eventdate", "")))


def _row(line: str) -> int:
    """The number that a line begins with, or 0."""
    number = _NUMBER.match(line.lstrip())
    return int(number[1]) if number else 0


def _name(text: str) -> str:
    """A player's name, without the rating that follows it in `name,1770`."""
    return re.sub(r",\s*[\d.]+$", "", text.strip())


def _games(blocks: Iterable[str]) -> Iterator[_Written | str]:
    """Each game, and a complaint for each line of data that is in none."""
    tags: dict[str, str] = {}
    written = None
    for number, line in numbered_lines(blocks):
        bare = (line := line.replace("\xa0", " ")).strip()
        if (tag := _TAG.match(bare)) and not _TURN.search(bare, tag.end()):
            if written and written.turns:  # the next match begins
                yield written
                tags, written = {}, None
            tags[" ".join(tag[1].lower().split())] = tag[2]
        elif not bare or bare[0] in ";#":
            if bare.lower().lstrip("; ").startswith("set pos"):
                written = written or _Written(tags)
                written.fault = f"the position is set up by hand (line {number})"
        elif not _TURN.search(bare) and (scores := _SCORES.fullmatch(bare)):
            if written and written.turns:
                yield written
                written = None
            written = written or _Written(tags)
            written.columns = _name(scores[1]), _name(scores[2])
            if scores[2].startswith("  "):
                written.middle = (line.index(bare) + line.rindex(scores[2].lstrip())) / 2
        elif _GAME.match(bare) and not (_TURN.search(bare) or looks_like_data(bare)):
            if written:
                yield written
            written = _Written(tags, is_headed=True)
        elif written or _TURN.search(bare):
            if written and written.row > _row(line) == 1 and _TURN.search(bare):
                yield written
                written = None
            written = written or _Written(tags)
            written.add_line(line, number)
        elif looks_like_data(bare):
            yield f"line {number}, {bare[:40]!r}, is no part of a game in the .mat layout"
    if written:
        yield written


def _read(game: Game, walker: Walker, written: _Written, source: str, number: int) -> Reading:
    variation = written.tags.get("variation", "backgammon")
    if variation.strip().lower() not in ("backgammon", "standard", ""):
        return Rejection(source, f"it is a game of {variation[:20]!r}, not of backgammon", number)
    recorded, turns = RecordedGame(game.start()), written.turns
    if written.is_unplayed:
        recorded.pending_roll, turns = turns[-1][0], turns[:-1]
    try:
        walker.follow(recorded, turns, may_resign=not written.is_unplayed)
    except InputError as error:
        written.fault = f"{error} (line {written.lines[len(recorded.choices)]})"
    if written.fault:
        return Rejection(source, written.fault, number, recorded.next_move)
    written.set_ending(recorded)
    return written.heading(), recorded


def _readings(game: Game, blocks: Iterable[str], source: str) -> Iterator[Reading]:
    walker, number = Walker(game), 0
    for found in _games(blocks):
        if isinstance(found, str):
            yield Rejection(source, found)
        elif found.is_game():
            number += 1
            yield _read(game, walker, found, source, number)


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    return gather_batches(game, _readings(game, blocks, source))


def _rolls(walker: Walker, recorded: RecordedGame) -> Iterator[str]:
    """A step for each die, with 25 for the bar and 0 for off: the form that every reader knows."""
    positions = walker.positions(recorded)
    for ply, (roll, choice) in enumerate(zip(recorded.rolls, recorded.choices, strict=True)):
        steps = [] if choice == PASSED else find_steps(positions[ply], roll, positions[ply + 1])
        words = (f"{start}/{end}{'*' * hits}" for start, end, hits in steps)
        yield " ".join(["{}{}:".format(*ROLLS[roll]), *words])
    if recorded.pending_roll != NO_ROLL:
        yield "{}{}: {}".format(*ROLLS[recorded.pending_roll], _UNPLAYED)


def _entries(walker: Walker, recorded: RecordedGame) -> Iterator[str]:
    """The two seats' entries in turn, with the cube's, from which readers work out the points."""
    rolls, doubles, turned = _rolls(walker, recorded), Counter(recorded.doubles), 0
    last = len(recorded.choices)
    if recorded.ending == DROPPED:
        doubles[last] = doubles[last] or 1
    for ply in range(last + 1):
        is_dropped = ply == last and recorded.ending == DROPPED
        for number in range(doubles[ply]):
            turned = min(turned + 1, _MOST_DOUBLES)
            # After `Beavers`, GNU Backgammon takes the cube at the next roll, in whichever game.
            yield f" {_CUBE_TURNS[0 if is_dropped else min(number, 2)]} => {2**turned}"
        if is_dropped:
            yield " Drops"
            return
        if doubles[ply] % 2:  # a beaver is taken by rolling
            yield " Takes"
        yield from itertools.islice(rolls, 1)


def _column_names(players: tuple[str, str]) -> list[str]:
    """Readers split names at colons and commas, and need two that differ."""
    names = [re.sub(r'[:,;#"\[\]]', "_", name)[-_MAX_NAME:].strip() for name in players]
    if names[0] == names[1] or not all(names):
        return [f"{name[3 - _MAX_NAME :] or 'player'} {n}" for n, name in enumerate(names, 1)]
    return names


def _outcome(recorded: RecordedGame) -> tuple[int | None, int, str]:
    """The winner's seat if it is known, the points, and the line that says so."""
    stated = recorded.result if math.isnan(recorded.awarded) else recorded.awarded
    if math.isnan(stated) or not stated:
        return None, 0, "Resigns" * (recorded.ending == RESIGNED)
    points = math.ceil(abs(stated))
    # Readers treat a win in an unfinished game as a resignation, unless a drop comes before it.
    is_stopped = math.isnan(recorded.result) and recorded.ending not in (DROPPED, RESIGNED)
    line = f"Wins {points} point{'s' * (points > 1)}{f', {STOPPED}' * is_stopped}"
    return int(stated < 0), points, line


def write(game: Game, batches: Iterable[Records]) -> Iterator[str]:
    """One money session. Each player keeps a column for as long as the same two play."""
    yield '; [Jacoby "Off"]\n\n 0 point match\n'
    walker, columns, scores = Walker(game), list[str](), [0, 0]
    games = itertools.chain.from_iterable(map(each_game, batches))
    for number, (heading, recorded) in enumerate(games, 1):
        if not np.array_equal(recorded.start, game.rules.start):
            raise InputError("a .mat file holds only games from the usual start: use .jsonl")
        names = _column_names(heading.players)
        if sorted(names) != sorted(columns):
            columns, scores = names, [0, 0]
        opener = columns.index(names[0])
        left, right = (f"{name} : {score}" for name, score in zip(columns, scores, strict=True))
        lines = ["", f" Game {number}", f" {left:<{_COLUMN + 1}}   {right}"]
        cells = [""] * opener + list(_entries(walker, recorded))
        # A short line keeps its padding, or GNU Backgammon reads on into the one before.
        for row in range(0, len(cells), 2):
            left, right = [*cells[row : row + 2], ""][:2]
            lines.append(f"{row // 2 + 1:3}) {left:<{_COLUMN}} {right}")
        seat, points, outcome = _outcome(recorded)
        column = 0 if seat is None else opener ^ seat
        scores[column] += points
        if outcome:
            lines.append(f"{'':{6 + (_COLUMN + 1) * column}}{outcome}".ljust(_COLUMN))
        yield "\n".join(lines) + "\n"
