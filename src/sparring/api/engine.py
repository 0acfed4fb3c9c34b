"""`engine`: a player answers a board or a referee."""

import itertools
from collections.abc import Iterable
from typing import TextIO

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, load_player
from sparring.errors import InputError, check_count
from sparring.kernel.random import MAX_SEED
from sparring.players.engines.player import engines_running
from sparring.protocols import gtp, nboard
from sparring.protocols.engine_game import EngineGame


def serve_engine(
    game: GameLike, player: PlayerLike, commands: Iterable[str], replies: TextIO, *, seed: int = 0
) -> None:
    """Answer lines of GTP or of the NBoard protocol, whichever the first of `commands` is."""
    game = load_board_game(game)
    if game.name != "othello":
        raise InputError(f"GTP and NBoard are spoken for othello only, not for {game.name}")
    seed = check_count("seed", seed, least=0, most=MAX_SEED)
    table = EngineGame(game, load_player(game, player), seed)
    lines = (line for line in commands if line.partition("#")[0].strip())
    if (first := next(lines, None)) is None:
        return
    serve = nboard.serve_nboard if first.split()[0].lower() in nboard.COMMANDS else gtp.serve_gtp
    with engines_running(table.player):
        serve(
            table,
            itertools.chain([first], lines),
            lambda text: print(text, file=replies, flush=True),
        )
