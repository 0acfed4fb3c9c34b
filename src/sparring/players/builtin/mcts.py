"""`mcts:N`: UCT with N random playouts a move. It knows only the rules, so it suits every game."""

from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.players.player import Player
from sparring.players.search.budget import Budget
from sparring.players.search.player import PlayoutPlayer

GAMES: tuple[str, ...] = ()
DEFAULT_PLAYOUTS = 1000


def create(game: Domain, budget: Budget | int = DEFAULT_PLAYOUTS) -> Player:
    """`budget` is the number of playouts, or any other limit."""
    if not isinstance(game, Game):
        raise InputError(f"mcts searches moves, and {game.name} has none")
    return PlayoutPlayer(game, budget if isinstance(budget, Budget) else Budget(nodes=budget))
