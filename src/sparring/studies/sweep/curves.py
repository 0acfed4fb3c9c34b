"""A run's learning curve: some of its champions, each rated against an opponent of the sweep."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sparring.catalog.named_files import Files
from sparring.games.domain import Domain
from sparring.progress import Progress
from sparring.runs.folder import champion_path, open_run
from sparring.studies.runner import Rating

POINTS = 10
"""The points on a curve before the final player's. Together they play as many games as it does."""
_LEAST_GAMES = 20


@dataclass(frozen=True)
class Curve:
    """The cost of learning up to each champion, and its score."""

    games: list[int]
    cpu_seconds: list[float]
    scores: list[float]


@dataclass(frozen=True)
class CurveRating:
    """A shorter form of the `final` player's match, played by each of some earlier champions."""

    final: Rating
    champions: dict[str, tuple[int, float]]
    """Each champion's training games and CPU seconds, by its name among the `files`."""
    files: Files = field(default_factory=dict)

    @classmethod
    def of(cls, final: Rating, folder: Path) -> "CurveRating":
        run = open_run(folder)
        steps = run.champion_steps[:-1]
        rows = np.unique(np.linspace(0, len(steps), POINTS, endpoint=False).astype(int)).tolist()
        games, seconds = run.metrics["games"], run.metrics["cpu_seconds"]
        paths = {f"<champion {row}>": champion_path(folder, steps[row]) for row in rows}
        costs = [(int(games[row]), float(seconds[row])) for row in rows]
        files = {name: path for name, path in final.files.items() if name != final.player}
        return cls(replace(final, files={}), dict(zip(paths, costs, strict=True)), files | paths)

    def run(self, game: Domain, progress: Progress) -> Curve:
        whole = self.final.options["games"]
        options = {**self.final.options, "games": min(whole, max(_LEAST_GAMES, whole // POINTS))}
        shorter = replace(self.final, options=options, files=self.files)
        matches = [replace(shorter, player=name).run(game, progress) for name in self.champions]
        games, seconds = zip(*self.champions.values(), strict=True)
        return Curve(list(games), list(seconds), [match.score for match in matches])
