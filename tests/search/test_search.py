import _thread
import collections
import dataclasses
import re
import threading

import numpy as np
import pytest
from scipy import stats
from support.othello_play import random_game
from support.search_reference import LAST_AGE, Reference, Thicket, minimax

import sparring
from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.match import play_pairs
from sparring.builtin.backgammon.board import MOVER, OFF, WAITING
from sparring.games.encoding import Viewpoint
from sparring.games.rules import Rules
from sparring.kernel.memory import with_scratch
from sparring.models.architecture import make_architecture
from sparring.players.player import MAX_ESTIMATE
from sparring.search.expectimax import CANDIDATES, ROOT_CANDIDATES
from sparring.search.player import searching


@pytest.fixture(scope="module")
def othello():
    return sparring.load_game("othello")


def choice(player, position, key, roll=0):
    agent, children = player.agent, player.game.children(position, roll)
    rules, line = player.game.rules, player.line_to(position, ())
    return with_scratch(agent.choose, agent, rules, line, position, roll, children, key)


def check_against_reference(player, position, depth, roll=0):
    game, deep = player.game, searching(player, depth)
    has_dice, children = game.rules.max_rolls > 1, game.children(position, roll)
    expected = Reference(player, CANDIDATES if has_dice else None).values(position, depth, roll)
    tolerance = 1e-5 if has_dice else 0
    np.testing.assert_allclose(deep.values(position, children), expected, rtol=0, atol=tolerance)
    if len(children) > 1 and (not has_dice or len(children) <= ROOT_CANDIDATES):
        for key in range(4):
            assert expected[choice(deep, position, key, roll)] >= max(expected) - tolerance


def linear_model(game, encoding):
    architecture = make_architecture("linear", game, {"encoding": encoding})
    weights = np.random.default_rng(0).integers(-3, 4, architecture.n_weights)
    return sparring.Model(game, architecture, weights)


@pytest.mark.bounds
@pytest.mark.parametrize("dice", [False, True])
@pytest.mark.parametrize("viewpoint", list(Viewpoint))
def test_search_handles_extra_turns_passes_and_draws(dice, viewpoint):
    game = Thicket(dice)
    player = game.guesser(viewpoint)
    for key in range(40):
        if game.outcome(position := game.parse_position(key)) is None:
            check_against_reference(player, position, 2 + key % (2 if dice else 4))


def test_a_value_called_exact_is_the_solved_one():
    game = Thicket(dice=False)
    player, exact = game.guesser(Viewpoint.WAITING), collections.Counter()
    for key in range(60):
        if game.outcome(position := game.parse_position(key)) is None:
            children = game.children(position)
            solved = searching(player, LAST_AGE).judge(position, children)
            partial = searching(player, 4).judge(position, children)
            assert solved.exact.all()
            assert np.array_equal(partial.values[partial.exact], solved.values[partial.exact])
            proven = np.abs(partial.values) > MAX_ESTIMATE
            assert (np.sign(partial.values) == np.sign(solved.values))[proven].all()
            exact.update(partial.exact[proven].tolist())
    assert exact[True] and exact[False]


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_with_dice_a_value_called_exact_is_the_mean_of_best_play(depth):
    """A gamble can be worth more than a sure win of one point, or less than a sure loss."""
    game = Thicket(dice=True)
    player, after = searching(game.guesser(Viewpoint.WAITING), depth), minimax(game)
    checked = 0
    for key in range(1, 400):
        position = game.parse_position(key)
        position[8] = LAST_AGE - 2 - key % 3
        if game.outcome(position) is None:
            children = game.children(position)
            found = player.judge(position, children)
            for move in np.flatnonzero(found.exact):
                assert found.points(move) == pytest.approx(after(position, children[move]))
                checked += game.outcome(children[move]) is None
            if found.exact.all():
                best = max(map(found.points, range(len(children))))
                assert found.points(choice(player, position, key)) == best
    assert checked > 20


@pytest.mark.parametrize("name", ["discs", "heuristic", "absolute"])
def test_alpha_beta_equals_minimax_in_othello(othello, name):
    spec = linear_model(othello, name) if name == "absolute" else name
    player = sparring.load_player(othello, spec)
    for seed in range(6):
        game = random_game(othello, seed)
        for ply, depth in ((3 + seed, 4 - seed % 2), (30, 3 - seed % 2), (-8, 5), (-6, 3 + seed)):
            check_against_reference(player, game[ply], depth)
    check_against_reference(player, othello.parse_position("d3c3b3d2e1d6"), 3)  # a wipe-out looms


def test_ties_at_the_root_break_evenly_among_the_best(othello):
    player, tested = sparring.load_player(othello, "discs@3"), 0
    for position in random_game(othello, 1)[:30]:
        values = player.values(position, othello.children(position))
        best = np.flatnonzero(values == values.max()).tolist()
        if 2 < len(best) < len(values):
            picks = collections.Counter(choice(player, position, key) for key in range(600))
            assert sorted(picks) == best
            assert stats.chisquare(list(picks.values())).pvalue > 0.001
            tested += 1
    assert tested


def test_a_solved_draw_is_exact(cli):
    transcript = (
        "D3C5F6F5F4C3C4D2E2B4D1F3B5E3F2F1A4D6E6E7F7B6E8C6B3A5D7A3E1A6G1A2C2C7B8D8C8G8G6H6G5H5G4H4"
        "H3G7H8F8H7A8A7B7A1B2G3G2H2H1"
    )
    best = cli("moves", "othello", transcript, "--player", "discs@20", "--json").json["moves"][0]
    assert (best["value"], best["exact"], best["proven"]) == (0, True, None)
    assert "+0 (exact)" in cli("moves", "othello", transcript, "--player", "discs@64").out


def test_a_win_is_proven_before_the_search_is_complete():
    best, *others = sparring.moves("othello", "d3c3b3d2e1d6d7e3", player="discs@2").moves
    assert (best.move, best.value, best.exact, best.proven) == ("f4", 64, True, "win")
    assert not any(move.exact or move.proven for move in others)


def test_ffo_problems_1_to_19_get_their_exact_scores(othello, shared):
    player = sparring.load_player(othello, "discs@20")
    problems = (shared / "othello/formats/fforum-1-19.obf").read_text().strip().splitlines()
    assert len(problems) == 19
    for line in problems:
        scores = {move.lower(): int(n) for move, n in re.findall(r"(\w\d):([-+]?\d+)", line)}
        found = sparring.moves(othello, line, player=player).moves
        assert {move.move: move.value for move in found if move.exact} == scores


def backgammon_position(game, mover, waiting):
    """From {point: checkers} for each side, with 25 as the bar."""
    position = np.zeros_like(game.start())
    for first, points in ((MOVER, mover), (WAITING, waiting)):
        position[[first + point for point in points]] = list(points.values())
        position[first + OFF] = 15 - sum(points.values())
    return position


def test_expectimax_equals_a_slow_one_in_backgammon(backgammon):
    player = sparring.load_player(backgammon, "pubeval")
    check_against_reference(player, backgammon.start(), 2, backgammon.parse_roll("62"))
    bearing_off = backgammon_position(backgammon, {6: 1, 4: 1, 2: 2}, {5: 2, 3: 1})
    check_against_reference(player, bearing_off, 3, backgammon.parse_roll("21"))


def test_a_solved_race_is_worth_its_expected_points(backgammon):
    # The other side fails to bear off from its 6-point in 9 rolls of 36, and then loses.
    race = backgammon_position(backgammon, {1: 3}, {6: 1})
    text = backgammon.format_position(race)
    (move,) = sparring.moves(backgammon, text, dice="21", player="pubeval@3").moves
    assert (move.value, move.exact) == (pytest.approx(-0.5), True)


def test_search_ends_although_both_sides_might_pass_for_ever(backgammon):
    closed = {25: 1, **dict.fromkeys(range(1, 6), 2)}
    position = backgammon_position(backgammon, closed, closed)
    player = sparring.load_player(backgammon, "pubeval")
    check_against_reference(player, position, 2, backgammon.parse_roll("21"))


def test_the_games_shortcut_for_random_moves_changes_nothing(othello):
    plain = sparring.load_game("othello")
    fields = [field.name for field in dataclasses.fields(Rules)]
    plain.rules = Rules(**{name: getattr(othello.rules, name) for name in fields})
    agents = [sparring.load_player(othello, name).agent for name in ("random", "discs")]
    quick, slow = (
        play_pairs(make_loop(game, Variant(epsilon=0.2)), *agents, range(200), key=1, workers=1)
        for game in (othello, plain)
    )
    assert np.array_equal(quick.fingerprints, slow.fingerprints)


def test_random_rarely_beats_six_plies_of_disc_counting():
    result = sparring.match("othello", "random", "discs@6", openings=4, workers=1)
    # About 7%, with a standard error of 1.2 points over these games.
    assert result.games == 488
    assert 0.035 < result.wins / result.games < 0.105


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("discs@0", "at least 1"),
        ("discs@-2", "at least 1"),
        ("discs@129", "at most 128"),
        ("discs@x", "a depth from 1 to 128"),
        ("discs@", "a depth from 1 to 128"),
        ("discs@2.5", "a depth from 1 to 128"),
        ("discs@" + "9" * 5000, "a depth from 1 to 128"),
        ("random@2", "cannot search"),
        ("disks@2", "did you mean 'discs'"),
        ("discs@2@3", "unknown othello player"),
        ("@2", "unknown othello player"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_depth_is_refused(cli, player, cause):
    assert cause in cli("moves", "othello", "--player", player).refusal


def test_a_path_may_contain_an_at_sign(othello, tmp_path):
    path = tmp_path / "run@3"
    sparring.save_model(linear_model(othello, "raw"), path)
    assert sparring.load_player(othello, str(path)).depth is None
    assert sparring.load_player(othello, f"{path}@2").depth == 2


@pytest.mark.parametrize(
    ("game", "player", "workers"),
    [("othello", "discs@40", 1), ("othello", "discs@40", 2), ("backgammon", "pubeval@9", 2)],
)
def test_ctrl_c_ends_a_search_that_would_take_years(game, player, workers):
    sparring.match(game, player.split("@")[0] + "@2", "random", games=2)  # compiles
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        sparring.match(game, player, "random", workers=workers)
