"""Loads a game of OpenSpiel's, or says why it is not one for Sparring."""

import importlib
import re
import sys
from collections.abc import Mapping
from typing import Any

from sparring.errors import InputError, check_count, unknown_name
from sparring.games.parameters import check_parameters
from sparring.outside.openspiel.game import PREFIX, OpenSpielGame

_SIZE = re.compile(r"size|rows|col(umn)?s|width|height|houses|^[mnk]$")


def is_pyspiel_game(game: Any) -> bool:
    # If `game` is one, pyspiel is already imported.
    return "pyspiel" in sys.modules and isinstance(game, sys.modules["pyspiel"].Game)


def _pyspiel() -> Any:
    try:
        return importlib.import_module("pyspiel")
    except ImportError:
        raise InputError(
            "OpenSpiel needs its extra: pip install '.[openspiel]' in Sparring's folder"
        ) from None


def objections(kind: Any, players: int | None = None) -> list[str]:
    """Why a game of this `pyspiel.GameType` cannot be played. `players` is its count, if known."""
    fewest, most = (players, players) if players else (kind.min_num_players, kind.max_num_players)
    count = str(fewest) if fewest == most else f"{fewest} to {most}"
    reasons = {
        f"it has {count} player{'s' * (most > 1)}": not fewest <= 2 <= most,
        "its players do not take turns": kind.dynamics.name != "SEQUENTIAL",
        "it has hidden information": kind.information.name == "IMPERFECT_INFORMATION",
        "it is not zero-sum": kind.utility.name != "ZERO_SUM",
        "it does not list its chances": kind.chance_mode.name == "SAMPLED_STOCHASTIC",
    }
    return [reason for reason, holds in reasons.items() if holds]


def _refuse(kind: Any, reasons: list[str]) -> InputError:
    return InputError(
        f"{PREFIX}{kind.short_name} cannot be played: {', and '.join(reasons)}. Sparring takes "
        "zero-sum games in which two players take turns and see everything"
    )


def wrap_game(spiel: Any) -> OpenSpielGame:
    """Our game for a `pyspiel.Game`."""
    if reasons := objections(spiel.get_type(), spiel.num_players()):
        raise _refuse(spiel.get_type(), reasons)
    return OpenSpielGame(spiel)


def registered_games() -> dict[str, Any]:
    """The `pyspiel.GameType` of each name."""
    return {kind.short_name: kind for kind in _pyspiel().registered_games()}


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def load_named(name: str, parameters: Mapping[str, Any]) -> OpenSpielGame:
    """`name` may hold parameters in OpenSpiel's way, as in `hex(board_size=7)`."""
    pyspiel, (typed, bracket, rest) = _pyspiel(), name.partition("(")
    name = typed.strip().lower().replace("-", "_")
    if name.startswith("python_"):
        importlib.import_module("open_spiel.python.games")  # which registers them
    if name not in (kinds := registered_games()):
        playable = (name for name, kind in kinds.items() if not objections(kind))
        raise unknown_name("OpenSpiel game", typed, playable)
    kind = kinds[name]
    hints = {key: type(value) for key, value in kind.parameter_specification.items()}
    # Parameters can change what kind of game it is, and then only the loaded game can tell.
    if not bracket and not parameters:
        if not kind.default_loadable:
            raise InputError(f"{PREFIX}{name} needs parameters: {', '.join(sorted(hints))}")
        if reasons := objections(kind):
            raise _refuse(kind, reasons)
    try:
        if bracket:
            written = pyspiel.game_parameters_from_string(f"{name}({''.join(rest.split())}")
            parameters = {k: v for k, v in written.items() if k != "name"} | dict(parameters)
        # Text such as `pile_sizes=5` has been read as a number.
        texts = {k: str(v) for k, v in parameters.items() if hints.get(k) is str and _is_number(v)}
        checked = check_parameters(f"{PREFIX}{name}", {**parameters, **texts}, hints)
        for key, value in checked.items():
            # OpenSpiel takes a board's size on trust, and may crash on an empty one.
            if hints[key] is int and _SIZE.search(key) and kind.parameter_specification[key] > 0:
                check_count(f"{PREFIX}{name}'s parameter {key}", value)
        return wrap_game(pyspiel.load_game(name, checked))
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        raise InputError(f"OpenSpiel cannot load {name}: {str(error).strip()[:300]}") from None


def is_safe_to_load(name: str, parameters: Mapping[str, Any]) -> bool:
    """Whether a stored game is OpenSpiel's, with no parameter that could name a file or a game."""
    if not re.fullmatch(rf"{PREFIX}\w+", name):
        return False
    return "filename" not in parameters and not any(
        isinstance(value, dict) for value in parameters.values()
    )
