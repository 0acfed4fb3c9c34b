"""A player's exact strength, from the whole graph of a small game."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.rules import UNFINISHED, Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Doubles, Indices, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer, rate_moves
from sparring.players.player import Player
from sparring.players.random import RandomPlayer
from sparring.search.player import SearchingPlayer
from sparring.solving.backward import TOLERANCE, Backward
from sparring.solving.graph import EDGES, TURNS, Links
from sparring.solving.keys import unpack
from sparring.solving.perfect import PerfectPlayer, rank_of
from sparring.solving.solver import MAX_GRAPH, whole_graph

MAX_POSITIONS = MAX_GRAPH
_LEAST_TRIALS = 2000
"""The number of moves that a player is asked for, to check that it keeps to its predicted picks."""
Picks = NDArray[np.bool_]
"""By edge: whether it is one of the moves among which a player picks evenly."""


@dataclass(frozen=True)
class ExactResult:
    """Seen from player A, which takes each seat equally often. Nothing here is sampled."""

    win: float
    draw: float
    loss: float
    """The probabilities against B."""
    score: float
    """Against B, with a draw as half."""
    worst_score: float
    """Against the opponent that exploits A best. It is 0.5 for perfect play, and never more."""
    positions: int
    """The number of positions that the game can reach."""


@kernel
def _rate_edges(
    links: Links, rules: Rules, scorer: Scorer, nodes: int, ranks: Doubles, scratch: Scratch
) -> None:
    position, scratch = carve(scratch, (len(rules.start),), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(position)), np.int8)
    for node in range(nodes):
        unpack(links.packing, links.keys[node], position)
        for turn in range(links.first_turn[node], links.first_turn[node + 1]):
            first, last = links.first_edge[turn], links.first_edge[turn + 1]
            if last - first > 1:
                for edge in range(first, last):
                    unpack(links.packing, links.keys[links.edges[edge]], children[edge - first])
                listed = children[: last - first]
                rate_moves(scorer, rules, position, listed, ranks[first:last], scratch)


def _spans(firsts: Indices, numbers: Indices) -> Indices:
    """For each n of `numbers`, all from `firsts[n]` up to `firsts[n + 1]`."""
    counts = firsts[numbers + 1] - firsts[numbers]
    starts = np.repeat(firsts[numbers] - counts.cumsum() + counts, counts)
    spans: Indices = (starts + np.arange(len(starts))).astype(np.int32)
    return spans


class _Game:
    def __init__(self, game: Game) -> None:
        self.game, self.graph = game, whole_graph(game, MAX_POSITIONS)
        if not self.graph.is_whole:
            raise InputError(
                f"{game.name} has over {min(len(self.graph) - 1, MAX_POSITIONS):,} positions, too "
                "many for an exact result: play a match instead"
            )
        self.longest, links = self.graph.longest_game(), self.graph.links
        if self.longest == math.inf and game.rules.repeats:
            raise InputError(
                f"with REPEATS, a result in {game.name} depends on the whole course of the game, "
                "so there is no exact one: play a match instead"
            )
        self.first_turn = links.first_turn[: len(self.graph) + 1]
        self.first_edge = links.first_edge[: links.counts[TURNS] + 1]
        self.edges, self.payoffs = links.edges[: links.counts[EDGES]], self.graph.payoffs()
        self.nodes = np.repeat(np.arange(len(self.graph), dtype=np.int32), np.diff(self.first_turn))
        """The node of each turn."""
        self.movers = np.repeat(links.seats[self.nodes], np.diff(self.first_edge))
        """The seat that makes each move."""

    def _turn(self, turn: int) -> tuple[Position, int, Positions]:
        node, edges = (
            self.nodes[turn],
            self.edges[self.first_edge[turn] : self.first_edge[turn + 1]],
        )
        positions = self.graph.positions(np.append(node, edges))
        has_dice = self.game.rules.max_rolls > 1
        rolls = np.flatnonzero(self.game.chances(positions[0])) if has_dice else [0]
        return positions[0], int(rolls[turn - self.first_turn[node]]), positions[1:]

    def _ranks(self, player: Player) -> Doubles | None:
        """The player's rank of each edge, or None if its moves cannot all be ranked at once."""
        ranks = np.zeros(len(self.edges))
        if isinstance(player, PerfectPlayer):
            solved = player.new_scorer().values, player.new_scorer().plies
            if len(solved[0]) != len(self.graph):
                best = Backward(self.graph, self.game.rules.max_plies).advance()
                solved = best.values, best.plies
            return rank_of(*solved)[self.edges] * (1 - 2 * self.movers)  # type: ignore[arg-type, index, no-any-return]
        if type(player) is GreedyPlayer:
            links, scorer = self.graph.links, player.agent.scorer
            with_scratch(_rate_edges, links, self.game.rules, scorer, len(self.graph), ranks)
            return ranks
        return ranks if isinstance(player, RandomPlayer) else None

    def _ask(self, player: Player, other: Picks) -> tuple[Picks, list[int]]:
        """`player`'s picks in each turn that it can reach against `other`, and those turns."""
        picks, asked = np.ones(len(self.edges), bool), []
        for seat in (0, 1):
            is_met, nodes = np.zeros(len(self.graph), bool), self.graph.roots
            while len(nodes):
                is_met[nodes], turns = True, _spans(self.first_turn, nodes)
                firsts, lasts = self.first_edge[turns], self.first_edge[turns + 1]
                for turn in turns[(self.movers[firsts] == seat) & (lasts - firsts > 1)].tolist():
                    own = picks[self.first_edge[turn] : self.first_edge[turn + 1]]
                    own[:] = False
                    own[player.likely_moves(*self._turn(turn))] = True
                    asked.append(turn)
                edges = _spans(self.first_edge, turns)
                edges = edges[np.where(self.movers[edges] == seat, picks[edges], other[edges])]
                nodes = np.unique(self.edges[edges])
                nodes = nodes[~is_met[nodes]]
        return picks, asked

    def picks(self, player: Player, other: Picks) -> Picks:
        is_circling = self.longest == math.inf and self.game.rules.max_rolls == 1
        is_model = isinstance(player, GreedyPlayer | SearchingPlayer)
        if is_circling and is_model and not isinstance(player, PerfectPlayer):
            raise player.no_exact_result("avoids the positions that its game has had before")
        if (ranks := self._ranks(player)) is None:
            picks, tried = self._ask(player, other)
        else:
            counts = np.diff(self.first_edge)
            picks = ranks == np.repeat(np.maximum.reduceat(ranks, self.first_edge[:-1]), counts)
            choices = np.flatnonzero(counts > 1)
            tried = choices[:: 1 + len(choices) // _LEAST_TRIALS].tolist()
        # A user's function may have a generator or a memory of its own, which only play shows.
        for turn in [] if isinstance(player, PerfectPlayer) else tried:
            position, roll, children = self._turn(turn)
            for key in range(math.ceil(_LEAST_TRIALS / len(tried))):
                if not picks[self.first_edge[turn] + player.choose(position, roll, children, key)]:
                    raise player.no_exact_result(
                        "does not always play the same move in one position"
                    )
        return picks

    def mean(
        self, payoffs: NDArray[np.generic], even_seats: tuple[int, ...], picks: Picks
    ) -> float:
        """The first seat's mean payoff. `even_seats` choose among `picks`; others play best."""
        turns, picked = self.game.rules.max_plies, picks.view(np.uint8)
        backward = Backward(self.graph, turns, payoffs.astype(np.float64), even_seats, picked)
        return float(backward.advance().values[self.graph.roots[0]])

    def check_limit(self, player: Player, picks: Picks) -> None:
        """Refuse a search whose games can reach the turn limit, near which it plays differently."""
        is_perfect = isinstance(player, PerfectPlayer) and not player.new_scorer().ignores_limit
        if self.longest > self.game.rules.max_plies and (
            is_perfect or isinstance(player, SearchingPlayer)
        ):
            is_over = self.graph.links.points[: len(self.graph)] != UNFINISHED
            ending = min(s * self.mean(s * is_over, (n,), picks) for n, s in enumerate((1, -1)))
            if ending < 1 - 10 * TOLERANCE:
                raise player.no_exact_result(
                    "plays by the turns that are left, and may use them all"
                )


def exact_result(game: Game, a: Player, b: Player) -> ExactResult:
    """What an endless match between `a` and `b` would give."""
    whole = _Game(game)
    own = whole.picks(a, np.ones(len(whole.edges), bool))
    other = whole.picks(b, own)
    whole.check_limit(a, own)
    whole.check_limit(b, other)
    win = loss = worst = 0.0
    for seat, sign in enumerate((1, -1)):
        picks = np.where(whole.movers == seat, own, other)
        win += whole.mean(sign * whole.payoffs > 0, (0, 1), picks) / 2
        loss += whole.mean(sign * whole.payoffs < 0, (0, 1), picks) / 2
        worst += sign * whole.mean(np.sign(whole.payoffs), (seat,), own) / 2
    digits = 12 if whole.longest < math.inf else 8
    figures = win, 1 - win - loss, loss, (1 + win - loss) / 2, (1 + worst) / 2
    win, draw, loss, score, worst = (round(figure, digits) + 0 for figure in figures)
    return ExactResult(win, draw, loss, score, worst, len(whole.graph))
