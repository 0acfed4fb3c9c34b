"""The player that judges moves when the user names none."""

import functools
import time

from sparring.catalog.player_names import MCTS, builtin_players
from sparring.catalog.players import find_player
from sparring.games.game import Game
from sparring.players.player import Player
from sparring.search.player import PlayoutPlayer

TRUSTED = ("best", "perfect")
_PLAYOUTS = (16_000, 4000, 1000, 250)
"""The choices of playouts. They are far apart, so that timing noise seldom changes the judge."""
_TRIAL_PLAYOUTS, _SECONDS_A_MOVE = 16, 0.7


def judging_depth(game: Game) -> int:
    """A depth at which a whole game takes about a second."""
    return 1 if game.rules.max_rolls > 1 else 4


@functools.lru_cache(maxsize=16)
def playout_judge(game: Game) -> Player:
    """For a game that nobody has learned yet: as many playouts as the speed of its rules allows."""
    start, trial = game.start(), PlayoutPlayer(game, _TRIAL_PLAYOUTS)
    children = game.children(start, int(game.chances(start).argmax()))
    trial.judge(start, children)  # compiles
    started = time.thread_time()
    trial.judge(start, children)
    affordable = _SECONDS_A_MOVE * _TRIAL_PLAYOUTS / max(time.thread_time() - started, 1e-9)
    playouts = next((n for n in _PLAYOUTS if n <= affordable), _PLAYOUTS[-1])
    return find_player(game, f"{MCTS}:{playouts}")


def default_evaluator(game: Game) -> Player:
    name = next((name for name in TRUSTED if name in builtin_players(game)), None)
    if name is None:
        return playout_judge(game)
    depth = judging_depth(game)
    return find_player(game, name, depth=depth if depth > 1 else None)
