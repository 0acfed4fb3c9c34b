"""Keeps two processes from working in one folder."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from sparring.errors import InputError
from sparring.io.outputs import Output


@contextlib.contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make `folder` if need be, and hold its lock."""
    path = folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size:
        Output(path).check()  # Ours is empty, and locking would empty anybody else's.
    try:
        lock = filelock.FileLock(path).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use: another process is working in it") from None
    with lock:
        yield
