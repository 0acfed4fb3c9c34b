"""Reading the whole WTHOR database, and fitting an n-tuple model to it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import Cost, run_command
from benchmarks.timing import Row
from sparring.catalog.records import download_folder

FOLDERS = (Path(__file__).parents[3] / "shared" / "othello" / "wthor", download_folder("wthor"))


def _costs(name: str, cost: Cost) -> Iterator[Row]:
    yield Row(name, cost.seconds, "s")
    yield Row("the same, CPU time", cost.cpu_seconds, "s")
    yield Row("the same, peak memory", cost.megabytes, "MB")


def measure() -> Iterator[Row]:
    wthor = next((folder for folder in FOLDERS if folder.is_dir()), None)
    if wthor is None:
        print("  skipped: run `sparring download wthor` first")
        return
    reads = [run_command("records", "othello", wthor) for _ in range(4)]
    for count in ("games", "moves", "unfinished", "rejected"):
        yield Row(f"WTHOR, {count}", reads[0].result[count], "")
    warm = sorted(reads[1:], key=lambda cost: cost.seconds)[1]
    yield from _costs("warm `sparring records`", warm)
    with tempfile.TemporaryDirectory() as folder:
        fit = ("fit", "othello", wthor, "--model=ntuple")
        run_command(*fit, "--years=1980", f"--out={folder}/warm-up")
        cost = run_command(*fit, f"--out={folder}/model")
    yield from _costs("`sparring fit --model ntuple`", cost)
