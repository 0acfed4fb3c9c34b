"""Random recorded games, and a comparison of two sets of them."""

import numpy as np

from sparring.records.records import join_records
from sparring.records.single_game import record_game


def random_records(game, seed, *, skipped=0, plies=10_000, players=("Ann", "Bo"), games=1):
    """Games of random moves, each without its first `skipped` plies and cut after `plies` more."""
    generator, parts = np.random.default_rng(seed), []
    for _ in range(games):
        positions, rolls = [game.start()], []
        while game.outcome(positions[-1]) is None and len(rolls) < skipped + plies:
            chances = game.chances(positions[-1])
            rolls.append(int(generator.choice(len(chances), p=chances)))
            positions.append(generator.choice(game.children(positions[-1], rolls[-1])))
        first = min(skipped, len(rolls))
        parts.append(record_game(game, positions[first:], rolls[first:], players=players))
    return join_records(parts)


def assert_same_games(found, expected, *also):
    assert found.rejections == ()
    for name in ("starts", "lengths", "rolls", "choices", "results", *also):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), name)
