"""Among equal results, every search takes the quickest win and the slowest loss."""

from pathlib import Path

import numpy as np
import pytest
from support.search_reference import LAST_AGE, Thicket

import sparring
from sparring.games.encoding import Viewpoint
from sparring.models.architecture import make_architecture
from sparring.players.player import WIN
from sparring.search.player import searching
from sparring.search.ranks import rank_of, value_and_plies

SEARCHES = ["4", "6", "5000n", "mcts:600"]


@pytest.fixture(scope="module")
def model():
    game = sparring.load_game(Path(__file__).parents[2] / "examples" / "connect_four.py")
    architecture = make_architecture("linear", game, {})
    weights = np.random.default_rng(0).normal(0, 0.1, architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def picks(player, text):
    position = player.game.parse_position(text)
    names, children = player.game.named_moves(position)
    return {names[player.choose(position, 0, children, key)] for key in range(12)}


@pytest.mark.parametrize("search", SEARCHES)
def test_an_immediate_win_is_taken(model, search):
    text = "......./......./......./......./..OO.../..XXX.O X"
    player = sparring.load_player(model.game, model, depth=search)
    assert picks(player, text) == {"2", "6"}
    first, second, *_ = sparring.moves(model.game, text, player=player).moves
    assert [(move.move, move.value, move.plies) for move in (first, second)] == [
        ("2", 1, 1),
        ("6", 1, 1),
    ]


@pytest.mark.parametrize("search", SEARCHES[1:])
def test_a_lost_game_is_made_to_last(model, search):
    text = "......./......./......./..OO..X/..OO..X/..XX..X O"
    player = sparring.load_player(model.game, model, depth=search)
    assert picks(player, text) == {"7"}
    best, *others = sparring.moves(model.game, text, player=player).moves
    assert best.move == "7"
    assert {(move.value, move.proven, move.plies) for move in others} == {(-1, "loss", 2)}


def solve(game, position, roll, after_pass=False):
    """For each move: the mover's mean points, their sign if all rolls share it, and the plies."""
    names, children = game.named_moves(position, roll)
    is_pass, found = names == ["pass"], []
    for child in children:
        if (points := game.outcome(child)) is not None:
            result, plies = np.sign(points), 0
        else:
            chances = game.chances(child)
            rolls = np.flatnonzero(chances)
            best = np.array([max(solve(game, child, int(n), is_pass), key=merit) for n in rolls])
            points, result, plies = chances[rolls] @ best
            result = int(result)
        sign = 1 if child[-1] == position[-1] else -1
        found.append((sign * points, sign * result, plies + (after_pass or not is_pass)))
    return found


def merit(solved):
    points, result, plies = solved
    return result, points, -result * plies


@pytest.mark.parametrize("dice", [False, True])
def test_the_plies_to_the_end_are_those_of_a_slow_solver(dice):
    game, compared = Thicket(dice), 0
    player = searching(game.guesser(Viewpoint.WAITING), LAST_AGE + 1)
    for key in range(40):
        position = game.parse_position(key)
        position[8] = LAST_AGE - (2 if dice else 4)
        if game.outcome(position) is not None:
            continue
        solved, children = solve(game, position, 0), game.children(position)
        judgement = player.judge(position, children)
        for index, (points, _, plies) in enumerate(solved):
            if judgement.proven(index):
                assert (judgement.points(index), judgement.plies[index]) == (points, plies)
                compared += 1
        if not dice or judgement.proven(judgement.ranking()[0]) == "win":
            for choice in (judgement.ranking()[0], player.choose(position, 0, children, key)):
                assert merit(solved[choice]) == max(map(merit, solved))
    assert compared > 30


@pytest.mark.parametrize("points", [1e-6, 0.1, 1, 64, 1e6])
def test_a_rank_keeps_its_points_and_puts_them_before_the_plies(points):
    for value in (WIN + points, -WIN - points):
        for plies in (0, 1, 1023):
            assert value_and_plies(rank_of(value, plies)) == (value, plies)
    assert rank_of(WIN + points + 1e-6, 1023) > rank_of(WIN + points, 0) > rank_of(WIN + points, 1)
