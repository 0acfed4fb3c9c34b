"""Solves one position, by whichever of the two methods gets there first.

The graph suits dice and cycles, but must hold every position. Search needs only a small part of
them, but cannot weigh dice, and can seldom prove a draw where positions can repeat. So the two
take turns, in spells of work that grow longer.
"""

import math
from collections.abc import Iterator

import numpy as np

from sparring.gamefile.game import FileGame
from sparring.games.game import Game
from sparring.games.past import Line, outcomes_after
from sparring.games.rules import UNFINISHED
from sparring.kernel.compile import compile_now
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position, Positions
from sparring.solving.backward import Backward, sweep
from sparring.solving.graph import GRAPH_KERNELS, Graph
from sparring.solving.keys import Packing, new_packing
from sparring.solving.proof_search import ask, attack
from sparring.solving.searching import Bounds, Claim, Searches
from sparring.solving.table import copy_entries

GIGABYTE = 1 << 30
MEMORY = 2 * GIGABYTE
MAX_GRAPH = 5_000_000
"""The most positions that are listed in advance, for players that need them all."""
SPELL_SECONDS = 0.5
_FIRST_WALK, _FIRST_SPELL, _LONGEST_SPELL = 256, 1 << 11, 1 << 22
"""Amounts of work, counted in positions."""
_SMALL_GRAPH = 250_000
"""With cycles, the graph goes first up to this size, since it finds the very quickest wins."""
_GRAPH_SHARE = 3 / 8
"""The graph's share of the memory in a game without dice. The searches get the rest."""
_MINOR = 8
"""Divides the work of the less suitable search: the deep one with cycles, else the shallow one."""
_MINOR_WALK = 32
"""Divides the graph's work in a game without dice, until the graph shows a cycle."""
NO_LINE = np.zeros(0, np.int64)


def compile_solver() -> None:
    """Compile the kernels now, so that compiling does not use up a first solve's time."""
    compile_now(*GRAPH_KERNELS, sweep, ask, attack, copy_entries)


def packing_for(game: Game) -> Packing:
    cells = (game.layout.low, game.layout.high) if isinstance(game, FileGame) else (-128, 127)
    return new_packing(len(game.rules.start), *cells)


def drawing_part(game: Game, line: Line) -> Line:
    """The positions of `line` that would draw the game if they occurred once more.

    The others cannot change a value, since the quickest way to win meets no position twice.
    """
    if not game.rules.repeats:
        return NO_LINE
    keys, counts = np.unique(line, return_counts=True)
    return np.repeat(keys[counts + 1 >= game.rules.repeats], game.rules.repeats - 1)


def graph_from(game: Game, roots: Positions, memory: int, drawn: Line = NO_LINE) -> Graph:
    return Graph(game.rules, packing_for(game), roots, drawn, memory)


def whole_graph(game: Game, most: int = MAX_GRAPH) -> Graph:
    """The graph from the game's start. It is left unfinished if it has over `most` positions."""
    graph = graph_from(game, game.start()[None], MEMORY)
    while not (graph.is_whole or graph.is_full or len(graph) > most):
        check_interrupt()
        graph.walk(_FIRST_SPELL, SPELL_SECONDS)
    return graph


def hangs_on_the_path(graph: Graph) -> bool:
    """With dice, even best play may meet a position often enough to draw by `REPEATS`."""
    rules = graph.rules
    return rules.max_rolls > 1 and rules.repeats > 0 and graph.longest_game() == math.inf


class Attempt:
    """All bounds are for the side to move in the unfinished `position`, which ends `line`.

    `roll` is given if the dice are already thrown. `searches` may come from an earlier attempt.
    """

    def __init__(
        self, game: Game, position: Position, line: Line, roll: int | None = None,
        memory: int = MEMORY, searches: Searches | None = None,
    ) -> None:  # fmt: skip
        rules, drawn = game.rules, drawing_part(game, line)
        self.position = position
        self._side, self._turns = int(position[-1]), rules.max_plies - len(line)
        chances = dict(enumerate(game.chances(position).tolist())) if roll is None else {roll: 1.0}
        self._chances = {each: chance for each, chance in chances.items() if chance}
        self.children = {each: game.children(position, each) for each in self._chances}
        children = np.concatenate(list(self.children.values()))
        self.value, self._moves = Bounds(), self._first_bounds(game, line, children)
        listed = iter(self._moves)
        self.moves = {each: [next(listed) for _ in rows] for each, rows in self.children.items()}
        """Each move's bounds, by roll and in the order of `children`. `plies` omits the move."""
        self.obstacle: str | None = None
        """Why more time will not help, if that is so."""
        self.has_cycles, self.searches = False, None
        self._claims = [
            Claim(child, self._turns, self._side, bounds)
            for child, bounds in zip(children, self._moves, strict=True)
        ]
        if rules.max_rolls == 1:
            self._root = Claim(position, self._turns + 1, self._side, self.value)
            if searches is None or not np.array_equal(searches.drawn, drawn):
                searches = Searches(
                    rules, packing_for(game), drawn, int(memory * (1 - _GRAPH_SHARE))
                )
            self.searches, memory = searches, int(memory * _GRAPH_SHARE)
        self.graph = graph_from(game, children, memory, drawn)
        self._gather()

    def _first_bounds(self, game: Game, line: Line, children: Positions) -> list[Bounds]:
        points = np.empty(len(children), np.float32)
        outcomes_after(game.rules, line, children, points)
        ranges = game.points_ranges(children).tolist()
        found = []
        for child, result, (low, high) in zip(children, points.tolist(), ranges, strict=True):
            is_over = result != UNFINISHED
            low, high = (result, result) if is_over else (min(low, 0), max(high, 0))
            low, high = (low, high) if child[-1] == self._side else (-high, -low)
            found.append(Bounds(low, high, 0 if is_over and result else None))
        return found

    @property
    def positions(self) -> int:
        """The work so far: the positions that were searched or listed."""
        return len(self.graph) + (self.searches.nodes if self.searches else 0)

    @property
    def is_complete(self) -> bool:
        """Whether every move has its value."""
        return all(bounds.is_exact for bounds in self._moves)

    def _gather(self) -> None:
        """The position's bounds follow from its moves', and without dice limit them in turn."""
        value, rolls = self.value, [(self._chances[n], moves) for n, moves in self.moves.items()]
        value.least = max(value.least, sum(p * max(m.least for m in moves) for p, moves in rolls))
        value.most = min(value.most, sum(p * max(m.most for m in moves) for p, moves in rolls))
        for bounds in self._moves if self.searches else ():
            if value.most < bounds.most:
                bounds.most = value.most
                bounds.plies = value.plies - 1 if value.most < 0 and value.plies else bounds.plies
        if self.searches and value.least > 0:
            wins = [
                m.plies + 1 for m in self._moves if m.least == value.least and m.plies is not None
            ]
            value.plies = min(wins, default=value.plies)
        elif self.searches and value.most < 0 and all(m.plies is not None for m in self._moves):
            value.plies = 1 + max(m.plies or 0 for m in self._moves)

    def _read_graph(self, backward: Backward) -> None:
        sign, error = 1 - 2 * self._side, 0 if backward.is_done else backward.error
        for bounds, node in zip(self._moves, self.graph.roots, strict=True):
            if backward.is_done or not bounds.is_exact:
                value = backward.values[node]
                ends = max(value - error, backward.least), min(value + error, backward.most)
                bounds.least, bounds.most = sorted(float(sign * end) for end in ends)
                is_forced = self.searches and value and backward.is_done
                bounds.plies = int(backward.plies[node]) if is_forced else None

    def _search(self, nodes: int) -> Iterator[None]:
        """Search the position before its moves, which the table then mostly answers."""
        assert self.searches
        claims = [self._root] if self._root.is_open else [c for c in self._claims if c.is_open]
        for claim in claims:
            for is_shallow in (True, False):
                share = len(claims) * (1 if is_shallow == self.has_cycles else _MINOR)
                self.searches.pursue(claim, is_shallow, nodes // share + 1, SPELL_SECONDS / share)
                yield

    def _work(self) -> Iterator[None]:
        graph, nodes, checked = self.graph, _FIRST_SPELL, 0
        while True:
            share = 1 if self.has_cycles or not self.searches else _MINOR_WALK
            graph.walk(max(nodes // share, _FIRST_WALK), SPELL_SECONDS / share)
            if graph.is_whole or len(graph) > 2 * checked:
                self.has_cycles, checked = graph.longest_game() == math.inf, len(graph)
            if self.has_cycles and hangs_on_the_path(graph):
                self.obstacle = "with dice and REPEATS, a position's value depends on its past"
                return
            if graph.is_whole:
                break
            yield
            is_walking = not graph.is_full and self.has_cycles and len(graph) < _SMALL_GRAPH
            if self.searches and not is_walking:
                yield from self._search(nodes)
            if graph.is_full and not (self.searches and any(c.is_open for c in self._claims)):
                self.obstacle = "its positions do not fit in the memory"
                return
            nodes = min(2 * nodes, _LONGEST_SPELL)
        backward = Backward(graph, self._turns)
        while not backward.advance(SPELL_SECONDS).is_done:
            if not self.searches:
                self._read_graph(backward)
            yield
        self._read_graph(backward)

    def spells(self) -> Iterator[None]:
        """Work until every move has its value, or there is an `obstacle`, with frequent pauses."""
        for _ in () if self.is_complete else self._work():
            self._gather()
            if self.is_complete:
                return
            check_interrupt()
            yield
        self._gather()

    def read_table(self) -> None:
        """Take up what the search of the position has shown of each move."""
        for claim in self._claims if self.searches else ():
            for is_shallow in (True, False):
                self.searches.pursue(claim, is_shallow, 100, 0)  # type: ignore[union-attr]
        self._gather()
