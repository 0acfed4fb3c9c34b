import numpy as np
import pytest
from support.cube import cube_margin, seeker

import sparring
from sparring.builtin import cube, numbers
from sparring.kernel.memory import with_scratch
from sparring.models.kinds.genome import Genome


def points(game, first, second, key=0):
    return with_scratch(game.play, np.float32(first), np.float32(second), key)


def model(game, weights):
    return sparring.Model(game, Genome(game.n_weights), weights)


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("winner", "loser"), [((1, 6), (4, 5)), ((4, 5), (2, 4)), ((2, 4), (1, 6))]
)
def test_numbers_has_watson_and_pollacks_cycle(winner, loser):
    game = numbers.create()
    assert (points(game, winner, loser), points(game, loser, winner)) == (1, -1)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [((3, 9), (3, 1), 0), ((1, 2), (2, 1), 0), ((2, 2), (1, 1), 1), ((2, 2, 0), (1, 1, 1), 1)],
)
def test_equally_close_dimensions_vote(first, second, expected):
    assert points(numbers.create(len(first)), first, second) == expected


@pytest.mark.bounds
def test_numbers_agrees_with_its_definition():
    game = numbers.create(5)
    for first, second in np.random.default_rng(0).normal(size=(200, 2, 5)):
        leads = first - second
        assert points(game, first, second) == np.sign(min(leads, key=abs))


def test_against_random_only_the_weaker_number_counts():
    game = numbers.create()
    assert sparring.match(game, model(game, (9, 9)), "random").score == 1
    assert sparring.match(game, model(game, (1000, -9)), "random").score == 0


@pytest.mark.bounds
@pytest.mark.parametrize("grid", [0, 8])
def test_cube_agrees_with_a_slow_twin(grid):
    game, rng, touches = cube.create(grid), np.random.default_rng(1), 0
    for key in range(16):
        first, second = np.float32(seeker() * (key % 4 > 0) + rng.normal(0, 0.5, (2, 38)))
        margin, touched = cube_margin(first, second, key, grid)
        assert points(game, first, second, key) == pytest.approx(margin, abs=1e-6)
        touches += touched
    assert touches >= 8


@pytest.mark.parametrize("grid", [0, 8])
def test_cube_favours_neither_seat_and_its_start_varies(grid):
    game = cube.create(grid)
    margins = np.array([points(game, seeker(), seeker(), key) for key in range(4000)])
    assert abs(np.sign(margins).mean()) < 3.5 / np.sqrt(4000)  # standard errors
    assert (margins > 0).mean() > 0.3


def test_a_body_that_seeks_the_cube_beats_one_that_stands_still():
    game = cube.create()
    assert sparring.match(game, model(game, seeker()), model(game, np.zeros(38))).score > 0.95


def test_a_grid_hides_small_changes():
    def changed(game):
        nudged = seeker() * np.float32(1.0001)
        return np.mean(
            [points(game, nudged, seeker(), k) != points(game, seeker(), seeker(), k) for k in keys]
        )

    keys = range(200)
    assert changed(cube.create(4)) < 0.2
    assert changed(cube.create()) == 1


def test_huge_weights_still_give_a_result():
    for first, second in np.random.default_rng(2).choice([-3e38, 3e38], (50, 2, 38)):
        assert -1 <= points(cube.create(), first, second) <= 1


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("cube:grid=1", "at least 2"),
        ("cube:grid=-4", "at least 0"),
        ("cube:grid=2.5", "whole number"),
        ("numbers:dimensions=0", "at least 1"),
    ],
)
def test_bad_parameters_are_refused(cli, game, cause):
    assert cause in cli("match", game, "random", "random").refusal


def test_a_model_remembers_its_grid(cli, tmp_path):
    assert cli("train", "cube:grid=8", "cma", "--generations", 1, "--out", tmp_path).status == 0
    assert sparring.load_model(tmp_path).game.parameters == {"grid": 8}
    assert "grid=8" in cli("match", "cube", tmp_path, "random").refusal
