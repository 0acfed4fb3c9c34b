"""PLAYER, where it is a Python function or names one in a file."""

import os
import re
from pathlib import Path
from typing import Any

from sparring.catalog.games import load_board_game
from sparring.games.domain import Domain
from sparring.outside.functions.player import function_player
from sparring.outside.functions.user_function import (
    FileFunction,
    UserFunction,
    default_name,
    is_bot,
)
from sparring.players.player import Player

_IN_FILE = re.compile(r"(.*\.py)(?:\s*::?\s*([\w.]+))?", re.IGNORECASE | re.DOTALL)


def names_function(player: object) -> bool:
    """Whether loading `player` would run a file. A stored or received name must not."""
    if not isinstance(player, str | Path) or not (found := _IN_FILE.fullmatch(str(player).strip())):
        return False
    return not os.path.isdir(found[1])  # noqa: PTH112 (Path's raises on an overlong name)


def is_function(player: object) -> bool:
    return callable(player) or is_bot(player) or names_function(player)


def load_function(
    game: Domain, player: Any, encoding: str | None, name: str | None, timeout: float
) -> Player:
    """`player` is a function, a bot, or `FILE.py:NAME`, which is then run."""
    game = load_board_game(game)
    if isinstance(player, str | Path) and (found := _IN_FILE.fullmatch(str(player).strip())):
        path = Path(os.path.expanduser(found[1]))  # noqa: PTH111 (Path raises on an unknown user)
        player, name = FileFunction(path, found[2]), name or found[0]
    return function_player(
        UserFunction(player, name or default_name(player), game, timeout), encoding
    )
