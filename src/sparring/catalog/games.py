"""GAME: turns a name or a path, with any parameters, into a game."""

import inspect
import json
import os
import re
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sparring import plugins
from sparring.errors import InputError, unknown_name
from sparring.games.domain import Domain, RulesFile
from sparring.games.game import Game
from sparring.games.parameters import check_parameters
from sparring.outside.openspiel import load as openspiel

GameLike = str | Path | Domain
ENTRY_POINT_GROUP = "sparring.games"

_BUILTIN = "sparring.builtin"
_FILE = re.compile(r"(.*\.py)\s*(?::([^/\\]*=.*|[^/\\]*))?", re.IGNORECASE | re.DOTALL)
_OPENSPIEL = re.compile(r"open_?spiel\s*:([^:(]*(?:\(.*\)|\(.*)?)\s*(?::(.*))?", re.I | re.DOTALL)
_NEXT_PARAMETER = re.compile(r",(?=\s*[\w-]+\s*=)")


def builtin_games() -> list[str]:
    return plugins.names_in(_BUILTIN)


class Part(NamedTuple):
    """One of `Domain.parts`, for when the game is not yet known, or may be the wrong one."""

    game: str
    kind: str
    name: str

    @property
    def module(self) -> ModuleType:
        return plugins.module_named(_BUILTIN, ".".join(self))


def builtin_parts(kind: str) -> list[Part]:
    """The parts of this `kind` in every built-in game. Listing them imports none."""
    return [
        Part(game, kind, name)
        for game in builtin_games()
        for name in plugins.names_in(f"{_BUILTIN}.{game.replace('-', '_')}.{kind}")
    ]


def _read_parameters(text: str) -> dict[str, Any]:
    """`key=value,key=value`, where a value is JSON if it parses, and otherwise text."""
    parameters: dict[str, Any] = {}
    for item in _NEXT_PARAMETER.split(text.strip(", ")) if text.strip(", ") else ():
        key, equals, value = (part.strip() for part in item.partition("="))
        key = key.lower().replace("-", "_")
        if not (key and equals):
            raise InputError(f"write a game's parameters as GAME:key=value,key=value, not {text!r}")
        if key in parameters:
            raise InputError(f"the parameter {key} is given twice")
        try:
            parameters[key] = json.loads(value)
        except (ValueError, RecursionError):
            parameters[key] = value
    return parameters


def _create(name: str, create: Callable[..., Any], parameters: Mapping[str, Any]) -> Domain:
    """Call `create`, whose arguments with defaults are the game's parameters."""
    hints = typing.get_type_hints(create.__init__ if inspect.isclass(create) else create)
    offered = {
        key: hints.get(key, Any if argument.default is None else type(argument.default))
        for key, argument in inspect.signature(create).parameters.items()
        if argument.default is not argument.empty
    }
    game = create(**check_parameters(name, parameters, offered))
    if isinstance(game, RulesFile):
        version, game = game.version, _load_file(game.path, {}, name)
        game.version, game.former_version = version, None
    if not isinstance(game, Domain):
        raise InputError(f"the entry point {name} must give a Game or a Contest, not {game!r}")
    return game


def _load_file(path: Path, parameters: Mapping[str, Any], name: str | None = None) -> Domain:
    from sparring.gamefile.load import load_file

    return load_file(path, parameters, name=name)


def _load_registered(typed: str, name: str, parameters: Mapping[str, Any]) -> Domain:
    """Another package's game: a module that is a game file, or a function that makes a game."""
    from importlib import metadata, util

    entries = metadata.entry_points(group=ENTRY_POINT_GROUP)
    registered = {entry.name.lower().replace("_", "-"): entry for entry in entries}
    if name not in registered:
        if os.path.isfile(f"{typed}.py"):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            raise InputError(f"unknown game {typed!r} (did you mean the file {typed}.py?)")
        names = {*builtin_games(), *registered}
        raise unknown_name("game", typed, names, "openspiel:NAME, or the path of a .py file")
    entry = registered[name]
    try:
        found = entry.load() if entry.attr else util.find_spec(entry.module)
    except Exception as error:
        raise InputError(f"cannot load the game {name} from {entry.value}: {error!r}") from error
    if entry.attr and callable(found):
        return _create(name, found, parameters)
    if not (origin := getattr(found, "origin", None)):
        raise InputError(f"the game {name} is registered as {entry.value}: no module or function")
    return _load_file(Path(origin), parameters, name)


def load_game(game: GameLike, /, **parameters: Any) -> Domain:
    """The game that a name or the path of a `.py` file gives; a loaded one is returned as it is.

    Parameters are keywords, or follow a colon: `connect_four.py:columns=8,rows=7`.
    Loading a file runs it. `openspiel:NAME`, or a `pyspiel.Game`, is one of OpenSpiel's.
    """
    if openspiel.is_pyspiel_game(game):
        game = openspiel.wrap_game(game)
    if isinstance(game, Domain):
        if parameters:
            raise InputError(f"{game.name} is already loaded, so its parameters cannot change")
        return game
    text = str(game).strip()
    if found := _OPENSPIEL.fullmatch(text):
        return openspiel.load_named(found[1], _read_parameters(found[2] or "") | parameters)
    if file := _FILE.fullmatch(text):
        path = Path(os.path.expanduser(file[1]))  # noqa: PTH111 (Path raises on an unknown user)
        return _load_file(path, _read_parameters(file[2] or "") | parameters)
    typed, _, listed = text.partition(":")
    if re.fullmatch(r"petting[-_]?zoo\s*", typed, re.IGNORECASE):
        raise InputError(
            "Sparring has no PettingZoo games. Write the rules as a game file, and let the agent "
            "play as a Python function: docs/guides/outside-agents.md does so for Connect Four"
        )
    name, parameters = (
        typed.strip().lower().replace("_", "-"),
        _read_parameters(listed) | parameters,
    )
    if name in builtin_games():
        module = plugins.module_named(_BUILTIN, name)
        created = _create(name, module.create, parameters)
        created.package = module.__name__
        return created
    return _load_registered(typed, name, parameters)


def board_game(game: Domain) -> Game:
    """`game`, for work that needs positions and moves."""
    if not isinstance(game, Game):
        raise InputError(f"{game.name} is a direct contest: it has no positions or moves")
    return game


def load_board_game(game: GameLike) -> Game:
    return board_game(load_game(game))


def stored_game(identity: Mapping[str, Any]) -> Domain | None:
    """The game that a model or a run was made for, if it is built in or OpenSpiel's.

    A stored file never leads to a user's game, since loading that would run code.
    """
    name, parameters = identity.get("name"), identity.get("parameters")
    if not isinstance(parameters, dict):
        return None
    if name not in builtin_games() and not openspiel.is_safe_to_load(str(name), parameters):
        return None
    try:
        game = load_game(str(name), **parameters)
    except InputError:
        return None
    return game if identity in (game.identity, game.former_identity) else None


def typed_game(game: Domain) -> str:
    """What a user would type as GAME to get `game`."""
    parameters = ",".join(f"{name}={value}" for name, value in game.parameters.items())
    return f"{game.source or game.name}{':' * bool(parameters)}{parameters}"
