import numpy as np
import pytest
from scipy.optimize import linprog

from sparring.diagnose.detectors import cycling
from sparring.diagnose.detectors.drift import shortfall_weights
from sparring.diagnose.tournament import Tournament
from sparring.statistics.intransitivity import cyclic_share, nash_average, transitive_fields

ROCK_PAPER_SCISSORS = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])


def differences(ratings):
    return np.subtract.outer(ratings, ratings).astype(float)


@pytest.mark.parametrize(
    ("payoffs", "share"),
    [
        (ROCK_PAPER_SCISSORS, 1),
        (ROCK_PAPER_SCISSORS + differences([1, 0, -1]), 1 / 3),
        (np.sign(differences([1, 0, -1])), 1 / 9),
        (differences([3, 0.5, -1, 2]), 0),
        (np.zeros((4, 4)), 0),
    ],
)
def test_cyclic_share(payoffs, share):
    assert cyclic_share(payoffs) == pytest.approx(share)


def test_a_copy_of_a_player_does_not_change_the_nash_average():
    doubled = ROCK_PAPER_SCISSORS[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])]
    mixture, skill = nash_average(doubled)
    assert mixture == pytest.approx([1 / 3, 1 / 3, 1 / 6, 1 / 6], abs=1e-5)
    assert skill == pytest.approx(0, abs=1e-5)


def test_the_nash_mixture_of_a_ladder_is_its_best_player():
    mixture, skill = nash_average(differences([0, 1, 3]))
    assert mixture == pytest.approx([0, 0, 1], abs=1e-5)
    assert skill == pytest.approx([-3, -2, 0], abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_nash_mixture_agrees_with_a_linear_program(seed):
    """A table of random payoffs has just one equilibrium."""
    noise = np.random.default_rng(seed).normal(size=(16, 16))
    payoffs = noise - noise.T
    exact = linprog(np.zeros(16), payoffs, np.zeros(16), np.ones((1, 16)), [1]).x
    assert nash_average(payoffs)[0] == pytest.approx(exact, abs=1e-3)


def sampled_tournament(logits, games, seed):
    wins = np.random.default_rng(seed).binomial(games, 1 / (1 + np.exp(-logits))) / games
    scores = np.tril(wins, -1) + np.triu(1 - wins.T, 1) + np.eye(len(wins)) / 2
    return Tournament(list(range(len(wins))), scores, np.full(wins.shape, games))


def test_a_simulated_field_keeps_the_ratings_and_drops_the_cycles():
    ladder = differences([1, 0, -1])
    tournament = sampled_tournament(ladder, 10**6, 0)
    fields = transitive_fields(tournament.scores, tournament.distinct, 5, 0)
    assert fields.mean(axis=0) == pytest.approx(1 / (1 + np.exp(-ladder)), abs=0.002)

    tournament = sampled_tournament(ROCK_PAPER_SCISSORS, 10**6, 0)
    fields = transitive_fields(tournament.scores, tournament.distinct, 5, 0)
    assert fields == pytest.approx(0.5, abs=0.003)


def test_noise_among_equals_is_no_cycle_although_its_cyclic_share_is_high():
    reading = cycling.judge(sampled_tournament(np.zeros((16, 16)), 50, 0), 0)
    assert reading.details["cyclic_share"] > 0.8
    assert reading.detected is False


def test_a_cycle_is_measured_at_its_size():
    styles = np.arange(15) % 3
    logits = ROCK_PAPER_SCISSORS[np.ix_(styles, styles)]
    reading = cycling.judge(sampled_tournament(logits, 200, 0), 0)
    # Each player meets ten of other styles, by one logit, and four of its own.
    assert reading.value == pytest.approx(np.sqrt(10 / 14), abs=0.04)
    assert reading.detected is True


def test_two_games_a_match_cannot_rule_cycles_out():
    assert cycling.judge(sampled_tournament(np.zeros((16, 16)), 2, 0), 0).detected is None


def test_the_shortfall_is_the_later_halfs_mean_fall_from_the_best_so_far():
    scores = np.array([0.1, 0.6, 0.2, 0.5, 0.8, 0.3])
    assert shortfall_weights(scores) @ scores == pytest.approx((0.1 + 0 + 0.5) / 3)
    assert not shortfall_weights(np.sort(scores)).any()
