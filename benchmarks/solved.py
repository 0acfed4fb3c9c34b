"""A Connect Four player's mistakes on Pascal Pons' 6,000 solved positions.

    python -m benchmarks.solved RUN RUN@50ms mcts:1000

A mistake is a move whose exact score has a worse sign than the best one's, as in AlphaZero.jl's
benchmark. A line of the data holds the columns played, from 1, and then each column's score.
"""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import sparring
from sparring.arena.workers import share_work
from sparring.catalog.players import PlayerLike
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.statistics.intervals import rate_interval

EXAMPLE = Path(__file__).parents[1] / "examples" / "connect_four.py"
FOLDER = Path(__file__).parents[2] / "shared" / "games" / "connect-four-solved"


@dataclass(frozen=True, eq=False)
class Problem:
    group: str
    position: Position
    children: Positions
    is_mistake: list[bool]


@dataclass(frozen=True)
class Mistakes:
    count: int
    positions: int
    by_group: dict[str, float]
    cpu_seconds: float

    @property
    def share(self) -> float:
        return self.count / self.positions

    def __str__(self) -> str:
        low, high = rate_interval(self.count, self.positions)
        return (
            f"{self.share:.2%} ({low:.2%} to {high:.2%}) of {self.positions:,} positions, "
            f"{1000 * self.cpu_seconds / self.positions:.2f} CPU ms each"
        )


@functools.cache
def _problems() -> tuple[Game, list[Problem]]:
    game, problems = sparring.load_game(EXAMPLE), []
    if not FOLDER.is_dir():
        raise sparring.InputError(f"the solved positions are not in {FOLDER}")
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text().splitlines():
            columns, *scores = line.split()
            board = [["."] * 7 for _ in range(6)]
            for ply, column in enumerate(columns):
                board[5 - columns[:ply].count(column)][int(column) - 1] = "XO"[ply % 2]
            text = f"{'/'.join(map(''.join, board))} {'XO'[len(columns) % 2]}"
            position = game.parse_position(text)
            signs = np.sign([int(score) for score in scores if score != "x"])
            children = game.children(position)  # from left to right, as the scores are
            problems.append(Problem(path.stem, position, children, (signs < signs.max()).tolist()))
    return game, problems


def mistakes(player: PlayerLike, *, every: int = 1, workers: int = 1) -> Mistakes:
    """Of any player of `EXAMPLE`, on all the positions or on one in `every`."""
    game, problems = _problems()
    loaded, problems = sparring.load_player(game, player), problems[::every]
    wrong, _ = np.zeros(len(problems), bool), loaded.agent

    def work(first: int, last: int) -> None:
        for number, problem in enumerate(problems[first:last], first):
            key = stream_key(0, "solved", number)
            choice = loaded.choose(problem.position, 0, problem.children, key)
            wrong[number] = problem.is_mistake[choice]

    seconds = share_work(work, len(problems), workers)
    groups = np.array([problem.group for problem in problems])
    by_group = {str(group): float(wrong[groups == group].mean()) for group in np.unique(groups)}
    return Mistakes(int(wrong.sum()), len(problems), by_group, seconds)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        found = mistakes(name)
        print(f"{name}: {found}")
        print("  " + ", ".join(f"{group} {share:.1%}" for group, share in found.by_group.items()))
