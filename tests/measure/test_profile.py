import functools
import itertools
import sys

import numpy as np
import pytest
from support.game_files import write
from support.tug import MARCH, STALEMATE, WALK, load_tug, position

import sparring
from sparring.arena.game_loop import Variant
from sparring.games.contest import Contest
from sparring.kernel.compile import inline, kernel
from sparring.kernel.random import normal
from sparring.kernel.types import Floats, Scratch
from sparring.measure.profile import second_opinion
from sparring.measure.profile.ergodicity import ergodicity
from sparring.measure.profile.probe import Breadth, breadth, changes, luck_share
from sparring.measure.profile.profile import MEASURES
from sparring.measure.reversibility.playouts import Playouts


@kernel
def _sprint(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
    lead = 0.5 * normal(key, 0)
    for index in range(len(first)):
        lead += first[index] - second[index]
    return lead


@inline
def _height(weights):
    for rung in range(len(weights)):
        if weights[rung] < 1:
            return rung + weights[rung]
    return len(weights)


@kernel
def _ladder(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
    return float(np.sign(_height(first) - _height(second)))


class Sprint(Contest):
    """Every weight adds to a margin, and so does luck."""

    name, version, n_weights, play = "sprint", "1", 12, staticmethod(_sprint)


class Ladder(Contest):
    """A weight counts only once those before it are learnt. There is no luck and no margin."""

    name, version, n_weights, play = "ladder", "1", 12, staticmethod(_ladder)


def values(profile):
    return {name: getattr(profile, name).value for name in MEASURES}


@pytest.fixture(scope="module")
def tug(tmp_path_factory):
    return load_tug(tmp_path_factory.mktemp("tug"))


@pytest.fixture
def profile_tug(tug, tmp_path):
    def run(rules, **options):
        start = tmp_path / "start.txt"
        start.write_text(tug.format_position(position(tug, rules)))
        return sparring.profile(tug, openings=start, games=200, workers=1, **options)

    return run


@pytest.mark.parametrize("measure", ["continuity", "stochasticity", "breadth"])
def test_a_sprint_scores_high_and_a_ladder_low(measure):
    high, low = (getattr(sparring.profile(game(), games=400), measure) for game in (Sprint, Ladder))
    assert high.value > 0.7
    assert low.value < 0.15
    assert low.interval[1] < high.interval[0]


def test_a_walk_is_ergodic_and_reversible_and_a_march_is_neither(profile_tug):
    walk, march = values(profile_tug(WALK)), values(profile_tug(MARCH))
    # A walk spends 8 - |x| of its 64 plies at x, and is open for |x| < 6.
    assert walk["reversibility"] == pytest.approx(58 / 64, abs=0.1)
    assert walk["ergodicity"] == 1
    # Of a march's 8 positions only the first is open. With seat 0 to move the rope is at 0, 2, 4 or
    # 6, and 7 of the 16 pairs can follow; with seat 1 it is 5, since no position is shared.
    assert march["reversibility"] == pytest.approx(1 / 8, abs=0.06)
    assert march["ergodicity"] == pytest.approx(6 / 16, abs=0.02)
    assert walk["draw_rate"] == march["draw_rate"] == 0


def test_a_game_of_pure_luck_has_no_avenue_and_frozen_dice_no_luck(profile_tug):
    free, frozen = profile_tug(WALK), profile_tug(WALK, frozen_dice=1)
    assert (free.breadth.value, free.added_epsilon) == (0, 0)
    assert free.stochasticity.value > 0.85
    assert (frozen.stochasticity.value, frozen.added_epsilon) == (0, 0.1)
    assert "--random-plies" in frozen.conclusion
    assert "--random-plies" not in free.conclusion


@pytest.mark.parametrize("player", [None, "random"])
def test_a_stalemate_is_all_draws_and_never_open(profile_tug, player):
    found = profile_tug(STALEMATE, player=player)
    assert (found.draw_rate.value, found.reversibility.value) == (1, 0)
    assert "Most games are drawn" in found.conclusion


def test_ergodicity_in_tic_tac_toe_is_the_share_of_boards_that_contain_another():
    game = sparring.load_game("tic-tac-toe")
    play = Playouts(game, Variant(), sparring.load_player(game, "random"), workers=1)
    sampled = play.record(range(40), 9, key=0)
    positions, expected = sampled.positions[sampled.places()], 0
    for seat in (0, 1):
        boards = positions[positions[:, -1] == seat, :9]
        follows = [((a == 0) | (a == b)).all() for a, b in itertools.product(boards, repeat=2)]
        expected += len(boards) / len(positions) * np.mean(follows)
    found = ergodicity(sampled, game.encoding(), np.random.default_rng(0))
    assert found == pytest.approx(expected, abs=0.015)


def test_breadth_counts_avenues_by_their_share_of_the_gain():
    assert breadth(np.array([9.0, -9, 9, 1])) == Breadth(avenues=4, open=3, effective=3)
    assert breadth(np.sqrt([31, 11])).effective == pytest.approx(1 / (0.75**2 + 0.25**2))
    noise = np.random.default_rng(0).standard_normal((200, 120))
    assert np.mean([breadth(slopes).open for slopes in noise]) == pytest.approx(0.12, abs=0.06)


def test_luck_and_changes_by_hand():
    points = np.array([[1, 1], [-1, -1]], np.float32)
    assert luck_share(points, points) == 0
    assert luck_share(points, points * [1, -1]) == 1
    assert changes(points, points + np.array([[0, 0.05], [0.5, 2]])) == (0.25, 0.25, 0.5)


def test_the_command_has_an_entry_a_measure_whatever_the_workers(cli):
    command = "profile", "tic-tac-toe", "--player", "perfect", "--games", 50
    result = cli(*command, "--json", "--workers", 1).json
    assert result == cli(*command, "--json", "--workers", 2).json
    assert set(MEASURES) <= result.keys()
    low, high = result["draw_rate"]["interval"]
    assert 0.5 < low < high < 1
    assert "perfect plays itself, with 10% random moves" in result["reversibility"]["evidence"]


def test_a_contest_says_which_measures_do_not_apply(cli):
    out = cli("profile", "numbers", "--games", 50).out
    assert out.count("A direct contest has no positions.") == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("cube --player random", "direct contest"),
        ("cube --epsilon 0.1", "has no moves"),
        ("othello --games 1", "games must be at least 50"),
        ("othello --frozen-dice 1", "no dice to freeze"),
        ("othello --player pubeval", "unknown othello player"),
    ],
)
def test_bad_input_is_refused(cli, words, cause):
    assert cause in cli("profile", *words.split()).refusal


# A race up a hill, on which only one step in three leads up, and which one changes with the height.
HILL = """\
VALUES = range(21)
MAX_PLIES = 60


def start():
    return [0, 0]


def dice(board, player):
    return [0.5, 0.5]


def moves(board, player, roll):
    return [0, 1, 2]


def play(board, player, roll, move):
    me = 0 if player == 1 else 1
    climbed = board[me] + 1 + roll if move == board[me] % 3 else board[me] - move
    board[me] = min(max(climbed, 0), 20)


def outcome(board, player):
    return 1 if board[0] == 20 else -1 if board[1] == 20 else None
"""


def test_probes_that_learn_only_one_seat_are_blamed_and_not_the_game(tmp_path):
    # Under good play it is a close race. A probe that climbs in one seat alone always wins there.
    found = sparring.profile(write(tmp_path, HILL), games=100, workers=1)
    assert found.probes_failed and found.conclusion.startswith("The probes failed to learn")
    assert "already decided" not in found.conclusion


def test_a_better_player_s_games_replace_those_of_probes_that_only_draw(request, monkeypatch):
    # A tenth of the usual training, to be quick. The full profile comes to the same.
    monkeypatch.setattr("sparring.measure.profile.profile.GENERATIONS", 200)
    monkeypatch.setattr(second_opinion, "TD_GAMES", 1000)
    # Blind to the past, the probes shuffle their kings until the turns run out.
    blind = functools.partial(Variant, shows_past=False)
    monkeypatch.setattr(sys.modules[sparring.profile.__module__], "Variant", blind)
    found = sparring.profile(request.config.rootpath / "examples/checkers.py", games=50, workers=1)
    assert found.probes_failed and "Most " not in found.conclusion
    assert "the TD player plays itself" in found.draw_rate.evidence
    assert found.draw_rate.interval[1] < 0.3 and found.reversibility.value > 0.2


def test_a_game_that_good_play_decides_early_is_still_blamed():
    found = sparring.profile("tic-tac-toe", workers=1, epsilon=0.02, games=200)
    assert "already decided" in found.conclusion and not found.probes_failed


def test_a_very_large_game_gets_shorter_probes(request, monkeypatch):
    asked = []

    def note(game, variant, player, generations, games, *rest):
        asked.append((generations, games))
        raise StopIteration

    monkeypatch.setattr("sparring.measure.profile.profile.run_trial", note)
    gomoku = request.config.rootpath / "benchmarks/games/gomoku.py"
    for game, games in (("othello", None), (gomoku, None), (gomoku, 600)):
        with pytest.raises(StopIteration):
            sparring.profile(game, games=games)
    assert asked == [(2000, 1000), (250, 125), (250, 600)]
