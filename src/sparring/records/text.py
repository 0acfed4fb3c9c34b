"""Records as text, in whichever format.

A text format is a module in `sparring.records.formats` with `parse(game, text, source)` and
`write(records)`, and in `WRITES` the suffixes that ask for it. Its `MARK` is a pattern that only
its texts hold, or None if it is what a text of its game is taken for otherwise.
"""

import re
from pathlib import Path
from types import ModuleType

from sparring import plugins
from sparring.errors import InputError, unknown_name
from sparring.games.interface.game import Game
from sparring.records.records import Records, Rejection

FORMATS = "sparring.records.formats"
MAX_CHARACTERS = 500_000_000
ANY_GAME = "jsonl"


def text_formats(game: Game) -> dict[str, ModuleType]:
    """The text formats that hold `game`, by name."""
    modules = {name: plugins.module_named(FORMATS, name) for name in plugins.names_in(FORMATS)}
    return {
        name: module
        for name, module in modules.items()
        if hasattr(module, "parse") and (not module.GAMES or game.name in module.GAMES)
    }


def _check_size(size: int, source: str) -> None:
    if size > MAX_CHARACTERS:
        raise InputError(f"{source} is over the limit of {MAX_CHARACTERS // 10**6} MB: split it")


def marked_format(game: Game, text: str) -> str | None:
    """The format whose mark comes first in `text`, since a later one may be within a name."""
    marks = {name: module.MARK for name, module in text_formats(game).items() if module.MARK}
    found = {name: match.start() for name, mark in marks.items() if (match := mark.search(text))}
    return min(found, key=found.__getitem__, default=None)


def parse_records(game: Game, text: str, source: str = "the text") -> Records:
    """The games in `text`, whose content tells its format. Faulty ones are in `rejections`."""
    _check_size(len(text), source)
    text, formats = re.sub(r"\r\n?", "\n", text.replace("\ufeff", "")), text_formats(game)
    if "\0" in text:
        reason = "it is not UTF-8 text: save it as UTF-8"
        return Records.of(game, rejections=[Rejection(source, reason, games=0)])
    usual = next((name for name, module in formats.items() if module.MARK is None), ANY_GAME)
    records: Records = formats[marked_format(game, text) or usual].parse(game, text, source)
    if len(records) or records.rejections:
        return records
    return Records.of(game, rejections=[Rejection(source, f"it has no {game.name} games", games=0)])


def read_text(path: Path) -> str:
    _check_size(path.stat().st_size, str(path))
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_CHARACTERS + 1)


def read_text_records(game: Game, path: Path) -> Records:
    return parse_records(game, read_text(path), str(path))


def format_records(records: Records, format: str) -> str:
    """`records` as the text of a file in one of `text_formats`."""
    formats = text_formats(records.game)
    if format not in formats:
        raise unknown_name(f"format of {records.game.name} records", str(format), formats)
    text: str = formats[format].write(records)
    return text


def format_for(game: Game, path: Path) -> str:
    """The format that a file of this name is written in."""
    formats = text_formats(game)
    names = {suffix: name for name, module in formats.items() for suffix in module.WRITES}
    if path.suffix.lower() not in names:
        suffixes = ", ".join(sorted(names))
        raise InputError(f"cannot write {path}: files of {game.name} games end in {suffixes}")
    return names[path.suffix.lower()]
