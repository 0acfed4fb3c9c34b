"""Plays a run's champions against its `landmark_steps`, as in Blair & Pollack's Figure 5(b)."""

from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import benchmark_loop
from sparring.arena.match import MatchResult, play_pairs
from sparring.games.domain import Domain
from sparring.kernel.random import stream_key
from sparring.players.from_model import model_player
from sparring.runs.folder import Run

POINTS = 50


@dataclass(frozen=True)
class Ancestry:
    steps: list[int]
    results: dict[int, list[MatchResult]]
    """For each landmark's step, how the champion at each of `steps` did against it."""


def landmark_steps(run: Run) -> list[int]:
    """The champions nearest to 1%, 10% and all of the run: the paper's 1k, 10k and 100k."""
    steps = np.array(run.champion_steps)
    nearest = (np.abs(steps - share * steps[-1]).argmin() for share in (0.01, 0.1, 1))
    return sorted({int(steps[index]) for index in nearest})


def play_ancestors(run: Run, game: Domain, pairs: int, key: int) -> Ancestry:
    """The landmarks and `POINTS` evenly spread champions play `pairs` against each landmark."""
    sampled, landmarks = run.champion_steps, landmark_steps(run)
    spread = np.linspace(0, len(sampled) - 1, POINTS + 1).round().astype(int)
    steps = sorted({*landmarks, *(sampled[index] for index in spread)})
    loop = benchmark_loop(game)
    opponents = {step: model_player(run.champion(game, step)).agent for step in landmarks}
    results: dict[int, list[MatchResult]] = {landmark: [] for landmark in landmarks}
    for step in steps:
        agent = model_player(run.champion(game, step)).agent
        for landmark, opponent in opponents.items():
            dice = stream_key(key, "ancestors", step, landmark)
            played = play_pairs(loop, agent, opponent, range(pairs), key=dice, workers=1)
            results[landmark].append(played.result())
    return Ancestry(steps, results)
