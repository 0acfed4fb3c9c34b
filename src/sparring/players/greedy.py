"""The one-ply player: score every move, and take the best."""

from collections.abc import Callable

import numpy as np

from sparring.errors import InputError
from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.games.past import Line, Past, mark_draws, may_be_drawn, without_circles
from sparring.games.rules import UNFINISHED, Rules, copy_position, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import below
from sparring.kernel.structs import Holder, downcast
from sparring.kernel.types import Doubles, Floats, Ints, Position, Positions, Scratch
from sparring.models.scorer import MAX_BATCH, Scorer
from sparring.players.player import MAX_ESTIMATE, WIN, Mover, Player

_WAITING = int(Viewpoint.WAITING)


class Greedy(Mover):
    scorer: Scorer


class ScreenedScorer(Scorer):
    """A scorer with a quick way to rule out most moves, as in `screening`."""

    shortlist: Callable[[Holder, Rules, Position, Positions, Positions, Ints, Scratch], int]
    """`(scorer, rules, position, children, kept, places, scratch)`: as `keep_best`."""


_as_screened = downcast(ScreenedScorer)


@inline
def finished_value(points: float) -> float:
    """A finished game's value for the side that got `points`."""
    return points + WIN * ((points > 0) - (points < 0))


@inline
def estimate_moves(
    scorer: Scorer, position: Position, children: Positions, values: Doubles, scratch: Scratch
) -> None:
    """Write each child's score for the side to move in `position`, even if the game is over."""
    count, mover = len(children), seat_to_move(position)
    estimates, scratch = carve(scratch, (count,), np.float32)
    if count <= MAX_BATCH:
        scorer.score(scorer, position, children, estimates, scratch)
    else:
        for first in range(0, count, MAX_BATCH):
            last = min(first + MAX_BATCH, count)
            scorer.score(scorer, position, children[first:last], estimates[first:last], scratch)
    for index in range(count):
        waiting = 1 - seat_to_move(children[index])
        favoured = waiting if scorer.viewpoint == _WAITING else scorer.viewpoint
        estimate = np.float64(estimates[index] if favoured == mover else -estimates[index])
        # Written so that NaN, which weights near overflow can give, becomes the lowest estimate.
        values[index] = min(estimate, MAX_ESTIMATE) if estimate > -MAX_ESTIMATE else -MAX_ESTIMATE


@inline
def rate_outcomes(
    scorer: Scorer, rules: Rules, position: Position, children: Positions, values: Doubles,
    points: Floats, scratch: Scratch,
) -> int:  # fmt: skip
    """As `rate_moves`, but it also writes `points` and returns a count, as `Rules.outcomes`."""
    estimate_moves(scorer, position, children, values, scratch)
    finished, mover = rules.outcomes(children, points), seat_to_move(position)
    if finished:
        for index in range(len(children)):
            if points[index] != UNFINISHED:
                value = finished_value(np.float64(points[index]))
                values[index] = value if seat_to_move(children[index]) == mover else -value
    return finished


@kernel
def rate_moves(
    scorer: Scorer,
    rules: Rules,
    position: Position,
    children: Positions,
    values: Doubles,
    scratch: Scratch,
) -> None:
    """Write each child's value for the side to move in `position`, exact if the game is over."""
    points, scratch = carve(scratch, (len(children),), np.float32)
    rate_outcomes(scorer, rules, position, children, values, points, scratch)


@inline
def value_draws(
    rules: Rules, line: Line, children: Positions, values: Doubles, points: Floats
) -> int:
    """After `rate_outcomes`: as `mark_draws`, and their `values` become 0 too."""
    drawn = mark_draws(rules, line, children, points)
    for index in range(len(children) if drawn else 0):
        values[index] = values[index] if points[index] else 0.0
    return drawn


@kernel
def _rate_turn(
    scorer: Scorer, rules: Rules, line: Line, position: Position, children: Positions,
    values: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    """As `rate_moves`, allowing for repetitions and the turn limit after `line`."""
    points, scratch = carve(scratch, (len(children),), np.float32)
    rate_outcomes(scorer, rules, position, children, values, points, scratch)
    value_draws(rules, line, children, values, points)
    for index in range(len(children)):
        if points[index] == UNFINISHED:
            values[index] = without_circles(rules, line, children[index], values[index])


@inline
def highest(values: Doubles) -> float:
    best = values[0]
    for value in values:
        best = max(best, value)
    return float(best)


@inline
def pick_best(values: Doubles, key: int) -> int:
    """The index of the highest value, drawn evenly from stream `key` among equals."""
    best = highest(values)
    ties, index_sum = 0, 0
    for index in range(len(values)):
        ties += values[index] == best
        index_sum += index * (values[index] == best)
    if ties == 1:
        return index_sum
    skip = below(key, 0, ties)
    for index in range(len(values)):
        skip -= values[index] == best
        if skip < 0:
            return index
    return 0


@inline
def keep_best(
    values: Doubles, most: int, margin: float, children: Positions, kept: Positions, places: Ints
) -> int:
    """Copy the `most` best children within `margin` of the best to `kept`, and give their number.

    `places` gets their indices. `values` is overwritten.
    """
    floor, count = highest(values) - margin, 0
    for index in range(len(values)):
        values[count], places[count] = values[index], index
        count += values[count] >= floor
    while count > most:
        worst = 0
        for index in range(1, count):
            worst = index if values[index] <= values[worst] else worst
        count -= 1
        values[worst], places[worst] = values[count], places[count]
    for index in range(count):
        copy_position(children[places[index]], kept[index])
    return count


@inline
def shortlisted(
    scorer: Scorer, rules: Rules, position: Position, children: Positions, scratch: Scratch
) -> tuple[Positions, Ints, Scratch]:
    """The children that a `ScreenedScorer` passes, their indices, and the scratch that is left."""
    screened = _as_screened(scorer)
    kept, scratch = carve(scratch, children.shape, np.int8)
    places, scratch = carve(scratch, (len(children),), np.int64)
    count = screened.shortlist(screened, rules, position, children, kept, places, scratch)
    return kept[:count], places, scratch


@kernel
def _choose(
    agent: Greedy,
    rules: Rules,
    line: Line,
    position: Position,
    roll: int,
    children: Positions,
    key: int,
    scratch: Scratch,
) -> int:
    values, scratch = carve(scratch, (len(children),), np.float64)
    if not may_be_drawn(rules, line):
        # Usually the best move repeats no position, and then it does not matter if the others do.
        rate_moves(agent.scorer, rules, position, children, values, scratch)
        choice = pick_best(values, key)
        if without_circles(rules, line, children[choice], values[choice]) == values[choice]:
            return choice
    _rate_turn(agent.scorer, rules, line, position, children, values, scratch)
    return pick_best(values, key)


@kernel
def _choose_screened(
    agent: Greedy, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    kept, places, scratch = shortlisted(agent.scorer, rules, position, children, scratch)
    choice = _choose(agent, rules, line, position, roll, kept, key, scratch) if len(kept) > 1 else 0
    return int(places[choice])


@kernel
def load_scorer(agent: Greedy, weights: Floats) -> None:
    """`CompiledPlayer.load` for an agent that plays by a scorer."""
    if agent.scorer.n_weights and len(weights) != agent.scorer.n_weights:
        raise InputError("the model has another number of weights")
    agent.scorer.load(agent.scorer, weights)


class GreedyPlayer(Player):
    """Plays by the scorers that `new_scorer` makes. `depth` is what `@` asked for, if it did."""

    game: Game
    agent: Greedy

    def __init__(
        self, name: str, game: Game, new_scorer: Callable[[], Scorer], depth: int | None = None
    ) -> None:
        super().__init__(name, game)
        self.new_scorer, self.depth = new_scorer, depth

    def compile_agent(self) -> Greedy:
        scorer = self.new_scorer()
        choose = _choose_screened if isinstance(scorer, ScreenedScorer) else _choose
        return Greedy(load=load_scorer, fresh_luck=False, choose=choose, scorer=scorer)

    def values(self, position: Position, children: Positions, past: Past = ()) -> Doubles:
        position, children = self.checked(position, children)
        values, line = np.empty(len(children)), self.line_to(position, past)
        scorer, rules = self.agent.scorer, self.game.rules
        with_scratch(_rate_turn, scorer, rules, line, position, children, values)
        return values

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        values = self.values(position, children)
        best: list[int] = np.flatnonzero(values == values.max()).tolist()
        return best
