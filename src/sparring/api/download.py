"""`download`: fetch a public database of games."""

from pathlib import Path

from sparring.catalog.records import DOWNLOADS, download_folder
from sparring.errors import InputError, unknown_name
from sparring.progress import Progress, silent
from sparring.records.download import DownloadResult
from sparring.records.filters import Years, parse_years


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
    asked = None if years is None else parse_years(years)
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise InputError(f"the address must begin with https:// or http://, not {url!r}")
    folder = download_folder(name) if out is None else Path(out)
    result: DownloadResult = DOWNLOADS[name].module.download(folder, asked, url, refresh, progress)
    return result
