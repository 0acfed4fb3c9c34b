"""Fetches the WTHOR database from the Fédération Française d'Othello."""

import contextlib
import datetime
import io
from pathlib import Path
from typing import Any

import numpy as np

from sparring.builtin.othello.formats.wthor import GAME, HEADER, NAME_BYTES
from sparring.errors import InputError, SparringError
from sparring.io.files import write_whole
from sparring.progress import Progress

URL = "https://www.ffothello.org/wthor/base/"
FIRST_YEAR = 1977
MAX_BYTES = 64 << 20
_TIMEOUT_SECONDS = 30
_NOT_THERE = (404, 410)


class _BrokenTransferError(Exception):
    pass


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() > MAX_BYTES:
            raise _BrokenTransferError(f"it is over {MAX_BYTES >> 20} MB")
        return super().write(data)


def _is_whole(name: str, data: bytes) -> bool:
    """Whether `data` is as long as its header says. The files have no published checksums."""
    if len(data) < HEADER.itemsize:
        return False
    header = np.frombuffer(data, HEADER, 1)[0]
    if name in NAME_BYTES:
        return len(data) == HEADER.itemsize + int(header["names"]) * NAME_BYTES[name]
    return len(data) == HEADER.itemsize + int(header["games"]) * GAME.itemsize


def _fetch_once(url: str, name: str) -> bytes | None:
    import pooch
    import requests

    received = _Limited()
    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=1 << 16)(url, received, None)
    except requests.HTTPError as error:
        assert error.response is not None
        status = error.response.status_code
        if status in _NOT_THERE:
            return None
        raise _BrokenTransferError(f"the server answered {status}") from None
    except requests.RequestException as error:
        if received.tell() or isinstance(error, requests.exceptions.ChunkedEncodingError):
            raise _BrokenTransferError("the transfer broke off") from None
        raise SparringError(
            f"cannot reach {url} ({type(error).__name__}): check the address and the network"
        ) from None
    if not _is_whole(name, received.getvalue()):
        raise _BrokenTransferError("what came is not a whole WTHOR file")
    return received.getvalue()


def _fetch(url: str, name: str) -> bytes | None:
    """The file's bytes, or None if the server does not have it. A broken transfer is retried."""
    with contextlib.suppress(_BrokenTransferError):
        return _fetch_once(url, name)
    return _fetch_once(url, name)


def download(
    folder: Path, asked: range | None, url: str | None, refresh: bool, progress: Progress
) -> tuple[list[str], list[str], list[str]]:
    """The files fetched, kept and not found. A file is replaced only by a whole one."""
    url, published = url or URL, range(FIRST_YEAR, datetime.date.today().year + 1)
    years = [year for year in published if asked is None or year in asked]
    if not years:
        raise InputError(f"WTHOR has games from {published[0]} to {published[-1]} at most")
    folder.mkdir(parents=True, exist_ok=True)
    names = [*(f"WTH_{year}.wtb" for year in years), *NAME_BYTES]
    fetched: list[str] = []
    kept, missing, failures = [], [], []
    for done, name in enumerate(names):
        progress(done, len(names), name)
        path = folder / name
        # New games may have new players, so the lists of names are fetched again with them.
        stale = refresh or (name in NAME_BYTES and bool(fetched))
        if not stale and path.is_file() and _is_whole(name, path.read_bytes()):
            kept.append(name)
            continue
        try:
            data = _fetch(f"{url.rstrip('/')}/{name}", name)
        except _BrokenTransferError as error:
            failures.append(f"{name} ({error})")
            continue
        if data is None:
            missing.append(name)
        else:
            write_whole(path, data)
            fetched.append(name)
    progress(len(names), len(names), "")
    if failures:
        raise SparringError(
            f"could not fetch {', '.join(failures)}. The other files are in {folder}, "
            "and the same command tries again"
        )
    if not {*fetched, *kept} - NAME_BYTES.keys():
        raise SparringError(f"{url} has no WTHOR games from {years[0]} to {years[-1]}")
    return fetched, kept, missing
