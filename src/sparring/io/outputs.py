"""The one rule for a command's output: never replace what that command did not write.

It is checked before the work, so that none is wasted, and again at the moment of writing. A command
knows its earlier output by a seal inside the file, which names the command and holds a checksum.
So a file that the user has edited since is the user's.
"""

import errno
import hashlib
import itertools
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from sparring.errors import InputError
from sparring.io.files import write_whole

_SEAL = re.compile(rb"Written by sparring ([\w -]{1,80}), sha256 ([0-9a-f]{64})")


def _png_comment(text: bytes) -> bytes:
    chunk = b"tEXtComment\0" + text
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


_SEAL_PLACES: dict[str, tuple[Callable[[bytes], bytes], int]] = {
    # How a format holds a remark, and how many of its last bytes must follow that.
    ".html": (lambda text: b"\n<!-- %s -->\n" % text, 0),
    ".json": (lambda text: b',\n  "seal": "%s"' % text, len(b"\n}")),
    ".png": (_png_comment, 12),
}


def sealed(data: bytes, suffix: str, command: str) -> bytes:
    """`data` with the seal of `command`. JSON must be an object, written with an indent."""
    remark, tail = _SEAL_PLACES[suffix]
    text = f"Written by sparring {command}, sha256 {hashlib.sha256(data).hexdigest()}"
    end = len(data) - tail
    return data[:end] + remark(text.encode()) + data[end:]


def _is_sealed_by(data: bytes, suffix: str, command: str) -> bool:
    remark, _ = _SEAL_PLACES[suffix]
    seals = [seal[0] for seal in _SEAL.finditer(data)]
    return bool(seals) and sealed(data.replace(remark(seals[-1]), b""), suffix, command) == data


def check_writable(path: Path) -> None:
    """It makes the folder of `path`, and tries a file there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.draft.").close()
    except OSError as error:
        reason = os.strerror(errno.ENOTDIR) if error.errno == errno.EEXIST else error.strerror
        raise InputError(f"cannot write {path}: {reason}") from None


def _move_if_free(draft: Path, path: Path) -> bool:
    """Unlike a rename, making a link fails if the name is taken, however late that happens."""
    try:
        path.hardlink_to(draft)
    except OSError:
        if os.path.lexists(path):
            return False
        draft.replace(path)  # FAT and some network drives have no links.
    return True


@dataclass(frozen=True)
class Output:
    """A file that a command will write. `check` it before the work, and `write` it after."""

    path: Path
    command: str = ""
    """Seals the file, an `.html`, `.json` or `.png`, so that this command may replace it later."""
    overwrite: bool | None = None
    """The user's `--overwrite`, or None if the command has no such option."""
    may_replace: Callable[[Path], bool] = lambda path: False
    """Names any further file that the command may replace."""

    def _is_replaceable(self) -> bool:
        path = self.path
        if not path.is_file():
            return False
        # An empty file holds nothing, and scripts make one to reserve a name.
        if self.overwrite or not path.stat().st_size or self.may_replace(path):
            return True
        return bool(self.command) and _is_sealed_by(path.read_bytes(), path.suffix, self.command)

    def check(self) -> None:
        """Refuse a path that is taken, or cannot be written."""
        check_writable(self.path)
        if not os.path.lexists(self.path) or self._is_replaceable():
            return
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file: choose another name")
        fault = f"{self.path} exists"
        if self.command:
            fault += f", and `sparring {self.command}` did not write it, or it was edited since"
        otherwise = "move that file" if self.overwrite is None else "pass --overwrite"
        raise InputError(f"{fault}: choose another name, or {otherwise}")

    def write(self, data: bytes) -> None:
        """If the path has been taken, keep `data` beside it, and raise an error that says where."""
        write_all([(self, data)])

    def _place(self, data: bytes) -> Path:
        """Where `data` went: to `path`, or else to the first free name such as `report-2.html`."""
        path = placed = self.path

        def move(draft: Path, _: Path) -> None:
            nonlocal placed
            if self._is_replaceable():
                draft.replace(path)
                return
            numbers = itertools.count(2)
            while not _move_if_free(draft, placed):
                placed = path.with_stem(f"{path.stem}-{next(numbers)}")

        path.parent.mkdir(parents=True, exist_ok=True)
        content = sealed(data, path.suffix, self.command) if self.command else data
        write_whole(path, content, move=move)
        return placed


def write_all(files: Iterable[tuple[Output, bytes]]) -> None:
    """As `Output.write`, but every file is written before any error."""
    places = [(output.path, output._place(data)) for output, data in files]
    faults = [
        f"{path} holds something that this command did not write, so it was left alone, and the "
        f"result is in {placed}"
        for path, placed in places
        if placed != path
    ]
    if faults:
        raise InputError(". ".join(faults))
