"""A game file's POSITION as the moves from the start."""

from pathlib import Path

import pytest
from support.engines import scripted

import sparring
from sparring.catalog.openings import load_openings
from sparring.records.pasted import pasted_line

EXAMPLES = Path(__file__).parents[2] / "examples"
FOUR, CHESS, PIG = (str(EXAMPLES / f"{name}.py") for name in ("connect_four", "minichess", "pig"))
AFTER_4453 = "......./......./......./......./...O.../..OXX.. X"
THERE_AND_BACK = "b1c3 b5a3 c3b1 a3b5 "
WORDS = """
VALUES = range(10)
def start(): return [0]
def moves(board, player): return [1, 2]
def play(board, player, move): board[0] += move
def outcome(board, player): return player if board[0] > 6 else None
def move_name(board, player, move): return ["Add", "Add more"][move - 1]
"""


@pytest.mark.parametrize(
    "text",
    ["4453", "4 4 5 3", "44 53", "4,4,5,3", "1. 4 4\n2. 5 3\n", "Moves of a game\n4453 # even"],
)
def test_moves_lead_to_the_position_and_give_its_past(text):
    game = sparring.load_game(FOUR)
    (*past, position), _ = pasted_line(game, text)
    assert game.format_position(position) == AFTER_4453
    assert len(past) == 4 and (past[0] == game.start()).all()


def test_names_may_hold_spaces_and_be_in_any_case(tmp_path):
    (path := tmp_path / "words.py").write_text(WORDS)
    assert sparring.moves(path, "add more ADD, add more").position == "5 O"


def test_with_dice_each_move_follows_its_roll():
    listed = sparring.moves(PIG, "4: again 6: hold 2: again 3:")
    assert (listed.position, listed.dice) == ("10,0,2 O", "3")


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (FOUR, "4444444", "move 7: '4' is not a legal move: the moves are 1, 2, 3, 5, 6, 7"),
        (FOUR, "12121212", "move 8: '2' comes after the end of the game"),
        (FOUR, "......./...X... O", "the board has 42 cells"),
        (FOUR, "9", "or the moves from the start"),
        (CHESS, THERE_AND_BACK * 3, "move 9: it comes after the end of the game"),
        (CHESS, "b2b3 e2e4", "move 2: 'e2e4' is not a legal move"),
    ],
)
def test_a_fault_is_named(cli, game, text, cause):
    assert cause in cli("moves", game, text).refusal


def test_the_player_knows_which_move_would_repeat():
    def drawn(text):
        listed = sparring.moves(CHESS, text, player=lambda board, player: board.sum() * player)
        return [move.move for move in listed.moves if move.exact]

    line = THERE_AND_BACK + "b1c3 b5a3 c3b1"
    assert drawn(line) == ["a3b5"] and drawn(sparring.moves(CHESS, line).position) == []
    assert sparring.moves(CHESS, THERE_AND_BACK * 2).points == 0


def test_an_engine_is_told_the_moves_as_they_were_played(tmp_path):
    engine = scripted("uci", tmp_path / "log", "bestmove a2a3")
    sparring.moves(CHESS, THERE_AND_BACK, player=engine)
    assert f"position startpos moves {THERE_AND_BACK.strip()}\n" in (tmp_path / "log").read_text()


def test_openings_may_be_moves_or_boards(tmp_path):
    (path := tmp_path / "openings.txt").write_text(f"My openings\n4453\n{AFTER_4453}\n1\n")
    first, second, third = load_openings(sparring.load_game(FOUR), path)
    assert (first == second).all() and third[-1] == 1
    path.write_text("4453\n449\n")
    with pytest.raises(sparring.InputError, match="line 2, move 3: '9' is not a legal move"):
        load_openings(sparring.load_game(FOUR), path)
