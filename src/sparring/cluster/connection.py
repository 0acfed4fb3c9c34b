"""Reaches a Dask scheduler, and makes sure that its workers have this release."""

import contextlib
import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from sparring.errors import InputError, SparringError
from sparring.version import VERSION
from sparring.wording import counted

CONNECT_SECONDS = 4
WAITING = "Waiting for a Dask worker."
_VERSION_SECONDS = 10
"""A worker that takes longer to name its version is busy. Its first task will ask again."""


class SchedulerLost(Exception):
    """Unlike the failure of one piece of work, this ends them all."""


def check_version(wanted: str, found: str = VERSION) -> None:
    if found != wanted:
        raise InputError(f"a worker has Sparring {found}, but this command needs {wanted}")


def _check_workers(client: Any) -> None:
    def version() -> str:  # a local function travels whole, so any release can run it
        return str(importlib.import_module("sparring.version").VERSION)

    asked = [client.submit(version, workers=[each], pure=False) for each in client.nthreads()]
    deadline = time.monotonic() + _VERSION_SECONDS
    for future in asked:
        try:
            check_version(VERSION, future.result(max(0.1, deadline - time.monotonic())))
        except TimeoutError:
            future.cancel()
        except ImportError:
            raise InputError(f"a worker has no Sparring: install {VERSION} there") from None


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install Sparring's extra `cluster`") from None
    if not address:
        raise InputError("the scheduler's address is empty")
    # Made in two steps, so that one that fails can be closed. Left open, it holds up Python's exit.
    client: Any = Client.__new__(Client)
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        with contextlib.suppress(AttributeError):  # it failed before it had anything to close
            client.close()
        raise InputError(
            f"cannot reach a Dask scheduler at {address!r}, as in tcp://127.0.0.1:8786. If it "
            "wants certificates, write tls:// and name them in Dask's configuration. "
            f"Dask says: {' '.join(str(error).split())}"
        ) from None
    return client


@contextlib.contextmanager
def connected(scheduler: str, say: Callable[[str], object]) -> Iterator[Any]:
    """A Dask client. `say` is told how large the cluster is."""
    with _client(scheduler.strip()) as client:
        _check_workers(client)
        threads = sum(client.nthreads().values())
        say(f"The cluster has {counted(threads, 'thread')}." if threads else WAITING)
        try:
            yield client
        except SchedulerLost:
            raise SparringError(
                f"lost the scheduler at {scheduler}. The same command keeps what was finished"
            ) from None
