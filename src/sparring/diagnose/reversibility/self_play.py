"""One player against itself: whole games recorded, and positions played out."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sparring.arena.ring import (
    ANY_OPENING,
    PLIES,
    BoardRing,
    Ring,
    Trace,
    Variant,
    check_agents,
    make_ring,
    new_trace,
)
from sparring.arena.workers import share_work
from sparring.games.interface.game import Game
from sparring.games.interface.rules import copy_position
from sparring.kernel.compile import kernel
from sparring.kernel.memory import thread_scratch
from sparring.kernel.random import draw
from sparring.kernel.types import FloatRows, Ints, Positions, Scratch
from sparring.players.player import Player
from sparring.progress import Progress, silent


@kernel
def _record(
    ring: Ring,
    player: int,
    key: int,
    first: int,
    positions: Positions,
    lengths: Ints,
    trace: Trace,
    scratch: Scratch,
) -> None:
    """Each game gets an equal run of `positions`, which must hold the ring's longest game."""
    room = len(positions) // len(lengths)
    for game in range(len(lengths)):
        ring.play(ring, player, player, 0, draw(key, first + game), ANY_OPENING, trace, scratch)
        lengths[game] = trace.summary[PLIES]
        for ply in range(lengths[game]):
            copy_position(trace.positions[ply], positions[game * room + ply])


@kernel
def _play_out(
    ring: Ring,
    player: int,
    key: int,
    start: int,
    seat: int,
    points: FloatRows,
    trace: Trace,
    scratch: Scratch,
) -> None:
    for playout in range(points.shape[1]):
        dice = draw(draw(key, start), playout)
        points[start, playout] = ring.play(ring, player, player, seat, dice, start, trace, scratch)


@dataclass(frozen=True, eq=False)
class Courses:
    """The unfinished positions of some games. Move n is the position after n plies."""

    positions: NDArray[np.int8]
    """Shape (games, moves, width). Rows past a game's length mean nothing."""
    lengths: Ints

    def places(self) -> tuple[Ints, Ints]:
        """The game and the move number of every position, game by game."""
        games, moves = np.nonzero(np.arange(self.positions.shape[1]) < self.lengths[:, None])
        return games, moves


class SelfPlay:
    def __init__(self, game: Game, variant: Variant, player: Player, workers: int) -> None:
        ring = make_ring(game, variant)
        assert isinstance(ring, BoardRing)
        check_agents(ring, player.agent)
        self.game, self._ring, self._agent, self._workers = game, ring, player.agent, workers

    def _lasting(self, plies: int) -> BoardRing:
        return replace(self._ring, rules=replace(self.game.rules, max_plies=plies))

    def record(self, games: range, moves: int, key: int) -> Courses:
        """The first `moves` positions of each of the consecutive `games` of the stream `key`."""
        moves, width = min(moves, self.game.rules.max_plies), len(self.game.rules.start)
        ring, address = self._lasting(moves), self._agent.address
        positions = np.zeros((len(games), moves, width), np.int8)
        lengths = np.zeros(len(games), np.int64)

        def work(first: int, last: int) -> None:
            rows = positions[first:last].reshape(-1, width), lengths[first:last]
            trace = new_trace(self.game)
            _record(ring, address, key, games.start + first, *rows, trace, thread_scratch())

        share_work(work, len(games), self._workers)
        return Courses(positions, lengths)

    def play_out(
        self, positions: Positions, moves: Ints, count: int, key: int, progress: Progress = silent
    ) -> FloatRows:
        """Shape (positions, count): the points of the side to move, with fresh dice each time.

        `positions` are recorded ones, and `moves` their move numbers: a playout has only what is
        left of the limit on a game's length, and of the variant's random opening.
        """
        rings = {
            move: replace(
                self._lasting(self.game.rules.max_plies - move),
                starts=positions,
                random_plies=max(0, self._ring.random_plies - move),
            )
            for move in np.unique(moves).tolist()
        }
        points, address = np.empty((len(positions), count), np.float32), self._agent.address

        def work(first: int, last: int) -> None:
            trace, scratch = new_trace(), thread_scratch()
            for start in range(first, last):
                seat = int(positions[start, -1])
                _play_out(rings[moves[start]], address, key, start, seat, points, trace, scratch)

        def report(done: int) -> None:
            progress(done * count, points.size, "playing out")

        share_work(work, len(positions), self._workers, report)
        return points
