"""Where the time goes: `python -m benchmarks.shares [WORK…]`. It needs Linux's `perf`."""

import bisect
import collections
import gc
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sparring
from sparring.kernel.compile import Kernel

CPU_SECONDS, SHOWN = 4, 7
Work = Callable[[Path], object]


def _train(game: str, method: str, **options: int) -> Work:
    def work(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as out:
            sparring.train(game, method, out=out, workers=1, **options)

    return work


def _match(game: str, a: str, b: str, games: int) -> Work:
    return lambda folder: sparring.match(game, a, b, games=games, random_plies=4, workers=1)


def _self_play(folder: Path) -> None:
    run = sparring.train("backgammon", "hill-climb", out=folder / "run", generations=10_000).run
    sparring.match("backgammon", run, run, games=20_000, workers=1)


WORKS = {
    "self-play": _self_play,
    "hill-climb": _train("backgammon", "hill-climb", generations=20_000),
    "td": _train("backgammon", "td", games=10_000),
    "best": _match("backgammon", "best", "best", 5000),
    "search": _match("othello", "discs@6", "random", 1000),
    "ntuple": _match("othello", "best", "best", 20_000),
}


def _sample(work: Work, folder: Path) -> list[list[str]]:
    """The address and the library of the running instruction, a thousand times a second."""
    work(folder)
    data = folder / "perf.data"
    record = [
        "perf",
        "record",
        "-qe",
        "cpu-clock",
        "-F",
        "1000",
        "-o",
        data,
        "-p",
        str(os.getpid()),
    ]
    with subprocess.Popen(record) as perf:
        started = time.process_time()
        while time.process_time() - started < CPU_SECONDS:
            work(folder)
        perf.send_signal(signal.SIGINT)
    script = subprocess.run(["perf", "script", "-i", data, "-F", "ip,dso"], capture_output=True)
    return [line.split(maxsplit=1) for line in script.stdout.decode().splitlines()]


def shares(work: Work) -> list[tuple[str, float]]:
    """An address in no library belongs to the kernel that starts last before it."""
    with tempfile.TemporaryDirectory() as folder:
        samples = _sample(work, Path(folder))
    kernels = (found for found in gc.get_objects() if type(found) is Kernel and found.overloads)
    names = {k.address(): f"{k.py_func.__module__}.{k.py_func.__name__}" for k in kernels}
    starts, counts = sorted(names), collections.Counter()
    for address, library in samples:
        is_ours = "/perf-" in library or "anon" in library
        start = starts[bisect.bisect(starts, int(address, 16)) - 1]
        counts[names[start] if is_ours else Path(library.strip("() ")).name] += 1
    return [(name, count / len(samples)) for name, count in counts.most_common(SHOWN)]


for title in sys.argv[1:] or WORKS:
    print(title)
    for name, share in shares(WORKS[title]):
        print(f"  {share:4.0%}  {name.removeprefix('sparring.')}")
