"""`--openings`: turns a number of plies or a file into positions."""

import re
from pathlib import Path

import numpy as np

from sparring.arena.openings import MAX_OPENINGS, every_opening
from sparring.catalog.games import load_board_game
from sparring.catalog.records import load_records
from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import PASS, Game
from sparring.kernel.types import Positions
from sparring.records.records import Records
from sparring.records.single_game import final_positions
from sparring.records.text import marked_format, read_text_records

OpeningsLike = int | str | Path | None
_GAME_FILES = (".wtb", ".mat", ".pgn", ".ggf", ".jsonl")
_PEEK = 4096


def _is_title(line: str) -> bool:
    """Whether a line is mostly words, and so no mistyped position."""
    words = re.findall(r"\b[^\W\d_]{3,}\b", line.lower())
    letters = sum(len(word) for word in words if word != PASS and len(set(word)) > 2)
    return 2 * letters > len("".join(line.split()))


def _where_games_stop(records: Records, path: Path) -> Positions:
    if records.rejections:
        raise InputError(str(records.rejections[0]))
    if records.finished.any():
        raise InputError(f"{path}, game {records.finished.argmax() + 1}: this game is already over")
    if not 0 < len(records) <= MAX_OPENINGS:
        raise InputError(f"{path} has {len(records):,} openings, not 1 to {MAX_OPENINGS:,}")
    return final_positions(records)


def _read_openings(game: Game, path: Path) -> Positions:
    if path.suffix.lower() in _GAME_FILES:
        return _where_games_stop(load_records(game, path), path)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if marked_format(game, file.read(_PEEK)):
            return _where_games_stop(read_text_records(game, path), path)
    positions, may_be_title = [], True
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not (text := line.partition("#")[0].strip()):
                continue
            try:
                position = game.parse_position(text)
            except InputError as error:
                if not (may_be_title and _is_title(text)):
                    # Games may be written in more ways than positions, and over several lines.
                    if not (records := read_text_records(game, path)).rejections:
                        return _where_games_stop(records, path)
                    raise InputError(f"{path}, line {number}: {error}") from None
            else:
                if game.outcome(position) is not None:
                    raise InputError(f"{path}, line {number}: this game is already over")
                positions.append(position)
            may_be_title = False
            if len(positions) > MAX_OPENINGS:
                raise InputError(f"{path} has over {MAX_OPENINGS:,} openings")
    if not positions:
        raise InputError(f"{path} has no openings: it should hold one {game.name} position a line")
    return np.array(positions)


def load_openings(game: Domain, openings: OpeningsLike) -> Positions | None:
    """Every sequence of so many plies, or the positions in a file that has one a line.

    A file may have a title line, blank lines, and comments after `#`. From a file of unfinished
    games, in any format of records, come the positions where they stop.
    """
    if openings is None:
        return None
    game = load_board_game(game)
    if isinstance(openings, Path) or not re.fullmatch(r"\s*[-+]?\d{1,18}\s*", str(openings)):
        return _read_openings(game, Path(str(openings)))
    positions = every_opening(game, int(openings))
    if not len(positions):
        raise InputError(f"every game of {game.name} is over after {openings} plies: use fewer")
    return positions
