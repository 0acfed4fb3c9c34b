import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

import sparring
from sparring.api.tournament import tournament
from sparring.arena.match import Pairs
from sparring.statistics.intervals import rate_interval
from sparring.statistics.ratings import _highest_plausible, bradley_terry, rate_players

TRUE = np.array([-250.0, -50.0, 0.0, 300.0])
EXPECTED = 1 / (1 + 10 ** ((TRUE - TRUE[:, None]) / 400))


def test_ratings_are_recovered_from_the_scores_that_they_predict():
    weights = np.random.default_rng(0).uniform(1, 100, (4, 4))
    np.testing.assert_allclose(bradley_terry(EXPECTED, weights + weights.T), TRUE, atol=1e-3)


def test_rock_paper_and_scissors_are_rated_alike():
    scores = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])
    np.testing.assert_allclose(bradley_terry(scores, np.ones((3, 3))), 0, atol=1e-6)


def simulated(ratings, pairs, games_in_a_pair, generator, *, gauntlet=False):
    """Matches in which a pair is decided by so many independent games."""
    matches = {}
    for a, b in itertools.combinations(range(len(ratings)), 2):
        if not (gauntlet and a):
            chance = 1 / (1 + 10 ** ((ratings[b] - ratings[a]) / 400))
            wins = generator.binomial(games_in_a_pair, chance, pairs)
            matches[a, b] = np.bincount(wins * 4 // games_in_a_pair, minlength=5)
    return rate_players(matches, len(ratings))


@pytest.mark.parametrize("gauntlet", [False, True])
@pytest.mark.parametrize("pairs", [10, 500])
@pytest.mark.parametrize("spread", [100, 600])
def test_each_players_interval_covers_its_true_rating(spread, pairs, gauntlet):
    generator, true, covered = np.random.default_rng(0), np.linspace(spread, -spread, 4), []
    for trial in range(200):
        fit = simulated(true, pairs, 1 + trial % 2, generator, gauntlet=gauntlet)
        low, high = np.vstack([fit.intervals(), fit.lead_intervals([1], [2])]).T
        wanted = np.append(true, true[1] - true[2])
        covered.append((low < wanted) & (wanted < high))
    # 200 trials at 95% have a deviation of 1.5 points. benchmarks/coverage.py makes more.
    assert np.mean(covered, axis=0).min() >= 0.9


@pytest.mark.parametrize("games_in_a_pair", [1, 2], ids=["tied together", "independent"])
def test_intervals_are_no_wider_than_the_ratings_vary(games_in_a_pair):
    generator = np.random.default_rng(0)
    fits = [simulated(TRUE, 200, games_in_a_pair, generator) for _ in range(200)]
    widths = np.mean([np.diff(fit.intervals())[:, 0] for fit in fits], axis=0)
    deviations = np.std([fit.ratings for fit in fits], axis=0)
    # The deviation of 200 values is itself uncertain by 5%.
    np.testing.assert_allclose(widths, 2 * 1.96 * deviations, rtol=0.16)


@pytest.mark.parametrize("losses", [0, 1, 2, 5, 50])
def test_one_match_gives_nearly_clopper_and_pearsons_exact_interval(losses):
    fit = rate_players({(0, 1): np.array([losses, 0, 0, 0, 100 - losses])}, 2)
    most_losses = 1 / (1 + 10 ** (fit.lead_intervals([0], [1])[0, 0] / 400))
    assert most_losses == pytest.approx(rate_interval(losses, 100)[1], rel=0.1)


def test_the_end_of_an_interval_is_what_a_general_optimiser_finds():
    wins = np.array([[0, 9, 10, 10], [1, 0, 7, 10], [0, 3, 0, 9.5], [0, 0, 0.5, 0]])
    contrasts = np.vstack([np.eye(4) - 0.25, 0.25 - np.eye(4)])

    def misfit(x):
        return sum(wins[a, b] * np.log1p(np.exp(x[b] - x[a])) for a, b in np.ndindex(4, 4))

    best = minimize(misfit, np.zeros(4))
    plausible = {"type": "ineq", "fun": lambda x: best.fun + 3.841459 / 2 - misfit(x)}
    ends = [-minimize(lambda x, c=c: -c @ x, best.x, constraints=plausible).fun for c in contrasts]
    found = _highest_plausible(np.tile(wins, (8, 1, 1)), contrasts, np.zeros(4))
    np.testing.assert_allclose(found, ends, atol=1e-3)


def test_perfect_scores_get_finite_ratings_and_open_ended_intervals():
    sweep, even = np.array([0, 0, 0, 0, 500]), np.array([250, 0, 0, 0, 250])
    fit = rate_players({(0, 1): sweep, (0, 2): sweep, (1, 2): even}, 3)
    (low, high), *others = fit.intervals()
    assert 500 < low < fit.ratings[0] < high == np.inf
    assert all(low == -np.inf and high < -250 for low, high in others)
    # 500 even pairs have a standard error of 400 / ln 10 / sqrt(125) = 15.5 Elo.
    np.testing.assert_allclose(fit.lead_intervals([1], [2]), [[-31, 31]], atol=1)


def test_repeated_games_count_once():
    repeated = Pairs(np.ones((500, 2), np.float32), np.tile([1, 2], (500, 1)), 0.0)
    assert repeated.evidence().tolist() == [0, 0, 0, 0, 1]
    low, high = rate_players({(0, 1): repeated.evidence()}, 2).intervals()[0]
    assert low < 0 < high


def test_a_draw_that_is_discounted_almost_to_nothing_sets_no_limit():
    (low, high), _ = rate_players({(0, 1): np.array([0, 0, 0, 0.01, 1.99])}, 2).intervals()
    assert -400 < low < 0 and high == np.inf


def test_an_open_end_is_null_in_json_and_explained_in_words(cli):
    command = ("tournament", "othello", "best", "random", "--games", 20)
    answer = cli(*command, "--json").json
    assert answer["intervals"][0][1] is answer["intervals"][1][0] is None
    assert answer["leads"][0]["interval"] == [pytest.approx(2 * answer["intervals"][0][0]), None]
    assert "to +inf" in (text := cli(*command).out) and "no upper limit" in text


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
