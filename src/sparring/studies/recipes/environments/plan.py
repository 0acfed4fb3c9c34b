"""The environments of the study, and the training in each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sparring.catalog.games import GameLike
from sparring.games.domain import Domain
from sparring.progress import Progress
from sparring.runs.folder import Run, open_run
from sparring.studies.examples import example_game
from sparring.studies.reproduce import Request


@dataclass(frozen=True)
class Plan:
    seeds: int
    generations: int
    rating_games: int
    diagnosis_games: int
    profile_games: int


FULL = Plan(5, 50_000, rating_games=2000, diagnosis_games=200, profile_games=1000)
QUICK = Plan(3, 15_000, rating_games=500, diagnosis_games=40, profile_games=500)


@dataclass(frozen=True)
class Environment:
    name: str
    game: GameLike
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of both `train` and `profile`."""
    varies: str | None = None
    """The environment from which it differs in one thing only."""

    def options_for(self, seed_number: int) -> dict[str, Any]:
        """Each seed gets other frozen dice, so that no one sequence decides the result."""
        frozen = {"frozen_dice": seed_number} if "frozen_dice" in self.options else {}
        return {"epsilon": 0, **self.options, **frozen}


ENVIRONMENTS = (
    Environment("backgammon", "backgammon"),
    Environment("backgammon, frozen dice", "backgammon", {"frozen_dice": 0}, "backgammon"),
    Environment("Othello", "othello"),
    Environment("Othello, ε-moves", "othello", {"epsilon": 0.1}, "Othello"),
    Environment("Othello, random openings", "othello", {"random_plies": 8}, "Othello"),
    Environment("tic-tac-toe", "tic-tac-toe"),
    Environment("Connect Four", example_game("connect_four")),
    Environment("cube", "cube"),
    Environment("cube on a grid", "cube:grid=8", varies="cube"),
)


def train_seed(
    request: Request,
    plan: Plan,
    environment: Environment,
    game: Domain,
    number: int,
    progress: Progress,
) -> Run:
    """Hill-climbing as in the paper. All environments share their training seeds."""
    seed = request.seed_for("train", number)
    words = "".join(c if c.isascii() and c.isalpha() else " " for c in environment.name).split()
    folder = request.out / "runs" / f"{'-'.join(words).lower()}-{plan.generations}-seed{seed}"
    request.train(
        game,
        "hill-climb",
        out=folder,
        generations=plan.generations,
        seed=seed,
        progress=progress,
        **environment.options_for(number),
    )
    return open_run(folder)
