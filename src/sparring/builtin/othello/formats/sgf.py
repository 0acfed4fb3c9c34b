"""Othello in the Smart Game Format, as Cassio and OthelloTk write it.

    (;GM[2]FF[4]SZ[8]AB[e4][d5]AW[d4][e5]PL[B];B[f5];W[d6])

The specification numbers the game, and leaves the form of its squares open. Those programs write
`f5`; one that follows Go writes two letters, the column and the row from the top, as in `fe`.
"""

import math
import re
from collections.abc import Iterable, Iterator

from sparring.builtin.othello.formats._squares import SQUARES
from sparring.builtin.othello.formats._text import Written, check_batches
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.records.records import RESIGNED, STOPPED, Records
from sparring.records.sgf import NUMBERED_ROOT, Tree, check_game, trees
from sparring.records.single_game import Heading
from sparring.records.titles import year_in

SUFFIXES = (".sgf",)
MARK = re.compile(rf"\(\s{{0,8}};(?={NUMBERED_ROOT})")

_USED = {"B", "W", "AB", "AW", "AE", "PL", "GM", "SZ", "RE", "PB", "PW", "DT", "EV"}
_MARKS = {"AB": "X", "AW": "O", "AE": "-"}
_ROWS = str.maketrans("abcdefgh", "12345678")
_RESULT = re.compile(r"([bw])\+(?:(\d{1,2}(?:\.\d{1,9})?)|(r)?[a-z]*)|0|draw")
"""The winner, and either the margin or a reason such as `Resign` or `Time`; or a draw."""


def _square(point: str) -> str:
    return point[0] + point[1].translate(_ROWS) if re.fullmatch("[a-h]{2}", point) else point


def _set_up(board: list[str], mark: str, value: str) -> None:
    """`value` is a square, or two corners of a rectangle with a colon between."""
    corners = [_square(point) for point in value.split(":")]
    if len(corners) > 2 or not all(re.fullmatch("[a-h][1-8]", each) for each in corners):
        raise InputError(f"cannot read {value[:12]!r} as a square, such as e4")
    columns = [ord(corner[0]) - ord("a") for corner in corners]
    rows = [int(corner[1]) - 1 for corner in corners]
    for row in range(min(rows), max(rows) + 1):
        for column in range(min(columns), max(columns) + 1):
            board[8 * row + column] = mark


def _read_play(game: Game, tree: Tree, written: Written) -> None:
    # The four centre squares are never empty, so a whole position covers the usual one.
    usual = game.format_position(game.start())[:SQUARES]
    board, first, moves = list(usual), None, list[tuple[int, str]]()
    for name, raw in tree.properties:
        values = ["".join(value.lower().split()) for value in raw]
        if name in _MARKS and moves:
            raise InputError("the position is changed by hand")
        if name in _MARKS:
            for value in filter(None, values):
                _set_up(board, _MARKS[name], value)
        elif name == "PL" and not moves:
            if values[0] not in ("b", "w"):
                raise InputError(f"the side to move is B or W, not {values[0][:12]!r}")
            first = "bw".index(values[0])
        elif name in ("B", "W") and values[0] == "resign":
            written.ending, written.awarded = RESIGNED, SQUARES if name == "W" else -SQUARES
        elif name in ("B", "W"):
            moves.append(("BW".index(name), PASS if values[0] == "tt" else _square(values[0])))
    is_set_up = "".join(board) != usual
    if first is None:
        first = moves[0][0] if moves and is_set_up else 0
    if is_set_up or first:
        written.set_start(game, f"{''.join(board)} {'XO'[first]}")
    for seat, move in moves:
        written.add_move_of(seat, move)


def _set_result(written: Written, stated: str) -> None:
    if not (result := _RESULT.fullmatch("".join(stated.lower().split()))):
        return
    winner, margin, resigned = result.groups()
    written.ending = RESIGNED if resigned else written.ending or STOPPED
    if not winner:
        written.awarded = 0
    elif margin or math.isnan(written.awarded):
        written.awarded = float(margin or SQUARES) * (1 if winner == "b" else -1)


def _written(game: Game, tree: Tree) -> Written:
    tags = tree.tags()
    players = tags.get("PB", ""), tags.get("PW", "")
    written = Written(Heading(players, tags.get("EV", ""), year_in(tags.get("DT", ""))))
    try:
        check_game(tags, "Othello", 2)
        if (size := tags.get("SZ", "8").strip()) not in ("8", "8:8"):
            raise InputError(f"its board has size {size[:8]}, and only 8×8 can be read")
        _read_play(game, tree, written)
    except InputError as error:
        written.fault = str(error)
    written.fault = written.fault or tree.fault
    _set_result(written, tags.get("RE", ""))
    return written


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    games = (_written(game, tree) for tree in trees("".join(blocks), _USED, "B[f5]"))
    return check_batches(game, games, source)
