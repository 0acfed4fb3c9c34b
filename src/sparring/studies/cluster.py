"""Does a sweep's or a study's work on Dask's workers."""

import contextlib
import dataclasses
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from sparring.arena.workers import worker_count
from sparring.cluster.connection import SchedulerLost, check_version, connected
from sparring.cluster.transfer import Shipment, as_messages, pack_run, unpack_run
from sparring.errors import SparringError
from sparring.games.domain import Domain
from sparring.io.outputs import building_folder
from sparring.learn.training import TrainResult
from sparring.progress import Progress, silent
from sparring.studies.runner import Learning, Measuring, Runner
from sparring.studies.shared_lock import SharedLock
from sparring.version import VERSION

DEFAULT_SLOTS = 256
_KILLER = "each worker that took this run died, even with no other run on the cluster"
Result = TypeVar("Result")


@contextlib.contextmanager
def noting_failure(causes: list[str]) -> Iterator[None]:
    """Add any error in the block to `causes` and go on, unless the whole job is being stopped."""
    try:
        yield
    except (CancelledError, SchedulerLost):
        raise
    except Exception as error:
        causes.append(str(error) if isinstance(error, SparringError) else repr(error))


@contextlib.contextmanager
def _unpacked(version: str, shipment: Shipment) -> Iterator[tuple[Domain, Any, Path]]:
    with tempfile.TemporaryDirectory(prefix="sparring-") as name, as_messages(folder := Path(name)):
        check_version(version)
        yield *shipment.unpack(folder), folder


def _train(version: str, shipment: Shipment, training: Learning) -> tuple[TrainResult, bytes]:
    with _unpacked(version, shipment) as (game, files, folder):
        result = dataclasses.replace(training, files=files).run(game, folder / "run", silent)
        return result, pack_run(folder / "run")


def _rate(version: str, shipment: Shipment, rating: Measuring[Result]) -> Result:
    with _unpacked(version, shipment) as (game, files, _):
        return dataclasses.replace(rating, files=files).run(game, silent)


class ClusterRunner(Runner):
    """Dask gives a lost worker's tasks to others, and gives up on one after three more losses.

    Dask also blames tasks that were only waiting on the lost worker. So a task that it gives up on
    is tried once more, with no other task of ours on the cluster.
    """

    def __init__(self, client: Any, slots: int) -> None:
        super().__init__(slots)
        self._client, self._lock = client, SharedLock()

    @property
    def cores(self) -> int:
        return max(1, min(self.slots, int(sum(self._client.nthreads().values()))))

    def _check_alive(self, progress: Progress) -> None:
        progress(0, 1, "")
        if self._client.status != "running":
            raise SchedulerLost

    def _result(self, future: Any, tick: Callable[[], object]) -> Any:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(0.5):
            tick()
        if future.cancelled():
            raise SchedulerLost
        return future.result()

    def _result_alone(self, submit: Callable[..., Any], tick: Callable[[], object]) -> Any:
        while not (workers := list(self._client.nthreads())):
            time.sleep(0.5)
            tick()
        # Bound to one worker, the task cannot go on to kill three more.
        future = submit(workers=workers[:1])

        def watch() -> None:
            tick()
            if workers[0] not in self._client.nthreads():
                future.cancel()
                raise SparringError(_KILLER)

        return self._result(future, watch)

    def _call(
        self,
        task: Callable[..., Result],
        game: Domain,
        work: Learning | Measuring[Any],
        progress: Progress,
        priority: int,
    ) -> Result:
        from distributed import KilledWorker

        shipment, work = Shipment.of(game, work.files), dataclasses.replace(work, files={})
        submit = partial(
            self._client.submit, task, VERSION, shipment, work, pure=False, priority=priority
        )
        tick = partial(self._check_alive, progress)
        try:
            with contextlib.suppress(KilledWorker), self._lock.held(alone=False, tick=tick):
                return cast(Result, self._result(submit(), tick))
            with self._lock.held(alone=True, tick=tick):
                return cast(Result, self._result_alone(submit, tick))
        except KilledWorker:
            raise SparringError(_KILLER) from None
        except Exception:
            if self._client.status == "running":
                raise
        raise SchedulerLost

    def train(
        self, game: Domain, training: Learning, folder: Path, progress: Progress
    ) -> TrainResult:
        if any(folder.glob("*")):
            # A run that was begun on this machine is finished here; a finished one is only checked.
            return super().train(game, training, folder, progress)
        result, data = self._call(_train, game, training, progress, priority=0)
        with building_folder(folder) as draft:
            unpack_run(data, draft)
        return dataclasses.replace(result, run=folder)

    def rate(self, game: Domain, rating: Measuring[Result], progress: Progress) -> Result:
        return cast(Result, self._call(_rate, game, rating, progress, priority=1))


@contextlib.contextmanager
def open_runner(
    scheduler: str | None, workers: int | None, say: Callable[[str], object] = len
) -> Iterator[Runner]:
    """This machine's cores, or the workers of the Dask scheduler at that address."""
    if scheduler is None:
        yield Runner(worker_count(workers))
        return
    slots = worker_count(DEFAULT_SLOTS if workers is None else workers)
    with connected(scheduler, say) as client:
        yield ClusterRunner(client, slots)
