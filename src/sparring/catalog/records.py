"""RECORDS: turns files and folders into recorded games."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from sparring import plugins
from sparring.catalog.games import GameLike, load_board_game
from sparring.errors import InputError
from sparring.games.interface.game import Game
from sparring.kernel.cache import cache_folder
from sparring.models.file import check_rules
from sparring.progress import Progress, silent
from sparring.records.filters import Years, filter_records, parse_years
from sparring.records.records import Records, join_records
from sparring.records.text import read_text_records

RecordsLike = str | Path | Sequence[str | Path] | Records
DOWNLOADS = ("wthor",)
_FORMATS = "sparring.records.formats"


def download_folder(name: str) -> Path:
    """Where `sparring download` keeps a database."""
    return cache_folder() / "records" / name


def _formats(game: Game) -> dict[str, ModuleType]:
    """The formats that hold `game`, by file suffix."""
    modules = [plugins.module_named(_FORMATS, name) for name in plugins.names_in(_FORMATS)]
    usable = [module for module in modules if not module.GAMES or game.name in module.GAMES]
    return {suffix: module for module in usable for suffix in module.SUFFIXES}


def _locate(given: str | Path) -> Path:
    if os.path.exists(given):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return Path(given)
    name = str(given).lower()
    if name not in DOWNLOADS:
        raise InputError(f"{given}: {os.strerror(errno.ENOENT)}")
    if not download_folder(name).is_dir():
        raise InputError(f"{name} is not a file here, nor downloaded: `sparring download {name}`")
    return download_folder(name)


def record_files(game: Game, paths: Sequence[str | Path]) -> list[Path]:
    """The files of games among `paths` and directly within its folders, each once."""
    formats = _formats(game)
    companions = {name for form in formats.values() for name in getattr(form, "COMPANIONS", ())}
    readable = f"{game.name} records end in {', '.join(sorted(formats))}"
    files = []
    for path in map(_locate, paths):
        if path.is_dir():
            found = [
                file
                for file in sorted(path.iterdir())
                if file.suffix.lower() in formats and file.is_file() and file.name[0] != "."
            ]
            if not found:
                raise InputError(f"there are no records in the folder {path}: {readable}")
            files += found
        elif path.suffix.lower() in formats:
            files.append(path)
        elif path.suffix.lower() not in companions:
            raise InputError(f"cannot read {path}: {readable}")
    if not files:
        raise InputError(f"no file of games was given: {readable}")
    return list({file.resolve(): file for file in files}.values())


def _read(game: Game, files: Sequence[Path], strict: bool, progress: Progress) -> Records:
    formats, parts = _formats(game), []
    for done, file in enumerate(files):
        progress(done, len(files), f"reading {file.name}")
        parts.append(getattr(formats[file.suffix.lower()], "read", read_text_records)(game, file))
        if strict and parts[-1].rejections:
            raise InputError(str(parts[-1].rejections[0]))
    records = join_records(parts)
    if not len(records) and [r.game for r in records.rejections] == [None] * len(files):
        raise InputError(str(records.rejections[0]))
    return records


def require_games(records: Records) -> Records:
    """`records`, unless they are empty."""
    if len(records):
        return records
    if records.rejections:
        raise InputError(f"every game was rejected. The first: {records.rejections[0]}")
    raise InputError("these records hold no games")


def load_records(
    game: GameLike,
    records: RecordsLike,
    *,
    years: Years | None = None,
    player: str | None = None,
    tournament: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
) -> Records:
    """The games in files and folders; `"wthor"` stands for the downloaded database.

    `years` is written as `1990`, `"1990-2001"` or `"-2001"`. `player` and `tournament` are words
    that a name must contain. Faulty games are left out and listed in `rejections`; with `strict`,
    the first one raises an `InputError`, as does a set of files of which none can be read.
    """
    game, span = load_board_game(game), None if years is None else parse_years(years)
    if isinstance(records, Records):
        check_rules(records.game.identity, game, "this set of records")
    else:
        paths = [records] if isinstance(records, str | Path) else records
        records = _read(game, record_files(game, paths), strict, progress)
    return filter_records(records, span, player, tournament)
