"""`perfect`: it picks evenly among the moves with the best value, the quickest win or slowest loss.

It reads the values of a small game from its graph. Any other position is solved when it is met.
"""

import functools
import math
import threading
import time
from collections.abc import Callable

import numpy as np

from sparring.copying import Recompiling
from sparring.errors import InputError
from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.games.past import Line, Past, line_of, occurrences, outcomes_after
from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.structs import downcast
from sparring.kernel.types import Doubles, Floats, Indices, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import Greedy, GreedyPlayer, highest, load_scorer, pick_best
from sparring.players.player import WIN, Judgement, check_top
from sparring.solving.backward import Backward
from sparring.solving.graph import ABSENT, Links, find_nodes
from sparring.solving.searching import Searches
from sparring.solving.solver import MEMORY, Attempt, graph_from, hangs_on_the_path, whole_graph

NAME = "perfect"
MOST_SECONDS = 180
"""The time limit for solving one position."""
_SEARCHED_SOONER = 300_000
"""Without dice or cycles, a larger graph takes longer to list than its positions do to search."""
_REMEMBERED = 1 << 16
_DELAY = 2.0**-37
"""The share of a value that each ply of delay costs: enough to break ties, despite rounding."""


class _Solution(Scorer):
    rules: Rules
    links: Links
    values: Doubles
    plies: Indices
    """As in `Backward`. They are empty if the game has no whole graph."""
    ignores_limit: bool
    solve: Callback
    """`(line, child)`: the first seat's points and the plies, as doubles."""


_as_solution = downcast(_Solution)


@inline
def rank_of(value: float, plies: float) -> float:
    """`value`, moved towards 0 by `plies`, so that its side prefers quick wins and slow losses."""
    return value * (1 - plies * _DELAY)


@inline
def _may_draw_later(rules: Rules, line: Line) -> bool:
    """A graph with dice and `REPEATS` has no cycles, so there the past cannot come again."""
    is_pending = False
    for index in range(len(line) if rules.repeats and rules.max_rolls == 1 else 0):
        is_pending = is_pending or occurrences(line, line[index]) + 1 >= rules.repeats
    return is_pending


@kernel
def _rate(
    solution: _Solution, line: Line, mover: int, children: Positions, needs_all: bool,
    values: Doubles, plies: Doubles, scratch: Scratch,
) -> None:  # fmt: skip
    """Write `mover`'s points after each move, and the plies that they take from there.

    If the solution `ignores_limit`, the plies may be more than the game has left.
    """
    rules, sign = solution.rules, 1 - 2 * mover
    points, scratch = carve(scratch, (len(children),), np.float32)
    nodes, scratch = carve(scratch, (len(children),), np.int32)
    answer, scratch = carve(scratch, (2,), np.float64)
    outcomes_after(rules, line, children, points)
    find_nodes(solution.links, children, False, nodes, scratch)
    for index in range(len(children)):
        node, values[index], plies[index] = nodes[index], np.inf, 0
        if points[index] != UNFINISHED:
            values[index] = points[index] * (1 if seat_to_move(children[index]) == mover else -1)
        elif ABSENT < node < len(solution.values) and (
            solution.ignores_limit or solution.plies[node] <= rules.max_plies - len(line)
        ):
            values[index], plies[index] = sign * solution.values[node], solution.plies[node]
    # A repetition can spoil a win, but it cannot make a drawn position anything else.
    is_unsure = (needs_all or highest(values) != 0) and _may_draw_later(rules, line)
    for index in range(len(children)):
        if values[index] == np.inf or (is_unsure and plies[index] > 0):
            call_python(solution.solve.identity, (line, children[index]), answer)
            values[index], plies[index] = sign * answer[0], answer[1]


@kernel
def _choose(
    agent: Greedy, rules: Rules, line: Line, position: Position, roll: int, children: Positions,
    key: int, scratch: Scratch,
) -> int:  # fmt: skip
    values, scratch = carve(scratch, (len(children),), np.float64)
    plies, scratch = carve(scratch, (len(children),), np.float64)
    mover = seat_to_move(position)
    _rate(_as_solution(agent.scorer), line, mover, children, False, values, plies, scratch)
    for index in range(len(children)):
        values[index] = rank_of(values[index], plies[index])
    return pick_best(values, key)


@kernel
def _score(
    scorer: _Solution, parent: Position, children: Positions, scores: Floats, scratch: Scratch
) -> None:
    no_line, scratch = carve(scratch, (0,), np.int64)
    values, scratch = carve(scratch, (len(children),), np.float64)
    plies, scratch = carve(scratch, (len(children),), np.float64)
    _rate(scorer, no_line, 0, children, False, values, plies, scratch)
    for index in range(len(children)):
        scores[index] = values[index] * (2 * seat_to_move(children[index]) - 1)


def ignores_limit(backward: Backward) -> bool:
    """Without dice, and with all wins alike, the same moves are best with any turns left."""
    payoffs = backward.graph.payoffs()
    is_alike = all(len(np.unique(payoffs[side * payoffs > 0])) <= 1 for side in (1, -1))
    return backward.graph.rules.max_rolls == 1 and is_alike


def _solver(game: Game) -> Callable[[bytes, bytes], bytes]:
    lock, searches = threading.Lock(), list[Searches | None]([None])

    @functools.lru_cache(_REMEMBERED)
    def solve(drawing: bytes, row: bytes) -> bytes:
        position = np.frombuffer(row, np.int8).copy()
        line = np.concatenate([np.frombuffer(drawing, np.int64), line_of(position[None])])
        with lock:
            attempt = Attempt(game, position, line, searches=searches[0])
            deadline = time.perf_counter() + MOST_SECONDS
            for _ in attempt.spells():
                if attempt.value.is_exact or time.perf_counter() > deadline:
                    break
            searches[0] = attempt.searches
        if not attempt.value.is_exact:
            cause = attempt.obstacle or f"it takes over {MOST_SECONDS} seconds"
            raise InputError(f"{NAME} cannot solve {game.format_position(position)}: {cause}")
        # A proof's length depends on earlier work, so use it only where play could go in circles.
        left = game.rules.max_plies - len(line) + 1
        plies = (attempt.value.plies or 0) if attempt.has_cycles else left
        return np.array([attempt.value.least * (1 - 2 * position[-1]), plies], float).tobytes()

    return lambda line, row: solve(line if game.rules.repeats else bytes(len(line)), row)


class _Solutions(Recompiling):
    def __init__(self, game: Game) -> None:
        self.game = game

    @functools.cached_property
    def solution(self) -> _Solution:
        game, start = self.game, self.game.start()[None]
        graph = whole_graph(game, _SEARCHED_SOONER)
        if not graph.is_whole and (game.rules.max_rolls > 1 or graph.longest_game() == math.inf):
            graph = whole_graph(game)
        is_solved = graph.is_whole and not hangs_on_the_path(graph)
        backward = Backward(graph, game.rules.max_plies).advance() if is_solved else None
        return _Solution(
            viewpoint=Viewpoint.WAITING,
            score=_score,
            load=fixed_weights,
            rules=game.rules,
            links=(graph if backward else graph_from(game, start, MEMORY)).links,
            values=backward.values if backward else np.zeros(0),
            plies=backward.plies if backward else np.zeros(0, np.int32),
            ignores_limit=backward is not None and ignores_limit(backward),
            solve=callback(_solver(game)),
        )

    def __call__(self) -> _Solution:
        return self.solution


class PerfectPlayer(GreedyPlayer):
    """Its scorer gives exact values, so it can also teach, or guide a search."""

    new_scorer: _Solutions

    def __init__(self, game: Game) -> None:
        super().__init__(NAME, game, _Solutions(game))

    def compile_agent(self) -> Greedy:
        return Greedy(load=load_scorer, fresh_luck=False, choose=_choose, scorer=self.new_scorer())

    def _rated(
        self, position: Position, children: Positions, past: Past
    ) -> tuple[Doubles, Doubles]:
        position, children = self.checked(position, children)
        (values, plies), line = np.empty((2, len(children))), self.line_to(position, past)
        if len(children):
            mover = int(position[-1])
            with_scratch(_rate, self.new_scorer(), line, mover, children, True, values, plies)
        return values, plies

    def judge(
        self, position: Position, children: Positions, top: int | None = None, past: Past = ()
    ) -> Judgement:
        (values, plies), rules = self._rated(position, children, past), self.game.rules
        left = rules.max_plies - len(self.line_to(position, past))
        values[plies > left] = 0
        is_certain = (values != 0) & ((plies == 0) | (rules.max_rolls == 1))
        if rules.max_rolls > 1:  # a gamble may be worth more than a certain win, and must rank so
            is_certain &= is_certain.all() | (np.abs(values) >= np.abs(values).max(initial=0))
        values += WIN * np.sign(values) * is_certain
        exact = np.ones(len(children), bool)
        return Judgement(values, exact, plies=(plies + 1) * is_certain, top=check_top(top))

    def values(self, position: Position, children: Positions, past: Past = ()) -> Doubles:
        return self.judge(position, children, past=past).values

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        ranks = np.vectorize(rank_of)(*self._rated(position, children, ()))
        best: list[int] = np.flatnonzero(ranks == ranks.max()).tolist()
        return best
