"""`engine`: a player answers a board or a referee."""

import itertools
from collections.abc import Iterable
from functools import partial
from typing import TextIO

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, load_player
from sparring.errors import InputError, check_count
from sparring.kernel.random import MAX_SEED
from sparring.outside.engines.player import engines_running
from sparring.protocols import gtp, nboard, ugi
from sparring.protocols.engine_game import EngineGame


def serve_engine(
    game: GameLike, player: PlayerLike, commands: Iterable[str], replies: TextIO, *, seed: int = 0
) -> None:
    """Answer lines of UGI; in Othello, of GTP or NBoard's protocol, if the first is theirs."""
    game = load_board_game(game)
    if game.rules.max_rolls > 1:
        raise InputError(
            f"{game.name} has no protocol: UGI has no dice, and GTP and NBoard are for othello only"
        )
    seed, loaded = check_count("seed", seed, least=0, most=MAX_SEED), load_player(game, player)
    lines = (line for line in commands if line.partition("#")[0].strip())
    if (first := next(lines, None)) is None:
        return
    name = first.split()[0].lower()
    if game.name == "othello" and name not in ugi.COMMANDS:
        protocol = nboard.serve_nboard if name in nboard.COMMANDS else gtp.serve_gtp
        serve = partial(protocol, EngineGame(game, loaded, seed))
    elif name in (*ugi.COMMANDS, "go", "quit"):
        serve = partial(ugi.serve_ugi, game, loaded, seed)
    else:
        raise InputError(
            f"the engine of {game.name} speaks UGI, which starts with 'ugi' and not {name[:20]!r}. "
            "GTP and NBoard are for othello only"
        )
    with engines_running(loaded):
        serve(itertools.chain([first], lines), lambda text: print(text, file=replies, flush=True))
