"""Keeps two processes from working in one folder."""

import contextlib
import errno
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import filelock

from sparring.errors import InputError
from sparring.io.outputs import Output

_HOLDER = re.compile(rb"([0-9]{1,10})\n([^\n]{1,255})\n")
"""Where a file system has no locks, `filelock` writes its process and its host into the file."""
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_PATIENCE_SECONDS = 0.2
"""Enough for a second try, once the first has cleared the file of a process that is gone."""


def _holder(path: Path) -> str | None:
    with contextlib.suppress(OSError), path.open("rb") as file:
        if found := _HOLDER.match(file.read(300)):
            return f"process {int(found[1])} on {found[2].decode(errors='replace')!r}"
    return None


def _acquire(path: Path) -> contextlib.AbstractContextManager[object]:
    with warnings.catch_warnings(action="ignore"):  # filelock warns if the system has no locks
        try:
            return filelock.FileLock(path).acquire(_PATIENCE_SECONDS)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        if path.exists() and not path.stat().st_size:
            path.unlink()  # the attempt above made it
        return filelock.SoftFileLock(path).acquire(_PATIENCE_SECONDS)


@contextlib.contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make `folder` if need be, and hold its lock."""
    path = folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size and not _holder(path):
        Output(path).check()  # locking would empty a file that is not ours
    try:
        lock = _acquire(path)
    except filelock.Timeout:
        cause = "another process is working in it"
        if holder := _holder(path):
            cause = (
                f"{holder} holds it. This file system has no locks, so if that process has "
                f"ended, delete {path}"
            )
        raise InputError(f"{folder} is in use: {cause}") from None
    with lock:
        yield
