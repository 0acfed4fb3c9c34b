import dataclasses

import numpy as np
import pytest
from scipy import optimize

import sparring
from sparring.arena.match import Pairs
from sparring.arena.sprt import BOUND, PATIENCE, run_sprt
from sparring.statistics.pentanomial import log_likelihood_ratio

SCORES = np.linspace(0, 1, 5)


def score_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def simulated(elo, shared_luck, seed):
    """Plays pairs whose second game, with probability `shared_luck`, mirrors the first's luck."""
    generator = np.random.default_rng(seed)

    def play(pairs):
        luck = generator.random((len(pairs), 2))
        mirrored = generator.random(len(pairs)) < shared_luck
        luck[mirrored, 1] = 1 - luck[mirrored, 0]
        wins, losses = luck < score_of(elo) - 0.05, luck > score_of(elo) + 0.05
        names = np.arange(2 * pairs.start, 2 * pairs.stop).reshape(-1, 2)
        return Pairs(wins.astype(np.float32) - losses, names, 0.0)

    return play


def test_the_known_answer():
    llr = log_likelihood_ratio([223, 9863, 21279, 10037, 246], 0.5, 2.5)
    assert (llr, BOUND) == pytest.approx((-3.074, 2.944), abs=5e-4)


@pytest.mark.parametrize(
    "counts", [(3, 5, 9, 4, 8), (0, 0, 0, 0, 7), (0, 0, 9, 0, 0), (0, 2, 5, 1, 0), (4, 0, 0, 0, 0)]
)
def test_the_ratio_equals_a_direct_fit_even_with_scores_never_seen(counts):
    def best_fit(elo):
        return -optimize.minimize(
            lambda p: -np.dot(counts, np.log(p)),
            np.full(5, 0.2),
            bounds=[(1e-10, 1)] * 5,
            constraints={"type": "eq", "fun": lambda p: [p.sum() - 1, p @ SCORES - score_of(elo)]},
            tol=1e-12,
        ).fun

    expected = best_fit(60) - best_fit(-20)
    assert log_likelihood_ratio(counts, -20, 60) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (40, "H0")])
@pytest.mark.parametrize("shared_luck", [0, 0.7])
def test_it_errs_about_five_times_in_a_hundred(elo, wrong, shared_luck):
    tests = [
        run_sprt(simulated(elo, shared_luck, seed), (0, 40), 10**6, least_batch=200).sprt
        for seed in range(300)
    ]
    # At 5%, 300 tests have 15 errors with a deviation of 3.8.
    assert 4 <= sum(test.verdict == wrong for test in tests) <= 26


def test_the_result_does_not_depend_on_the_workers():
    one, three = (
        sparring.match("othello", "discs", "random", sprt=(0, 20), openings=5, workers=workers)
        for workers in (1, 3)
    )
    assert one == dataclasses.replace(three, cpu_seconds=one.cpu_seconds)
    assert (one.sprt.verdict, 2 * sum(one.sprt.pentanomial)) == ("H1", one.games)


def test_a_repeated_win_is_no_evidence():
    def play(pairs):
        return Pairs(np.ones((len(pairs), 2), np.float32), np.tile([1, 2], (len(pairs), 1)), 0.0)

    result = run_sprt(play, (0, 10), 10**6)
    assert (result.sprt.verdict, result.sprt.stopped_by) == (None, "repeats")
    assert (result.games, result.distinct_games) == (2 * (1 + PATIENCE), 2)
    assert result.sprt.llr == pytest.approx(np.log(score_of(10) / 0.5))


def test_negative_bounds_and_a_cap(cli):
    command = ("match", "othello", "random", "random", "--sprt", "-3", "-1", "--games", "50")
    answer = cli(*command, "--json").json
    assert (answer["games"], answer["sprt"]["elo0"]) == (50, -3)
    assert (answer["sprt"]["verdict"], answer["sprt"]["stopped_by"]) == (None, "games")
    assert "no verdict" in cli(*command).out


@pytest.mark.parametrize("elos", [(5, 0), (2, 2), ("nan", 1), (0, "inf")])
def test_bad_bounds_are_refused(cli, elos):
    assert "ELO0 below ELO1" in cli("match", "othello", "random", "random", "--sprt", *elos).refusal
