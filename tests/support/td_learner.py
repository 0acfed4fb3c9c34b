"""A TD learner that a test steps by hand."""

import dataclasses

import numpy as np

import sparring
from sparring.catalog.tasks import plan_task
from sparring.learn.methods import td


def learner(game, *, workers=1, **settings):
    """One that starts from random weights, so that every gradient is at work. It has no lag."""
    game = sparring.load_game(game)
    settings = {"lag": 0, **settings, "benchmark": "random"}
    task, chosen, _ = plan_task(game, td.TD, settings, 3, workers)
    weights = np.random.default_rng(0).normal(0, 0.1, task.architecture.n_weights)
    start = sparring.Model(game, task.architecture, weights)
    return td.TD(dataclasses.replace(task, start=start), chosen)


def last_games(learner, rows=slice(None)):
    """For each game of the last batch: (position, chosen child, played child) at each ply."""
    batch = learner.self_play.played
    tables = batch.positions[rows], batch.preferred[rows], batch.was_random[rows], batch.plies[rows]
    return [
        [(line[n], chosen[n] if random[n] else line[n + 1], line[n + 1]) for n in range(plies)]
        for line, chosen, random, plies in zip(*tables, strict=True)
    ]
