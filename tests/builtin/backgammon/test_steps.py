import itertools

import numpy as np
from support import backgammon_reference as reference

from sparring.builtin.backgammon.board import ROLLS
from sparring.builtin.backgammon.steps import step_graph


def ways(stages, index=-1):
    """Each way through a graph: its (source, die) steps, and the move that it makes."""
    if not stages[index].steps:
        yield (), stages[index].move
    for (source, _, _), die, following in stages[index].steps:
        yield from ((((source, die), *rest), move) for rest, move in ways(stages, following))


def reference_ways(sides, dice):
    """Each way to play on until no die is left that can be played, and where it ends."""
    options = itertools.product(range(1, 26), set(dice))
    steps = {option: after for option in options if (after := reference.step(*sides, *option))}
    if not steps:
        yield (), sides
    for (source, die), after in steps.items():
        left = list(dice)
        left.remove(die)
        yield from ((((source, die), *rest), end) for rest, end in reference_ways(after, left))


def first_steps(game, position, dice):
    roll = game.parse_roll(dice)
    stages = step_graph(position, roll, game.children(position, roll))
    return [(step, die) for step, die, _ in stages[-1].steps]


def test_every_order_of_every_legal_move_is_offered_and_nothing_else(backgammon):
    rng = np.random.default_rng(0)
    turns = zip(
        reference.played_turns(backgammon, rng), reference.scattered_turns(rng), strict=True
    )
    for position, roll in itertools.islice(itertools.chain.from_iterable(turns), 160):
        (high, low), sides = ROLLS[roll], reference.sides(position)
        legal = reference.results(*sides, high, low) or {sides}
        every_way = reference_ways(sides, [high, low] * (1 + (high == low)))
        children = backgammon.children(position, roll)
        ends = [reference.sides(child)[::-1] for child in children]
        found = {steps: ends[move] for steps, move in ways(step_graph(position, roll, children))}
        assert found == {steps: end for steps, end in every_way if end in legal}


def test_only_the_larger_die_is_offered_if_just_one_can_be_played(backgammon):
    position = reference.board({24: 1}, {12: 2})
    assert first_steps(backgammon, position, "65") == [((24, 18, False), 6)]


def test_a_step_that_would_waste_the_other_die_is_not_offered(backgammon):
    # The 6 can be played only by the back checker, and only after it has played the 1.
    position = reference.board({24: 1, 4: 1}, {7: 2, 2: 1})
    assert first_steps(backgammon, position, "61") == [((24, 23, True), 1)]
