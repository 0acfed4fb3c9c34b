import time
from pathlib import Path

import numpy as np
import pytest
from support import ladder_games
from support.ladder_games import holds, meeting, simulate

import sparring
from sparring.arena import ladder
from sparring.arena.ladder import climb_ladder, ladder_strength

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"


@pytest.mark.parametrize("chances", [ladder_games.drawish, ladder_games.solvable])
def test_the_interval_holds_the_true_level_in_a_drawish_game(chances):
    # benchmarks/ladder_coverage.py measures it in full: 99%, so 93 in 100 is safe.
    found = simulate(chances, 200, 100, np.random.default_rng(0))
    assert sum(holds(strength, truth) for truth, strength in found) >= 93
    spans = [(strength.interval[1] or np.inf) / strength.interval[0] for _, strength in found]
    assert np.median(spans) < 16  # narrow enough to say "about", and not to hold every level


def test_a_player_that_never_lost_has_no_rung(cli):
    command = "knowledge", "tic-tac-toe", "perfect", "--games", 80, "--seconds", 1000
    found = cli(*command, "--json").json["players"][0]["ladder"]
    assert (found["playouts"], found["interval"][1], found["unbeaten"]) == (None, None, True)
    assert found["interval"][0] > 1
    assert cli(*command).out.startswith("perfect is unbeaten: it never lost to MCTS")


def test_nor_has_one_that_loses_only_from_the_seat_that_must():
    def perfect(gap, level):
        slips = 1 / (1 + 2 ** (level - 6))
        return [(1, 0), (slips, 1 - slips)]

    found = climb_ladder(meeting(perfect, 0, np.random.default_rng(0)), 100)
    assert (found.playouts, found.interval[1]) == (None, None)
    assert found.unbeaten and found.sentence.startswith("at least as strong as MCTS with")
    lost = sum(rung.result.losses for rung in found.rungs)
    assert found.doubt.endswith(f"it lost {lost}, but won with the seats swapped")


@pytest.mark.parametrize("chance", [0, 0.5], ids=["all draws", "pure luck"])
def test_a_game_without_skill_gets_no_verdict(chance):
    generator = np.random.default_rng(0)
    meet = meeting(lambda gap, level: [(chance, chance)] * 2, 0, generator)
    found = [climb_ladder(meet, 100) for _ in range(20)]
    # Every rung is the true one here, so a narrower verdict is not false, but it should be rare.
    assert sum(each.sentence.startswith("of unknown strength") for each in found) >= 14
    assert sum(each.is_below(30) for each in found) <= 2


def test_a_short_time_is_spent_near_the_player_s_level():
    generator, placed = np.random.default_rng(0), 0
    for _ in range(20):
        # There is time for 50 games at its level, and for 12,800 on the rung of 8 playouts.
        meet = meeting(ladder_games.decisive, 11, generator, seconds_a_playout=1 / 2048)
        found = climb_ladder(meet, 100, seconds=50)
        spent = {rung.playouts: rung.result.cpu_seconds for rung in found.rungs}
        assert sum(spent.values()) <= 50.5
        assert sum(each for n, each in spent.items() if n >= 512) > 0.75 * sum(spent.values())
        placed += 512 < (found.playouts or 0) < 8192
    assert placed >= 16


def test_a_busy_machine_changes_nothing(monkeypatch):
    player, play_pairs = sparring.load_player(CONNECT_FOUR, "mcts:30"), ladder.play_pairs
    quiet = ladder_strength(player, key=0, games=40, seconds=100, workers=1)
    clock, waits = time.perf_counter, []

    def after_a_wait(*args, **options):
        waits.append(1000)
        return play_pairs(*args, **options)

    monkeypatch.setattr(ladder, "play_pairs", after_a_wait)
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(waits))
    busy = ladder_strength(player, key=0, games=40, seconds=100, workers=1)
    assert (str(busy), busy.games, busy.ran_out_of_time) == (str(quiet), 40, False)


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
    assert found.sentence == "unbeaten: it never lost to MCTS, with up to 16 playouts a move"


def test_the_ladder_stops_when_its_time_is_up():
    player = sparring.load_player("othello", "best")
    found = ladder_strength(player, key=0, seconds=1e-6, workers=1)
    assert (found.games, found.ran_out_of_time) == (2, True)
    assert found.sentence.startswith("of unknown strength")


def test_any_player_of_any_game_is_measured(cli, tmp_path):
    result = cli("knowledge", CONNECT_FOUR, "random", "mcts:30", "--games", 60, "--json").json
    weak, strong = (each["ladder"] for each in result["players"])
    assert weak["playouts"] < 4 < strong["playouts"]
    assert result["yardstick"] is result["opponent"] is result["players"][0]["equivalent"] is None
    shown = cli("knowledge", "othello", "discs@2", "--games", 20, "--out", tmp_path).out
    assert shown.startswith("discs@2 is ") and "from 20 games" in shown
