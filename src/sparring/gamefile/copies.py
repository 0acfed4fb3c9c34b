"""Copies of a game from a file, which run that file again."""

from collections.abc import Callable
from typing import Any

from sparring.errors import InputError
from sparring.gamefile.source import GameFile
from sparring.games.domain import Domain


def _run_again(
    make: Callable[[GameFile, str], Domain], file: GameFile, name: str, digest: str
) -> Domain:
    game = make(file, name)
    if game.version != digest:
        raise InputError(f"cannot copy {name}: a module or file that it reads has changed since")
    return game


def reduce_game(game: Any, digest: str) -> Any:
    """What `__reduce__` returns. `digest` is that of the rules, which `version` need not be."""
    recipe = type(game), game.file, game.name, digest
    return (
        _run_again,
        recipe,
        {key: getattr(game, key) for key in ("version", "former_version", "source", "package")},
    )
