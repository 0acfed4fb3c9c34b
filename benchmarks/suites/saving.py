"""Saving the random games of some game files, and reading them back."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import run_command
from benchmarks.timing import Row

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = (("connect_four", 10_000), ("connect_four", 100_000), ("hex", 5000), ("checkers", 2000))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, games in CASES:
            game, file = EXAMPLES / f"{name}.py", Path(folder, "games.jsonl")
            match = ("match", game, "random", "random", "--save", file, "--overwrite", "--games")
            run_command(*match, "2")  # compiles
            costs = {
                f"{name}, saving {games:,} games": run_command(*match, str(games)),
                "reading them": run_command("records", game, file, "--strict"),
            }
            for label, cost in costs.items():
                yield Row(f"{label}, CPU time", cost.cpu_seconds, "s")
                yield Row("the same, peak memory", cost.megabytes, "MB")
