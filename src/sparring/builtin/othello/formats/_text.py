"""What Othello's text formats share: a start, squares, and passes that may be left out."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from sparring.builtin.othello.formats._squares import NO_MOVE, SQUARES, Followed, follow_squares
from sparring.builtin.othello.notation import COLOURS, TOKEN, square_name
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.games.rules import PASSED
from sparring.kernel.types import Position
from sparring.records.records import RESIGNED, STOPPED, Records, Rejection
from sparring.records.replay import replay
from sparring.records.single_game import (
    Heading,
    RecordedGame,
    Walker,
    batches,
    each_game,
    plain_name,
)
from sparring.records.titles import looks_like_data

RESULT = r"(?<![^\s,;])\(?(?:\d{1,2} ?[-–] ?\d{1,2}(?![.\d])|1/2-1/2|\*)\)?(?!\S)"
_SCORE = re.compile(r"\(?(\d{1,2}) ?[-–] ?(\d{1,2})\)?")
WORD = re.compile(r"[^\W\d_]{3}")
PLAIN_MOVES = re.compile(r"(?:[a-hA-H][1-8] ?){1,64}+")
"""Bare squares, as programs write them. They are decoded all at once, which is quicker."""
_PLAYED = re.compile(r"\A[\d\W]*+[a-h][1-8](?!\d)")
_LIKE_A_MOVE = re.compile(r"[a-z] ?\d(?!\d)|(?:[1-8]{2}[ ,]?){5}")
_TYPESET = str.maketrans("–—−", "---", "\u200b\xad")
_TOKEN = re.compile(TOKEN.pattern + r"""|[!?"']|\$\d+|(\S{1,12})""")
_NAMES = [square_name(square) for square in range(SQUARES)]
_NUMBERS = {name: square for square, name in enumerate(_NAMES)}
# A square's letter and digit become two hexadecimal digits, and so one byte: 16 × column + row.
_AS_HEX = str.maketrans("abcdefghABCDEFGH12345678", "01234567" * 3)
_FROM_HEX = bytes(8 * (code % 8) + code // 16 % 8 for code in range(256))


def as_typed(text: str) -> str:
    """In lower case, without the dashes and wide letters of word processors and input methods."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPESET)
    return text.lower()


def is_title(text: str) -> bool:
    """Whether `text` can be passed over, since it is no game, not even a mistyped one."""
    if _PLAYED.search(typed := as_typed(text)) or any(map(looks_like_data, {text, typed})):
        return False
    return bool(WORD.search(typed) or not _LIKE_A_MOVE.search(typed))


@dataclass(eq=False, slots=True)
class Written:
    """A game as a text has it, which the rules have yet to check."""

    heading: Heading = field(default_factory=Heading)
    start: Position | None = None
    squares: bytearray = field(default_factory=bytearray)
    passes: list[int] = field(default_factory=list)
    """For each pass that is written, the number of squares before it."""
    fault: str | None = None
    """Why the text after `squares` cannot be read."""
    line: int = 0
    """The line on which the game begins, in a format with one game to a line."""
    theoretical: float = np.nan
    ending: str = ""
    awarded: float = np.nan

    def add_moves(self, text: str) -> None:
        """Read squares and passes, with any move numbers and punctuation among them."""
        if self.fault is None and not self.squares and PLAIN_MOVES.fullmatch(text):
            self.squares += bytes.fromhex(text.translate(_AS_HEX)).translate(_FROM_HEX)
            return
        for token in _TOKEN.finditer(as_typed(text)) if self.fault is None else ():
            square, passed, stray = token.groups()
            if square:
                self.squares.append(_NUMBERS[square])
            elif passed:
                self.passes.append(len(self.squares))
            if stray or len(self.squares) > SQUARES:
                self.fault = f"cannot read {token[0]!r} as a move, such as f5"
                return

    def add_move_of(self, seat: int, move: str) -> None:
        """Add a move in a format that names the mover. An empty `move` is a pass."""
        if self.fault:
            return
        first = 0 if self.start is None else int(self.start[-1])
        if seat != (first + len(self.squares) + len(self.passes)) % 2:
            self.passes.append(len(self.squares))
        plies = len(self.squares) + len(self.passes)
        self.add_moves(move or PASS)
        if len(self.squares) + len(self.passes) != plies + 1 and not self.fault:
            self.fault = f"cannot read {move[:12]!r} as a move of {COLOURS[seat]}"

    def set_score(self, score: str, remark: str = "") -> None:
        """Note a result such as `33-31` or `0-1`, and whether `remark` says that one resigned."""
        discs = _SCORE.fullmatch(score := score.strip())
        if discs and 0 < int(discs[1]) + int(discs[2]) <= SQUARES:
            self.ending, self.awarded = STOPPED, int(discs[1]) - int(discs[2])
        elif "1/2-1/2" in score:
            self.ending, self.awarded = STOPPED, 0
        if "resign" in remark.lower():
            self.ending = RESIGNED

    def set_start(self, game: Game, board: str) -> None:
        try:
            self.start = game.parse_position(board)
        except InputError as error:
            self.fault = str(error)


def follow_written(game: Game, games: Sequence[Written]) -> Followed:
    width, padding = SQUARES + 1, bytes([NO_MOVE])
    rows = bytearray().join(written.squares.ljust(width, padding) for written in games)
    starts = np.tile(game.start(), (len(games), 1))
    for row, written in enumerate(games):
        if written.start is not None:
            starts[row] = written.start
    return follow_squares(game, np.frombuffer(rows, np.uint8).reshape(-1, width), starts)


def _stopped(game: Game, start: Position, squares: Sequence[int]) -> tuple[Position, list[str]]:
    """The position after some legal moves, and its moves: a pass, or none at the end."""
    followed = follow_written(game, [Written(start=start, squares=bytearray(squares))])
    choices = followed.choices.tolist()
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


def _check_passes(
    game: Game, written: Written, start: Position, choices: Sequence[int]
) -> tuple[int | None, bool]:
    """How many squares precede the first illegal pass, and whether a legal pass ends the text."""
    plies = (ply for ply, choice in enumerate(choices) if choice == PASSED)
    forced, last = {ply - earlier for earlier, ply in enumerate(plies)}, len(written.squares)
    legal = _stopped(game, start, written.squares)[1] if last in written.passes else None
    if legal in ([], [PASS]):
        forced.add(last)
    return min(set(written.passes) - forced, default=None), legal == [PASS]


def check_written(
    game: Game,
    games: Sequence[Written],
    source: str,
    earlier: int = 0,
    followed: Followed | None = None,
) -> Records:
    """The legal ones among `games`, with a rejection for each of the others.

    `earlier` games came before them in `source`. `followed` spares following them again.
    """
    followed = followed or follow_written(game, games)
    ends, keep = followed.lengths.cumsum().tolist(), np.ones(len(games), np.bool_)
    rejections, ends_in_pass = [], np.zeros(len(games), np.bool_)
    for index, (written, illegal) in enumerate(zip(games, followed.faults.tolist(), strict=True)):
        if not (illegal or written.fault or written.passes):
            continue
        start, squares, move = followed.starts[index], written.squares, None
        if illegal:
            reason = _why_illegal(game, start, squares[: illegal - 1], _NAMES[squares[illegal - 1]])
            move = illegal
        elif written.fault:
            reason = written.fault
            move = len(squares) + 1 if squares or "as a move" in reason else None
        else:
            choices = followed.choices[ends[index] - followed.lengths[index] : ends[index]].tolist()
            false, ends_in_pass[index] = _check_passes(game, written, start, choices)
            if false is None:
                continue
            reason, move = _why_illegal(game, start, squares[:false], "a pass"), false + 1
        keep[index], place = False, f" (line {written.line})" * bool(written.line)
        rejections.append(Rejection(source, reason + place, earlier + index + 1, move))
    records = Records.of(
        game,
        starts=followed.starts,
        lengths=followed.lengths + ends_in_pass,
        choices=np.insert(followed.choices, followed.lengths.cumsum()[ends_in_pass], PASSED),
        results=followed.results,
        theoretical=[written.theoretical for written in games],
        years=[written.heading.year for written in games],
        players=[[name and plain_name(name) for name in w.heading.players] for w in games],
        tournaments=[plain_name(written.heading.tournament) for written in games],
        rejections=rejections,
        endings=np.where(np.isnan(followed.results), np.array([w.ending for w in games], "O"), ""),
        awarded=[written.awarded for written in games],
    )
    return records.where(keep) if rejections else records


def check_batches(game: Game, games: Iterable[Written], source: str) -> Iterator[Records]:
    earlier = 0
    for batch in batches(games):
        yield check_written(game, batch, source, earlier)
        earlier += len(batch)


def named_games(parts: Iterable[Records]) -> Iterator[tuple[Heading, RecordedGame, list[str]]]:
    """Each game with the name of each ply: a square, or `PASS`."""
    for records in parts:
        lines = (replay(records, after=after).positions.view(np.uint64) for after in (False, True))
        before, after = (np.bitwise_or.reduce(words[:, :2], axis=1) for words in lines)
        squares = iter(np.bitwise_count((before ^ after) - np.uint64(1)).tolist())
        for heading, recorded in each_game(records):
            names = [PASS if each == PASSED else _NAMES[next(squares)] for each in recorded.choices]
            yield heading, recorded, names


def final_margin(recorded: RecordedGame) -> float:
    """Black's lead on the board; in a game that stops early, as its record states it; or NaN."""
    return recorded.awarded if math.isnan(recorded.result) else recorded.result


def format_score(recorded: RecordedGame) -> str:
    """The reverse of `Written.set_score`. `*` stands for no result."""
    if math.isnan(margin := final_margin(recorded)) or not (margin or _has_ended(recorded)):
        return "*"
    lead = min(math.ceil(abs(margin)), SQUARES)
    loser = 0 if lead == 1 else (SQUARES - lead) // 2  # 1-0 names a winner, and no count of discs
    return f"{loser}-{loser + lead}" if margin < 0 else f"{loser + lead}-{loser}"


def _has_ended(recorded: RecordedGame) -> bool:
    return bool(recorded.ending) or not math.isnan(recorded.result)


def own_start(game: Game, recorded: RecordedGame) -> str | None:
    """The 64 squares and the side to move, unless the game has the usual start."""
    is_usual = np.array_equal(recorded.start, game.rules.start)
    return None if is_usual else game.format_position(recorded.start)
