"""One run's self-play on two Dask workers on loopback, which share the cores with all the rest."""

import pickle
import time
from collections.abc import Iterator
from pathlib import Path

from distributed import Client, LocalCluster

from benchmarks.suites.td import CONNECT_FOUR, gain, learner_for
from benchmarks.timing import ROUNDS, Row
from sparring.cluster.self_play import play_on_cluster
from sparring.progress import silent

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = {
    "Backgammon network": ("backgammon", {"lag": 1000}, 8000),
    "Connect Four n-tuples": (
        CONNECT_FOUR,
        {"model": "ntuple", "lag": 3000, "random_opening": 6},
        48_000,
    ),
    "Minichess network, with captures": (
        EXAMPLES / "minichess.py",
        {"captures": True, "random_opening": 6},
        2000,
    ),
}


def _rows(client: Client, label: str, name: str | Path, settings: dict, games: int) -> list[Row]:
    here, far = (learner_for(name, "td", settings, 1) for _ in range(2))
    play_on_cluster(client, far, silent)
    own, size, lag = 0.0, far.settings.batch, far.settings.lag
    advance = far.advance

    def timed(*work: object) -> None:
        nonlocal own
        started = time.process_time()
        advance(*work)
        own += time.process_time() - started

    far.advance = timed
    one, two = gain(label, (here, far), games)
    batches, theirs = (ROUNDS + 2) * games / size, far.remote.cpu_seconds
    sent = 2 * 4 * far.task.architecture.n_weights * size / lag
    received = len(pickle.dumps(far.self_play.played.packed(slice(size))))
    return [
        Row(f"{label}, two Dask workers", two, "games/s", "one thread", one),
        Row("  weights sent for each batch", sent / 1000, "kB"),
        Row("  games received for each batch", received / 1000, "kB"),
        Row("  the coordinator's CPU time for each batch", 1000 * own / batches, "ms"),
        Row("  workers that one coordinating core keeps busy", theirs / own, ""),
    ]


def measure() -> Iterator[Row]:
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster.scheduler_address, set_as_default=False) as client,
    ):
        for label, case in CASES.items():
            yield from _rows(client, label, *case)
