"""Records as text, in whichever format.

A text format is one of `sparring.records.formats` that has `parse(game, blocks, source)`, which
takes the text in blocks of whole lines and yields `Records` a batch at a time. If it can be
written, it has `write(game, batches)`, which takes such batches and yields the file's head and then
each game's text, and in `WRITES` the suffixes that ask for it. Its `MARK` is a pattern that
identifies its texts, or None for the game's default format, which is assumed when no mark is found.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from sparring import plugins
from sparring.errors import InputError, unknown_name
from sparring.games.game import Game
from sparring.io.decoding import NOT_UTF8, is_garbled, open_text
from sparring.records.records import Records, Rejection, join_records

_FORMATS = "sparring.records.formats"
MAX_CHARACTERS = 500_000_000
MAX_FAULTS = 100_000
"""Reading a text stops after this many faulty games."""
BLOCK = 1 << 20
"""A block is this many characters, plus the rest of the line. The first block tells the format."""
ANY_GAME = "jsonl"
TABLE = "csv"
_COLOUR_CODE = re.compile(r"\x1b(?:\[[\d;:]{0,40}[mK]|\(B)")
"""As in text that was captured from a terminal."""


def all_formats(game: Game) -> dict[str, ModuleType]:
    """The formats that hold `game`, by name."""
    return dict(sorted((plugins.modules_in(_FORMATS) | game.parts("formats")).items()))


def readable_formats(game: Game) -> dict[str, ModuleType]:
    """Those of `all_formats` that are text."""
    return {name: form for name, form in all_formats(game).items() if hasattr(form, "parse")}


def text_formats(game: Game) -> dict[str, ModuleType]:
    """Those of `readable_formats` that can also be written."""
    return {name: form for name, form in readable_formats(game).items() if hasattr(form, "write")}


def usual_format(game: Game) -> ModuleType | None:
    """The format that a text without any format's mark is taken for."""
    return next((form for form in readable_formats(game).values() if form.MARK is None), None)


def marked_format(game: Game, text: str) -> ModuleType | None:
    """The format whose mark comes first in `text`, since a later one may be within a name."""
    forms = [form for form in readable_formats(game).values() if form.MARK]
    found = {form: match.start() for form in forms if (match := form.MARK.search(text, 0, BLOCK))}
    return min(found, key=found.__getitem__, default=None)


def _format_of(game: Game, text: str, *, is_table: bool) -> ModuleType:
    if marked := marked_format(game, text):
        return marked
    formats, usual = readable_formats(game), usual_format(game)
    # A lone `moves` may head a table of one column, or be a title above another format.
    if (is_table or not usual) and formats[TABLE].ONE_COLUMN.search(text, 0, BLOCK):
        return formats[TABLE]
    return usual or formats[ANY_GAME]


def _check_size(size: int, source: str) -> None:
    if size > MAX_CHARACTERS:
        raise InputError(f"{source} is over the limit of {MAX_CHARACTERS // 10**6} MB: split it")


def plain_text(text: str) -> str:
    """With one kind of line end, and no Markdown fences, colour codes or byte-order marks."""
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    text = _COLOUR_CODE.sub("", text)
    return re.sub(r"(?m)^ {0,8}```[a-z]{0,12} {0,8}$", "", text) if "```" in text else text


def text_blocks(text: str) -> Iterator[str]:
    first = 0
    while first < len(text):
        end = text.find("\n", first + BLOCK) + 1 or len(text)
        yield text[first:end]
        first = end


def file_blocks(path: Path) -> Iterator[str]:
    _check_size(path.stat().st_size, str(path))
    size = 0
    with open_text(path) as file:
        while block := file.read(BLOCK) + file.readline(MAX_CHARACTERS):
            _check_size(size := size + len(block), str(path))  # a pipe has no size beforehand
            yield plain_text(block)


def numbered_lines(blocks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line without its end, after its number from 1."""
    lines = (line for block in blocks for line in block.removesuffix("\n").split("\n"))
    return enumerate(lines, 1)


class _CheckedText:
    """The blocks of a text up to any NUL, with notes of what was not UTF-8."""

    def __init__(self, blocks: Iterable[str], source: str) -> None:
        self._blocks, self._source = blocks, source
        self.warnings: list[str] = []
        self.rejections: list[Rejection] = []

    def __iter__(self) -> Iterator[str]:
        lines = 0
        for block in self._blocks:
            if "\0" in block:
                rest = f"it is not read after line {lines:,}: " * bool(lines)
                reason = f"{rest}it has NUL bytes, so either it is damaged or {NOT_UTF8}"
                self.rejections.append(Rejection(self._source, reason, games=0))
                return
            if is_garbled(block) and not self.warnings:
                line = lines + block.count("\n", 0, block.index("\ufffd")) + 1
                self.warnings.append(
                    f"{self._source}, line {line}: a character is garbled, because {NOT_UTF8}"
                )
            lines += block.count("\n")
            yield block


def stream_text(
    game: Game, blocks: Iterable[str], source: str, *, is_table: bool = False
) -> Iterator[Records]:
    """The games of a text, whose content tells its format, in at least one batch."""
    checked = _CheckedText(blocks, source)
    remaining = iter(checked)
    first = next(remaining, "")
    form, games, faults = _format_of(game, first, is_table=is_table), 0, 0
    for records in form.parse(game, itertools.chain([first], remaining), source):
        yield records
        games, faults = games + len(records), faults + len(records.rejections)
        if faults >= MAX_FAULTS:
            reason = f"it is read no further, after {faults:,} faulty games"
            checked.rejections.append(Rejection(source, reason, games=0))
            break
    if not (games or faults or checked.rejections):
        checked.rejections.append(Rejection(source, f"it has no {game.name} games", games=0))
    yield Records.of(game, rejections=checked.rejections, warnings=checked.warnings)


def parse_records(game: Game, text: str, source: str = "the text") -> Records:
    """The games in `text`, whose content tells its format. Faulty ones are in `rejections`."""
    _check_size(len(text), source)
    return join_records(stream_text(game, text_blocks(plain_text(text)), source))


def is_games_table(game: Game, path: Path) -> bool:
    """Whether a file such as a `.csv` has a column of moves."""
    table = readable_formats(game)[TABLE]
    with open_text(path) as file:
        return _format_of(game, file.read(BLOCK), is_table=True) is table


def stream_file(game: Game, path: Path) -> Iterator[Records]:
    is_table = path.suffix.lower() in readable_formats(game)[TABLE].SUFFIXES
    batches = stream_text(game, file_blocks(path), str(path), is_table=is_table)
    if not is_table or is_games_table(game, path):
        return batches
    # It may be another format under a table's name, or a table with no row of headings.
    if len(first := next(batches)):
        return itertools.chain([first], batches)
    reason = "no column is headed `moves`: name the column that holds them in the first row"
    garbled = [r for r in first.rejections if NOT_UTF8 in r.reason]
    return iter([Records.of(game, rejections=garbled or [Rejection(str(path), reason, games=0)])])


def format_records(records: Records, format: str) -> str:
    """`records` as the text of a file in one of `text_formats`."""
    formats = text_formats(records.game)
    if format not in formats:
        raise unknown_name(f"format of {records.game.name} records", str(format), formats)
    return "".join(formats[format].write(records.game, [records]))


def format_for(game: Game, path: Path) -> str:
    """The format that a file of this name is written in."""
    formats = text_formats(game)
    names = {suffix: name for name, module in formats.items() for suffix in module.WRITES}
    if path.suffix.lower() not in names:
        suffixes = ", ".join(sorted(names))
        raise InputError(f"cannot write {path}: files of {game.name} games end in {suffixes}")
    return names[path.suffix.lower()]
