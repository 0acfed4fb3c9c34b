import numpy as np
import pytest
from support.tasks import make_task

from sparring.learn.rosin_belew import enter_hall, sample_hall, shared_fitness, shared_sample


def test_a_rare_win_is_worth_more_than_two_common_ones():
    scores = np.array([[1, 1, 0], [1, 1, 0], [1, 1, 0], [0, 0, 1.0]])
    assert shared_fitness(scores) == pytest.approx([2 / 3, 2 / 3, 2 / 3, 1])


def test_a_draw_takes_half_a_share_and_an_unbeaten_opponent_gives_nothing():
    assert shared_fitness(np.array([[1, 0], [0.5, 0]])) == pytest.approx([2 / 3, 1 / 3])


def test_shared_sampling_follows_a_with_c():
    a = b = [1, 1, 1, 0, 0]
    c = [0, 0, 0, 1, 1]
    assert shared_sample(np.array([a, b, c], float), 3).tolist() == [0, 2, 1]


def test_shared_sampling_halves_the_worth_of_a_player_who_is_already_beaten():
    # After the first, the second earns 5 × ½ and the third 2.
    scores = np.array([[1] * 5 + [0] * 2, [1] * 5 + [0] * 2, [0] * 5 + [1] * 2], float)
    assert shared_sample(scores, 2).tolist() == [0, 1]


def test_shared_sampling_picks_nobody_twice():
    assert sorted(shared_sample(np.zeros((4, 3)), 4)) == [0, 1, 2, 3]


def test_against_a_hall_of_rock_paper_and_scissors_every_strategy_totals_zero():
    cycle, rng = np.float32([(1, 6), (4, 5), (2, 4)]), np.random.default_rng(0)
    hall = np.zeros((10, 2), np.float32)
    for entered, champion in enumerate(cycle):
        enter_hall(hall, entered, champion, rng)
    points = 2 * make_task("numbers").play(cycle, sample_hall(hall, 3, 3, rng), key=0) - 1
    assert np.sort(points).tolist() == [[-1, 0, 1]] * 3
    assert points.sum(axis=1).tolist() == [0, 0, 0]


def test_a_full_hall_keeps_early_and_late_champions_alike():
    rng, kept = np.random.default_rng(0), np.zeros(10)
    for _ in range(2000):
        hall = np.zeros((3, 1), np.float32)
        for entered in range(10):
            enter_hall(hall, entered, np.float32([entered]), rng)
        kept[hall[:, 0].astype(int)] += 1
    assert kept / 2000 == pytest.approx(0.3, abs=0.04)  # four standard errors
