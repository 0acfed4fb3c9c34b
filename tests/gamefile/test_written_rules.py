"""The rules that run are the rules that were written, as CPython runs them on a plain array."""

import runpy
import time
from pathlib import Path

import numpy as np
import pytest
from support.game_files import STRIP, changed, in_play, write

import sparring
from sparring import InputError
from sparring.errors import SparringWarning
from sparring.gamefile.native import NativeRules
from sparring.games.random_play import random_turns

CASES = Path(__file__).parents[1] / "cases" / "rules"
PLAY = "board[cell] = player"


def boards_in_cpython(path, game, position):
    """Each move's result, with none of Sparring's code in between."""
    names, player = runpy.run_path(str(path)), 1 - 2 * int(position[-1])
    board = position[: game.layout.n_cells].astype(np.int64).reshape(game.layout.shape)
    boards = []
    for move in names["moves"](board, player):
        names["play"](child := board.copy(), player, move)
        boards += [] if child.ravel().tolist() in boards else [child.ravel().tolist()]
    return boards, names["outcome"](board, player)


def assert_compiled_as_written(path, position=None):
    game = sparring.load_game(path)
    assert game.obstacle is None
    start = game.start() if position is None else game.parse_position(position)
    for seed in range(5):
        for turn in random_turns(game, start, 60, np.random.default_rng(seed)):
            if turn.points is None and len(turn.children):
                boards = turn.children[:, : game.layout.n_cells].tolist()
                assert (boards, None) == boards_in_cpython(path, game, turn.position)
    assert game.comparison.native.repeats == 0
    return game


@pytest.mark.parametrize(
    "name", ["extend_in_helper", "sum_of_rows", "equals_empty_list", "swap_among_numbers"]
)
def test_a_case_compiles_and_plays_as_written(name):
    assert_compiled_as_written(CASES / f"{name}.py")


@pytest.mark.parametrize(
    ("name", "result"), [("assignment_order", ".X.. O"), ("shared_set", "3 O")]
)
@pytest.mark.parametrize("top", ["", "COMPILE = False\n"])
@pytest.mark.filterwarnings("ignore:.*runs as plain Python")
def test_a_move_has_its_result_compiled_or_not(tmp_path, name, result, top):
    game = sparring.load_game(write(tmp_path, top + (CASES / f"{name}.py").read_text()))
    assert list(map(game.format_position, game.children(game.start()))) == [result]


def test_all_the_idioms_agree():
    game = assert_compiled_as_written(CASES / "idioms.py", "0,9,0,20,1,1,0,2 X")
    assert len(game.children(game.parse_position("0,9,0,20,1,1,0,2 X"))) == 17


def test_a_sum_of_rows_passes_eight_bits():
    game = sparring.load_game(CASES / "sum_of_rows.py")
    assert [game.outcome(game.parse_position(f"{n},0/65,0 X")) for n in (60, 65)] == [None, 1]


MIXED = """\
def start(): return [0, 0, 0, 0]
def moves(board, player):
    free = [cell for cell in range(4) if not board[cell]]
    steps = [(a, b) for a in range(4) if board[a] == player for b in free]
    return {}
def play(board, player, move):
    {}
def outcome(board, player): return board[0] if board.all() else None
"""
STEP = "board[source], board[target] = -player, player"


@pytest.mark.parametrize(
    ("moves", "play"),
    [
        (
            "[(cell, cell) for cell in free] + steps + ['pass']",
            f"if move == 'pass': return\n    source, target = move\n    {STEP}",
        ),
        (
            "[(None, cell) for cell in free] + steps",
            "if move[0] is not None: board[move[0]] = -player\n    board[move[1]] = player",
        ),
        (
            "[(cell,) for cell in free] + steps",
            f"if len(move) == 1: board[move] = player\n    else: source, target = move; {STEP}",
        ),
        (
            "[('put', cell) for cell in free] + [('step', *step) for step in steps] + [None]",
            "match move:\n        case ('put', cell): board[cell] = player\n"
            f"        case ('step', source, target): {STEP}",
        ),
    ],
    ids=["a string among pairs", "None in a pair", "two lengths", "tagged"],
)
def test_moves_of_mixed_shapes_compile(tmp_path, moves, play):
    assert_compiled_as_written(write(tmp_path, MIXED.format(moves, play)))


def test_play_may_copy_the_board_byte_for_byte(tmp_path):
    code = "part = np.array(board[: cell + 1], np.int8)\nboard[cell] = player * (part[cell] + 1)"
    assert_compiled_as_written(write(tmp_path, in_play(code, "import numpy as np\n")))


def test_a_numpy_number_differs_from_a_string_by_numpys_truth_value(tmp_path):
    code = "board[cell] = player * ((board[0] != 'a') + (board[1] != 'b'))"  # 1 in NumPy
    assert_compiled_as_written(write(tmp_path, in_play(code)))


@pytest.mark.filterwarnings("ignore:.*runs as plain Python")
def test_a_count_that_is_no_whole_number_fails_as_in_python(tmp_path):
    late = f"if board[1] > 1: Counter(board).most_common(-board[1] / 2)\n{PLAY}"
    top = "from collections import Counter\nVALUES = range(-1, 3)\n"
    game = sparring.load_game(write(tmp_path, in_play(late, top)))
    with pytest.raises(InputError, match="TypeError"):
        game.children(game.parse_position("0,2,0,0 X"))


def test_a_helper_that_may_return_nothing_compiles(tmp_path, shared):
    text = changed((shared / "games/quoridor.py").read_text(), ("    return -1, -1\n", ""))
    assert_compiled_as_written(write(tmp_path, text))


@pytest.mark.parametrize("top", ["", "COMPILE = False\n"])
@pytest.mark.filterwarnings("ignore:.*runs as plain Python")
def test_a_negative_index_is_a_fault_within_a_method_too(tmp_path, top):
    top += "class Near:\n    def left(self, board, cell): return board[cell - 1]\n"
    late = f"if board[1] > 1: Near().left(board, 0)\n{PLAY} + 0 * board[-1]"
    game = sparring.load_game(write(tmp_path, in_play(late, f"VALUES = range(-1, 3)\n{top}")))
    with pytest.raises(InputError, match=r"in left: index -1 is out of range.*far edge"):
        game.children(game.parse_position("0,2,0,0 X"))


def test_a_fault_is_one_even_if_the_rules_catch_everything(tmp_path):
    text = in_play(f"try: board[cell - 1]\nexcept BaseException: pass\n{PLAY}")
    with pytest.raises(InputError, match="far edge"):
        sparring.load_game(write(tmp_path, text)).start()


def test_a_changed_default_leaves_all_later_calls_to_python(tmp_path):
    top = "def seen(cell, log=[]):\n    if cell > 7: log.append(cell)\n    return len(log)\n"
    text = changed(top + STRIP, ("return None", "return seen(int(board[0])) or None"))
    game = sparring.load_game(write(tmp_path, f"VALUES = range(-1, 9)\n{text}"))
    assert game.outcome(game.start()) is None
    with pytest.warns(SparringWarning, match="Python takes over for all calls"):
        assert game.outcome(game.parse_position("8,0,0,0 X")) == 1
    assert game.outcome(game.start()) == 1


def test_an_edit_to_a_constant_is_never_served_from_the_cache(tmp_path):
    def first_move(constant):
        text = f"ORDER = {constant}\n" + changed(STRIP, ("in range(4)", "in ORDER"))
        game = sparring.load_game(write(tmp_path, text))
        return game.children(game.start())[0].argmax()

    assert [*map(first_move, ["[1, 0, 2, 3]", "[2, 0, 1, 3]", "dict.fromkeys([3, 0, 1, 2])"])] == [
        1,
        2,
        3,
    ]


def test_nor_is_an_edit_to_the_order_of_a_set_that_is_written_out(tmp_path):
    for cells in "{0, 8, 16}", "{8, 0, 16}":
        text = changed(STRIP, ("in range(4)", f"in [n // 8 for n in {cells}] + [3]"))
        game = sparring.load_game(write(tmp_path, text))
        assert game.children(game.start())[0].argmax() == int(cells[1]) // 8


@pytest.fixture
def drifting(tmp_path, monkeypatch):
    """A game whose Python can be made to differ from its machine code, as by a compiler's fault."""
    text = "SIGN = 1\n" + changed(STRIP, ("return board[0]", "return SIGN * 9 + board[0]"))
    game = sparring.load_game(write(tmp_path, text))
    game.start()
    monkeypatch.setattr(NativeRules, "next_sample", 0.0)
    return game


def keep_going(work):
    end = time.monotonic() + 120
    while time.monotonic() < end:
        work()


@pytest.mark.parametrize("player", ["random", "mcts:200"])
def test_a_difference_stops_a_match_or_a_search_with_its_position(drifting, player):
    drifting.file.names["SIGN"] = -1
    with pytest.raises(InputError, match=r"(?s)outcome differs once compiled.*Position: [XO]{4} X"):
        keep_going(lambda: sparring.match(drifting, player, "random", games=2000, workers=2))


def test_a_difference_stops_a_run_and_keeps_its_checkpoint(drifting, tmp_path):
    def train(games):
        return sparring.train(drifting, "td", games=games, hidden=2, out=tmp_path / "run")

    train(100)
    drifting.file.names["SIGN"] = -1
    with pytest.raises(InputError, match="outcome differs once compiled"):
        train(10**9)
    drifting.file.names["SIGN"] = 1
    assert sparring.open_run(tmp_path / "run").champion(drifting) is not None
    assert train(sparring.open_run(tmp_path / "run").champion_steps[-1] + 10**5).resumed_from >= 100


def test_samples_change_no_result(drifting, monkeypatch):
    def points():
        match = sparring.match(drifting, "random", "random", games=300, seed=1, workers=1)
        return match.points_per_game

    def sample(position):
        compared.append(drifting.comparison(position))
        native.code.countdown.value = 3

    native, compared, usual = drifting.comparison.native, [], points()
    monkeypatch.setattr(native, "sample", sample)
    monkeypatch.setattr(NativeRules, "next_sample", 0.0)
    native.code.countdown.value = 1
    assert points() == usual
    assert len(compared) > 500
