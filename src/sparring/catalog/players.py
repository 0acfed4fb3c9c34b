"""PLAYER: turns a name, a model file or a run folder into a player."""

import os
import re
from pathlib import Path

from sparring import plugins
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.models import load_model
from sparring.errors import InputError, unknown_name
from sparring.games.interface.domain import Domain
from sparring.models.file import check_rules
from sparring.models.league import league_request
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.players.search.player import MAX_DEPTH, searching

PlayerLike = str | Path | Model | Player
_BUILTIN = "sparring.players.builtin"


def _plays(name: str, game: Domain) -> bool:
    games = plugins.module_named(_BUILTIN, name).GAMES
    return not games or game.name in games


def _exists(path: str | Path) -> bool:
    return bool(path) and os.path.exists(path)  # noqa: PTH110 (Path's raises on an overlong name)


def _has_depth(player: str) -> bool:
    return bool(re.search(r"@\d+$", player)) and not _exists(player)


def builtin_players(game: Domain) -> list[str]:
    return [name for name in plugins.names_in(_BUILTIN) if _plays(name, game)]


def load_player(game: GameLike, player: PlayerLike) -> Player:
    """The player for `game` that a built-in name, a model, a model file or a run folder gives.

    `@N` after a name or a path searches N plies, unless a file has that whole name.
    """
    game = load_game(game)
    if isinstance(player, Model | Player):
        check_rules(player.game.identity, game, "the player")
        return player if isinstance(player, Player) else model_player(player)
    name = player.strip().lower() if isinstance(player, str) else None
    if name in plugins.names_in(_BUILTIN) and _plays(name, game):
        builtin: Player = plugins.module_named(_BUILTIN, name).create(game)
        return builtin
    if not isinstance(player, str | Path):
        raise InputError(f"a player is a name, a path, a Model or a Player, not {player!r}")
    if _exists(player) or league_request(player):
        return model_player(load_model(player, game), str(player))
    base, _, depth = str(player).rpartition("@")
    if re.fullmatch(r"\s*[-+]?\d{1,18}\s*", depth) and base and not _has_depth(base):
        return searching(load_player(game, base), int(depth))
    if base.strip().lower() in builtin_players(game) or _exists(base):
        raise InputError(
            f"@ takes a depth from 1 to {MAX_DEPTH}, as in {base}@2, and not {depth!r}"
        )
    others = "or the path of a model file or a run folder"
    raise unknown_name(f"{game.name} player", str(player), builtin_players(game), others)
