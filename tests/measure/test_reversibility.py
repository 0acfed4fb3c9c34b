import dataclasses
import itertools

import numpy as np
import pytest
from scipy import stats
from support.game_files import changed, write
from support.tug import GOAL, TUG, WALK, load_tug, position

import sparring
from sparring.arena.game_loop import Variant
from sparring.measure.reversibility import estimates
from sparring.measure.reversibility.playouts import Playouts
from sparring.statistics.intervals import pooled_share


@pytest.fixture(scope="module")
def tug(tmp_path_factory):
    return load_tug(tmp_path_factory.mktemp("tug"))


def random_play(game, variant=None):
    return Playouts(game, variant or Variant(), sparring.load_player(game, "random"), workers=1)


def playouts_of(chances, count):
    wins = np.random.default_rng(0).random((len(chances), count)) < np.array(chances)[:, None]
    return np.where(wins, 1, -1).astype(np.float32)


def test_sampling_noise_is_taken_out_of_the_deviation():
    level, spread = playouts_of([0.5] * 4000, 50), playouts_of([0.3, 0.7] * 2000, 50)
    assert estimates.chances(level).std() > 0.065
    assert estimates.deviation(level)[0] < 0.015
    value, (low, high) = estimates.deviation(spread)
    assert low < 0.2 < high
    assert value == pytest.approx(0.2, abs=0.003)


def test_sampling_noise_is_taken_out_of_the_share_of_open_positions():
    truth = stats.beta(3, 3)
    points = playouts_of(truth.ppf(np.linspace(0, 1, 40_000)), 40)
    share = truth.cdf(0.85) - truth.cdf(0.15)
    assert share - estimates.looks_open(points).mean() > 0.02
    assert estimates.openness(points).mean() == pytest.approx(share, abs=0.006)


def test_a_sure_draw_is_not_open_although_its_chance_is_a_half():
    drawn = np.zeros((1, 40), np.float32)
    assert (estimates.chances(drawn)[0], estimates.openness(drawn)[0]) == (0.5, 0)


def test_positions_of_one_game_count_as_one_piece_of_evidence():
    values, weights = np.repeat([0.0, 1.0] * 50, 10), np.ones(1000)
    for games, count in ((np.arange(1000), 1000), (np.arange(1000) // 10, 100)):
        _, (low, high) = pooled_share(values, weights, games)
        assert high - low == pytest.approx(2 * 1.96 * 0.5 / count**0.5, rel=1e-3)


def test_the_smoothed_distribution_has_one_blur_whatever_the_noise():
    grid = np.linspace(0.0005, 0.9995, 1000)
    observed = estimates.chances(playouts_of([0.5] * 2000, 200))
    heights = estimates.density(observed, 200, grid)
    assert np.average((grid - 0.5) ** 2, weights=heights) ** 0.5 == pytest.approx(0.04, abs=0.001)
    edge = estimates.density(np.zeros(1), 200, grid)
    assert edge.mean() == pytest.approx(1)
    assert edge == pytest.approx(edge[::-1])


@pytest.mark.bounds
def test_recorded_games_are_legal_and_a_cut_leaves_their_start_alone():
    game = sparring.load_game("othello")
    play = random_play(game)
    whole, cut = play.record(range(4), 1000, key=1), play.record(range(2, 4), 5, key=1)
    assert (cut.positions == whole.positions[2:, :5]).all()
    assert cut.lengths.tolist() == [5, 5]
    played = whole.positions[0, : whole.lengths[0]]
    for before, after in itertools.pairwise(played):
        assert (game.children(before) == after).all(axis=1).any()
    endings = {-game.outcome(child) for child in game.children(played[-1])}
    assert set(play.play_out(played[-1:], np.array([len(played) - 1]), 8, key=2)[0]) == endings


def test_playouts_give_the_gamblers_ruin_for_the_side_to_move(tug):
    starts = np.array([position(tug, WALK, 4, seat) for seat in (0, 1)])
    points = random_play(tug).play_out(starts, np.zeros(2, np.int64), 4000, key=0)
    assert estimates.chances(points) == pytest.approx([0.75, 0.25], abs=0.025)


def test_a_playout_has_only_the_plies_that_are_left(tug):
    starts, limit = np.array([position(tug, WALK, GOAL - 2)] * 2), tug.rules.max_plies
    points = random_play(tug).play_out(starts, np.array([limit - 1, limit - 2]), 100, key=0)
    assert [set(row) for row in points] == [{0}, {0, 1}]


def test_a_random_walk_gives_the_figures_worked_out_by_hand(tug):
    result = sparring.reversibility(tug, "random", last_move=8, positions=200, games=4000)
    middle, edge = ({at.move: at for at in phase.moves} for phase in result.phases)

    assert [phase.name for phase in result.phases] == ["middle", "edge"]
    assert (list(middle), list(edge), result.epsilon) == (list(range(9)), [6, 7, 8], 0)
    # After n steps the rope's deviation is √n, and a step is worth 1/16.
    assert middle[4].deviation == pytest.approx(2 / 16, abs=0.02)
    assert edge[6].deviation == pytest.approx(6 / 16, abs=0.01)
    assert edge[6].share_of_games == pytest.approx(2 / 2**6, abs=0.01)
    assert len(middle[6].chances) == 200
    assert len(edge[6].chances) == round(4000 * edge[6].share_of_games) < 200
    assert result.phases[0].open_share > 0.95
    assert result.phases[1].open_share < 0.15


def test_a_move_number_that_few_games_reach_gets_no_deviation(tug, tmp_path):
    result = sparring.reversibility(tug, "random", last_move=6, games=100, out=tmp_path)
    (rare,) = result.phases[1].moves
    assert 0 < len(rare.chances) < 10
    assert (rare.deviation, result.phases[1].even_share) == (None, None)
    assert (tmp_path / "figures" / "figure-8.png").exists()


def test_the_result_does_not_depend_on_the_workers(tug):
    small = {"last_move": 20, "every": 5, "positions": 12, "playouts": 20, "games": 300}
    one, two = (sparring.reversibility(tug, "random", workers=n, **small) for n in (1, 2))
    assert dataclasses.asdict(one) == dataclasses.asdict(two)


def test_a_game_without_dice_gets_noise_and_says_so(cli):
    command = "reversibility othello heuristic --every 20 --positions 10 --playouts 20 --games 50"
    assert "moved at random 10% of the time" in " ".join(cli(*command.split()).out.split())
    result = cli(*command.split(), "--epsilon", 0.3, "--json").json
    assert result["epsilon"] == 0.3
    assert [phase["name"] for phase in result["phases"]] == ["corners free", "corner taken"]
    assert len(set(result["phases"][0]["moves"][0]["chances"])) > 1


def test_backgammon_is_a_race_once_the_last_checkers_have_passed(backgammon):
    sampled = random_play(backgammon).record(range(20), 1000, key=0)
    positions = sampled.positions[sampled.places()]
    rearmost = [np.flatnonzero(p[:26]).max() + np.flatnonzero(p[32:58]).max() for p in positions]
    expected = ["race" if points < 25 else "contact" for points in rearmost]
    assert backgammon.phases(positions).tolist() == expected
    assert set(expected) == {"race", "contact"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("cube random", "direct contest"),
        ("othello random --playouts 3", "playouts must be at least 20"),
        ("othello random --every 0", "every must be at least 1"),
        ("othello random --playouts 1000000", "the limit is 20,000,000"),
        ("othello random --epsilon 2", "between 0 and 1"),
    ],
)
def test_bad_input_is_refused(cli, words, cause):
    assert cause in cli("reversibility", *words.split()).refusal


@pytest.mark.parametrize(
    ("body", "cause"),
    [("return board[1]", "over 6 phases"), ("pass", "phase must return its text")],
)
def test_a_faulty_phase_function_is_named(cli, tmp_path, body, cause):
    text = changed(TUG, ('return "middle" if abs(board[1]) < 6 else "edge"', body))
    assert cause in cli("reversibility", write(tmp_path, text), "random").refusal
