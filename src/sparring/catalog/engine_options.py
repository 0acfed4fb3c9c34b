"""`--engine-option`: writes options into the names of the engines that have them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sparring.catalog.games import board_game
from sparring.catalog.player_names import PROTOCOLS, read_player
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.io.command_lines import join_command
from sparring.outside.engines.command import split_option
from sparring.players.failure import DEFAULT_TIMEOUT

EngineOptions = Mapping[str, object] | Sequence[str] | None
"""Values by name, or texts of the form `NAME=VALUE`."""


def _read_options(options: EngineOptions) -> dict[str, str]:
    if isinstance(options, Mapping):
        options = [f"{name}={value}" for name, value in options.items()]
    found = {}
    for text in [options] if isinstance(options, str) else options or ():
        if (option := split_option(str(text))) is None:
            raise InputError(f"an engine's option is NAME=VALUE on one line, not {text!r}")
        found[option[0]] = option[1]
    return found


def with_engine_options(
    game: Domain, players: Sequence[Any], options: EngineOptions, timeout: float = DEFAULT_TIMEOUT
) -> list[Any]:
    """`players`, with each option before the command of every engine that has it.

    Where there are several engines, they are started to ask which that is.
    """
    if not (wanted := _read_options(options)):
        return list(players)
    names = {index: read_player(player, game) for index, player in enumerate(players)}
    engines = {i: name for i, name in names.items() if name.kind == "engine"}
    engines = {i: name for i, name in engines.items() if name.stem in PROTOCOLS}
    if not engines:
        raise InputError("engine options are for a player named uci:, ugi: or gtp:COMMAND")
    shares = {index: list(wanted) for index in engines}
    if len({(name.stem, name.option) for name in engines.values()}) > 1:
        for index, name in engines.items():
            engine = PROTOCOLS[name.stem](board_game(game), name.option or "", timeout)
            shares[index] = engine.known_options(wanted)
        if unused := [key for key in wanted if not any(key in own for own in shares.values())]:
            raise InputError(f"none of the engines has the option {unused[0]!r}")
    named = list(players)
    for index, share in shares.items():
        prefix, _, command = players[index].partition(":")
        words = join_command(f"{key}={wanted[key]}" for key in share)
        named[index] = f"{prefix}:{f'{words} {command}'.strip()}"
    return named
