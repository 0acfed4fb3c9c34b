"""PLAYER, where it names an outside engine."""

from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.players.player import Player

_GTP = "gtp:"
ENGINE_OF = {"backgammon": "gnubg", "othello": f"{_GTP}COMMAND"}


def names_engine(player: str) -> bool:
    """Whether playing `player` would start a program. A stored or received name must not."""
    name = player.strip().lower()
    return name.startswith(_GTP) or name == "gnubg"


def load_engine(game: Domain, player: str, timeout: float) -> Player:
    """The engine that `player` names. It starts when it first has to move."""
    prefix, _, command = player.strip().partition(":")
    plays = "backgammon" if prefix.lower() == "gnubg" else "othello"
    if game.name != plays or not isinstance(game, Game):
        raise InputError(f"{ENGINE_OF[plays]} plays {plays}, not {game.name}")
    if plays == "backgammon":
        from sparring.players.engines.gnubg import GnubgPlayer

        return GnubgPlayer(game, None, timeout)
    from sparring.players.engines.gtp import GtpPlayer

    return GtpPlayer(game, command.strip(), timeout)
