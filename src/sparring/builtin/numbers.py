"""The intransitive numbers game of Watson & Pollack (2001). A player is its own coordinates."""

import numpy as np

from sparring.errors import check_count
from sparring.games.contest import Contest
from sparring.kernel.compile import kernel
from sparring.kernel.types import Floats, Scratch

MAX_DIMENSIONS = 1000


@kernel
def _play(first: Floats, second: Floats, key: int, scratch: Scratch) -> float:
    """The larger number wins in the dimension where they are closest. Equally close ones vote."""
    closest, votes = np.inf, 0.0
    for dimension in range(len(first)):
        lead = np.float64(first[dimension]) - np.float64(second[dimension])
        if abs(lead) < closest:
            closest, votes = abs(lead), 0.0
        if abs(lead) == closest:
            votes += np.sign(lead)
    return float(np.sign(votes))


class Numbers(Contest):
    name = "numbers"
    version = "1"
    has_luck = False
    play = staticmethod(_play)

    def __init__(self, dimensions: int) -> None:
        self.n_weights = check_count("dimensions", dimensions, most=MAX_DIMENSIONS)
        self.parameters = {"dimensions": self.n_weights}


def create(dimensions: int = 2) -> Numbers:
    """With one dimension the game is transitive: the larger number wins."""
    return Numbers(dimensions)
