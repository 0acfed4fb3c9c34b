"""Runs the game loop from Python."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sparring.arena.game_loop import ANY_OPENING, BoardLoop, GameLoop
from sparring.arena.trajectory import Trajectories, Trajectory, new_trajectories
from sparring.errors import InputError
from sparring.kernel.compile import kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.types import IntRows, Scratch
from sparring.players.player import CompiledPlayer, Mover

_KEY, _SEAT, _OPENING = range(3)


def list_games(
    keys: ArrayLike, a_seats: ArrayLike = 0, openings: ArrayLike = ANY_OPENING
) -> IntRows:
    """A row for each game to play: its stream, A's seat and its opening. The three broadcast."""
    return np.stack(np.broadcast_arrays(keys, a_seats, openings), -1, dtype=np.int64).reshape(-1, 3)


def check_players(loop: GameLoop, *players: CompiledPlayer) -> None:
    """A compiled loop does not check that its players are of the right kind, so check it here."""
    if any(isinstance(player, Mover) != isinstance(loop, BoardLoop) for player in players):
        raise InputError("a player of a board game cannot meet a player of a direct contest")


@kernel
def _play(
    loop: GameLoop, a: CompiledPlayer, b: CompiledPlayer, games: IntRows, played: Trajectories,
    first_row: int, scratch: Scratch,
) -> None:  # fmt: skip
    for index in range(len(games)):
        key, seat, opening = games[index, _KEY], games[index, _SEAT], games[index, _OPENING]
        loop.play(loop, a, b, seat, key, opening, played, first_row + index, scratch)


def play_games(
    loop: GameLoop, a: CompiledPlayer, b: CompiledPlayer, games: IntRows, played: Trajectories,
    first_row: int = 0,
) -> Trajectories:  # fmt: skip
    """Play the `list_games` into the rows of `played` from `first_row`, and return it."""
    check_players(loop, a, b)
    with_scratch(_play, loop, a, b, games, played, first_row)
    return played


def watch_games(
    loop: GameLoop, a: CompiledPlayer, b: CompiledPlayer, games: IntRows
) -> Iterator[Trajectory]:
    """Each of the `list_games` of a board game, move by move, as soon as it is over."""
    assert isinstance(loop, BoardLoop)
    played = new_trajectories(1, loop.rules)
    return (play_games(loop, a, b, game[None], played).game(0) for game in games)
