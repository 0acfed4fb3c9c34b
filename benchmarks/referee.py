"""Two Sparring engines, started with an empty cache, under a referee that keeps cutegames' clock.

    python -m benchmarks.referee [GAME PLAYER PLAYER] [--games 200] [--movetime MS | --clock MS+MS]

The order of commands and the rules for a forfeit are those of `src/match/play.cpp` in
kz04px/cutegames. A busy machine delays any engine, so on Linux a late move comes with the time
that its engine waited for a core.
"""

import argparse
import contextlib
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from sparring.outside.engines.process import EngineProcess
from sparring.outside.engines.ugi import position_command

GRACE_MS = 10
"""How far beyond `movetime` cutegames lets a move go, by default."""
_PATIENCE_SECONDS = 3600


class Engine:
    def __init__(self, game: str, player: str, cache: str) -> None:
        command = sys.executable, "-m", "sparring", "engine", game, player
        self.process = EngineProcess(command, _PATIENCE_SECONDS, {"SPARRING_CACHE": cache})
        self.ask("ugi", "ugiok")

    def ask(self, command: str, answer: str) -> str:
        self.process.send(command)
        return self.process.expect(re.compile(rf"{answer}\b ?(\S*)"))[1]

    def query(self, moves: list[str], question: str) -> bool:
        self.ask("isready", "readyok")
        self.process.send(position_command("startpos", moves))
        return {"true": True, "false": False}[self.ask(f"query {question}", "response")]

    def waited_ms(self) -> float:
        """For a core, so far and summed over its threads."""
        files = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(file.read_text().split()[1]) for file in files) / 1e6


def play(engines: list[Engine], movetime: int, clock: str | None, times: list[int]) -> str | None:
    """One game, whose moves' milliseconds are added to `times`. Gives the forfeit, if any."""
    for engine in engines:
        engine.ask("isready", "readyok")
        engine.process.send("uginewgame")
    main, increment = map(int, (clock or "0+0").split("+"))
    moves, left = [], [main, main]
    while True:
        engine = engines[side := 0 if engines[0].query(moves, "p1turn") else 1]
        if engine.query(moves, "gameover"):
            return None
        on_clock = f"p1time {left[0]} p2time {left[1]} p1inc {increment} p2inc {increment}"
        waited, started = engine.waited_ms(), time.perf_counter()
        moves.append(engine.ask(f"go {on_clock if clock else f'movetime {movetime}'}", "bestmove"))
        times.append(taken := int(1000 * (time.perf_counter() - started)))
        if taken >= left[side] if clock else taken > movetime + GRACE_MS:
            waited = engine.waited_ms() - waited
            return f"move {len(moves)} took {taken} ms, of which {waited:.0f} waiting for a core"
        left[side] += increment - taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["othello", "best@4", "random"])
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--movetime", type=int, default=20, help="in ms")
    parser.add_argument("--clock", help="MAIN+INCREMENT in ms, in place of a movetime")
    given, times, forfeits = parser.parse_args(), [], 0
    game, *players = given.names
    with tempfile.TemporaryDirectory() as cache, contextlib.ExitStack() as stops:
        engines = [Engine(game, player, cache) for player in players]
        for engine in engines:
            stops.callback(engine.process.stop, "quit")
        for number in range(1, given.games + 1):
            if forfeit := play(engines, given.movetime, given.clock, times):
                forfeits += 1
                print(f"Game {number} is forfeited: {forfeit}", flush=True)
            engines.reverse()
    print(
        f"{forfeits} forfeits in {given.games} games. Of {len(times):,} moves, the first took "
        f"{times[0]} ms, 99% at most {np.percentile(times, 99):.0f}, and the slowest {max(times)}"
    )


if __name__ == "__main__":
    main()
