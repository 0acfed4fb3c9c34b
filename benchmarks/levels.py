"""Each level against the one below, and `beginner` against `random`.

    python -m benchmarks.levels [--games N] [--seed N] [GAME=PLAYER ...]

The aim is a score of 65% to 90% at every step from `easy` up.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import sparring
from sparring.search.levels import LEVELS
from sparring.wording import share

EXAMPLES = Path(__file__).parents[1] / "examples"
UNTRAINED = ("connect_four", "hex", "kalah", "breakthrough")
CASES = ["othello=best", "backgammon=best", *(f"{EXAMPLES / name}.py=mcts" for name in UNTRAINED)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="GAME=PLAYER")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2718)
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args()
    print(f"| Game | Player | {' | '.join(LEVELS)} |")
    for case in asked.cases:
        name, _, player = case.rpartition("=")
        game, scores = sparring.load_game(name), []
        source = sparring.load_player(game, player)
        levels = [sparring.load_player(game, source, depth=level) for level in LEVELS]
        for weaker, stronger in pairwise(["random", *levels]):
            result = sparring.match(
                game, stronger, weaker, games=asked.games, seed=asked.seed, workers=asked.workers
            )
            scores.append(share(result.score, result.interval))
        print(f"| {game.name} | {player} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
