"""Refuses, before any work is done, a file that could not be written afterwards."""

import errno
import os
import tempfile
from pathlib import Path

from sparring.errors import InputError


def check_writable(out: Path) -> None:
    """It makes the folder of `out`, and tries a file there."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.NamedTemporaryFile(dir=out.parent, prefix=f".{out.name}.draft.").close()
    except OSError as error:
        reason = os.strerror(errno.ENOTDIR) if error.errno == errno.EEXIST else error.strerror
        raise InputError(f"cannot write {out}: {reason}") from None
