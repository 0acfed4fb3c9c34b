import numpy as np
import pytest
from scipy import stats

import sparring
from sparring.arena.game_loop import make_loop
from sparring.arena.match import Pairs, SeatResult, play_pairs
from sparring.arena.play import list_games, watch_games
from sparring.arena.workers import share_work
from sparring.builtin.backgammon.board import ROLLS
from sparring.games.past import line_of
from sparring.kernel.memory import with_scratch
from sparring.models.architecture import make_architecture
from sparring.statistics.intervals import mean_interval, score_interval, shares_interval


def traced(game, a, b, a_seat, key):
    (played,) = watch_games(make_loop(game), a.agent, b.agent, list_games(key, a_seat))
    return played.points, played.positions, played.rolls


@pytest.fixture(scope="module")
def players(backgammon):
    return [sparring.load_player(backgammon, name) for name in ("pubeval", "random")]


@pytest.mark.bounds
@pytest.mark.parametrize("a_seat", [0, 1])
def test_a_compiled_game_replays_in_python(backgammon, players, a_seat):
    for key in range(5):
        points, positions, rolls = traced(backgammon, *players, a_seat, key)
        for position, roll, played in zip(positions, rolls, positions[1:], strict=False):
            children = backgammon.children(position, int(roll))
            (index,) = np.flatnonzero((children == played).all(axis=1))
            values = players[0].values(position, children)
            assert position[-1] != a_seat or values[index] == values.max()
        side = 1 if positions[-1][-1] == a_seat else -1
        assert points == side * backgammon.outcome(positions[-1])


def test_the_games_of_a_pair_share_fair_dice_and_never_open_with_a_double(backgammon, players):
    later = []
    for key in range(300):
        first, second = (traced(backgammon, *players, seat, key)[2] for seat in (0, 1))
        assert first[:25].tolist() == second[:25].tolist()
        assert len(set(ROLLS[first[0]])) == 2
        later += first[1:25].tolist()
    expected = [len(later) * len(set(dice)) / 36 for dice in ROLLS]
    assert stats.chisquare(np.bincount(later), expected).pvalue > 0.001


def test_paired_dice_cancel_between_two_players_that_play_alike(backgammon, players):
    twin = sparring.load_player(backgammon, "pubeval")
    result = play_pairs(make_loop(backgammon), players[0].agent, twin.agent, range(100), key=0)
    assert (result.points[:, 0] == -result.points[:, 1]).all()
    # Each pair is one game twice, and is still a whole pair.
    assert (result.result().distinct_games, result.independent_pairs) == (100, 100)


def test_ties_break_evenly(backgammon, players):
    zero = sparring.Model(backgammon, make_architecture("mlp", backgammon, {}), np.zeros(3980))
    agent, start = sparring.load_player(backgammon, zero).agent, backgammon.start()
    children, line = backgammon.children(start, 0), line_of(start[None])
    picks = [
        with_scratch(agent.choose, agent, backgammon.rules, line, start, 0, children, key)
        for key in range(3000)
    ]
    assert stats.chisquare(np.bincount(picks, minlength=len(children))).pvalue > 0.001


def test_games_depend_on_the_seed_but_not_on_the_workers(backgammon, players):
    def points(key, workers, pairs=range(300)):
        agents = players[1].agent, players[1].agent
        return play_pairs(make_loop(backgammon), *agents, pairs, key=key, workers=workers).points

    assert points(1, 1).tolist() == points(1, 3).tolist() != points(2, 1).tolist()
    assert points(1, 2, range(100, 300)).tolist() == points(1, 1)[100:].tolist()


def test_a_result_counts_what_was_played():
    points = np.float32([[1, -2], [0, 3], [1, 1]])
    result = Pairs(points, np.array([[1, 2], [3, 4], [1, 5]]), 0.0).result()
    assert (result.games, result.wins, result.draws, result.losses) == (6, 4, 1, 1)
    assert (result.score, result.distinct_games) == (0.75, 5)
    assert result.points_per_game == pytest.approx(4 / 6)
    assert result.as_first == SeatResult(wins=2, draws=1, losses=0, cut_off=0, score=5 / 6)
    assert result.as_second == SeatResult(wins=2, draws=0, losses=1, cut_off=0, score=2 / 3)
    assert result.first_seat_score == pytest.approx(3.5 / 6)


def test_repeated_games_do_not_narrow_the_interval():
    def interval(pairs):
        return (
            Pairs(np.ones((pairs, 2), np.float32), np.tile([1, 2], (pairs, 1)), 0).result().interval
        )

    assert interval(500) == interval(1) and interval(1)[0] < 0.2


@pytest.mark.parametrize(
    ("strength", "shared_luck", "pairs"), [(0.4, 0.3, 500), (0.5, 0.7, 500), (0.85, 0.3, 100)]
)
def test_the_interval_covers_a_known_strength_95_times_in_100(strength, shared_luck, pairs):
    # With chance `shared_luck` the dice favour one seat in both games, as paired dice do.
    rng, covered = np.random.default_rng(9), 0
    for _ in range(1000):
        luck = rng.random((pairs, 2))
        mirrored = rng.random(pairs) < shared_luck
        luck[mirrored, 1] = 1 - luck[mirrored, 0]
        points = np.where(luck < strength, 1, -1).astype(np.float32)
        low, high = Pairs(points, np.arange(2 * pairs).reshape(-1, 2), 0.0).result().interval
        covered += low <= strength <= high
    print(f"covered {covered} of 1,000")
    assert 930 <= covered <= 970  # about three standard errors


def test_a_clean_sweep_still_has_an_interval():
    low, high = score_interval(np.ones(50))
    assert 0.9 < low < 0.95 and high == 1


def test_seeds_that_all_agree_still_have_an_interval():
    # No success in 900 trials happens one time in 40 at this rate.
    assert shares_interval([0, 0, 0], 300) == pytest.approx((0, 1 - 0.025 ** (1 / 900)))
    assert shares_interval([1, 1], 50) == pytest.approx((0.025 ** (1 / 100), 1))
    assert shares_interval([0, 0.1, 0.2], 300) == pytest.approx((0, 0.3484), abs=1e-4)


def test_the_interval_over_seeds_is_students():
    assert mean_interval([1, 2, 3]) == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert mean_interval([1]) is None


@pytest.mark.parametrize("workers", [1, 3])
def test_shared_work_is_done_once_and_its_errors_reach_the_caller(workers):
    done = []
    share_work(lambda first, last: done.extend(range(first, last)), 1000, workers)
    assert sorted(done) == list(range(1000))
    with pytest.raises(ZeroDivisionError):
        share_work(lambda first, last: 1 / (last - 1000), 1000, workers)
