"""`--openings`: turns a number of plies or a file into positions."""

from pathlib import Path

import numpy as np

from sparring.arena.openings import MAX_OPENINGS, every_opening
from sparring.catalog.games import load_board_game
from sparring.errors import InputError
from sparring.games.interface.domain import Domain
from sparring.kernel.types import Positions

OpeningsLike = int | str | Path | None


def load_openings(game: Domain, openings: OpeningsLike) -> Positions | None:
    """Every sequence of so many plies, or the positions in a file that has one a line."""
    if openings is None:
        return None
    game = load_board_game(game)
    if not isinstance(openings, Path) and str(openings).lstrip("-").isdecimal():
        return every_opening(game, int(openings))
    positions = []
    with Path(str(openings)).open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                positions += [game.parse_position(line)] if line.strip() else []
            except InputError as error:
                raise InputError(f"{openings}, line {number}: {error}") from None
            if len(positions) > MAX_OPENINGS:
                raise InputError(f"{openings} has over {MAX_OPENINGS:,} openings")
    return np.array(positions)
