"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeVar

_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.part")
PATIENCE_SECONDS, _RETRY_SECONDS = 10.0, 0.02
_LOCKS_OPEN_FILES = sys.platform == "win32"
_Result = TypeVar("_Result")


def when_free(change: Callable[[], _Result]) -> _Result:
    """Call `change`, retrying while Windows refuses because another process has the file open."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return change()
        except PermissionError as error:
            if not _LOCKS_OPEN_FILES:
                raise
            if time.monotonic() > deadline:
                cause = "another program has it open, or it is read-only"
                raise PermissionError(error.errno, cause, error.filename) from error
        time.sleep(_RETRY_SECONDS)


def write_whole(
    path: Path,
    *parts: bytes | memoryview | IO[bytes],
    durable: bool = True,
    move: Callable[[Path, Path], object] = Path.replace,
) -> None:
    """Replace `path` with `parts`, or leave it as it was. `durable` also outlasts a power cut.

    The bytes go to a draft beside `path`, and `move(draft, path)` then puts that in place. A part
    that is an open file is copied from its current offset.
    """
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with draft.open("wb") as file:
            for part in parts:
                if isinstance(part, bytes | memoryview):
                    file.write(part)
                else:
                    shutil.copyfileobj(part, file)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        when_free(lambda: move(draft, path))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def final_name(name: str) -> str:
    """The name that a draft of `write_whole` was meant to get. Any other name is unchanged."""
    draft = _DRAFT.fullmatch(name)
    return draft[1] if draft else name
