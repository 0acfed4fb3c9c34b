"""The one rule for a command's output: never replace what that command did not write.

It is checked before the work, so that none is wasted, and again at the moment of writing. A command
knows its earlier output by a seal inside the file, which names the command and holds a checksum.
So a file that the user has edited since is the user's. If the writing fails even so, the error
carries the work's result.
"""

import contextlib
import errno
import hashlib
import itertools
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from sparring.errors import InputError
from sparring.io.files import when_free, write_whole

_SEAL = re.compile(rb"Written by sparring ([\w -]{1,80}), sha256 ([0-9a-f]{64})")


def _png_comment(text: bytes) -> bytes:
    chunk = b"tEXtComment\0" + text
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


_SEAL_PLACES: dict[str, tuple[Callable[[bytes], bytes], int]] = {
    # How each format writes a comment, and how many of the file's last bytes must follow it.
    ".html": (lambda text: b"\n<!-- %s -->\n" % text, 0),
    ".svg": (lambda text: b"<!-- %s -->\n" % text, 0),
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


def _try_writing(folder: Path, name: str, destination: Path) -> None:
    """Make `folder` and write a byte there, since a full disk still accepts an empty file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(
            dir=folder, prefix=f".{name}.draft.", buffering=0
        ) as trial:
            trial.write(b"\n")
    except OSError as error:
        reason = os.strerror(errno.ENOTDIR) if error.errno == errno.EEXIST else error.strerror
        raise InputError(f"cannot write {destination}: {reason}") from None


def check_folder(folder: Path) -> None:
    """Refuse, before the work, a folder that cannot be made or written in. It is not made yet."""
    if os.path.lexists(folder):
        _try_writing(folder, "", folder)
    else:
        _try_writing(folder.parent, folder.name, folder)


def check_new_folder(folder: Path) -> None:
    """As `check_folder`, for one that must be new or empty. Hidden drafts do not count."""
    check_folder(folder)
    if any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is taken: choose a new or empty folder")


@contextlib.contextmanager
def building_folder(folder: Path) -> Iterator[Path]:
    """Gives a draft to fill, which becomes `folder` at the end. If cut short, it leaves no part."""
    check_new_folder(folder)
    home = folder if folder.exists() else folder.parent
    with tempfile.TemporaryDirectory(dir=home, prefix=".draft.") as drafts:
        (draft := Path(drafts, "folder")).mkdir()
        yield draft
        check_new_folder(folder)
        if not folder.exists():
            when_free(lambda: draft.rename(folder))
            return
        # An empty folder is filled, not replaced: it may be a mount, or where the user's shell is.
        for entry in list(draft.glob("[!.]*")):
            entry.rename(folder / entry.name)


@contextlib.contextmanager
def keeping(result: object) -> Iterator[None]:
    """Attach `result` to any error as `error.result`, so that a failed write loses no work."""
    try:
        yield
    except Exception as error:
        error.result = result  # type: ignore[attr-defined]
        raise


def _move_if_free(draft: Path, path: Path) -> bool:
    """Move `draft` to `path` unless that exists. A link, unlike a rename, tests this atomically."""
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
    """Seals a file whose format can hold a comment, so that this command may replace it later."""
    overwrite: bool | None = None
    """The user's `--overwrite`, or None if the command has no such option."""
    may_replace: Callable[[Path], bool] = lambda path: False
    """Tells whether the command may replace a file that it has not sealed."""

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
        _try_writing(self.path.parent, self.path.name, self.path)
        if not os.path.lexists(self.path) or self._is_replaceable():
            return
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file: choose another name")
        fault = f"{self.path} exists"
        if self.command:
            fault += f", and `sparring {self.command}` did not write it, or it was edited since"
        otherwise = "move that file" if self.overwrite is None else "pass --overwrite"
        raise InputError(f"{fault}: choose another name, or {otherwise}")

    def write(self, data: bytes | IO[bytes]) -> None:
        """If the path has been taken, keep `data` beside it, and raise an error that says where."""
        write_all([(self, data)])

    def _place(self, data: bytes | IO[bytes]) -> Path:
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
        if self.command:
            whole = data if isinstance(data, bytes) else data.read()
            data = sealed(whole, path.suffix, self.command)
        write_whole(path, data, move=move)
        return placed


def write_all(files: Iterable[tuple[Output, bytes | IO[bytes]]]) -> None:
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


def write_with_page(files: Sequence[tuple[Output, bytes]], page: Output, html: bytes) -> None:
    """As `write_all`. A file that can hold no seal, such as a table, is known by the sealed page.

    The page lists each such file's SHA-256, so a later run may replace the file if it is unchanged.
    """

    def listed(data: bytes) -> bytes:
        return b"\n<!-- With %s -->" % hashlib.sha256(data).hexdigest().encode()

    html += b"".join(listed(data) for output, data in files if not output.command)
    known = html + (page.path.read_bytes() if page.path.is_file() else b"")

    def vouched(output: Output) -> Output:
        def is_own(path: Path) -> bool:
            return output.may_replace(path) or listed(path.read_bytes()) in known

        return output if output.command else replace(output, may_replace=is_own)

    write_all([*((vouched(output), data) for output, data in files), (page, html)])
