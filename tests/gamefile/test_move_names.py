"""Saved games name a game file's moves without playing them in Python, and still rightly."""

import numpy as np
import pytest
from support.game_files import EXAMPLES, STRIP, changed, write
from support.recorded_games import assert_same_games, random_records

import sparring
from sparring.gamefile.interpreted import InterpretedRules
from sparring.records.single_game import game_positions, named_games
from sparring.records.text import format_records, parse_records

pytestmark = pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")

PLAIN = "COMPILE = False\n"
LISTED = "[cell for cell in range(4) if board[cell] == 0]"
# Each cell is listed twice, and the first move to a result is the one that is named.
REPEATS = changed(
    STRIP,
    (LISTED, "[n for n in (5, 1, 0, 4, 2, 7, 3, 6) if board[n % 4] == 0]"),
    ("board[cell] = player", "board[cell % 4] = player"),
)


def naming(expression):
    return f"\n\ndef move_name(board, player, cell):\n    return {expression}\n"


FILES = {
    "no names": STRIP,
    "one name for all": STRIP + naming("'go'"),
    "names that hang on the board": STRIP + naming("'ab'[int(board[cell - 1] == player)]"),
    "the word None": STRIP + naming("['None', 'b', 'c', 'None'][cell]"),
    "repeats": REPEATS,
    "repeats that share names": REPEATS + naming("'ab'[cell % 2]"),
    "repeats in Python": PLAIN + REPEATS + naming("'ab'[cell % 2]"),
    "a set": PLAIN + changed(REPEATS, ("[n for", "{n + 4 for"), ("== 0]", "== 0}")),
    "a generator": PLAIN + changed(STRIP, (LISTED, f"({LISTED[1:-1]})")),
}


def assert_named_as_one_by_one(game):
    """`name_move` plays every move in Python, and knows each by its result."""
    records = random_records(game, 0, games=12, plies=40)
    for index, (_, recorded, names) in enumerate(named_games(records)):
        line = game_positions(records, index)
        for ply, (roll, name) in enumerate(zip(recorded.rolls, names, strict=True)):
            is_pass = recorded.choices[ply] < 0
            assert name == ("pass" if is_pass else game.name_move(line[ply], roll, line[ply + 1]))
    assert_same_games(parse_records(game, format_records(records, "jsonl")), records)
    return {name for *_, names in named_games(records) for name in names}


@pytest.mark.parametrize("kind", FILES)
def test_names_are_those_of_the_plain_way(tmp_path, kind):
    names = assert_named_as_one_by_one(sparring.load_game(write(tmp_path, FILES[kind])))
    if kind == "one name for all":
        assert names == {"go", "go #2", "go #3", "go #4"}
    if kind == "repeats":
        assert names == {"5", "0", "2", "7"}


@pytest.mark.parametrize("name", ["checkers", "ur"])
def test_so_are_those_of_paths_and_of_moves_with_dice(name):
    assert len(assert_named_as_one_by_one(sparring.load_game(EXAMPLES / f"{name}.py"))) > 8


@pytest.mark.parametrize("kind", ["one name for all", "repeats"])
def test_no_move_is_played_in_python_to_save_or_read_games(tmp_path, monkeypatch, kind):
    game = sparring.load_game(write(tmp_path, FILES[kind]))
    records = random_records(game, 0, games=5)
    format_records(records, "jsonl")  # the first use compares the two orders of moves
    monkeypatch.setattr(InterpretedRules, "moves", lambda *_: pytest.fail("moves were played"))
    assert_same_games(parse_records(game, format_records(records, "jsonl")), records)


def test_an_order_that_differs_once_compiled_is_not_trusted(tmp_path, monkeypatch):
    game = sparring.load_game(write(tmp_path, STRIP))
    records, listed, played = (
        random_records(game, 0),
        game.file.names["moves"],
        InterpretedRules.moves,
    )
    monkeypatch.setitem(game.file.names, "moves", lambda *turn: listed(*turn)[::-1])
    monkeypatch.setattr(InterpretedRules, "moves", lambda *turn: played(*turn)[::-1])
    filled = np.diff(game_positions(records)[:, :4] != 0, axis=0).argmax(axis=1)
    assert next(named_games(records))[2] == list(map(str, filled))


@pytest.mark.parametrize(
    ("expression", "cause"), [("None", "must return its text"), ("1 // 0", "line 20")]
)
def test_a_fault_in_move_name_is_worded_and_costs_no_result(tmp_path, expression, cause):
    game, file = write(tmp_path, STRIP + naming(expression)), tmp_path / "a.jsonl"
    with pytest.raises(sparring.SparringError, match=cause) as failure:
        sparring.match(game, "random", "random", games=400, save=file)
    assert failure.value.result.games == 400 and not file.exists()


def test_what_the_author_prints_stays_out_of_the_result(cli, tmp_path):
    game, file = write(tmp_path, STRIP + naming("print('named') or cell")), tmp_path / "a.jsonl"
    assert cli("match", game, "random", "random", "--games", 4, "--save", file, "--json").json
    assert cli("records", game, file, "--json").json["games"] == 4
