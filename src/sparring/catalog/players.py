"""PLAYER: turns a name, a model file, a run folder or a function into a player."""

import copy
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sparring.catalog.engine_options import EngineOptions, with_engine_options
from sparring.catalog.games import GameLike, board_game, load_game
from sparring.catalog.models import find_model
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.catalog.player_names import (
    MCTS,
    OWN_ENGINES,
    PERFECT,
    PROTOCOLS,
    PlayerName,
    builtin_players,
    engine_class,
    engine_limit,
    is_limit,
    level_in,
    read_player,
)
from sparring.errors import InputError, check_count, missing_path, unknown_name
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.models.file import check_rules
from sparring.models.model import Model
from sparring.outside.engines.command import CommandPlayer
from sparring.outside.engines.player import EnginePlayer
from sparring.outside.functions.player import function_player
from sparring.outside.functions.user_function import (
    FileFunction,
    UserFunction,
    default_name,
)
from sparring.outside.openspiel.bots import is_bot
from sparring.players import random
from sparring.players.failure import DEFAULT_TIMEOUT, check_timeout
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.search.budget import FORMS, MAX_DEPTH, Budget, is_budget, parse_budget
from sparring.search.levels import LEVELS, LevelPlayer
from sparring.search.player import PlayoutPlayer, SearchingPlayer, searching
from sparring.solving.perfect import PerfectPlayer

PlayerLike = str | Path | Model | Player | Callable[..., Any]
_USUAL_PLAYOUTS = 1000


def load_player(
    game: GameLike,
    player: PlayerLike,
    *,
    name: str | None = None,
    depth: int | str | Budget | None = None,
    encoding: str | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    engine_options: EngineOptions = None,
) -> Player:
    """The player that a built-in name, an engine, a model, a file, a run or a function gives.

    `@N` after a name or a path searches N plies, unless a file has that whole name. `@5000n`,
    `@20ms` and `@mcts:600` search within a budget, and `@beginner` to `@expert` are levels for
    people. `depth` takes the same, as a number or as text such as `"20ms"`. `name` is what
    results call it.

    A function, which `"FILE.py:NAME"` gives too, has one of three forms. `f(board, player, moves)`
    returns one of the moves, and may also take `roll`, `history` and `rng`. `f(board, player)`
    scores a board for `player`, who is to move. `f(inputs)` takes float32 inputs of shape
    (positions, n_inputs) in `encoding`, and returns a score for each, as a model would.

    An engine or a function has `engine_timeout` seconds to answer. `engine_options` are an
    engine's own, as in `{"UCI_Variant": "gardner"}`.
    """
    game = load_game(game)
    (player,) = with_engine_options(game, [player], engine_options, engine_timeout)
    return find_player(game, player, name, depth, encoding, engine_timeout)


def find_player(
    game: Domain, player: PlayerLike, name: str | None = None,
    depth: int | str | Budget | None = None, encoding: str | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
) -> Player:  # fmt: skip
    """`load_player`, for a game that is loaded."""
    timeout = check_timeout(engine_timeout)
    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"a player's name is one line of text, not {name!r}")
    named = read_player(player, game)
    if callable(player) or is_bot(player) or (named.kind == "function" and named.limit is None):
        loaded = _load_function(game, named if named.base else player, name, encoding, timeout)
    elif encoding is not None:
        raise InputError("only a function takes an encoding: other players have their own")
    elif isinstance(player, Model | Player):
        check_rules(player.game.identity, game, "the player")
        loaded = player if isinstance(player, Player) else _load_model(player)
    elif not isinstance(player, str | Path):
        raise InputError(
            "a player is a name, a path, a Model, a Player, or a function such as a fitted "
            f"estimator's `predict`, not {player!r}"
        )
    elif named.limit is None or is_limit(named.limit):
        loaded = _at_depth(_load_base(game, named, timeout), named.limit)
    else:
        raise InputError(
            f"@ takes a level ({', '.join(LEVELS)}), {FORMS}, as in {named.base}@2, "
            f"and not {named.limit[:40]!r}"
        )
    loaded = _at_depth(loaded, depth)
    if name not in (None, loaded.name):
        loaded = copy.copy(loaded)  # the caller's own keeps its name
        loaded.name = str(name)
    return loaded


def find_players(
    game: Domain, players: Sequence[PlayerLike], timeout: float, options: EngineOptions
) -> list[Player]:
    """Load players that will meet. An engine keeps its name as typed, without the `options`."""
    found = [find_player(game, player, engine_timeout=timeout) for player in players]
    for index, named in enumerate(with_engine_options(game, players, options, timeout)):
        if named is not players[index]:
            found[index] = find_player(game, named, found[index].name, engine_timeout=timeout)
    return found


def _at_depth(player: Player, depth: int | str | Budget | None) -> Player:
    limit = depth.removeprefix("@") if isinstance(depth, str) else depth
    if isinstance(limit, str):
        if (level := level_in(limit)) and not isinstance(player, CommandPlayer):
            return _made_from(LevelPlayer(player, level), player.origin, level)
        limit = engine_limit(limit)
    if limit is None:
        return player
    if isinstance(player, EnginePlayer):
        return _made_from(player.at_depth(limit), player.origin, limit)
    deeper = searching(player, limit)
    if deeper is not player:
        is_unchanged = limit == 1 and not isinstance(player, SearchingPlayer)
        deeper.origin = player.origin if is_unchanged else (player.origin, limit)
    return deeper


def _made_from(player: Player, *origin: object) -> Player:
    player.origin = origin
    return player


def _load_model(model: Model, name: str = "model") -> Player:
    shape = model.architecture.kind, model.architecture.options()
    return _made_from(model_player(model, name), *shape, model.weights_sha256)


def _load_function(
    game: Domain, function: Any, name: str | None, encoding: str | None, timeout: float
) -> Player:
    """`function` is a callable, a bot, or the `PlayerName` of one in a file, which is then run."""
    game = board_game(game)
    # A bound method is a new object each time, and a user's own == may do anything.
    origin: object = id(getattr(function, "__self__", function)), getattr(function, "__name__", "")
    if isinstance(named := function, PlayerName):
        path = Path(os.path.expanduser(named.stem))  # noqa: PTH111 (Path raises on an unknown user)
        function, name = FileFunction(path, named.option), name or named.base.strip()
        origin = path.resolve(), named.option
    user_function = UserFunction(function, name or default_name(function), game, timeout)
    return _made_from(function_player(user_function, encoding), origin, encoding)


def _engine_form(name: str) -> str:
    return name + ":COMMAND" * issubclass(engine_class(name), CommandPlayer)


def _load_engine(game: Domain, named: PlayerName, timeout: float) -> Player:
    """The engine's process starts only when it first has to move."""
    plays = OWN_ENGINES[named.stem].game if named.stem in OWN_ENGINES else "board games"
    if not isinstance(game, Game) or plays not in (game.name, "board games"):
        raise InputError(f"{_engine_form(named.stem)} plays {plays}, not {game.name}")
    command = () if named.option is None else (named.option,)
    if command and named.limit and isinstance(depth := engine_limit(named.limit), int):
        check_count("the depth after @", depth, most=MAX_DEPTH)
    return _made_from(engine_class(named.stem)(game, *command, timeout), named.stem, *command)


def _load_mcts(game: Domain, named: PlayerName) -> Player:
    if named.option is not None and not is_budget(named.base):
        amount = named.option.lower()[:40]
        raise InputError(f"mcts: takes playouts or a time, as in mcts:1000, and not {amount!r}")
    if not isinstance(game, Game):
        raise InputError(f"mcts searches moves, and {game.name} has none")
    player = PlayoutPlayer(game, parse_budget(named.base) if named.option else _USUAL_PLAYOUTS)
    return _made_from(player, player.budget)


def _load_base(game: Domain, named: PlayerName, timeout: float) -> Player:
    """The player before any `@`."""
    if named.kind in ("built-in", "engine"):
        warn_if_also_a_path(named.base)
    match named.kind:
        case "built-in" if named.stem == PERFECT:
            return _made_from(PerfectPlayer(board_game(game)), PERFECT)
        case "built-in" if named.stem != MCTS:
            builtin = game.parts("players").get(named.stem, random).create(game)
            return _made_from(builtin, named.stem)
        case "built-in" | "playouts":
            return _load_mcts(game, named)
        case "engine":
            return _load_engine(game, named, timeout)
        case "function":
            return _load_function(game, named, None, None, timeout)
        case "model":
            return _load_model(find_model(Path(named.base), game), named.base)
    if len((path := Path(named.base)).parts) > 1 and os.path.isdir(path.parent):  # noqa: PTH112
        raise missing_path(path)
    lacks_dice = isinstance(game, Game) and game.rules.max_rolls == 1
    engines = map(_engine_form, [*game.parts("engines"), *list(PROTOCOLS) * lacks_dice])
    others = "or the path of a model file, a run folder or a Python file"
    valid = [*builtin_players(game), *engines]
    raise unknown_name(f"{game.name} player", named.base, valid, others)
