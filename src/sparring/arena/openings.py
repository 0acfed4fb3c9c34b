"""The positions that every sequence of a few plies leads to."""

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.kernel.types import Positions

MAX_OPENINGS = 100_000
MAX_PLIES = 64


def every_opening(game: Game, plies: int) -> Positions:
    """One position for each sequence of rolls and moves that leaves the game unfinished."""
    positions = [game.start()]
    for _ in range(check_count("the plies of an opening", plies, least=0, most=MAX_PLIES)):
        parents, positions = positions, []
        for parent in parents:
            for roll in np.flatnonzero(game.chances(parent)):
                positions.extend(game.children(parent, int(roll)))
            if len(positions) > MAX_OPENINGS:
                raise InputError(
                    f"{game.name} has over {MAX_OPENINGS:,} openings of {plies} plies: use fewer"
                )
    return np.array([position for position in positions if game.outcome(position) is None])
