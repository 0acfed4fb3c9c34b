"""Reading large transcript files, and refusing texts that repeat one fragment over and over."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import sparring
from benchmarks.commands import run_command, run_program
from benchmarks.timing import Row
from sparring.games.game import Game
from sparring.records.pasted import parse_pasted

_LOAD = "import sparring, sys; sparring.load_records('othello', sys.argv[1]); print({})"
_PASTE = 1_000_000
"""Characters: the most that the browser sends."""
_REPEATED = {
    # What a text begins with, and the fragments that are each tried after it.
    "othello": {
        "": ["f5", "f5\n", "a1\n", "f5\nd6\n", "1. ", "{", "-", "x", "x ", " ", "\n", "word\n"],
        "-" * 27 + "OX------XO" + "-" * 27 + " X": ["; +2", "; f5:+2", "; note", " "],
        '[Event "?"]\n': ['[Event "', "[a „]", "\\[a '", "[", "{\n", "(", "()", "1-0 ", '[A "1"]'],
        "(;GM[Othello]": ["(;", ";)", "B[", "B[f5]", "word ", "(;BO[8 x];)"],
        "(;GM[2]": ["(;", "(;a[", "(;a[]a[]a[]", ";B[f5]", "AB[a1:h8]", ")(;W[]"],
        "id,moves\n1,f5\n": ['"', ",", '1,"\n', "1,a1\n", "moves,"],
    },
    "backgammon": {
        "": ["31: ", "1) 31: 8/5\n", "Game 1\n", "a : 0 ", '; [a "', "8/5", "XGID=", " ", "A"],
        "Position ID: 4HPwATDgc/ABMA\n": [" ", "\n", "+13-14-15-\n", "4HPwATDgc/ABMA\n"],
        "(;GM[6]": ["(", "(;W[", ";W[31hefe]", "(;GM[6]", "C[\\", "AW[a:y]", "a", "a ", ")(;W[]"],
        '{"format": "sparring-games"': ["[", '{"a":', "\n{"],
    },
}


def _transcripts(folder: Path) -> Iterator[Row]:
    sample = folder / "sample.txt"
    sparring.match("othello", "random", "random", games=2000, workers=1, save=sample)
    games, seconds = sample.read_bytes(), {}
    run_command("records", "othello", sample)
    for megabytes in (10, 100):
        (file := folder / "games.txt").write_bytes(games * round(megabytes * 1e6 / len(games)))
        costs = {
            "`sparring records`": run_command("records", "othello", file),
            "`load_records`": run_program(sys.executable, "-c", _LOAD, file),
        }
        for name, cost in costs.items():
            yield Row(f"{name}, {megabytes} MB of transcripts, CPU time", cost.cpu_seconds, "s")
            yield Row("the same, peak memory", cost.megabytes, "MB")
            if name in seconds:
                yield Row(
                    "the same, time over that of 10 MB", cost.cpu_seconds / seconds[name], "×"
                )
            seconds[name] = cost.cpu_seconds


def _seconds(game: Game, start: str, fragment: str, size: int) -> float:
    text, started = start + fragment * (size // len(fragment)), time.process_time()
    with contextlib.suppress(sparring.InputError):
        parse_pasted(game, text)
    return time.process_time() - started


def _repeats() -> Iterator[Row]:
    games = {name: sparring.load_game(name) for name in _REPEATED}
    tags = _seconds(games["othello"], "", '[Event "', 800_000)
    yield Row('refusing `[Event "` 100,000 times over', tags, "s")
    times = {
        f"{start[:12] + fragment!r}": [
            _seconds(games[name], start, fragment, size) for size in (_PASTE // 4, _PASTE)
        ]
        for name, starts in _REPEATED.items()
        for start, fragments in starts.items()
        for fragment in fragments
    }
    slowest = max(times, key=lambda text: times[text][1])
    yield Row(
        f"slowest of {len(times)} repetitive pastes of 1 MB, {slowest}", times[slowest][1], "s"
    )
    # Times that are too short to compare are rounded up.
    growth = max(whole / max(quarter, 0.02) for quarter, whole in times.values())
    yield Row("most growth in time for 4 times the text (16 if quadratic)", growth, "×")


def measure() -> Iterator[Row]:
    yield from _repeats()
    with tempfile.TemporaryDirectory() as folder:
        yield from _transcripts(Path(folder))
