"""What came of fetching a database of games."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DownloadResult:
    """Each list holds file names."""

    folder: Path
    fetched: tuple[str, ...]
    kept: tuple[str, ...]
    """Already in the folder, and not asked for again."""
    missing: tuple[str, ...]
    """Not on the server."""
