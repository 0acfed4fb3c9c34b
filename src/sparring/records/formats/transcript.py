"""Othello games with a line each: transcripts such as `f5d6c3`, XOT openings and OBF positions.

A line may begin with a board and the side to move. OBF follows those with `; move:score; …`.
"""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from sparring.games.interface.game import PASS, Game
from sparring.records.othello_squares import SQUARES
from sparring.records.othello_text import (
    RESULT,
    WORD,
    Written,
    as_typed,
    check_written,
    follow_written,
    is_title,
    named_games,
    own_start,
)
from sparring.records.records import Records

GAMES = ("othello",)
SUFFIXES = (".txt", ".xot", ".obf")
WRITES = (".txt",)
MARK = None

_MOVES = SQUARES - 4
_BOARD = re.compile(
    r"(?:\d{1,9}[.):]? )?"
    r"((?:[-.xo*][\s/]*+){64}(?:black|white|[xo*bw])(?![-.xo*\d])|[-.xo*]{9}[^;]*)"
)
_SCORE = re.compile(r"([a-h][1-8]|p[as]s{0,2}) ?: ?([-+]?\d{1,2}(?:\.\d+)?)(?!\d)")
_LABEL = re.compile(r"^(?:game|opening|round) ?#?\d+ ?[:.)]?|^\W+$|^[>• ]+|^\* (?=\w\d)")
_SQUARE = re.compile(r"[a-h][1-8](?!\d)")
_ENDING = re.compile(rf"(?:{RESULT}|(?<=[\s,;])(?:[bw]?[-+]|\d\d?:)\d\d?(?:\.\d+)?)$")


@dataclasses.dataclass(frozen=True, eq=False)
class _Line:
    written: Written
    score: float
    """The theoretical one, or NaN."""
    is_numbered_on: bool
    """Whether it begins with a number above 1, which may be a move's or a game's."""


def _best_score(game: Game, written: Written, text: str) -> float:
    """Black's disc difference with perfect play, from scores that are the mover's."""
    scores = {PASS if move[0] == "p" else move: float(n) for move, n in _SCORE.findall(text)}
    if not scores or written.start is None or written.squares:
        return np.nan
    if illegal := sorted(scores.keys() - game.named_moves(written.start)[0]):
        written.fault = f"{illegal[0]} has a score, but is not a legal move"
    elif odd := [score for score in scores.values() if score % 1 or abs(score) > SQUARES]:
        written.fault = f"the score {odd[0]:+g} is not a difference in discs"
    return max(scores.values()) * (-1 if written.start[-1] else 1)


def _lines(game: Game, text: str) -> Iterator[_Line]:
    """Each line that is no title, label or comment."""
    is_first = True
    for whole in text.splitlines():
        line = " ".join(re.sub(r"\{[^{}]*\}", " ", as_typed(whole)).split())
        line = re.split(r"[#%]", _LABEL.sub("", line), maxsplit=1)[0].strip(' "')
        written, notes = Written(), ""
        if board := _BOARD.match(line):
            written.set_start(game, board[1])
            line, _, notes = line[board.end() :].partition(";")
        written.add_moves(_ENDING.sub("", line))
        # Below the first game, a line with a square in it may be the rest of one.
        may_be_title = is_first or (WORD.search(line) and not _SQUARE.search(line))
        if written.fault and not board and may_be_title and is_title(line):
            continue
        if board or written.squares or written.passes or written.fault:
            is_first = False
            is_numbered_on = bool(re.match(r"[2-9]|1\d", line))
            yield _Line(written, _best_score(game, written, notes), is_numbered_on)


def _joined(lines: Sequence[_Line]) -> Written:
    whole = Written(start=lines[0].written.start)
    for line in (each.written for each in lines):
        whole.passes += [len(whole.squares) + before for before in line.passes]
        whole.squares = (whole.squares + line.squares)[: SQUARES + 1]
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


def parse(game: Game, text: str, source: str) -> Records:
    lines = list(_lines(game, text))
    faults = follow_written(game, [line.written for line in lines]).faults.tolist()
    games, scores, first = [], [], 0
    while first < len(lines):
        near, count = slice(first, first + 2 * _MOVES), 1
        if any(faults[near]):
            count = _wrapped_length(game, lines[near], faults[near])
        games.append(_joined(lines[first : first + count]))
        scores.append(lines[first].score)
        first += count
    records = check_written(game, games, source)
    rejected = [rejection.game - 1 for rejection in records.rejections if rejection.game]
    return dataclasses.replace(records, theoretical=np.delete(np.array(scores, "f4"), rejected))


def write(records: Records) -> str:
    lines = []
    for _, recorded, names in named_games(records):
        moves = "".join(name for name in names if name != PASS) + " pass" * (names[-1:] == [PASS])
        start = own_start(records.game, recorded)
        if not names:
            start = records.game.format_position(recorded.start)
        lines.append(f"{start or ''} {moves}".strip() + "\n")
    return "".join(lines)
