"""GAME: turns a name into a game."""

from collections.abc import Mapping
from typing import Any

from sparring import plugins
from sparring.errors import InputError, unknown_name
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game

GameLike = str | Domain


def builtin_games() -> list[str]:
    return [name for name in plugins.names_in("sparring.games") if name != "interface"]


def load_game(game: GameLike) -> Domain:
    """The game called `game`. One that is already loaded is returned as it is."""
    if isinstance(game, Domain):
        return game
    name = str(game).strip().lower()
    if name not in builtin_games():
        raise unknown_name("game", str(game), builtin_games())
    loaded: Domain = plugins.module_named("sparring.games", name).create()
    return loaded


def load_board_game(game: GameLike) -> Game:
    """As `load_game`, for work that needs positions and moves."""
    loaded = load_game(game)
    if not isinstance(loaded, Game):
        raise InputError(f"{loaded.name} is a direct contest: it has no positions or moves")
    return loaded


def stored_game(identity: Mapping[str, Any]) -> Domain | None:
    """The built-in game that a model or a run was made for, if it is one.

    A stored file never leads to a user's game, since loading that would run code.
    """
    if identity.get("name") not in builtin_games():
        return None
    game = load_game(identity["name"])
    return game if game.identity == identity else None
