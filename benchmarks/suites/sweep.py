"""A sweep of 24 runs on one worker and on two, here and on a Dask cluster on loopback."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from distributed import LocalCluster

from benchmarks.commands import Cost, run_command
from benchmarks.timing import Row

RUNS = 24
SWEEP = """
game = "backgammon"
method = "hill-climb"
seeds = "1-{seeds}"
[settings]
generations = {generations}
sigma = [0.02, 0.05, 0.1, 0.2]
blend = [0.05, 0.1]
"""


def _sweep(generations: int, *options: object, seeds: int = 3) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.toml").write_text(SWEEP.format(generations=generations, seeds=seeds))
        return run_command("sweep", f"{folder}/sweep.toml", f"--out={folder}/out", *options)


def measure() -> Iterator[Row]:
    _sweep(1)
    one, two = (_sweep(10_000, "--workers", workers) for workers in (1, 2))
    per_minute = 60 * RUNS / one.seconds
    yield Row("two workers", 60 * RUNS / two.seconds, "runs/min", "one worker", per_minute)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        on_dask = ("--scheduler", cluster.scheduler_address)
        _sweep(1, *on_dask)
        far = _sweep(10_000, *on_dask)
        doubled = _sweep(10_000, *on_dask, seeds=6)
    yield Row("two Dask workers", 60 * RUNS / far.seconds, "runs/min", "one worker", per_minute)
    yield Row(
        "the driver's CPU time for a run on Dask",
        1000 * (doubled.cpu_seconds - far.cpu_seconds) / RUNS,
        "ms",
    )
    hashes = {tuple(run["weights_sha256"] for run in c.result["runs"]) for c in (one, two, far)}
    yield Row("different lists of weights_sha256, of 3", len(hashes), "")
