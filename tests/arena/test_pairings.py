import numpy as np
import pytest
from support.tasks import make_task

import sparring
from sparring.arena import pairings
from sparring.arena.match import play_pairs
from sparring.arena.pairings import FIXED


def random_vectors(task, count):
    return np.random.default_rng(0).normal(0, 0.3, (count, task.architecture.n_weights))


@pytest.mark.bounds
@pytest.mark.parametrize(("game", "model"), [("backgammon", "mlp"), ("cube", "genome")])
def test_each_pairing_equals_a_match_between_its_two_players(game, model):
    task = make_task(game, model)
    vectors, fixed = random_vectors(task, 4), sparring.load_player(task.game, "random")
    models = [sparring.Model(task.game, task.architecture, weights) for weights in vectors]
    players = [*(sparring.load_player(task.game, model) for model in models), fixed]
    rows = np.random.default_rng(1).integers((0, FIXED, 0), (4, 4, 100), (40, 3))

    played = task.pairing_runner.play(vectors, rows, key=7, fixed=fixed.agent)

    for (a, b, dice), points in zip(rows, played.points, strict=True):
        sides = players[a].agent, players[b].agent
        alone = play_pairs(task.loop, *sides, range(dice, dice + 1), key=7, workers=1)
        assert points.tolist() == alone.points[0].tolist()


def test_scores_do_not_depend_on_workers():
    tasks = [make_task("backgammon", "mlp", workers=workers) for workers in (1, 3)]
    vectors = random_vectors(tasks[0], 10)
    alone, shared = (task.play(vectors, vectors[:7], key=1, pairs=2) for task in tasks)
    assert alone.shape == (10, 7)
    assert np.array_equal(alone, shared)
    assert np.all(alone.diagonal() == 0.5)
    assert len(np.unique(alone)) == 5  # so the two pairs had different dice


def test_only_a_long_batch_is_shared_among_threads(monkeypatch):
    task, shared = make_task("numbers", workers=2), []
    task.play([1, 2], [2, 4], key=0, pairs=10_000)
    monkeypatch.setattr(pairings, "share_work", lambda work, jobs, _: shared.append(jobs) or 0.0)
    task.play([1, 2], [2, 4], key=0)
    task.pairing_runner._seconds_a_pairing = 0.01
    task.play([1, 2], [2, 4], key=0, pairs=3)
    assert shared == [3]


def test_rows_are_players_and_columns_opponents():
    cycle, task = [(1, 6), (4, 5), (2, 4)], make_task("numbers")
    assert task.play(cycle, cycle[1:], key=0).tolist() == [[1, 0], [0.5, 1], [0, 0.5]]
    random = sparring.load_player("numbers", "random")
    assert task.play([(9, 9), (-9, -9)], random, key=0, pairs=20).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("players", "options", "cause"),
    [
        ([[1, 2, 3]], {}, r"shape \(count, 2\)"),
        (np.zeros((1, 1, 2)), {}, "shape"),
        ([[1, np.nan]], {}, "finite"),
        ([[1, 1e300]], {}, "finite"),
        ([[1, 2]], {"pairs": 0}, "at least 1"),
        ([[1, 2]], {"pairs": 10**9}, "at most"),
        ([[1, 2]], {"key": 0.5}, "whole number"),
    ],
)
def test_bad_arguments_never_reach_the_kernel(players, options, cause):
    with pytest.raises(sparring.InputError, match=cause):
        make_task("numbers").play(players, [[0, 0]], **{"key": 0, **options})


@pytest.mark.parametrize("row", [(2, 0, 0), (0, 2, 0), (-1, 0, 0), (0, FIXED, 0), (0, 1)])
def test_a_pairing_must_name_vectors_that_exist(row):
    with pytest.raises(sparring.InputError, match="a pairing is"):
        make_task("numbers").pairing_runner.play(np.zeros((2, 2)), np.array([row]), key=0)


def test_an_opponent_from_another_game_is_refused():
    with pytest.raises(sparring.InputError, match="cube"):
        make_task("numbers").play([0, 0], sparring.load_player("cube", "random"), key=0)
