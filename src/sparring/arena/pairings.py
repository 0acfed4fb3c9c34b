"""Plays a list of pairings among many weight vectors, in one compiled loop."""

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sparring.arena.game_loop import (
    ANY_OPENING,
    GameLoop,
)
from sparring.arena.match import Pairs
from sparring.arena.play import check_players
from sparring.arena.trajectory import Trajectories, new_trajectories
from sparring.arena.workers import share_work
from sparring.errors import InputError
from sparring.kernel.compile import kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import draw
from sparring.kernel.structs import Struct
from sparring.kernel.types import FloatRows, IndexRows, IntRows, Ints, Scratch
from sparring.players.player import CompiledPlayer

FIXED = -1
"""In place of the second vector of a pairing: the fixed opponent."""
MAX_PAIRINGS = 5_000_000
# Handing work to other threads costs up to a millisecond.
_WORTH_THREADS_SECONDS = 0.004


class _Agents(Struct):
    """Two agents that take on each pairing's weights in turn. One thread uses it at a time."""

    loop: GameLoop
    a: CompiledPlayer
    b: CompiledPlayer
    played: Trajectories


@kernel
def _play(
    agents: _Agents,
    vectors: FloatRows,
    fixed: CompiledPlayer,
    key: int,
    pairings: IntRows,
    points: FloatRows,
    fingerprints: IntRows,
    endings: IndexRows,
    scratch: Scratch,
) -> None:
    loop, loaded_a, loaded_b = agents.loop, FIXED, FIXED
    for row in range(len(pairings)):
        a, b, dice = pairings[row, 0], pairings[row, 1], draw(key, pairings[row, 2])
        if a != loaded_a:
            agents.a.load(agents.a, vectors[a])
            loaded_a = a
        if b != FIXED and b != loaded_b:
            agents.b.load(agents.b, vectors[b])
            loaded_b = b
        rival = fixed if b == FIXED else agents.b
        for seat in range(2):
            loop.play(loop, agents.a, rival, seat, dice, ANY_OPENING, agents.played, 0, scratch)
            points[row, seat] = agents.played.points[0]
            fingerprints[row, seat] = agents.played.fingerprints[0]
            endings[row, seat] = agents.played.endings[0]


def all_against(players: Ints, opponents: Ints, first_dice: int = 0) -> IntRows:
    """Pairings, player by player. All meet an opponent with the same dice, to compare fairly."""
    pairings = np.empty((len(players), len(opponents), 3), np.int64)
    pairings[..., 0], pairings[..., 1] = players[:, None], opponents
    pairings[..., 2] = first_dice + np.arange(len(opponents))
    return pairings.reshape(-1, 3)


def repeated(pairings: IntRows, times: int) -> IntRows:
    """Each pairing `times` times in a row, with other dice each time."""
    rows = np.repeat(pairings, times, axis=0)
    rows[:, 2] = rows[:, 2] * times + np.arange(len(rows)) % times
    return rows


class PairingRunner:
    """Plays pairings among weight vectors of one architecture. It keeps agents between calls."""

    def __init__(
        self, loop: GameLoop, new_agent: Callable[[], CompiledPlayer], n_weights: int, workers: int
    ) -> None:
        self._loop, self._new_agent = loop, new_agent
        self._n_weights, self._workers = n_weights, workers
        self._idle: list[_Agents] = []
        self._seconds_a_pairing = math.inf

    def checked(self, vectors: ArrayLike) -> FloatRows:
        """`vectors` as the rows that the kernel takes. A single vector becomes one row."""
        with np.errstate(over="ignore"):
            rows = np.require(np.atleast_2d(vectors), np.float32, ["C", "W"])
        if rows.ndim != 2 or rows.shape[1] != self._n_weights:
            raise InputError(
                f"weight vectors need shape (count, {self._n_weights}), not {np.shape(vectors)}"
            )
        if not np.isfinite(rows).all():
            raise InputError("weights must be finite, but some are NaN or infinite")
        return rows

    def _take_agents(self) -> _Agents:
        try:
            return self._idle.pop()
        except IndexError:
            a, b = self._new_agent(), self._new_agent()
            return _Agents(loop=self._loop, a=a, b=b, played=new_trajectories(1))

    def play(
        self,
        vectors: ArrayLike,
        pairings: IntRows,
        *,
        key: int,
        fixed: CompiledPlayer | None = None,
    ) -> Pairs:
        """A pair of games for each row (a, b, dice) of `pairings`, seen from `vectors[a]`.

        `b` is another row of `vectors`, or `FIXED`. Pairings with the same number for `dice` get
        the same rolls, opening and random moves from the stream `key`.
        """
        rows, pairings = self.checked(vectors), np.ascontiguousarray(pairings, np.int64)
        least = (0, 0 if fixed is None else FIXED)
        sides = pairings[:, :2]
        if pairings.shape[1:] != (3,) or (sides < least).any() or (sides >= len(rows)).any():
            raise InputError(f"a pairing is (a, b, dice), with a and b among {len(rows)} vectors")
        if fixed is not None:
            check_players(self._loop, fixed)
        count = len(pairings)
        points, fingerprints = np.empty((count, 2), np.float32), np.empty((count, 2), np.int64)
        endings = np.empty((count, 2), np.int32)

        def work(first: int, last: int) -> None:
            agents, batch = self._take_agents(), slice(first, last)
            results = points[batch], fingerprints[batch], endings[batch]
            with_scratch(_play, agents, rows, fixed or agents.b, key, pairings[batch], *results)
            self._idle.append(agents)

        if count * self._seconds_a_pairing < _WORTH_THREADS_SECONDS:
            started = time.thread_time()
            work(0, count)
            seconds = time.thread_time() - started
        else:
            work(0, 0)  # so that compiling is not timed as play
            seconds = share_work(work, count, self._workers)
        if count:
            self._seconds_a_pairing = seconds / count
        return Pairs(points, fingerprints, seconds, endings)
