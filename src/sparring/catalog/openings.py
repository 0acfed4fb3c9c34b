"""`--openings`: turns a number of plies or a file into positions."""

import contextlib
import re
from pathlib import Path

from sparring.arena.openings import MAX_OPENINGS, every_opening
from sparring.catalog.games import board_game
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.catalog.records import formats_by_suffix, load_records, refuse_private_format
from sparring.errors import InputError, warn
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.kernel.types import Positions
from sparring.records.pasted import listed_positions, parse_pasted
from sparring.records.records import NO_ROLL
from sparring.records.single_game import final_positions
from sparring.records.text import file_blocks, marked_format
from sparring.wording import counted

OpeningsLike = int | str | Path | None
_TABLES = (".csv", ".tsv")


def _line_of_finished(game: Game, text: str) -> str | None:
    if marked_format(game, text):
        return None
    with contextlib.suppress(InputError):
        for number, position, _ in listed_positions(game, text):
            if game.outcome(position) is not None:
                return f"line {number}"
    return None


def _read_openings(game: Game, path: Path) -> Positions:
    refuse_private_format(path)
    suffix, text = path.suffix.lower(), ""
    if hasattr(formats_by_suffix(game).get(suffix), "read"):
        records = load_records(game, path, strict=True)
    else:
        text = "".join(file_blocks(path))
        if not re.search(r"^[^\S\n]*+[^#\s]", text, re.MULTILINE):
            raise InputError(
                f"{path} has no openings: it should hold one {game.name} position a line"
            )
        records = parse_pasted(
            game, text, str(path), strict=True, most=MAX_OPENINGS, is_table=suffix in _TABLES
        )
        for warning in records.warnings:
            warn(warning)
    if records.finished.any():
        place = _line_of_finished(game, text) or f"game {records.finished.argmax() + 1}"
        raise InputError(f"{path}, {place}: this game is already over")
    if not 0 < len(records) <= MAX_OPENINGS:
        raise InputError(f"{path} has {len(records):,} openings, not 1 to {MAX_OPENINGS:,}")
    if (records.pending_rolls != NO_ROLL).any():
        warn(f"the dice in {path} are not used: each game from an opening throws its own")
    return final_positions(records)


def load_openings(game: Domain, openings: OpeningsLike) -> Positions | None:
    """The positions after every sequence of `openings` plies, or those in a file, one a line.

    A file may have a title line, blank lines, and comments after `#`. From a file of unfinished
    games, in any format of records, come the positions where they stop.
    """
    if openings is None:
        return None
    game = board_game(game)
    if isinstance(openings, Path) or not re.fullmatch(r"\s*[-+]?\d{1,18}\s*", str(openings)):
        return _read_openings(game, Path(str(openings)))
    if isinstance(openings, str):
        warn_if_also_a_path(openings)
    positions = every_opening(game, int(openings))
    if not len(positions):
        plies = counted(int(openings), "ply", "plies")
        raise InputError(f"every game of {game.name} is over after {plies}: use fewer")
    return positions
