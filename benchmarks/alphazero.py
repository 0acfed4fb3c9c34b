"""`alphazero` beside `sparring train GAME` with no method, which is TD, at equal CPU time.

    python -m benchmarks.alphazero FOLDER [GAME…]

It keeps each run and each result in FOLDER, so the same command goes on after a stop.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import sparring
from benchmarks.automatic import MATCH_SEED, SEEDS, Figures, game_named, kept, scored
from benchmarks.commands import run_command

GAMES_OF_ALPHAZERO = {"connect_four": 200_000, "hex": 20_000}
"""About two minutes of each."""
SEARCH, YARDSTICK, MATCH_GAMES = "@mcts:100", "mcts:1000", 200


def _trained(game: str, run: Path, seed: int, *options: str) -> Figures:
    cost = run_command("train", game, *options, "--workers=1", f"--seed={seed}", f"--out={run}")
    return {"games": cost.result["steps"], "seconds": cost.result["cpu_seconds"]}


def _measures(name: str, seed: int, folder: Path) -> Iterator[tuple[str, Callable[[], Figures]]]:
    game, games = game_named(name), GAMES_OF_ALPHAZERO[name]
    zero, td = folder / f"{name}-{seed}-alphazero", folder / f"{name}-{seed}-td"
    schedule = f"--games={games}", f"--learning-rate=0:0.005,{games}:0.0002"
    yield "alphazero", lambda: _trained(game, zero, seed, "alphazero", *schedule)

    minutes = sparring.open_run(zero).metrics["cpu_seconds"][-1] / 60
    yield "td", lambda: _trained(game, td, seed, f"--minutes={minutes:.2f}")

    def score(player: Path) -> Figures:
        players = f"{player}{SEARCH}", YARDSTICK
        options = {"games": MATCH_GAMES, "seed": MATCH_SEED + seed, "workers": 1}
        return scored(sparring.match(game, *players, **options))

    yield "alphazero against mcts", lambda: score(zero)
    yield "td against mcts", lambda: score(td)


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names or GAMES_OF_ALPHAZERO:
        for seed in SEEDS:
            for label, measure in _measures(name, seed, folder):
                figures = kept(folder / f"{name}-{seed} {label}.json", measure)
                print(f"{name}, seed {seed}, {label}: {figures}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
