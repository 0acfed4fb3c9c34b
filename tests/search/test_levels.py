"""`PLAYER@beginner` to `@expert`."""

import pickle
import shlex
import sys
from itertools import pairwise

import numpy as np
import pytest

import sparring
from sparring.catalog.player_names import read_player
from sparring.search.levels import LEVELS, level_search


@pytest.fixture(scope="module")
def four(request):
    return sparring.load_game(request.config.rootpath / "examples/connect_four.py")


def choices(player, position, tries):
    children = player.game.children(position)
    return {player.choose(position, 0, children, key) for key in range(tries)}


def after(game, columns):
    position = game.start()
    for column in columns:
        position = game.children(position)[column]
    return position


@pytest.mark.parametrize(("name", "games"), [("best", 30), ("mcts", 60)])
def test_each_level_beats_the_one_below(four, name, games):
    # The true scores are near 88% and 75%, so half lies four standard errors below them.
    game = "othello" if name == "best" else four
    for weaker, stronger in pairwise(["random", *(f"{name}@{level}" for level in LEVELS[:4])]):
        assert sparring.match(game, stronger, weaker, games=games, workers=1).score > 0.5


def test_a_level_varies_its_moves_but_never_plays_one_that_it_thinks_far_worse():
    game = sparring.load_game("backgammon")
    best, start, roll = sparring.load_player(game, "best"), game.start(), game.parse_roll("31")
    children, spreads = game.children(start, roll), []
    for level in LEVELS[:4]:
        player = sparring.load_player(game, best, depth=level)
        values = player.values(start, children)
        losses = values.max() - values[[player.choose(start, roll, children, n) for n in range(99)]]
        assert losses.max() <= level_search(best, level).blur
        spreads.append(losses.mean())
    assert (np.diff(spreads) < 0).all()


@pytest.mark.parametrize("name", ["mcts@beginner", "random@Easy"])
def test_a_win_in_one_is_never_missed(four, name):
    player = sparring.load_player(four, name)
    assert len(choices(player, four.start(), 30)) > 3
    assert choices(player, after(four, [2, 0, 2, 0, 2, 6]), 30) == {2}


def test_levels_repeat_with_a_seed_and_survive_pickling(four):
    player = sparring.load_player(four, "mcts:50@easy")
    assert player.name == "mcts@easy"
    first, second = (
        sparring.match(four, each, "mcts@beginner", games=20, seed=3, workers=workers)
        for each, workers in ((player, 1), (pickle.loads(pickle.dumps(player)), 2))
    )
    assert (first.wins, first.draws) == (second.wins, second.draws)


def test_who_has_levels(four, cli):
    assert read_player("uci:engine --quiet@hard").limit == "hard"
    assert sparring.load_player(four, f"ugi:{shlex.quote(sys.executable)}@easy").limit == 2
    with pytest.raises(sparring.InputError, match="no level @easy"):
        sparring.load_player(four, lambda board, player, moves: moves[0], depth="easy")
    assert "beginner, easy" in cli("match", "othello", "best@novice", "random").refusal
    assert "makes random choices" in cli("exact", "tic-tac-toe", "perfect@easy").refusal
    assert "no level" in cli("match", "numbers", "random@easy", "random").refusal
