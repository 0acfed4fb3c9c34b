"""Compiled rules give what Python gives, and stop where it would."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import everyday_python
from support.game_files import write

import sparring
from sparring import InputError
from sparring.errors import SparringWarning
from sparring.games.playout_rules import ONLY_MOVE

PIECES = [name for name in vars(everyday_python) if name.startswith("of_")]
BOARD = [[0, 1, 2], [3, 0, 5]]


def game_of(folder, top, results):
    """A game whose outcome is `results[k]` where the last row starts with k, and n is 3."""
    text = f"""{top}
VALUES = range(100)
def start(): return {[*BOARD, [99, 3, 0]]}
def moves(board, player): return [0]
def play(board, player, move): pass
def outcome(whole, player):
    board, n = whole[:2], int(whole[2, 1])
"""
    text += "".join(f"    if whole[2, 0] == {k}: return {code}\n" for k, code in enumerate(results))
    game = sparring.load_game(write(folder, text))
    with warnings.catch_warnings(action="error", category=SparringWarning):
        assert game.obstacle is None
    return lambda k: game.outcome(game.parse_position(f"0,1,2/3,0,5/{k},3,0 X"))


@pytest.fixture(scope="module")
def everyday(tmp_path_factory):
    text = Path(everyday_python.__file__).read_text()
    return game_of(tmp_path_factory.mktemp("everyday"), text, [f"{f}(n, board)" for f in PIECES])


@pytest.mark.filterwarnings("error::sparring.errors.SparringWarning")
@pytest.mark.parametrize("name", PIECES)
def test_everyday_python_means_the_same_compiled(everyday, name):
    assert everyday(PIECES.index(name)) == getattr(everyday_python, name)(3, np.array(BOARD))


LIMITS = """\
TABLE = [[1, 2], [3]]
def down(n):
    return 0 if n == 1 else 1 + down(n - 1)
def branch(n):
    return 1 if n == 0 else branch(n - 1) + branch(n - 1)
def spin(n):
    for a in range(90000):
        for b in range(90000):
            n = (n * 31 + a + b) % 1000003
    return n
def vast(n):
    return 2 ** (30 * int(n)) >> 88
def hoard(n):
    return sum(len([n] * 1_000_000) for _ in range(40)) // 1000
import enum
class Letter(str, enum.Enum):
    B = "b"
MIXED = {"a": 1, Letter.B: 2}
"""
FAULTS = {
    "down(5000 + n)": "line 3, in down: this recurses too deeply",
    "branch(20 * n)": "in branch: this never ends, or takes too long",
    "spin(n)": "in spin: this never ends, or takes too long",
    "[1, 2][n]": "IndexError",
    "TABLE[1][-n]": "IndexError",
    "{1: 2}[n]": "KeyError",
    "[n][1:].pop()": "pop from empty list",
    "board[0].copy()[[n]].sum()": "IndexError",
    "board[[0, 1], n - 4].sum()": "far edge",
}
ANSWERS = {"down(497 + n)": 499, "vast(n)": 4, "down(900 + n)": 902, "hoard(n)": 40_000}
ANSWERS["MIXED.get('b'[:n], 0)"] = 2


@pytest.fixture(scope="module")
def limits(tmp_path_factory):
    return game_of(tmp_path_factory.mktemp("limits"), LIMITS, [*FAULTS, *ANSWERS])


@pytest.mark.parametrize(("number", "cause"), list(enumerate(FAULTS.values())), ids=FAULTS)
def test_a_fault_that_only_compiled_code_meets_is_a_message(
    limits, short_time_limits, number, cause
):
    with pytest.raises(InputError, match=re.escape(cause)):
        limits(number)


def test_python_answers_the_calls_that_compiled_code_cannot_follow(limits):
    with pytest.warns(SparringWarning, match="Python takes over") as notices:
        answers = [limits(len(FAULTS) + number) for number in range(len(ANSWERS))]
    assert answers == list(ANSWERS.values())
    assert len(notices) == 1
    assert "line 12, in vast: a whole number outgrows 64 bits" in str(notices[0].message)


# Each rule makes a number of over 64 bits, which only Python can do.
ALWAYS_REPEATED = """\
VALUES = range(9)
def two(board):
    return 2 ** (int(board[0]) + 70) >> int(board[0]) + 69
def start(): return [0]
def dice(board, player): return [0.25, 1.5 / two(board)]
def moves(board, player, roll): return [two(board), 1, 2] if roll else []
def play(board, player, roll, move): board[0] += move
def outcome(board, player): return two(board) * player if board[0] > 4 else None
"""


@pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")
def test_python_answers_for_dice_moves_passes_and_playouts(tmp_path):
    game = sparring.load_game(write(tmp_path, ALWAYS_REPEATED))
    assert game.obstacle is None
    start, rows = game.start(), np.zeros((game.rules.max_moves, 8), np.int8)
    assert game.chances(start).tolist() == [0.25, 0.75]
    reached = [list(map(game.format_position, game.children(start, roll))) for roll in (0, 1)]
    assert reached == [["0 O"], ["2 O", "1 O"]]
    assert game.rules.moves(start, 1 + 2 * ONLY_MOVE, rows) == 3
    assert game.format_position(rows[0]) == "1 O"
    points = np.empty(2, np.float32)
    assert game.rules.outcomes(np.array([start, game.parse_position("5 O")]), points) == 1
    assert points.tolist() == [np.inf, 2]


@pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")
@pytest.mark.parametrize("power", ["0.8 ** board[0]", "board[0] ** 0.3"])
def test_a_power_that_numpy_rounds_in_its_own_way_is_left_to_python(tmp_path, power):
    text = ALWAYS_REPEATED.replace("two(board) * player", power)
    assert "needs int() of the cell" in str(sparring.load_game(write(tmp_path, text)).obstacle)
