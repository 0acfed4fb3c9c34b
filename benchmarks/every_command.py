"""Times each command and its Python function, on a small game file and a large one.

    python -m benchmarks.every_command [COMMAND…] [--warm]

Times are by the clock, on one core. A cold command starts with an empty cache of compiled code.
`download` is left out, since its time is the network's.
"""

import argparse
import contextlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sparring
from benchmarks.yardsticks import OWN

SMALL, LARGE = str(OWN / "domineering.py"), str(OWN / "gomoku.py")
OUT, RUN, RECORDS, SWEEP = "out", "run", "games.jsonl", "sweep.toml"
_UGI = "ugi\nisready\nposition startpos\ngo nodes 100\nisready\nquit\n"
Call = tuple[list[Any], dict[str, Any]]


class _ServingError(Exception):
    """Ends `play` once it has an address."""


def _play(game: str, players: list[str]) -> None:
    def announce(*_: object) -> None:
        raise _ServingError

    with contextlib.suppress(_ServingError):
        sparring.play(game, players, open_browser=False, announce=announce)


FUNCTIONS: dict[str, Callable] = {
    "carry-over": sparring.carry_over,
    "diagnose": sparring.diagnose_run,
    "report": sparring.write_run_report,
    "records": sparring.summarise_records,
    "engine": lambda *args: sparring.serve_engine(*args, io.StringIO(_UGI), io.StringIO()),
    "play": _play,
}


def calls(game: str) -> dict[str, Call]:
    """Each command's arguments and options. Those with `minutes` are given 12 seconds."""
    timed, is_small = {"minutes": 0.2, "out": OUT}, game == SMALL
    return {
        "check": ([game], {}),
        "train": ([game], timed),
        "play": ([game, [RUN]], {}),
        "match": ([game, RUN, "random"], {}),
        "diagnose": ([RUN], {"game": game}),
        "carry-over": ([RUN, game, game], {"out": OUT}),
        "fit": ([game, [RECORDS]], {"out": OUT}),
        "exact": ([game, RUN] if is_small else ["tic-tac-toe", "random"], {}),
        "exploit": ([game, RUN], timed),
        "knowledge": ([game, [RUN]], {}),
        "tournament": ([game, [RUN, "random", "mcts:10"]], {"games": 20}),
        "playtest": ([game], timed),
        "profile": ([game], {}),
        "report": ([RUN], {"game": game, "out": OUT}),
        "reversibility": ([game, "random"], {"every": 20, "positions": 20, "games": 1000}),
        "solve": ([game], {"minutes": 0.2}),
        "analyse": ([game, ["two.jsonl"]], {"player": RUN}),
        "engine": ([game, RUN], {}),
        "moves": ([game], {"player": f"{RUN}@1000n"}),
        "reproduce": (["hc-gammon" if is_small else "detectors"], {"quick": True, "out": OUT}),
        "sweep": ([SWEEP], {"out": OUT}),
        "export": ([RUN], {"game": game, "out": f"{OUT}.mjs"}),
        "records": ([game, [RECORDS]], {}),
    }


def _prepare(game: str) -> None:
    """The run has 2,000 games, and there are as many records."""
    sparring.train(game, "td", games=2000, sample_every=200, benchmark="random", out=RUN)
    sparring.match(game, RUN, "random", games=2000, save=RECORDS)
    sparring.match(game, RUN, "random", games=2, save="two.jsonl")
    Path(SWEEP).write_text(
        f'game = "{game}"\nmethod = "td"\nseeds = "1-3"\nopponents = ["random"]\n'
        "[settings]\ngames = 200\n"
    )


def _run_command(name: str, call: Call, *, is_cold: bool) -> None:
    words = [word for each in call[0] for word in (each if isinstance(each, list) else [each])]
    words += [f"--{key}" + f"={value}" * (value is not True) for key, value in call[1].items()]
    command = [sys.executable, "-m", "sparring", name, *words, *["--no-browser"] * (name == "play")]
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | ({"SPARRING_CACHE": empty} if is_cold else {})
        if name == "play":
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
                server.stdout.readline()
                server.terminate()
        elif (ended := _ended(command, environment)).returncode:
            raise RuntimeError(ended.stderr)


def _ended(command: list[str], environment: dict[str, str]) -> subprocess.CompletedProcess:
    return subprocess.run(command, env=environment, input=_UGI, capture_output=True, text=True)


def _seconds(work: Callable, *args: Any, **options: Any) -> str:
    shutil.rmtree(OUT, ignore_errors=True)
    for file in Path().glob(f"{OUT}*"):
        file.unlink()
    started = time.perf_counter()
    work(*args, **options)
    return f"{time.perf_counter() - started:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="COMMAND")
    parser.add_argument("--warm", action="store_true", help="leave out the cold commands")
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore")
    for game in (SMALL, LARGE):
        print(f"{Path(game).stem}: seconds for the command, cold and warm, and for the function")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            _prepare(game)
            for name in given.names or calls(game):
                call = calls(game)[name]
                cold = "" if given.warm else _seconds(_run_command, name, call, is_cold=True)
                function = FUNCTIONS.get(name) or getattr(sparring, name)
                if game == SMALL:  # so that its kernels are in the usual cache, and loaded
                    _seconds(function, *call[0], **call[1])
                called = _seconds(function, *call[0], **call[1])
                warm = _seconds(_run_command, name, call, is_cold=False)
                print(f"| `{name}` | {cold} | {warm} | {called} |", flush=True)


if __name__ == "__main__":
    main()
