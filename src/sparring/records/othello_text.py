"""What Othello's text formats share: a start, squares, and passes that may be left out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from sparring.errors import InputError
from sparring.games.interface.game import PASS, Game
from sparring.games.interface.rules import PASSED
from sparring.games.othello.notation import COLOURS, TOKEN, square_name
from sparring.kernel.types import Position
from sparring.records.othello_squares import NO_MOVE, SQUARES, Followed, follow_squares
from sparring.records.records import Records, Rejection
from sparring.records.replay import replay
from sparring.records.single_game import Heading, RecordedGame, Walker, each_game, gather

RESULT = r"(?<![^\s,;])\(?(?:\d{1,2} ?[-–] ?\d{1,2}(?![.\d])|1/2-1/2|\*)\)?(?!\S)"
MOVE_RUN = re.compile(r"(?:[a-h][1-8][\s,;.)\d-]{0,8}){4}", re.IGNORECASE)
"""Enough moves in a row for a line to be no title."""
WORD = re.compile(r"[^\W\d_]{3}")
_PLAYED = re.compile(r"\A[\d\W]*+[a-h][1-8](?!\d)|(?<![-.xo*])(?=[-.]*+[xo])[-.xo*]{16}")
_LIKE_A_MOVE = re.compile(r"[a-z] ?\d(?!\d)|(?:[1-8]{2}[ ,]?){5}")
_TYPESET = str.maketrans("–—−", "---", "\u200b\xad")
_TOKEN = re.compile(TOKEN.pattern + r"""|[!?"']|\$\d+|(\S{1,12})""")
_NAMES = [square_name(square) for square in range(SQUARES)]
_NUMBERS = {name: square for square, name in enumerate(_NAMES)}


def as_typed(text: str) -> str:
    """In lower case, without the dashes and wide letters of word processors and input methods."""
    return unicodedata.normalize("NFKC", text).translate(_TYPESET).lower()


def is_title(text: str) -> bool:
    """Whether `text` can be passed over, since it is no game, not even a mistyped one."""
    text = as_typed(text)
    if _PLAYED.search(text) or MOVE_RUN.search(text):
        return False
    return bool(WORD.search(text) or not _LIKE_A_MOVE.search(text))


@dataclass(eq=False)
class Written:
    """A game as a text has it, which the rules have yet to check."""

    heading: Heading = field(default_factory=Heading)
    start: Position | None = None
    squares: list[int] = field(default_factory=list)
    passes: list[int] = field(default_factory=list)
    """For each pass that is written, the number of squares before it."""
    fault: str | None = None
    """Why the text after `squares` cannot be read."""

    def add_moves(self, text: str) -> None:
        """Read squares and passes, with any move numbers and punctuation among them."""
        for token in _TOKEN.finditer(as_typed(text)) if self.fault is None else ():
            square, passed, stray = token.groups()
            if square:
                self.squares.append(_NUMBERS[square])
            elif passed:
                self.passes.append(len(self.squares))
            if stray or len(self.squares) > SQUARES:
                self.fault = f"cannot read {token[0]!r} as a move, such as f5"
                return

    def set_start(self, game: Game, board: str) -> None:
        try:
            self.start = game.parse_position(board)
        except InputError as error:
            self.fault = str(error)


def year_in(date: str) -> int:
    """0 if the date has none."""
    year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", date)
    return int(year[0]) if year else 0


def follow_written(game: Game, games: Sequence[Written]) -> Followed:
    squares = np.full((len(games), SQUARES + 1), NO_MOVE, np.uint8)
    starts = np.tile(game.start(), (len(games), 1))
    for row, written in enumerate(games):
        squares[row, : len(written.squares)] = written.squares
        if written.start is not None:
            starts[row] = written.start
    return follow_squares(game, squares, starts)


def _stopped(game: Game, start: Position, squares: Sequence[int]) -> tuple[Position, list[str]]:
    """The position after some legal moves, and its moves: a pass, or none at the end."""
    choices = follow_written(game, [Written(start=start, squares=list(squares))]).choices.tolist()
    position = Walker(game).positions(RecordedGame(start, [0] * len(choices), choices))[-1]
    return position, game.named_moves(position)[0]


def _why_illegal(game: Game, start: Position, squares: Sequence[int], move: str) -> str:
    position, legal = _stopped(game, start, squares)
    if legal == [PASS]:
        position = game.children(position)[0]
        legal = game.named_moves(position)[0]
    if not legal:
        return f"{move} comes after the end of the game"
    return f"{move} is not a legal move: {COLOURS[position[-1]]} can play {', '.join(legal)}"


def _first_false_pass(game: Game, written: Written, recorded: RecordedGame) -> int | None:
    """How many squares come before it. A true pass after the last square joins `recorded`."""
    plies = (ply for ply, choice in enumerate(recorded.choices) if choice == PASSED)
    forced, last = {ply - earlier for earlier, ply in enumerate(plies)}, len(written.squares)
    if last in written.passes:
        legal = _stopped(game, recorded.start, written.squares)[1]
        if legal == [PASS]:
            recorded.rolls.append(0)
            recorded.choices.append(PASSED)
        if legal in ([], [PASS]):
            forced.add(last)
    return min(set(written.passes) - forced, default=None)


def check_written(game: Game, games: Sequence[Written], source: str) -> Records:
    """The legal ones among `games`, with a rejection for each of the others."""
    followed, kept, rejections = follow_written(game, games), [], []
    ends, usual = followed.lengths.cumsum().tolist(), game.start()
    for index, (written, illegal) in enumerate(zip(games, followed.faults.tolist(), strict=True)):
        start, squares = usual if written.start is None else written.start, written.squares
        choices = followed.choices[ends[index] - followed.lengths[index] : ends[index]].tolist()
        recorded = RecordedGame(start, [0] * len(choices), choices, followed.results[index])
        if illegal:
            before, move = illegal - 1, _NAMES[squares[illegal - 1]]
        elif written.fault:
            number = len(squares) + 1 if squares or "as a move" in written.fault else None
            rejections.append(Rejection(source, written.fault, index + 1, number))
            continue
        elif written.passes and (false := _first_false_pass(game, written, recorded)) is not None:
            before, move = false, "a pass"
        else:
            kept.append((written.heading, recorded))
            continue
        reason = _why_illegal(game, start, squares[:before], move)
        rejections.append(Rejection(source, reason, index + 1, before + 1))
    return gather(game, kept, rejections)


def named_games(records: Records) -> Iterator[tuple[Heading, RecordedGame, list[str]]]:
    """Each game with the name of each ply: a square, or `PASS`."""
    before, after = (
        np.bitwise_or.reduce(replay(records, after=after).positions.view(np.uint64)[:, :2], axis=1)
        for after in (False, True)
    )
    squares = iter(np.bitwise_count((before ^ after) - np.uint64(1)).tolist())
    for heading, recorded in each_game(records):
        names = [PASS if choice == PASSED else _NAMES[next(squares)] for choice in recorded.choices]
        yield heading, recorded, names


def own_start(game: Game, recorded: RecordedGame) -> str | None:
    """The 64 squares and the side to move, unless the game has the usual start."""
    is_usual = np.array_equal(recorded.start, game.rules.start)
    return None if is_usual else game.format_position(recorded.start)
