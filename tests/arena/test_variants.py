"""Each variant changes the one thing that it names."""

import itertools

import numpy as np
import pytest

import sparring
from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.openings import every_opening
from sparring.arena.play import list_games, watch_games
from sparring.models.architecture import make_architecture


def decided_player(game):
    """A player whose weights leave it no ties to break."""
    architecture = make_architecture("linear", game, {})
    weights = np.random.default_rng(0).normal(size=architecture.n_weights)
    return sparring.load_player(game, sparring.Model(game, architecture, weights))


def self_play(game, player, count, **variant):
    """The positions and rolls of `count` games."""
    loop, games = make_loop(game, Variant(**variant)), list_games(range(count))
    return [each[:2] for each in watch_games(loop, player.agent, player.agent, games)]


def distinct(arrays):
    return len({array.tobytes() for array in arrays})


def slips(game, player, positions):
    """For each ply, whether the move was not the player's own, and the chance of that at random."""
    for position, after in itertools.pairwise(positions):
        children = game.children(position)
        values = player.values(position, children)
        best = children[values == values.max()]
        yield not (best == after).all(axis=1).any(), 1 - len(best) / len(children)


@pytest.fixture(scope="module")
def othello():
    game = sparring.load_game("othello")
    return game, decided_player(game)


def test_without_a_variant_a_game_without_dice_repeats(othello):
    assert distinct(positions for positions, _ in self_play(*othello, 10)) == 1


@pytest.mark.parametrize("epsilon", [0.2, 1])
def test_both_sides_move_at_random_with_probability_epsilon(othello, epsilon):
    games = self_play(*othello, 40, epsilon=epsilon)
    plies = np.array([ply for positions, _ in games for ply in slips(*othello, positions)])
    seats = np.concatenate([positions[:-1, -1] for positions, _ in games])
    for seat in (0, 1):
        slipped, chances = plies[seats == seat].T
        chances = epsilon * chances
        deviation = np.sqrt((chances * (1 - chances)).sum())
        assert abs(slipped.sum() - chances.sum()) < 4 * deviation


def test_random_plies_are_the_first_ones_only(othello):
    games = self_play(*othello, 20, random_plies=4)
    slipped = np.array([[s for s, _ in slips(*othello, p[:12])] for p, _ in games]).any(axis=0)
    assert slipped.tolist() == [True] * 4 + [False] * 7


def test_games_start_from_every_forced_opening_and_no_other(othello):
    openings = every_opening(othello[0], 2)
    starts = {
        positions[0].tobytes() for positions, _ in self_play(*othello, 200, openings=openings)
    }
    assert len(openings) == 12
    assert starts == {opening.tobytes() for opening in openings}


def test_frozen_dice_make_backgammon_deterministic(backgammon):
    player = decided_player(backgammon)
    free, frozen, other = (
        [positions for positions, _ in self_play(backgammon, player, 10, frozen_dice=dice)]
        for dice in (None, 0, 1)
    )
    assert (distinct(free), distinct(frozen), distinct(frozen + other)) == (10, 1, 2)


def test_frozen_dice_do_not_depend_on_the_moves(backgammon):
    games = self_play(backgammon, sparring.load_player(backgammon, "random"), 10, frozen_dice=3)
    assert distinct(positions for positions, _ in games) == 10
    assert distinct(rolls[:20] for _, rolls in games) == 1
    assert len(set(games[0][1])) > 10


@pytest.mark.parametrize("method", ["hill-climb", "coevolve", "cma"])
def test_every_method_trains_on_the_variant_and_is_rated_without_it(cli, tmp_path, method):
    (tmp_path / "openings.txt").write_text("XGID=-CCC------------------ccc-:0:0:1:00:0:0:0:0:10")
    size = ["--generations", 40] if method == "hill-climb" else ["--generations", 2]
    size += [] if method == "hill-climb" else ["--population-size", 8]
    variants = [
        [],
        ["--epsilon", 0.3],
        ["--random-plies", 6],
        ["--openings", 1],
        ["--openings", tmp_path / "openings.txt"],
        ["--frozen-dice", 0],
    ]
    digests, ratings = set(), set()
    for number, variant in enumerate(variants):
        out = tmp_path / str(number)
        options = [*size, *variant, "--rate-games", 40, "--benchmark", "random", "--workers", 1]
        result = cli("train", "backgammon", method, "--out", out, *options, "--json").json
        digests.add(result["weights_sha256"])
        ratings.add(sparring.open_run(out).metrics["points_per_game"][0])
    assert (len(digests), len(ratings)) == (len(variants), 1)


@pytest.mark.parametrize(
    ("game", "option", "value", "cause"),
    [
        ("othello", "--frozen-dice", 1, "no dice to freeze"),
        ("othello", "--epsilon", 1.5, "epsilon"),
        ("numbers", "--epsilon", 0.1, "no moves"),
        ("cube", "--openings", 2, "no positions"),
    ],
)
def test_a_variant_that_does_not_apply_is_refused(cli, tmp_path, game, option, value, cause):
    assert cause in cli("train", game, "coevolve", "--out", tmp_path, option, value).refusal
