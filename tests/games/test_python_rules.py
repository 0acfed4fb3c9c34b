"""Rules from Python functions, against the compiled rules that they call."""

import copy

import pytest

import sparring
from sparring.games.python_rules import python_rules


def through_python(game, **changes):
    def moves(position, roll):
        return game.children(position, roll)

    rules = game.rules
    settings = {name: getattr(rules, name) for name in ("max_moves", "max_rolls", "max_plies")}
    settings |= {"chances": game.chances, "moves": moves, "outcome": game.outcome}
    slow = copy.copy(game)
    slow.rules = python_rules(game.start(), **settings | changes)
    return slow


@pytest.mark.parametrize("name, player", [("backgammon", "pubeval"), ("tic-tac-toe", "random")])
def test_the_same_games_are_played(name, player):
    game = sparring.load_game(name)
    fast, slow = (
        sparring.match(rules, player, player, games=10, workers=2)
        for rules in (game, through_python(game))
    )
    assert (slow.wins, slow.points_per_game) == (fast.wins, fast.points_per_game)
    assert slow.distinct_games == fast.distinct_games


def test_with_no_move_the_other_seat_has_the_same_board():
    game = through_python(sparring.load_game("tic-tac-toe"), moves=lambda position, roll: [])
    names, (child,) = game.named_moves(game.start())
    assert names == ["pass"] and game.format_position(child) == ".../.../... O"


def test_too_many_moves_are_refused():
    game = through_python(sparring.load_game("tic-tac-toe"), max_moves=8)
    with pytest.raises(sparring.InputError, match="9 moves, but the limit is 8"):
        sparring.match(game, "random", "random", games=2)
