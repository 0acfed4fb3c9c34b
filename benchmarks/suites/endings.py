"""The Othello solver on the FFO problems 40 to 44, as `moves --player best@60 --top 1` solves them.

`python -m benchmarks.suites.endings 45 49` solves others, which take minutes.
"""

import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import sparring
from benchmarks.timing import Row

PROBLEMS = Path(__file__).parents[3] / "shared" / "othello" / "formats" / "fforum-40-59.obf"


def measure(first: int = 40, last: int = 44) -> Iterator[Row]:
    if not PROBLEMS.is_file():
        print("  skipped: needs the FFO problems in ../shared")
        return
    player = sparring.load_player("othello", "best@60")
    _, lines, nodes, seconds = player.agent, PROBLEMS.read_text().splitlines(), 0, 0.0
    for number in range(first, last + 1):
        line, started = lines[number - 40], time.process_time()
        found = sparring.moves(player.game, line, player=player, top=1)
        took, (best,) = time.process_time() - started, found.moves
        scores = {move.lower(): int(n) for move, n in re.findall(r"(\w\d):([-+]?\d+)", line)}
        if not best.value == scores[best.move] == max(scores.values()):
            raise RuntimeError(f"FFO {number}: {best.move} {best.value:+} is wrong")
        nodes, seconds = nodes + found.nodes, seconds + took
        yield Row(f"FFO {number}, {best.value:+g} in {took:.1f} s", found.nodes / 1e6, "M nodes")
    yield Row(f"all, in {seconds:.1f} CPU seconds", nodes / 1e6, "M nodes")


if __name__ == "__main__":
    for row in measure(*map(int, sys.argv[1:])):
        print(f"{row.name}: {row.ours:,.0f} {row.unit}", flush=True)
