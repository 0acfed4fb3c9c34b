"""`download`: fetch a public database of games."""

from dataclasses import dataclass
from pathlib import Path

from sparring.catalog.records import DOWNLOADS, download_folder
from sparring.errors import InputError, unknown_name
from sparring.io.outputs import check_folder
from sparring.progress import Progress, silent
from sparring.records.filters import Years, parse_years


@dataclass(frozen=True)
class DownloadResult:
    """What `download` did. `fetched`, `kept` and `missing` hold file names."""

    folder: Path
    fetched: tuple[str, ...]
    kept: tuple[str, ...]
    """Already in the folder, and not asked for again."""
    missing: tuple[str, ...]
    """Not on the server."""


def download(
    database: str,
    *,
    years: Years | None = None,
    out: str | Path | None = None,
    url: str | None = None,
    refresh: bool = False,
    progress: Progress = silent,
) -> DownloadResult:
    """Fetch the files of `database` that the folder `out` lacks, or with `refresh` all of them.

    The only database is "wthor". By default it goes into the user's cache, and "wthor" can then be
    given wherever records are taken. `url` is the address of a mirror's folder.
    """
    name = database.strip().lower()
    if name not in DOWNLOADS:
        raise unknown_name("database", database, DOWNLOADS)
    asked = None if years is None else parse_years(years)
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise InputError(f"the address must begin with https:// or http://, not {url!r}")
    folder = download_folder(name) if out is None else Path(out)
    check_folder(folder)
    names = DOWNLOADS[name].module.download(folder, asked, url, refresh, progress)
    return DownloadResult(folder, *map(tuple, names))
