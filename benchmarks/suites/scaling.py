"""How time and memory grow with ten times the work, and with a network's width."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import sparring
from benchmarks.commands import Cost, run_command
from benchmarks.timing import Row, rates

WIDTHS = (20, 64, 128, 256, 1024)


def _tenfold(name: str, count: int, command: Callable[[int], Cost]) -> Iterator[Row]:
    """Whole commands, after a small one that compiles."""
    command(count // 100)
    small, large = command(count), command(10 * count)
    ours, theirs = f"{name.format(10 * count)}", f"for {count:,}"
    yield Row(f"{ours}, time", large.cpu_seconds, "s", theirs, small.cpu_seconds)
    if "cpu_seconds" in large.result:
        inner = large.result["cpu_seconds"], small.result["cpu_seconds"]
        yield Row("  without starting up or rating", inner[0], "s", theirs, inner[1])
    yield Row("  peak memory", large.megabytes, "MB", theirs, small.megabytes)


def _train(folder: Path, method: str, unit: str) -> Callable[[int], Cost]:
    return lambda steps: run_command(
        *("train", "backgammon", method, f"--{unit}={steps}", "--workers=1"),
        f"--out={folder}/{method}-{steps}",
    )


def _match(games: int) -> Cost:
    return run_command("match", "backgammon", "pubeval", "pubeval", "--games", games, "--workers=1")


def _fit(folder: Path) -> Callable[[int], Cost]:
    def fit(games: int) -> Cost:
        records = folder / f"{games}.txt"
        run_command("match", "othello", "random", "random", "--games", games, "--save", records)
        return run_command("fit", "othello", records, "--model=ntuple", f"--out={folder}/{games}")

    return fit


def _width(folder: Path, hidden: int) -> Row:
    run = sparring.train(
        "backgammon", "td", out=folder / f"{hidden}", games=3000, hidden=hidden, encoding="raw"
    ).run
    player, games = sparring.load_player("backgammon", run), 400_000 // (hidden + 40)
    (rate,) = rates(
        lambda: sparring.match("backgammon", player, player, games=games, workers=1).games
    )
    return Row(f"self-play with {hidden:,} hidden units", rate, "games/s")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _tenfold("a match of {:,} games", 50_000, _match)
        climb = _train(folder, "hill-climb", "generations")
        yield from _tenfold("hill-climbing, {:,} generations", 10_000, climb)
        yield from _tenfold("TD, {:,} games", 10_000, _train(folder, "td", "games"))
        yield from _tenfold("n-tuples fitted to {:,} games", 5000, _fit(folder))
        for hidden in WIDTHS:
            yield _width(folder, hidden)
