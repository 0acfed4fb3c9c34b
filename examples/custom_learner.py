"""A learner of your own: an evolution strategy in which mutants play each other.

python examples/custom_learner.py GAME RUN [GENERATIONS]
"""

import sys

import numpy as np
from pydantic import Field

import sparring


class StrategySettings(sparring.Settings):
    mutants: int = Field(16, ge=2, le=1000)
    sigma: float = Field(0.1, gt=0)


class Strategy(sparring.Learner):
    method = "strategy"
    default_steps = 300
    settings_class = StrategySettings

    def start(self):
        # Checkpoints store these arrays, so nothing else may be carried between generations.
        return {"mean": self.task.initial_weights(), "best_score": np.zeros(1)}

    def advance(self, state, steps):
        task, settings, games = self.task, self.settings, 0
        for generation in steps:
            shape = settings.mutants, len(state["mean"])
            noise = task.generator("noise", generation).normal(0, settings.sigma, shape)
            mutants = state["mean"] + noise
            scores = task.play(mutants, mutants, key=task.key("games", generation))
            fitness = scores.mean(axis=1)
            better_half = np.argsort(fitness, kind="stable")[settings.mutants // 2 :]
            state["mean"][:] = mutants[better_half].mean(axis=0)
            state["best_score"][0] = fitness.max()
            games += 2 * scores.size
        return games

    def champion(self, state):
        return state["mean"]

    def measure(self, state):
        return {"best_score": float(state["best_score"][0])}


if __name__ == "__main__":
    game, out, *rest = sys.argv[1:]
    sparring.train(game, Strategy, out=out, generations=int(rest[0]) if rest else None)
    result = sparring.match(game, out, "random", games=2000)
    low, high = result.interval
    print(f"{result.score:.1%} ({low:.1%} to {high:.1%}) against random in {result.games:,} games")
