"""PLAYER: turns a name, a model file, a run folder or a function into a player."""

import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sparring import plugins
from sparring.builtin.othello.league import league_request
from sparring.catalog.engines import engines_of, load_engine, names_engine
from sparring.catalog.functions import is_function, load_function, names_function
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.models import load_model
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.errors import InputError, unknown_name
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.models.file import check_rules
from sparring.models.model import Model
from sparring.outside.engines.player import EnginePlayer
from sparring.players.builtin import mcts
from sparring.players.failure import DEFAULT_TIMEOUT, check_timeout
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.search.budget import FORMS, Budget, is_budget, parse_budget
from sparring.search.player import searching

PlayerLike = str | Path | Model | Player | Callable[..., Any]
_BUILTIN, _MCTS = "sparring.players.builtin", "mcts"


def _plays(name: str, game: Domain) -> bool:
    games = plugins.module_named(_BUILTIN, name).GAMES
    return (not games or game.name in games) and (name != _MCTS or isinstance(game, Game))


def _exists(path: str | Path) -> bool:
    return bool(path) and os.path.exists(path)  # noqa: PTH110 (Path's raises on an overlong name)


def _has_depth(player: str) -> bool:
    return "@" in player and is_budget(player.rpartition("@")[2]) and not _exists(player)


def builtin_players(game: Domain) -> list[str]:
    return [name for name in plugins.names_in(_BUILTIN) if _plays(name, game)]


def load_player(
    game: GameLike,
    player: PlayerLike,
    *,
    name: str | None = None,
    depth: int | str | Budget | None = None,
    encoding: str | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
) -> Player:
    """The player that a built-in name, an engine, a model, a file, a run or a function gives.

    `@N` after a name or a path searches N plies, unless a file has that whole name. `@5000n`,
    `@20ms` and `@mcts:600` search within a budget. `depth` takes the same, as a number or as text
    such as `"20ms"`. `name` is what results call it.

    A function, which `"FILE.py:NAME"` gives too, has one of three forms. `f(board, player, moves)`
    returns one of the moves, and may also take `roll`, `history` and `rng`. `f(board, player)`
    scores a board for `player`, who is to move. `f(inputs)` takes float32 inputs of shape
    (positions, n_inputs) in `encoding`, and returns a score for each, as a model would.

    An engine or a function has `engine_timeout` seconds to answer.
    """
    game, timeout = load_game(game), check_timeout(engine_timeout)
    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"a player's name is one line of text, not {name!r}")
    if is_function(player) and not (isinstance(player, str) and names_engine(player)):
        loaded = load_function(game, player, encoding, name, timeout)
    elif encoding is None:
        loaded = _load(game, player, timeout)
    else:
        raise InputError("only a function takes an encoding: other players have their own")
    loaded = loaded if depth is None else _at_depth(loaded, depth)
    if name not in (None, loaded.name):
        loaded = copy.copy(loaded)  # the caller's own keeps its name
        loaded.name = str(name)
    return loaded


def _at_depth(player: Player, depth: int | str | Budget) -> Player:
    limit = parse_budget(depth.removeprefix("@")) if isinstance(depth, str) else depth
    if isinstance(player, EnginePlayer):
        return player.at_depth(limit)
    return searching(player, limit)


def _load(game: Domain, player: PlayerLike, timeout: float) -> Player:
    if isinstance(player, Model | Player):
        check_rules(player.game.identity, game, "the player")
        return player if isinstance(player, Player) else model_player(player)
    name = player.strip().lower() if isinstance(player, str) else None
    if name in plugins.names_in(_BUILTIN) and _plays(name, game):
        warn_if_also_a_path(str(player))
        builtin: Player = plugins.module_named(_BUILTIN, name).create(game)
        return builtin
    if isinstance(player, str) and names_engine(player):
        warn_if_also_a_path(player)
        return load_engine(game, player, timeout)
    if names_function(player):
        return load_function(game, player, None, None, timeout)
    if not isinstance(player, str | Path):
        raise InputError(
            "a player is a name, a path, a Model, a Player, or a function such as a fitted "
            f"estimator's `predict`, not {player!r}"
        )
    if _exists(player) or league_request(player):
        return model_player(load_model(player, game), str(player))
    base, _, depth = str(player).rpartition("@")
    if is_budget(depth) and base and not _has_depth(base):
        return _at_depth(_load(game, base if name else Path(base), timeout), depth)
    if name and name.partition(":")[0].strip() == _MCTS:
        budget = parse_budget(name) if is_budget(name) else None
        if budget is None and ":" in name:
            amount = name.partition(":")[2][:40]
            raise InputError(f"mcts: takes playouts or a time, as in mcts:1000, and not {amount!r}")
        return mcts.create(game, budget or mcts.DEFAULT_PLAYOUTS)
    if base.strip().lower() in builtin_players(game) or names_engine(base) or _exists(base):
        raise InputError(f"@ takes {FORMS}, as in {base}@2, and not {depth[:40]!r}")
    others = "or the path of a model file, a run folder or a Python file"
    valid = builtin_players(game) + engines_of(game)
    raise unknown_name(f"{game.name} player", str(player), valid, others)
