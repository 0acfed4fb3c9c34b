"""Connect Four and tic-tac-toe against OpenSpiel, and the awkward rules of Ur."""

import random

import numpy as np
import pyspiel
import pytest
from support.game_files import EXAMPLES

import sparring

FOUR = EXAMPLES / "connect_four.py"


def agree_with_openspiel(game, peer, games, to_cells):
    """Play random games in both, comparing every move count, board and result."""
    choose, rules = random.Random(0).randrange, game.rules
    children = np.empty((rules.max_moves, len(rules.start)), np.int8)
    points = np.empty(1, np.float32)
    results = set()
    for _ in range(games):
        state, position = peer.new_initial_state(), game.start()
        while not rules.outcomes(position[None], points):
            actions = state.legal_actions()
            assert rules.moves(position, 0, children) == len(actions)
            assert position[-1] == state.current_player()
            pick = choose(len(actions))
            state.apply_action(actions[pick])
            position = children[pick].copy()
        assert state.is_terminal()
        assert game.format_position(position)[:-2] == to_cells(state)
        assert points[0] == state.returns()[position[-1]]
        results.add(state.returns()[0])
    assert results == {-1, 0, 1}


def board_text(state):
    return "/".join(str(state).upper().split())


def test_connect_four_agrees_with_openspiel():
    agree_with_openspiel(
        sparring.load_game(FOUR), pyspiel.load_game("connect_four"), 10_000, board_text
    )


def test_tic_tac_toe_agrees_with_openspiel():
    game = sparring.load_game("tic-tac-toe")
    agree_with_openspiel(game, pyspiel.load_game("tic_tac_toe"), 2000, board_text)


def test_connect_four_is_short_plain_python():
    assert len(FOUR.read_text().splitlines()) <= 80
    assert "import" not in FOUR.read_text()


@pytest.fixture(scope="module")
def ur():
    return sparring.load_game(EXAMPLES / "ur.py")


def at(own, other, side="X"):
    """A position from the squares of X's and O's pieces; the others are waiting."""
    rows = [np.bincount([*row, *[0] * (7 - len(row))], minlength=16) for row in (own, other)]
    return "/".join(",".join(map(str, row)) for row in rows) + f" {side}"


def results(ur, position, roll):
    return {move.move: move.position for move in sparring.moves(ur, position, dice=roll).moves}


def test_ur_has_four_two_sided_dice(ur):
    assert (ur.chances(ur.start()) * 16).tolist() == [1, 4, 6, 4, 1]


def test_a_roll_of_nothing_passes(ur):
    assert results(ur, at([], []), 0) == {"pass": at([], [], "O")}


def test_a_rosette_earns_another_turn(ur):
    assert results(ur, at([], [], "O"), 4) == {"in-4": at([], [4], "O")}


def test_a_piece_is_captured_only_on_a_shared_square(ur):
    assert results(ur, at([5], [2, 7]), 2) == {
        "in-2": at([2, 5], [2, 7], "O"),
        "5-7": at([7], [2], "O"),
    }


def test_the_shared_rosette_is_safe_and_own_pieces_block(ur):
    assert results(ur, at([3, 6, 9], [8]), 3).keys() == {"9-12"}
    assert results(ur, at([6], [8]), 2).keys() == {"in-2"}


def test_home_takes_an_exact_roll_and_the_last_piece_wins(ur):
    position = at([14, *[15] * 6], [])
    assert results(ur, position, 2).keys() == {"pass"}
    assert sparring.moves(ur, results(ur, position, 1)["14-home"]).points == -1
