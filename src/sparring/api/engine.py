"""`engine`: a player answers a board or a referee."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import TextIO

from sparring.catalog.games import GameLike, builtin_parts, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, check_count
from sparring.kernel.random import MAX_SEED
from sparring.outside.engines.player import engines_running
from sparring.protocols import ugi


def _others() -> str:
    """Which games have protocols of their own, for a message."""
    parts = builtin_parts("protocols")
    games = " and ".join(sorted({part.game for part in parts}))
    return f"{' and '.join(part.module.TITLE for part in parts)} are for {games} only"


def serve_engine(
    game: GameLike, player: PlayerLike, commands: Iterable[str], replies: TextIO, *, seed: int = 0
) -> None:
    """Run `player` as an engine that reads `commands` and writes its answers to `replies`.

    It speaks UGI, unless the first line opens one of the game's own protocols, such as GTP.
    """
    game = load_board_game(game)
    if game.rules.max_rolls > 1:
        raise InputError(f"{game.name} has no protocol: UGI has no dice, and {_others()}")
    seed, loaded = check_count("seed", seed, least=0, most=MAX_SEED), find_player(game, player)
    lines = (line for line in commands if line.partition("#")[0].strip())
    if (first := next(lines, None)) is None:
        return
    name = first.split()[0].lower()
    own = sorted(game.parts("protocols").values(), key=lambda each: each.COMMANDS is None)
    opened = [each for each in own if each.COMMANDS is None or name in each.COMMANDS]
    if opened and name not in ugi.COMMANDS:
        serve = opened[0].serve
    elif name in (*ugi.COMMANDS, "go", "quit"):
        serve = ugi.serve_ugi
    else:
        raise InputError(
            f"the engine of {game.name} speaks UGI, which starts with 'ugi' and not {name[:20]!r}. "
            f"{_others()}"
        )
    with engines_running(loaded):
        write = partial(print, file=replies, flush=True)
        serve(game, loaded, seed, itertools.chain([first], lines), write)
