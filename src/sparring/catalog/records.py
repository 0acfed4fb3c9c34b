"""RECORDS: turns files and folders into recorded games."""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType

from sparring.catalog.games import GameLike, builtin_parts, load_board_game
from sparring.errors import InputError, warn
from sparring.games.game import Game
from sparring.kernel.cache import cache_folder
from sparring.models.file import check_rules
from sparring.progress import Progress, silent
from sparring.records.filters import Wanted, Years, filter_batches, parse_years
from sparring.records.records import Records, join_records, number_games
from sparring.records.text import TABLE, all_formats, is_games_table, stream_file
from sparring.wording import counted

RecordsLike = str | Path | Sequence[str | Path] | Records
DOWNLOADS = {part.name: part for part in builtin_parts("downloads")}
_PRIVATE_FORMATS = {f".{part.name}": part for part in builtin_parts("private_formats")}
_NAMED_SKIPS = 3


def download_folder(name: str) -> Path:
    """Where `sparring download` keeps a database."""
    return cache_folder() / "records" / name


def formats_by_suffix(game: Game) -> dict[str, ModuleType]:
    return {suffix: form for form in all_formats(game).values() for suffix in form.SUFFIXES}


def _locate(given: str | Path) -> Path:
    if os.path.exists(given):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return Path(given)
    name = str(given).lower()
    if name not in DOWNLOADS:
        raise InputError(f"{given}: {os.strerror(errno.ENOENT)}")
    if not download_folder(name).is_dir():
        raise InputError(f"{name} is not a file here, nor downloaded: `sparring download {name}`")
    return download_folder(name)


def _save_as(suffix: str) -> str | None:
    """What to do with a file in the private format of another program."""
    if suffix == ".xlsx":
        return "save it as CSV, with a column headed `moves`"
    return _PRIVATE_FORMATS[suffix].module.ADVICE if suffix in _PRIVATE_FORMATS else None


def refuse_private_format(path: Path) -> None:
    if advice := _save_as(path.suffix.lower()):
        raise InputError(f"cannot read {path}, whose format is another program's own: {advice}")


def _advice(files: Sequence[Path]) -> str:
    suffixes = sorted(filter(_save_as, {file.suffix.lower() for file in files}))
    return "".join(f". For a {suffix} file, {_save_as(suffix)}" for suffix in suffixes)


def _holds_games(game: Game, file: Path, formats: dict[str, ModuleType]) -> bool:
    """Tables of other things, such as results, often lie beside games."""
    form = formats.get(file.suffix.lower())
    if not (form and file.is_file()):
        return False
    return form is not all_formats(game)[TABLE] or is_games_table(game, file)


def record_files(game: Game, paths: Sequence[str | Path]) -> tuple[list[Path], list[Path]]:
    """The files of games among `paths` and directly within its folders, and what else those hold.

    Each is listed once. Hidden files are in neither list, nor are those that a format opens itself.
    """
    formats = formats_by_suffix(game)
    companions = {name for form in formats.values() for name in getattr(form, "COMPANIONS", ())}
    readable = f"{game.name} records end in {', '.join(sorted(formats))}"
    files, others = [], []
    for path in map(_locate, paths):
        if path.is_dir():
            holds_games = {
                file: _holds_games(game, file, formats)
                for file in sorted(path.iterdir())
                if file.name[0] != "." and file.suffix.lower() not in companions
            }
            if not any(holds_games.values()):
                advice = _advice(list(holds_games))
                raise InputError(f"there are no records in the folder {path}: {readable}{advice}")
            files += [file for file, holds in holds_games.items() if holds]
            others += [file for file, holds in holds_games.items() if not holds]
        elif path.suffix.lower() in formats:
            files.append(path)
        elif path.suffix.lower() not in companions:
            refuse_private_format(path)
            raise InputError(f"cannot read {path}: {readable}")
    if not files:
        raise InputError(f"no file of games was given: {readable}")
    read = {os.path.realpath(file): file for file in files}
    used = read.keys() | {os.path.realpath(file.parent) for file in files}
    skipped = {os.path.realpath(file): file for file in others}
    return list(read.values()), [file for real, file in skipped.items() if real not in used]


def _warn_of_skipped(skipped: Sequence[Path]) -> None:
    names = [f"{str(file)!r}{' (a folder)' * file.is_dir()}" for file in skipped[:_NAMED_SKIPS]]
    more = f" and {len(skipped) - len(names):,} more" * (len(skipped) > len(names))
    warn(f"skipped {counted(len(skipped), 'file')}: {', '.join(names)}{more}{_advice(skipped)}")


def _read(
    game: Game, paths: Sequence[str | Path], strict: bool, progress: Progress
) -> Iterator[Records]:
    formats, (files, skipped) = formats_by_suffix(game), record_files(game, paths)
    if skipped:
        _warn_of_skipped(skipped)
        yield Records.of(game, skipped=list(map(str, skipped)))
    first_fault, has_games = None, False
    for done, file in enumerate(files):
        progress(done, len(files), f"reading {file.name}")
        form, is_at_fault = formats[file.suffix.lower()], False
        batches = [form.read(game, file)] if hasattr(form, "read") else stream_file(game, file)
        for records in number_games(batches, str(file)):
            for warning in records.warnings:
                warn(warning)
            first_fault = first_fault or next(iter(records.rejections), None)
            if strict and first_fault:
                raise InputError(str(first_fault))
            is_at_fault |= bool(records.rejections)
            has_games |= bool(len(records)) or any(each.game for each in records.rejections)
            yield records
        has_games |= not is_at_fault  # a WTHOR file may rightly be empty
    if not has_games:
        raise InputError(str(first_fault))


def require_games(records: Records) -> Records:
    """`records`, unless they are empty."""
    if len(records):
        return records
    if records.rejections:
        raise InputError(f"every game was rejected. The first: {records.rejections[0]}")
    raise InputError("these records hold no games")


def stream_records(
    game: Game, records: RecordsLike, wanted: Wanted, strict: bool, progress: Progress
) -> Iterator[Records]:
    """What `load_records` gives, in batches from one file each. A batch may have no games."""
    span = None if wanted.years is None else parse_years(wanted.years)
    if isinstance(records, Records):
        check_rules(records.game.identity, game, "this set of records")
        batches: Iterable[Records] = [records]
    else:
        paths = [records] if isinstance(records, str | Path) else records
        batches = _read(game, paths, strict, progress)
    return filter_batches(batches, span, wanted.player, wanted.tournament)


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
    wanted = Wanted(years, player, tournament)
    batches = stream_records(load_board_game(game), records, wanted, strict, progress)
    if isinstance(records, Records):
        (filtered,) = batches
        return filtered
    return join_records(batches)
