"""A player of a game file against OpenSpiel's `MCTSBot`, in OpenSpiel's twin of that game.

    python -m benchmarks.twins examples/connect_four.py RUN@20ms [GAMES] [SIMULATIONS]

OpenSpiel is the referee. A move's name in the game file says which of its actions to take.
"""

import sys
import time
from collections.abc import Callable
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pyspiel

import sparring
from sparring.arena.match import MatchResult, Pairs
from sparring.catalog.players import PlayerLike
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.players.player import Player
from sparring.search.mcts import UCT_EXPLORATION

Actions = Callable[[str, int], list[str]]
"""From a move's name and the mover's seat to the names of the twin's actions."""
TWINS: dict[str, tuple[str, Actions]] = {
    "connect_four": ("connect_four", lambda name, seat: [f"{'xo'[seat]}{int(name) - 1}"]),
    "hex": ("hex(board_size=7)", lambda name, seat: [name]),
    "kalah": ("mancala", lambda name, seat: [str(int(name) + 1)]),
    "checkers": ("checkers", lambda name, seat: [*map("".join, pairwise(name.split("-")))]),
}
_MEGABYTES = 1000


def new_bot(twin: pyspiel.Game, simulations: int, seed: int) -> pyspiel.MCTSBot:
    """With the settings of `mcts:N`: one playout a simulation, and proven results backed up."""
    playouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(
        twin, playouts, UCT_EXPLORATION, simulations, _MEGABYTES, True, seed, False
    )


def _play(
    game: Game, player: Player, seat: int, state: pyspiel.State, bot: pyspiel.MCTSBot,
    actions: Actions, key: int,
) -> tuple[float, int]:  # fmt: skip
    """The player's result, and a fingerprint of the game."""
    position = game.start()
    while not state.is_terminal():
        if (points := game.outcome(position)) is not None:
            raise AssertionError(f"only the game file ends, with {points}, after {state.history()}")
        mover, (names, children) = int(position[-1]), game.named_moves(position)
        options = [actions(name, mover) for name in names]
        if mover == seat:
            choice = player.choose(position, 0, children, key + state.move_number())
            for action in options[choice]:
                state.apply_action(state.string_to_action(action))
        else:
            taken: list[str] = []
            while taken not in options:
                if state.current_player() != mover:
                    # Two routes of jumps may have one result, which is then listed once.
                    return np.nan, 0
                action = bot.step(state)
                taken.append(state.action_to_string(action))
                state.apply_action(action)
            choice = options.index(taken)
        position = children[choice]
    return state.returns()[seat], hash((seat, *state.history()))


def against_bot(
    path: str | Path, player: PlayerLike, games: int = 200, simulations: int = 1000, seed: int = 0
) -> MatchResult:
    """The match for `player`, with the seats taken in turn. The file's name gives its twin."""
    name, actions = TWINS[Path(path).stem.removesuffix("_packed")]
    game, twin = sparring.load_game(path), pyspiel.load_game(name)
    loaded, bot = sparring.load_player(game, player), new_bot(twin, simulations, seed)
    points, fingerprints = (
        np.full((games // 2, 2), np.nan, np.float32),
        np.zeros((games // 2, 2), int),
    )
    _, started, attempts = loaded.agent, time.process_time(), count()
    for pair, seat in np.ndindex(points.shape):
        for _ in range(3):
            key = stream_key(seed, "twins", next(attempts)) >> 1
            played = _play(game, loaded, seat, twin.new_initial_state(), bot, actions, key)
            points[pair, seat], fingerprints[pair, seat] = played
            if not np.isnan(played[0]):
                break
        else:
            raise AssertionError(f"{name} keeps making moves that {game.name} does not list")
    return Pairs(points, fingerprints, time.process_time() - started).result()


if __name__ == "__main__":
    path, player, *numbers = sys.argv[1:]
    result = against_bot(path, player, *map(int, numbers))
    low, high = result.interval
    print(f"{player}: {result.score:.1%} ({low:.1%} to {high:.1%}) of {result.games} games")
