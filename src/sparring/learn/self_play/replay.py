"""A replay buffer: recent positions with their targets, from which each step learns a sample.

Each game of a batch adds to a ring of its own, so the contents do not depend on the workers.
"""

import numpy as np

from sparring.games.game import Game
from sparring.games.rules import copy_position
from sparring.kernel.compile import inline
from sparring.kernel.random import below
from sparring.kernel.structs import Struct
from sparring.kernel.types import FloatRows, Floats, IntRows, Ints, Position, Positions
from sparring.learn.learner import State

MAX_REPLAY = 10**7


class Replay(Struct):
    positions: Positions
    """The rings, end to end. It has no rows in a run that learns each game as it is played."""
    targets: FloatRows
    added: Ints
    """How many positions each ring has ever been given."""
    orders: IntRows
    """The symmetries, as orders of a position's bytes. Each sample uses a random one."""
    key: int

    def state(self) -> State:
        """What a checkpoint must hold. These are the arrays themselves."""
        names = ("positions", "targets", "added") if len(self.positions) else ()
        return {f"replay_{name}": getattr(self, name) for name in names}


def new_replay(game: Game, size: int, rings: int, outputs: int, key: int) -> Replay:
    rows, width = -(-size // rings) * rings, len(game.rules.start)
    return Replay(
        positions=np.zeros((rows, width), np.int8),
        targets=np.zeros((rows, outputs), np.float32),
        added=np.zeros(rings, np.int64),
        orders=game.near_symmetries() if size else np.zeros((0, width), np.int64),
        key=key,
    )


@inline
def add(replay: Replay, ring: int, position: Position, target: Floats) -> None:
    size = len(replay.positions) // len(replay.added)
    row = ring * size + replay.added[ring] % size
    copy_position(position, replay.positions[row])
    for index in range(len(target)):
        replay.targets[row, index] = target[index]
    replay.added[ring] += 1


@inline
def recall(replay: Replay, ring: int, luck: int, position: Position) -> int:
    """Write a random position of a ring, under a random symmetry; give the row of its target."""
    size = len(replay.positions) // len(replay.added)
    row = ring * size + below(luck, 0, min(size, replay.added[ring]))
    order, stored = replay.orders[below(luck, 1, len(replay.orders))], replay.positions[row]
    for byte in range(len(position)):
        position[byte] = stored[np.uint64(order[byte])]
    return int(row)
