from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import sparring
from sparring.arena.ladder import ladder_strength
from sparring.statistics.threshold import threshold_quantiles

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"


@pytest.mark.parametrize("slope", [0.3, 1.0])
def test_the_interval_holds_the_true_level_about_19_times_in_20(slope):
    random, levels, games = np.random.default_rng(0), np.arange(3, 9), np.full(6, 30)
    hits = 0
    for truth in random.uniform(4, 7, 100):
        scores = random.binomial(games, expit(slope * (truth - levels))) / games
        low, _, high = threshold_quantiles(levels, games, scores, (-4, 16))
        hits += low < truth < high
        assert high - low < 5
    assert hits >= 88  # three standard errors below 95


def test_mcts_is_found_to_equal_its_own_playouts_on_any_number_of_workers():
    player = sparring.load_player(CONNECT_FOUR, "mcts:100")
    one, two = (ladder_strength(player, key=1, workers=workers) for workers in (1, 2))
    assert 40 < one.interval[0] < 100 < one.interval[1] < 250
    assert (one.playouts, one.interval, one.games) == (two.playouts, two.interval, 200)
    assert one.sentence == f"about as strong as MCTS with {one.playouts} playouts a move"


def test_the_ladder_is_open_at_the_top():
    player = sparring.load_player("othello", "best")
    found = ladder_strength(player, key=0, games=40, most_playouts=16, workers=1)
    assert (found.playouts, found.interval) == (None, (16, None))
    assert found.sentence == "at least as strong as MCTS with 16 playouts a move"


def test_the_ladder_stops_when_its_time_is_up():
    player = sparring.load_player("othello", "best")
    found = ladder_strength(player, key=0, seconds=1e-6, workers=1)
    assert (found.games, found.ran_out_of_time) == (4, True)


def test_any_player_of_any_game_is_measured(cli, tmp_path):
    result = cli("knowledge", CONNECT_FOUR, "random", "mcts:30", "--games", 60, "--json").json
    weak, strong = (each["ladder"] for each in result["players"])
    assert weak["playouts"] < 4 < strong["playouts"]
    assert result["yardstick"] is result["opponent"] is result["players"][0]["equivalent"] is None
    shown = cli("knowledge", "othello", "discs@2", "--games", 20, "--out", tmp_path).out
    assert shown.startswith("discs@2 is ") and "from 20 games" in shown
