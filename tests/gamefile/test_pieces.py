"""The encoding `pieces`: squares are told from counters, and near symmetries are learnt from."""

import numpy as np
import pytest
from support.game_files import EXAMPLES

import sparring
from sparring.errors import InputError
from sparring.games.random_play import random_turns


def load(name):
    return sparring.load_game(EXAMPLES / f"{name}.py")


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("connect_four", "-1..1"),
        ("minichess", "-6..6"),
        ("go", "-1..1:49,50,51"),
        ("pig", "0..0:0=1,2"),
    ],
)
def test_moves_show_which_cells_count(name, roles):
    assert str(load(name).structure.roles) == roles


def test_the_ko_point_leaves_go_its_symmetries_for_learning_but_not_for_proof():
    game = load("go")
    assert len(game.near_symmetries()) == 8 and game.structure.describe().symmetries == ()
    assert all(
        order[49:].tolist() == list(range(49, len(order))) for order in game.near_symmetries()
    )


@pytest.mark.bounds
@pytest.mark.parametrize(("name", "squares", "reach"), [("go", 49, 1), ("minichess", 25, 6)])
def test_a_square_has_an_input_for_each_kind_and_the_kinds_are_counted(name, squares, reach):
    game = load(name)
    encoding, kinds = game.encoding("pieces"), [*range(1, reach + 1), *range(-reach, 0)]
    turn, spread = encoding.view.turn, (len(encoding.view.squares) / (len(kinds) + 1)) ** 0.5
    at_start = (game.start()[:squares, None] == kinds).sum(axis=0)
    for each in random_turns(game, game.start(), 60, np.random.default_rng(0)):
        board = each.position[: len(turn.sources)]
        seen = board if each.position[-1] else board[list(turn.sources)] * turn.signs
        expected = seen[:squares, None] == kinds
        (inputs,) = encoding.inputs(each.position[None])
        assert np.array_equal(inputs[: expected.size], expected.ravel())
        counts = (expected.sum(axis=0) - at_start) / spread
        assert inputs[-len(kinds) :] == pytest.approx(counts, abs=1e-5)


def test_a_counter_is_a_number_and_each_seat_sees_its_own_first():
    game = load("pig")
    twins = np.array([game.layout.position(*turn) for turn in (([30, 7, 4], 1), ([7, 30, 4], -1))])
    first, second = game.encoding("pieces").inputs(twins)
    assert np.flatnonzero(first != second).tolist() == [len(first) - 1]  # the seat alone
    assert sorted(first[:-1].reshape(3, -1)[:, -1]) == pytest.approx([0.4, 0.7, 3.0])


def test_a_stored_name_means_the_same_without_any_sample():
    name, fresh = load("go").encoding("pieces").name, sparring.load_game(f"{EXAMPLES}/go.py:komi=1")
    assert fresh.encoding(name).n_inputs == load("go").encoding(name).n_inputs
    assert "_sample" not in vars(fresh.structure)


@pytest.mark.parametrize("roles", ["-2..1", "-1..1:999", "-1..1:3,3", "1..0", "all"])
def test_roles_that_do_not_fit_the_board_are_refused(roles):
    with pytest.raises(InputError, match="squares and counters"):
        load("connect_four").encoding(f"relative+pieces:{roles}")
