"""`mcts:N`: UCT with N random playouts a move. It knows only the rules, so it suits every game."""

from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.players.player import Player
from sparring.search.budget import Budget
from sparring.search.player import PlayoutPlayer

DEFAULT_PLAYOUTS = 1000


def create(game: Domain, budget: Budget | int = DEFAULT_PLAYOUTS) -> Player:
    """`budget` is the number of playouts, or any other limit."""
    if not isinstance(game, Game):
        raise InputError(f"mcts searches moves, and {game.name} has none")
    return PlayoutPlayer(game, budget if isinstance(budget, Budget) else Budget(nodes=budget))
