"""`download`: fetch a public database of games."""

import datetime
from pathlib import Path

from sparring.catalog.records import DOWNLOADS, download_folder
from sparring.errors import InputError, unknown_name
from sparring.progress import Progress, silent
from sparring.records.filters import Years, parse_years
from sparring.records.wthor_download import FIRST_YEAR, URL, DownloadResult, download_wthor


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

    The one database is "wthor". `out` is in the user's cache by default, where the same name finds
    it as RECORDS. `url` is the folder on the server, for a mirror.
    """
    name = database.strip().lower()
    if name not in DOWNLOADS:
        raise unknown_name("database", database, DOWNLOADS)
    published = range(FIRST_YEAR, datetime.date.today().year + 1)
    asked = published if years is None else parse_years(years)
    wanted = [year for year in published if year in asked]
    if not wanted:
        raise InputError(f"WTHOR has games from {published[0]} to {published[-1]} at most")
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise InputError(f"the address must begin with https:// or http://, not {url!r}")
    folder = download_folder(name) if out is None else Path(out)
    return download_wthor(folder, wanted, url or URL, refresh, progress)
