"""A TD learner that a test steps by hand."""

import dataclasses

import numpy as np

import sparring
from sparring.api.train import plan_task
from sparring.learn.methods import td


def learner(game, *, workers=1, **settings):
    """One that starts from random weights, so that every gradient is at work."""
    game = sparring.load_game(game)
    task, chosen, _ = plan_task(game, td.TD, {**settings, "benchmark": "random"}, 3, workers)
    weights = np.random.default_rng(0).normal(0, 0.1, task.architecture.n_weights)
    start = sparring.Model(game, task.architecture, weights)
    return td.TD(dataclasses.replace(task, start=start), chosen)


def last_games(learner):
    """For each game of the last batch: (position, chosen child, played child) at each ply."""
    batch = learner._self_play.played
    tables = batch.positions, batch.preferred, batch.was_random, batch.plies
    return [
        [(line[n], chosen[n] if random[n] else line[n + 1], line[n + 1]) for n in range(plies)]
        for line, chosen, random, plies in zip(*tables, strict=True)
    ]
