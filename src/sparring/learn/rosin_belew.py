"""The three techniques of Rosin & Belew (1997), "New methods for competitive coevolution".

The paper counts wins. Here a score from 0 to 1 counts as that fraction of a win, so that draws and
split pairs still tell players apart. With scores of 0 and 1 the two agree.
"""

import numpy as np

from sparring.kernel.types import Doubles, FloatRows, Floats, Ints


def shared_fitness(scores: Doubles) -> Doubles:
    """Each opponent is worth 1, divided among those who beat it. `scores[member, opponent]`."""
    totals = scores.sum(axis=0)
    fitness: Doubles = (scores / np.where(totals > 0, totals, 1)).sum(axis=1)
    return fitness


def shared_sample(scores: Doubles, count: int) -> Ints:
    """`count` different rows, each the best against the opponents not yet beaten by a pick."""
    picked: list[int] = []
    beaten = np.zeros(scores.shape[1])
    for _ in range(count):
        merit = (scores / (1 + beaten)).sum(axis=1)
        merit[picked] = -1
        picked.append(int(merit.argmax()))
        beaten += scores[picked[-1]]
    return np.array(picked, np.int64)


def enter_hall(hall: FloatRows, entered: int, champion: Floats, rng: np.random.Generator) -> None:
    """Add a champion to a hall of fame that `entered` others have entered before.

    A full hall stays an even sample of them all (reservoir sampling), so memory is bounded and
    early champions are as likely to be met as late ones.
    """
    place = entered if entered < len(hall) else rng.integers(entered + 1)
    if place < len(hall):
        hall[place] = champion


def sample_hall(hall: FloatRows, entered: int, count: int, rng: np.random.Generator) -> FloatRows:
    """`count` of the hall's champions, with repeats only while it holds too few."""
    return hall[np.resize(rng.permutation(min(entered, len(hall))), count)]
