import itertools

import numpy as np
import pytest

import sparring
from sparring.api.tournament import tournament
from sparring.arena.match import Pairs
from sparring.statistics.ratings import bradley_terry, rate_players

TRUE = np.array([-250.0, -50.0, 0.0, 300.0])
EXPECTED = 1 / (1 + 10 ** ((TRUE - TRUE[:, None]) / 400))


def test_ratings_are_recovered_from_the_scores_that_they_predict():
    weights = np.random.default_rng(0).uniform(1, 100, (4, 4))
    np.testing.assert_allclose(bradley_terry(EXPECTED, weights + weights.T), TRUE, atol=1e-3)


def test_rock_paper_and_scissors_are_rated_alike():
    scores = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])
    np.testing.assert_allclose(bradley_terry(scores, np.ones((3, 3))), 0, atol=1e-6)


@pytest.mark.parametrize("games_in_a_pair", [1, 2], ids=["tied together", "independent"])
def test_intervals_cover_the_true_ratings(games_in_a_pair):
    generator, covered = np.random.default_rng(0), []
    for key in range(60):
        matches = {}
        for a, b in itertools.combinations(range(4), 2):
            wins = generator.binomial(games_in_a_pair, EXPECTED[a, b], 50)
            matches[a, b] = np.bincount(wins * 4 // games_in_a_pair, minlength=5)
        low, high = rate_players(matches, 4, key)[1].T
        covered += list((low < TRUE) & (high > TRUE))
    # 240 intervals at 95% have a deviation of about 1.5 points.
    assert 0.9 < np.mean(covered) < 0.995


def test_perfect_scores_get_finite_ratings_that_tell_the_players_apart():
    sweep = np.array([0, 0, 0, 0, 500])
    ratings, intervals = rate_players(dict.fromkeys([(0, 1), (0, 2), (1, 2)], sweep), 3, key=0)
    assert np.isfinite(intervals).all()
    assert ratings[0] > intervals[0, 0] > 0 > intervals[2, 1] > ratings[2]


def test_repeated_games_count_once():
    repeated = Pairs(np.ones((500, 2), np.float32), np.tile([1, 2], (500, 1)), 0.0)
    assert repeated.evidence().tolist() == [0, 0, 0, 0, 1]
    low, high = rate_players({(0, 1): repeated.evidence()}, 2, key=0)[1][0]
    assert low < 0 < high


def test_a_round_robin(cli):
    command = ("tournament", "othello", "random", "heuristic@2", "heuristic", "--openings", 3)
    answer = cli(*command, "--json", "--workers", 1).json
    assert answer["players"] == ["random", "heuristic@2", "heuristic"]
    assert (answer["games"], np.argsort(answer["ratings"]).tolist()) == (3 * 112, [0, 2, 1])
    np.testing.assert_allclose(np.add(answer["scores"], np.transpose(answer["scores"])), 1)
    again = cli(*command, "--json", "--workers", 3).json
    assert all(again[key] == answer[key] for key in ("scores", "ratings", "intervals"))
    assert cli(*command).out.splitlines()[1].split()[:2] == ["1", "heuristic@2"]


def test_a_tournament_needs_two_players(cli):
    assert "at least 2" in cli("tournament", "othello", "discs").refusal
    with pytest.raises(sparring.InputError, match="list of players"):
        tournament("othello", "discs")


def test_a_gauntlet_is_the_first_players_part_of_the_tournament():
    players, options = ["heuristic", "discs", "random"], {"games": 60, "epsilon": 0.1}
    whole, gauntlet = (tournament("othello", players, gauntlet=g, **options) for g in (False, True))
    assert [(pairing.a, pairing.b) for pairing in gauntlet.matches] == [(0, 1), (0, 2)]
    assert gauntlet.scores[0] == whole.scores[0] and gauntlet.scores[1][1:] == (0.5, None)
    assert gauntlet.mean_scores[:2] == (whole.mean_scores[0], whole.scores[1][0])
    assert np.argmax(gauntlet.ratings) == 0 and gauntlet.games == 120
