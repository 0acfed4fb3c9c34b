"""PLAYER: turns a name, a model file, a run folder or a function into a player."""

import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sparring.catalog.games import GameLike, board_game, load_game
from sparring.catalog.models import find_model
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.catalog.player_names import (
    MCTS,
    OWN_ENGINES,
    RANDOM,
    Kind,
    PlayerName,
    builtin_players,
    engine_class,
    engine_form,
    read_player,
)
from sparring.errors import InputError, check_count, unknown_name
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.models.file import check_rules
from sparring.models.model import Model
from sparring.outside.engines.player import EnginePlayer
from sparring.outside.functions.player import function_player
from sparring.outside.functions.user_function import (
    FileFunction,
    UserFunction,
    default_name,
    is_bot,
)
from sparring.players import random
from sparring.players.failure import DEFAULT_TIMEOUT, check_timeout
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.search import mcts_player
from sparring.search.budget import FORMS, MAX_DEPTH, Budget, is_budget, parse_budget
from sparring.search.player import searching

PlayerLike = str | Path | Model | Player | Callable[..., Any]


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
    return find_player(load_game(game), player, name, depth, encoding, engine_timeout)


def find_player(
    game: Domain, player: PlayerLike, name: str | None = None,
    depth: int | str | Budget | None = None, encoding: str | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
) -> Player:  # fmt: skip
    """`load_player`, for a game that is loaded."""
    timeout = check_timeout(engine_timeout)
    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"a player's name is one line of text, not {name!r}")
    named, is_function = read_player(player, game), callable(player) or is_bot(player)
    if encoding is not None and not (
        is_function or (named.kind is Kind.FUNCTION and not named.limit)
    ):
        raise InputError("only a function takes an encoding: other players have their own")
    if is_function:
        function = UserFunction(player, name or default_name(player), board_game(game), timeout)
        loaded = function_player(function, encoding)
    elif isinstance(player, Model | Player):
        check_rules(player.game.identity, game, "the player")
        loaded = player if isinstance(player, Player) else model_player(player)
    elif not isinstance(player, str | Path):
        raise InputError(
            "a player is a name, a path, a Model, a Player, or a function such as a fitted "
            f"estimator's `predict`, not {player!r}"
        )
    elif named.limit is None:
        loaded = _load_base(game, named, name, encoding, timeout)
    elif is_budget(named.limit):
        loaded = _at_depth(_load_base(game, named, None, None, timeout), named.limit)
    else:
        raise InputError(f"@ takes {FORMS}, as in {named.base}@2, and not {named.limit[:40]!r}")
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


def _load_engine(game: Domain, named: PlayerName, timeout: float) -> Player:
    """It starts when it first has to move."""
    own = OWN_ENGINES.get(named.stem)
    if not isinstance(game, Game) or (own and own.game != game.name):
        plays = own.game if own else "board games"
        raise InputError(f"{engine_form(named.stem)} plays {plays}, not {game.name}")
    if named.option is not None and isinstance(depth := parse_budget(named.limit or "1"), int):
        check_count("the depth after @", depth, most=MAX_DEPTH)
    command = () if named.option is None else (named.option,)
    engine: Player = engine_class(named.stem)(game, *command, timeout)
    return engine


def _load_base(
    game: Domain, named: PlayerName, name: str | None, encoding: str | None, timeout: float
) -> Player:
    """The player before any `@`."""
    if named.kind in (Kind.BUILT_IN, Kind.ENGINE):
        warn_if_also_a_path(named.base)
    match named.kind:
        case Kind.BUILT_IN:
            modules = {MCTS: mcts_player, RANDOM: random, **game.parts("players")}
            player: Player = modules[named.stem].create(game)
            return player
        case Kind.ENGINE:
            return _load_engine(game, named, timeout)
        case Kind.FUNCTION:
            game = board_game(game)
            path = Path(os.path.expanduser(named.stem))  # noqa: PTH111 (Path raises on an unknown user)
            function, name = FileFunction(path, named.option), name or named.base.strip()
            return function_player(UserFunction(function, name, game, timeout), encoding)
        case Kind.MODEL:
            return model_player(find_model(Path(named.base), game), named.base)
        case Kind.PLAYOUTS if named.option is None:
            return mcts_player.create(game)
        case Kind.PLAYOUTS if is_budget(named.base):
            return mcts_player.create(game, parse_budget(named.base))
        case Kind.PLAYOUTS:
            amount = str(named.option).lower()[:40]
            raise InputError(f"mcts: takes playouts or a time, as in mcts:1000, and not {amount!r}")
    takes_ugi = isinstance(game, Game) and game.rules.max_rolls == 1
    engines = [*game.parts("engines"), *["ugi"] * takes_ugi]
    valid = [*builtin_players(game), *map(engine_form, engines)]
    others = "or the path of a model file, a run folder or a Python file"
    raise unknown_name(f"{game.name} player", named.base, valid, others)
