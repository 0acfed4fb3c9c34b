"""Shares each round of a run's self-play among a cluster's workers. Learning stays here.

A game depends only on its number and the weights. So whatever a worker fails to deliver is played
here, and the run ends with the same weights whoever played.
"""

import itertools
import time
import warnings
from typing import Any

import numpy as np

from sparring.catalog.player_names import read_player
from sparring.cluster import worker
from sparring.cluster.connection import WAITING, SchedulerLost
from sparring.errors import InputError, warn
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Floats
from sparring.learn.learner import Delivery, Learner
from sparring.learn.self_play.learner import SelfPlayLearner
from sparring.progress import Progress

_LOOK_SECONDS = 0.5
"""The time between checks for workers that have come or gone."""
_GRACE_SECONDS = 2.0
_SLOWEST = 5
"""A worker has stalled once its games take this many times the usual, plus `_GRACE_SECONDS`."""


class ClusterPlayers:
    """A worker gets games once it has prepared. After a stall or a failure it prepares again."""

    def __init__(self, client: Any, briefing: worker.Briefing) -> None:
        self._client, self._briefing = client, briefing
        self.cpu_seconds = 0.0
        self._ready, self._preparing = dict[str, int](), dict[str, Any]()
        """By address: the threads of each ready worker, and the future of each still preparing."""
        self._unfit = dict[str, str]()
        """By worker's address: why it could not prepare."""
        self._seconds_a_game, self._next_look = 0.0, 0.0

    def _look(self) -> list[str]:
        """Take note of the workers' changes, and give those that have proved unfit."""
        try:
            threads = self._client.nthreads() if self._client.status == "running" else None
        except OSError:
            threads = None
        if threads is None:
            raise SchedulerLost
        self._next_look, known = time.monotonic() + _LOOK_SECONDS, set(self._unfit)
        self._ready = {name: threads[name] for name in self._ready if name in threads}
        self._preparing = {name: each for name, each in self._preparing.items() if name in threads}
        for name in threads.keys() - {*self._ready, *self._preparing, *self._unfit}:
            self._preparing[name] = self._submit(name, worker.prepare, self._briefing)
        for name in [name for name, future in self._preparing.items() if future.done()]:
            try:
                seconds = self._preparing.pop(name).result(_GRACE_SECONDS)
            except TimeoutError:
                continue
            except Exception as error:
                self._unfit[name] = str(error)
            else:
                self._ready[name], self._seconds_a_game = threads[name], seconds
        return [name for name in self._unfit if name not in known]

    def _submit(self, name: str, *call: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, workers=[name], pure=False)

    def wait_for_a_worker(self, progress: Progress) -> None:
        while not self._ready:
            for name in self._look():
                raise InputError(f"the worker {name} cannot play: {self._unfit[name]}")
            check_interrupt()
            progress(0, 1, "the workers are compiling" if self._preparing else WAITING)
            time.sleep(0.05)

    def order(self, games: range, weights: Floats) -> Delivery:
        for name in self._look() if time.monotonic() > self._next_look else ():
            warn(f"the worker {name} is left out: {self._unfit[name]}")
        names = [name for name, threads in self._ready.items() for _ in range(threads)]
        if not (names := names[: len(games)]):
            return iter([(games, None)])
        cuts = np.linspace(0, len(games), len(names) + 1).round().astype(int).tolist()
        parts = [games[first:last] for first, last in itertools.pairwise(cuts)]
        token = self._briefing.token
        futures = [
            self._submit(name, worker.play, token, part, weights)
            for name, part in zip(names, parts, strict=True)
        ]
        return map(self._collect, names, parts, futures)

    def _collect(self, name: str, games: range, future: Any) -> tuple[range, Any]:
        if name in self._ready:
            try:
                packed, seconds = future.result(
                    _GRACE_SECONDS + _SLOWEST * len(games) * self._seconds_a_game
                )
            except Exception:  # a fault of the game itself will show again here
                del self._ready[name]
            else:
                self.cpu_seconds += seconds
                self._seconds_a_game = max(seconds / len(games), self._seconds_a_game / 2)
                return games, packed
        return games, None


def play_on_cluster(client: Any, learner: Learner, progress: Progress) -> None:
    """From now on the workers play the `learner`'s games. It returns once one of them is ready."""
    if not isinstance(learner, SelfPlayLearner):
        raise InputError(
            f"{learner.method} cannot share a run with a cluster, as td, alphazero and distil "
            "can. A sweep shares whole runs of any method"
        )
    if not learner.settings.lag:
        raise InputError(
            "this run's lag is 0, so each batch waits for the last, and a cluster could not help: "
            "go on without the scheduler, or start another run with a --lag such as 1000"
        )
    if getattr(learner.settings, "league", 0):
        raise InputError("a league's opponents change as it goes, so it cannot use a cluster")
    if read_player(str(getattr(learner.settings, "opponent", None))).runs_code:
        raise InputError("an opponent that is a program or a function cannot be sent to a cluster")
    learner.remote = players = ClusterPlayers(client, worker.Briefing.of(learner))
    players.wait_for_a_worker(progress)
