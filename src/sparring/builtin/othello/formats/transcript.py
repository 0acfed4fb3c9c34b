"""Othello games with a line each: transcripts such as `f5d6c3`, XOT openings and OBF positions.

A line may begin with a board and the side to move. OBF follows those with `; move:score; …`.
"""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from sparring.builtin.othello.formats._squares import SQUARES
from sparring.builtin.othello.formats._text import (
    PLAIN_MOVES,
    RESULT,
    WORD,
    Written,
    as_typed,
    check_batches,
    check_written,
    follow_written,
    format_score,
    is_title,
    named_games,
    own_start,
)
from sparring.builtin.othello.notation import BoardNotes, split_board, split_notes
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.records.records import RESIGNED, Records
from sparring.records.single_game import Heading, batches
from sparring.records.text import numbered_lines
from sparring.records.titles import has_code
from sparring.wording import counted

SUFFIXES = (".txt", ".xot", ".obf")
WRITES = (".txt",)
MARK = None

_MOVES = SQUARES - 4
_MOST_LINES = 2 * _MOVES
"""The most lines that one game may be spread over."""
_LABEL = re.compile(r"^(?:game|opening|round) ?#?\d+ ?[:.)]?|^[>• ]+|^\* (?=\w\d)")
_SQUARE = re.compile(r"[a-h][1-8](?!\d)")
_ENDING = re.compile(rf"(?:{RESULT}|(?<=[\s,;])(?:[bw]?[-+]|\d\d?:)\d\d?(?:\.\d+)?)$")


@dataclasses.dataclass(eq=False, slots=True)
class _Line:
    written: Written
    is_numbered_on: bool = False
    """Whether it begins with a number above 1, which may be a move's or a game's."""
    unread: str = ""
    """Text after a board that is neither a move nor its score."""


def _set_score(game: Game, written: Written, notes: BoardNotes) -> None:
    """Black's disc difference with perfect play, from scores that are the mover's."""
    assert written.start is not None
    scored, scores = zip(*notes.scores, strict=True)
    if illegal := sorted(set(scored) - {None, *game.named_moves(written.start)[0]}):
        written.fault = f"{illegal[0]} has a score, but is not a legal move"
    elif odd := [score for score in scores if score % 1 or abs(score) > SQUARES]:
        written.fault = f"the score {odd[0]:+g} is not a difference in discs"
    elif {score for move, score in notes.scores if move is None} - {max(scores)}:
        written.fault = "the position has two scores that differ"
    written.theoretical = max(scores) * (-1 if written.start[-1] else 1)


def _add_game(written: Written, text: str, whole: str) -> None:
    """Moves and any score after them. A comment in the `whole` line may tell of a resignation."""
    ending = _ENDING.search(text)
    written.add_moves(text[: ending.start()] if ending else text)
    if ending:
        written.set_score(ending[0], whole)


def _read_line(game: Game, whole: str, number: int, is_first: bool) -> _Line | None:
    """None for a title, a label or a comment."""
    written = Written(line=number)
    if PLAIN_MOVES.fullmatch(whole):
        written.add_moves(whole)
        return _Line(written)
    text = " ".join(re.sub(r"\{[^{}]*\}", " ", as_typed(whole)).split())
    text = re.split(r"[#%]", _LABEL.sub("", text), maxsplit=1)[0].strip(' "')
    try:
        board = split_board(text)
    except InputError as error:
        written.fault = str(error)
        is_ruled_title = re.match(r"\W{9}", text) and is_title(text)
        return None if is_ruled_title else _Line(written)
    if board:
        written.start, notes = board[0], split_notes(board[1])
        _add_game(written, notes.moves, whole)
        if notes.scores and (written.squares or written.passes):
            notes.remarks.append(f"{notes.scores[0][1]:+g}")  # before the moves, or after?
        elif notes.scores and not written.fault:
            _set_score(game, written, notes)
        return _Line(written, unread="; ".join(notes.remarks))
    if not re.search(r"[^\W_]", text):
        return None
    _add_game(written, text, whole)
    # Below the first game, a line with a square in it may be the rest of one.
    may_be_title = is_first or (WORD.search(text) and not _SQUARE.search(text))
    if written.fault and may_be_title and is_title(text) and not has_code(whole):
        return None
    if written.squares or written.passes or written.fault:
        return _Line(written, is_numbered_on=bool(re.match(r"[2-9]|1\d", text)))
    return None


def _lines(game: Game, blocks: Iterable[str]) -> Iterator[_Line]:
    is_first = True
    for number, whole in numbered_lines(blocks):
        for text in whole.splitlines():
            if line := _read_line(game, text, number, is_first):
                is_first = False
                yield line


def _joined(lines: Sequence[_Line]) -> Written:
    whole = dataclasses.replace(lines[0].written, squares=bytearray(), passes=[], fault=None)
    for line in (each.written for each in lines):
        whole.passes += [len(whole.squares) + before for before in line.passes]
        whole.squares = (whole.squares + line.squares)[: SQUARES + 1]
        whole.ending, whole.awarded = line.ending, line.awarded
        if line.fault:
            return dataclasses.replace(whole, fault=line.fault)
    return whole


def _wrapped_length(game: Game, lines: Sequence[_Line], faults: Sequence[int]) -> int:
    """How many of `lines` make the first game, given each one's first illegal move if alone.

    Lines are joined only if that makes a move legal which is illegal in a line by itself.
    """
    parts, count = [line.written for line in lines], 1
    starts = list(itertools.accumulate((len(part.squares) for part in parts), initial=0))
    while count < len(lines) and starts[count + 1] <= _MOVES and parts[count].start is None:
        count += 1
    if not any(faults[1:count]):
        return 1
    whole = _joined(lines[:count])
    legal = (int(follow_written(game, [whole]).faults[0]) or len(whole.squares) + 1) - 1
    if not any(faults[n] and starts[n] + faults[n] <= legal for n in range(1, count)):
        return 1
    for n, line in enumerate(lines[:count]):
        is_whole_game = not (faults[n] or parts[n].fault or line.is_numbered_on)
        if is_whole_game and starts[n + 1] > legal:
            return n
    return count


def _check_lines(game: Game, lines: list[_Line], spare: int, source: str, earlier: int) -> Records:
    """Take from `lines` the games that begin before the last `spare` of them."""
    followed = follow_written(game, [line.written for line in lines])
    faults, games, first = followed.faults.tolist(), [], 0
    has_faults = any(faults)
    while first < len(lines) - spare:
        near, count = slice(first, first + _MOST_LINES), 1
        if has_faults and any(faults[near]):
            count = _wrapped_length(game, lines[near], faults[near])
        games.append(_joined(lines[first : first + count]) if count > 1 else lines[first].written)
        first += count
    del lines[:first]
    as_followed = followed.first(first) if len(games) == first else None
    return check_written(game, games, source, earlier, as_followed)


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    lines: list[_Line] = []
    earlier, unread, first_unread = 0, 0, ""
    for batch in itertools.chain(batches(_lines(game, blocks)), [[]]):
        for line in (line for line in batch if line.unread):
            unread += 1
            first_unread = first_unread or f"line {line.written.line}: {line.unread[:40]!r}"
        # The last lines wait for the next batch, which may hold the rest of their game.
        lines, spare = lines + batch, _MOST_LINES if batch else 0
        if len(lines) > spare:
            yield (records := _check_lines(game, lines, spare, source, earlier))
            earlier += len(records) + records.rejected
    if unread:
        others = f", nor is such text on {counted(unread - 1, 'more line')}" * (unread > 1)
        yield Records.of(game, warnings=[f"{source}, {first_unread} is not read{others}"])


def parse_cells(
    game: Game, rows: Iterable[tuple[Heading, str, int, str | None]], source: str
) -> Iterator[Records]:
    """The games of a table, each given by its heading, its moves, its line and any fault."""

    def read(heading: Heading, moves: str, number: int, fault: str | None) -> Written:
        line = None if fault else _read_line(game, moves, number, is_first=False)
        written = line.written if line else Written(line=number, fault=fault)
        if not (line or fault):
            written.fault = f"cannot read {moves[:12]!r} as a move, such as f5"
        elif line and line.unread:
            written.fault = written.fault or f"cannot read {line.unread[:40]!r} after the board"
        written.heading = heading
        return written

    return check_batches(game, itertools.starmap(read, rows), source)


def write(game: Game, batches: Iterable[Records]) -> Iterator[str]:
    yield ""
    for _, recorded, names in named_games(batches):
        moves = "".join(name for name in names if name != PASS) + " pass" * (names[-1:] == [PASS])
        start = own_start(game, recorded) if names else game.format_position(recorded.start)
        words = [start, moves]
        if recorded.ending:  # the board does not show who won
            words += [format_score(recorded), f"# {RESIGNED}" * (recorded.ending == RESIGNED)]
        yield " ".join(filter(None, words)).strip() + "\n"
