"""How TD learning gains from a second worker, and what that implies for more."""

import time
from collections.abc import Iterator
from pathlib import Path

import sparring
from benchmarks.timing import Row, Work, rates
from sparring.api.train import plan_task
from sparring.learn.methods.td import TD

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"
CORES = 16


def _learning(name: str | Path, games: int, workers: int, ends: list[bytes]) -> Work:
    """The first so many games of the default run, without its ratings and checkpoints."""
    task, settings, _ = plan_task(sparring.load_game(name), TD, {}, 0, workers)
    learner = TD(task, settings)

    def work() -> int:
        learner.advance(state := learner.start(), range(games))
        ends.append(learner.champion(state).tobytes())
        return games

    return work


def measure() -> Iterator[Row]:
    for label, name, games in (
        ("Backgammon", "backgammon", 4000),
        ("Connect Four", CONNECT_FOUR, 40_000),
        ("Othello n-tuples", "othello", 4000),
    ):
        ends: list[bytes] = []
        works = (_learning(name, games, workers, ends) for workers in (1, 2))
        one, two = rates(*works, clock=time.perf_counter)
        if len(set(ends)) > 1:
            raise RuntimeError(f"{label}: the weights depend on the number of workers")
        yield Row(f"{label}, two workers", two, "games/s", "one worker", one)
        # Karp & Flatt (1990): Amdahl's law, solved for the share that was not divided.
        serial = max(0.0, 2 * one / two - 1)
        yield Row("  serial share, waiting included", 100 * serial, "%")
        yield Row(f"  Amdahl's bound for {CORES} cores", 1 / (serial + (1 - serial) / CORES), "×")
