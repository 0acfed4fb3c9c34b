"""What a game file can say, and how it is named, versioned and stored."""

import sys

import numpy as np
import pytest
from support.game_files import CONTEST, EXAMPLES, STRIP, changed, course, write

import sparring
from sparring import InputError, check
from sparring.catalog.games import stored_game

FOUR = EXAMPLES / "connect_four.py"

# The same strip game, in as many styles of everyday Python as fit.
EVERYDAY = '''\
import enum
import functools
import math
from collections import namedtuple

import numpy as np
import strip_geometry
from strip_geometry import is_empty


class Size:
    CELLS = 4


class Piece(enum.IntEnum):
    NONE = 0


ORDER = [3, 2, 1, 0]
PAIRS = [(0, 1), (1, 2)]
NEIGHBOURS = [[1], [0, 2], [1, 3], []]
WORTH = np.array([1, 1, 1, 0], np.int8)
SIGN = {1: 1.0, -1: -1.0}
INNER = {1, 2}
Span = namedtuple("Span", "first last")
SCORED = Span(0, 2)
double = lambda number: 2 * number


def start():
    return np.zeros((1, Size.CELLS))


@functools.cache
def half(number: int, by: int = 2) -> int:
    """A docstring."""
    return number // by


def moves(board: "Board", player):
    legal: list[int] = []
    for cell in ORDER:
        if is_empty(board, cell):
            legal.append((0, cell))
            legal.append((0, cell))
    return sorted(legal)


def play(board, player, move):
    row, cell = move
    todo = [cell]
    board[row][todo.pop()] += half(double(player))
    board[0, 0], board[0, -1] = board[0, 0], board[0, -1]


def outcome(board, player):
    if len(moves(board, player)) > 0 or any(cell == Piece.NONE for cell in board[0]):
        return None
    assert all([(0, 1) in PAIRS, (1, 0) not in PAIRS, 1 in INNER, len(NEIGHBOURS[-player]) < 3])
    scratch = np.zeros(strip_geometry.CELLS)
    for cell in range(SCORED.first, SCORED.last + 1):
        scratch[cell] = SIGN[board[0, cell]] * WORTH[cell] * max(n >= 0 for n in NEIGHBOURS[cell])
    return math.floor(scratch.sum())
'''


def test_everyday_python_compiles_and_repeated_results_are_listed_once(tmp_path):
    helper = "CELLS = 4\ndef is_empty(board, cell):\n    return not board[0, cell]\n"
    write(tmp_path, helper, "strip_geometry.py")
    everyday = sparring.load_game(write(tmp_path, EVERYDAY, "everyday.py"))
    simple = sparring.load_game(write(tmp_path, STRIP))
    assert check(everyday, games=3).most_moves == 4
    assert all(course(everyday, seed) == course(simple, seed) for seed in range(10))
    assert [move.move for move in sparring.moves(everyday).moves] == ["0,0", "0,1", "0,2", "0,3"]


def test_points_are_player_ones_and_need_not_be_one(tmp_path):
    game = sparring.load_game(write(tmp_path, STRIP))
    assert game.outcome(game.parse_position("XXXO X")) == 3
    assert game.outcome(game.parse_position("XXXO O")) == -3


def test_a_game_at_its_cap_is_a_draw(tmp_path):
    result = check(write(tmp_path, "MAX_PLIES = 3\n" + STRIP), games=2)
    assert result.draws == result.fast_games
    assert "2 of 2 games were cut short" in result.notes[0]


DICE = """\
from fractions import Fraction
VALUES = range(7)
LOADED = {2: Fraction(1, 4), 1: Fraction(3, 4)}
def start(): return [0]
def dice(board, player):
    if board[0] == 0: return LOADED
    if board[0] == 1: return {roll: roll / 4 for roll in (3, 1)}
    if board[0] == 2: return {3: 1}
    return (0, 0.25, 0.75, 0)
def moves(board, player, roll): yield from [roll]
def play(board, player, roll, move): board[0] += move
def outcome(board, player): return 1 if board[0] == 4 else -1 if board[0] > 4 else None
"""


def test_dice_are_a_list_or_a_dict_and_may_depend_on_the_position(tmp_path):
    game = sparring.load_game(write(tmp_path, DICE))
    chances = [(4 * game.chances(game.parse_position(f"{n} O"))).tolist() for n in range(4)]
    assert chances == [[0, 3, 1], [0, 1, 0, 3], [0, 0, 0, 4], [0, 1, 3]]
    # Only the rolls 1 and 3 reach 4, in 9 games of 16. The margin is four standard errors.
    result = check(game, games=25)
    assert result.first_seat_wins / result.fast_games == pytest.approx(9 / 16, abs=0.02)


# Each expression is worked out for the cell that holds its number.
IDIOMS = {
    "next(n for n in range(9) if n * n > board[0])": 1,
    "next((n for n in range(board[0]) if n > 5), -4)": -4,
    "next(n for n in reversed(range(1, 9, board[0] + 1)))": 7,
    "sum(n for n in reversed(range(board[0], 0)))": 0,
    "next(n for n in reversed([5, board[0] + 1]))": 5,
    "max((n for n in range(board[0]) if n > 9), default=-2)": -2,
    "min([n for n in range(2, board[0])], default=-2)": 2,
    "sum(a * b for a, b in itertools.product(range(3), (board[0], 1)))": 24,
    "sum(a * b for a, b in product(range(3), repeat=2))": 9,
    "JUMPS.get(board[0], 0) + JUMPS.get(player, 50)": 70,
    "sum(key * value for key, value in JUMPS.items())": 186,
    "sum(key for key in JUMPS) + len(JUMPS) + max(JUMPS.values())": 33,
    "len({n // 2 for n in range(board[0])})": 6,
    "sum(times(n) for n in range(3))": 39,
}


def test_idioms_mean_what_they_do_in_python(tmp_path, capfd):
    text = """\
import itertools
from itertools import product
VALUES = range(100)
JUMPS = {9: 20, 2: 3}
def start(): return [99]
def moves(board, player): return [0]
def play(board, player, move): pass
def outcome(board, player):
    print("asked", player)
    def times(n): return n * board[0]
    if (number := board[0] + 1) > 99: return None
"""
    text += "".join(f"    if number == {n}: return {code}\n" for n, code in enumerate(IDIOMS, 1))
    game = sparring.load_game(write(tmp_path, text))
    positions = [game.parse_position(f"{n} X") for n in range(len(IDIOMS))]
    assert [game.interpreted.outcome(position) for position in positions] == list(IDIOMS.values())
    game.start()
    printed = capfd.readouterr()
    assert (printed.out, printed.err[:8]) == ("", "asked 1\n")
    assert [game.outcome(position) for position in positions] == list(IDIOMS.values())
    assert capfd.readouterr() == ("", "")


def test_a_contest_in_a_file_can_be_checked_and_learnt(tmp_path):
    game = sparring.load_game(write(tmp_path, CONTEST))
    assert check(game, games=8).draws == 0
    sparring.train(game, "hill-climb", out=tmp_path / "run", generations=1000, blend=1, workers=1)
    assert sparring.match(game, tmp_path / "run", "random", seed=1).interval[0] > 0.9


def test_a_contest_without_luck_counts_its_repeats_once(tmp_path):
    text = changed(CONTEST, ("LUCK = 1", ""), (", luck)", ")"), ("int(luck[0] * WEIGHTS)", "0"))
    game, runs = sparring.load_game(write(tmp_path, text)), [tmp_path / "a", tmp_path / "b"]
    for seed, run in enumerate(runs):
        sparring.train(game, "hill-climb", out=run, generations=20, seed=seed, workers=1)
    assert sparring.match(game, *runs, games=100).distinct_games == 2


def test_encodings_show_the_board_from_the_waiting_side_or_the_first():
    game = sparring.load_game("tic-tac-toe")
    positions = np.array([game.parse_position(f"XO./.../... {side}") for side in "OX"])
    relative, absolute = (game.encoding(n).inputs(positions) for n in ("relative", "absolute"))
    assert [np.flatnonzero(row).tolist() for row in relative] == [[0, 3, 18], [1, 2]]
    assert [np.flatnonzero(row).tolist() for row in absolute] == [[0, 3, 18], [0, 3]]


def test_a_count_sets_an_input_for_each_step():
    game = sparring.load_game(EXAMPLES / "ur.py", pieces=3)
    position = game.parse_position("2,1" + ",0" * 14 + "/3" + ",0" * 15 + " X")
    inputs = game.encoding("absolute").inputs(position[None])[0]
    assert inputs[:9].tolist() == [1, 1, 0, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("text", ["x../.o./... x", " X . . / . O . / . . .   X\r\n", "X...O.... X"])
def test_a_position_may_be_typed_loosely(text):
    game = sparring.load_game("tic-tac-toe")
    assert game.format_position(game.parse_position(text)) == "X../.O./... X"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X../.O./...", "X or O to move"),
        ("X../.O./.. X", "9 cells, not 8"),
        ("X../.Q./... X", "not 'Q'"),
        ("X./..O./... X", "each row"),
    ],
)
def test_a_bad_position_is_refused(cli, text, cause):
    assert cause in cli("moves", "tic-tac-toe", text).refusal


def test_parameters_come_from_the_text_or_from_keywords():
    typed, keyed = (
        sparring.load_game(f"{FOUR}: Columns=8, rows=5"),
        sparring.load_game(FOUR, rows=5, columns=8),
    )
    assert typed.identity == keyed.identity
    assert typed.parameters == {"columns": 8, "rows": 5}
    assert typed.layout.shape == (5, 8)
    assert sparring.load_game(f"{FOUR}:columns=7").identity == sparring.load_game(FOUR).identity


def test_parameters_of_each_type(tmp_path):
    top = 'PARAMETERS = ["A", "B", "C", "D"]\nA, B = 0.5, False\nC: tuple = (1,)\nD = "x"\n'
    game = sparring.load_game(f"{write(tmp_path, top + STRIP)}:a=2,b=True,c=[3,4],d=y z")
    assert [game.file.names[name] for name in "ABCD"] == [2.0, True, (3, 4), "y z"]


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (f"{FOUR}:colums=8", "did you mean 'columns'"),
        (f"{FOUR}:columns=wide", "columns must be a whole number, not 'wide'"),
        (f"{FOUR}:columns=true", "columns must be a whole number, not True"),
        (f"{FOUR}:columns", "GAME:key=value"),
        (f"{FOUR}:rows=5,rows=6", "given twice"),
        (f"{FOUR}:columns=0", "1 to 1,024 cells"),
        (f"{FOUR.with_suffix('')}", "did you mean the file"),
        ("backgammon:size=2", "takes no parameters"),
        ("cube:grid=1.5", "grid must be a whole number"),
        ("missing.py", "cannot read the game file missing.py"),
        ("tictactoe", "did you mean 'tic-tac-toe'"),
    ],
)
def test_a_bad_game_argument_is_refused(cli, game, cause):
    assert cause in cli("check", game).refusal


def test_the_version_follows_the_rules_and_nothing_else(tmp_path):
    def version(text):
        return sparring.load_game(write(tmp_path, text)).version

    restyled = changed(
        STRIP,
        (
            "def play(board, player, cell):",
            'def play(board, player: int, cell) -> None:\n    "Doc."',
        ),
        ("board[0] + board[1]", "(board[0]  # note\n        + board[1])"),
    )
    shown = STRIP + "def draw(board, player):\n    return 'a strip'\n"
    saved_on_windows = "\ufeff" + STRIP.replace("\n", "\r\n")
    # Stored models hold this digest, so no release and no version of Python may change it.
    assert {version(text) for text in (STRIP, restyled, shown, saved_on_windows)} == {
        "826a6a7acec6"
    }
    with_constant = changed(STRIP, ("board[2]", "board[LAST]"))
    others = [f"LAST = {last}\n{with_constant}" for last in (2, 3)]
    others += ["MAX_PLIES = 3\n" + STRIP, changed(STRIP, ("[0, 0, 0, 0]", "[0, 0, 0, 1]"))]
    assert len({version(text) for text in [STRIP, *others]}) == 5


def test_runs_and_models_notice_a_changed_file(cli, tmp_path):
    path, run = write(tmp_path, STRIP), tmp_path / "run"
    train = ("train", path, "hill-climb", "--generations", 10, "--out", run, "--json")
    assert cli(*train).json["steps"] == 10
    copy = write(tmp_path, STRIP, "copy.py")
    write(tmp_path, "MAX_PLIES = 3\n" + STRIP)
    assert "rules in that file have changed" in cli("match", path, run, "random").refusal
    assert "rules version" in cli(*train).refusal
    assert cli("match", copy, run, "random", "--json").json["games"] == 1000
    with pytest.raises(InputError, match="not made for a built-in game"):
        sparring.load_model(run)


def test_a_stored_identity_rebuilds_built_in_games_and_runs_no_file(tmp_path):
    cube = sparring.load_game("cube:grid=8")
    assert (
        stored_game(cube.identity).identity == cube.identity != sparring.load_game("cube").identity
    )
    assert stored_game({**cube.identity, "parameters": {"grid": "x"}}) is None
    trap = write(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert stored_game({"name": str(trap), "version": "1", "parameters": {}}) is None
    assert not (tmp_path / "ran").exists()


def test_another_package_can_register_games(tmp_path, monkeypatch):
    write(tmp_path, 'PARAMETERS = ["MAX_PLIES"]\nMAX_PLIES = 9\n' + STRIP, "pack_strip.py")
    maker = "import sparring\ndef make(size=3):\n    return sparring.load_game('cube', grid=size)\n"
    write(tmp_path, maker, "pack_maker.py")
    (info := tmp_path / "pack-1.dist-info").mkdir()
    write(info, "Name: pack\nVersion: 1\n", "METADATA")
    entries = "strip = pack_strip\nmade = pack_maker:make\nlost = nowhere:make\ncube = nowhere\n"
    write(info, f"[sparring.games]\n{entries}", "entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    strip = sparring.load_game("strip:max_plies=5")
    assert (strip.name, strip.rules.max_plies) == ("strip", 5)
    assert sparring.load_game("made:size=4").parameters["grid"] == 4
    assert sparring.load_game("cube").name == "cube"
    with pytest.raises(InputError, match="cannot load the game lost"):
        sparring.load_game("lost")
    del sys.modules["pack_maker"]


@pytest.mark.parametrize(("module", "file"), [("sizes", "sizes.py"), ("kit.sizes", "kit/sizes.py")])
def test_each_game_gets_the_modules_beside_it_as_they_are_now(tmp_path, module, file):
    text = f"from {module} import cells\n" + changed(STRIP, ("range(4)", "cells()"))

    def moves_with(folder, cells):
        (tmp_path / folder / file).parent.mkdir(parents=True, exist_ok=True)
        write(tmp_path / folder, f"def cells():\n    return {cells}\n", file)
        game = sparring.load_game(write(tmp_path / folder, text))
        return [move for move, _ in game.interpreted.moves(game.parse_position(".... X"), 0)]

    assert moves_with("one", [0]) == [0]
    assert moves_with("two", [1, 2]) == [1, 2]
    assert moves_with("one", [0, 2, 3]) == [0, 2, 3]


def test_a_run_resumes_while_the_rules_are_the_same(tmp_path):
    def train(text, name, generations):
        options = {"out": tmp_path / "run", "model": "linear", "workers": 1}
        game = write(tmp_path, text, name)
        return sparring.train(game, "hill-climb", generations=generations, **options)

    train(STRIP, "game.py", 5)
    listed = 'PARAMETERS = ["MAX_PLIES"]\nMAX_PLIES = 1000\n' + STRIP
    assert train(listed, "renamed.py", 10).resumed_from == 5
    with pytest.raises(InputError, match="the rules in that file have changed since"):
        train(changed(STRIP, ("board[2]", "board[3]")), "game.py", 15)
    with pytest.raises(InputError, match="have changed since, unless a parameter was another"):
        train(changed(listed, ("board[2]", "board[3]")), "game.py", 15)
