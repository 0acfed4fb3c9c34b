"""The positions whose moves are listed in a CPU second, in a run's training and in its search.

    python benchmarks/expansions.py GAME RUN

It runs under the previous release too, for a run of that release.
"""

import dataclasses
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

import sparring
from sparring.kernel.binding import bind_first
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import kernel
from sparring.kernel.structs import Struct
from sparring.kernel.types import Floats, Ints, Position, Positions

SECONDS = 5


class Meter(Struct):
    moves: Callable[[Position, int, Positions], int]
    outcomes: Callable[[Positions, Floats], int]
    tallies: Ints
    """The positions that were expanded, and the nanoseconds in the rules."""
    is_timed: bool


@kernel
def _moves(meter: Meter, position: Position, roll: int, children: Positions) -> int:
    meter.tallies[0] += 1
    meter.tallies[1] -= nanoseconds() if meter.is_timed else 0
    count = meter.moves(position, roll, children)
    meter.tallies[1] += nanoseconds() if meter.is_timed else 0
    return count


@kernel
def _outcomes(meter: Meter, positions: Positions, points: Floats) -> int:
    meter.tallies[1] -= nanoseconds() if meter.is_timed else 0
    count = meter.outcomes(positions, points)
    meter.tallies[1] += nanoseconds() if meter.is_timed else 0
    return count


def metered(file: str, *, is_timed: bool):
    game, tallies = sparring.load_game(file), np.zeros(2, np.int64)
    rules = game.rules
    meter = Meter(moves=rules.moves, outcomes=rules.outcomes, tallies=tallies, is_timed=is_timed)
    own = {"moves": bind_first(_moves, meter), "outcomes": bind_first(_outcomes, meter)}
    vars(game)["rules"] = dataclasses.replace(rules, **own)
    return game, tallies


def _train(game, run: str, size: int) -> None:
    settings = sparring.open_run(run).settings | {"start": run, "benchmark": "random"}
    settings |= {"learning_rate": 1e-5, "sample_every": 10**9, "rate_games": 2}
    with tempfile.TemporaryDirectory() as out:
        sparring.train(game, "td", out=out, games=20 * size, workers=1, **settings)


def _search(game, player, size: int) -> None:
    sparring.match(game, player, player, games=max(2, size // 20), random_plies=4, workers=1)


def main(file: str, run: str) -> None:
    for is_timed in (False, True):
        game, tallies = metered(file, is_timed=is_timed)
        clock = time.perf_counter if is_timed else time.thread_time  # the meter reads the first
        player = sparring.load_player(game, f"{run}@20ms")
        for name, work, subject in (("training", _train, run), ("search", _search, player)):
            size, seconds = 1, 0.0
            work(game, subject, size)
            while seconds < SECONDS / 2:
                size, tallies[:], started = 2 * size, 0, clock()
                work(game, subject, size)
                seconds = clock() - started
            found = f"{tallies[0] / seconds:,.0f} positions a second"
            print(name, f"{tallies[1] / 1e9 / seconds:.0%} in the rules" if is_timed else found)


if __name__ == "__main__":
    main(*sys.argv[1:])
