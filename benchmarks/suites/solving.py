"""`solve` beside OpenSpiel's `alpha_beta_search` and `value_iteration`, which are Python over C++.

`python -m benchmarks.suites.solving known` checks the published values, and `… pons GUIDE 50`
counts how many of 50 positions from each of Pons' sets are solved in a second each.
"""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import sparring
from benchmarks.solved import EXAMPLE, FOLDER
from benchmarks.timing import Row, rates
from sparring.games.past import line_of
from sparring.records.pasted import pasted_line
from sparring.solving.solver import GIGABYTE, Attempt, graph_from

PIG, KALAH = EXAMPLE.with_name("pig.py"), Path(__file__).parents[1] / "games" / "kalah_sizes.py"
KNOWN = {
    **{f"{EXAMPLE}:columns={c},rows={r}": 0 for c, r in ((4, 4), (5, 4), (5, 5), (6, 5))},
    f"{EXAMPLE}:columns=6,rows=4": -1,
    f"{KALAH}:pits=4,seeds=3": 6,
    f"{KALAH}:pits=5,seeds=2": 2,
    str(PIG): 0.0612,
}
"""From John Tromp's table, plain minimax, and Neller and Presser (2004)."""
REACHABLE = {(4, 4): 161_029, (5, 4): 3_945_711, (5, 5): 69_763_700}


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _beside(name: str, game: str, peer: str, theirs: Callable[[], float]) -> Row:
    loaded = sparring.load_game(game)
    solution = sparring.solve(loaded)
    seconds = 1 / rates(lambda: sparring.solve(loaded).solved)[0]
    value, their_seconds = _timed(theirs)
    if abs(value - solution.value) > 1e-6:
        raise RuntimeError(f"{name}: {solution.value} is not OpenSpiel's {value}")
    return Row(name, 60 / seconds, "a minute", peer, 60 / their_seconds)


def measure() -> Iterator[Row]:
    # `value_iteration` imports a solver of linear programs, which only simultaneous moves need.
    unused = "open_spiel.python.algorithms.lp_solver"
    sys.modules.setdefault(unused, ModuleType(unused))
    import pyspiel
    from open_spiel.python.algorithms.minimax import alpha_beta_search
    from open_spiel.python.algorithms.value_iteration import value_iteration

    def searched(game: Any) -> float:
        return alpha_beta_search(game)[0]

    def iterated(game: Any) -> float:
        values, state = value_iteration(game, -1, 1e-9, cyclic_game=True), game.new_initial_state()
        return values[str(state)]

    for name, ours, theirs, method in (
        ("Tic-tac-toe", "tic-tac-toe", "tic_tac_toe", searched),
        *((f"Connect Four, {size}", f"{EXAMPLE}:{size}", f"connect_four({size})", searched)
          for size in ("columns=4,rows=4", "columns=5,rows=4")),
        ("Tic-tac-toe", "tic-tac-toe", "tic_tac_toe", iterated),
        ("Pig to 20", f"{PIG}:goal=20", "pig(winscore=20)", iterated),
    ):  # fmt: skip
        peer = "alpha_beta_search" if method is searched else "value_iteration"
        yield _beside(name, ours, peer, lambda m=method, t=theirs: m(pyspiel.load_game(t)))


def known() -> None:
    for game, value in KNOWN.items():
        found = sparring.solve(game)
        verdict = "right" if found.solved and round(found.value, 4) == value else "WRONG"
        print(f"{Path(game).name}: {found.value}, {verdict}, {found.cpu_seconds:.1f} s", flush=True)
    for (columns, rows), count in REACHABLE.items():
        game, started = sparring.load_game(EXAMPLE, columns=columns, rows=rows), time.process_time()
        graph = graph_from(game, game.start()[None], 5 * GIGABYTE)
        graph.walk(count + 1, 3600)
        seconds = time.process_time() - started
        print(f"{columns} × {rows}: {len(graph):,} of {count:,} positions, {seconds:.1f} s")


def pons(guide: str, count: str = "1000") -> None:
    """The position's own value, and not every move's. `guide` is a model, or `none`."""
    game = sparring.load_game(EXAMPLE)
    scorer = None if guide == "none" else sparring.load_player(game, guide).new_scorer()
    sparring.solve(game, "4455", minutes=0.001)
    for path in sorted(FOLDER.glob("*.txt")):
        lines, solved = path.read_text().splitlines()[: int(count)], 0
        for played, *scores in map(str.split, lines):
            line, _ = pasted_line(game, played)
            deadline = time.process_time() + 1
            attempt = Attempt(game, line[-1], line_of(line))
            attempt.searches.guide = scorer
            for _ in attempt.spells():
                if attempt.value.is_exact or time.process_time() > deadline:
                    break
            best = max(int(score) for score in scores if score != "x")
            if not attempt.value.least <= (best > 0) - (best < 0) <= attempt.value.most:
                raise RuntimeError(f"{played}: {attempt.value} is wrong")
            solved += attempt.value.is_exact and time.process_time() <= deadline
        print(f"{path.stem}: {solved} of {len(lines)}", flush=True)


if __name__ == "__main__":
    {"known": known, "pons": pons}[sys.argv[1]](*sys.argv[2:])
