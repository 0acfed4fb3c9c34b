"""`PLAYER@beginner` to `@expert`: opponents for people.

A weaker level searches less, and tells good moves from fair ones less well. It has no random
moves: it plays the win that it sees, and never a move that it thinks far worse than another.
"""

import functools
from typing import NamedTuple

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.random_play import random_turns
from sparring.kernel.compile import kernel
from sparring.kernel.random import draw, uniform
from sparring.kernel.types import Position, Positions, Scratch
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player, nothing_to_learn
from sparring.players.random import RandomPlayer
from sparring.search.budget import Budget, is_budget
from sparring.search.player import BudgetedPlayer, PlayoutPlayer, SearchingPlayer, searching
from sparring.search.ranks import is_proven
from sparring.search.searcher import IN_ORDER, RankedMoves, Searcher, choose_by_search
from sparring.search.state import UNLIMITED, SearchState

LEVELS = ("beginner", "easy", "medium", "hard", "expert")


class Level(NamedTuple):
    simulations: int
    """The size of the tree search. With 1, a model's first estimates decide."""
    blur: float
    """The most that is added at random to each move's expected result, which is from -1 to 1."""


_PLAYOUTS = ((24, 0.5), (80, 0.3), (260, 0.15), (900, 0.05), (3200, 0.0))
_PLAYOUTS_WITH_DICE = ((130, 0.3), (360, 0.12), (1000, 0.05), (2800, 0.02), (8000, 0.0))
"""Luck hides the small gaps between moves, so even the lowest level needs over 100 playouts."""
_MODEL = ((3, 1.0), (10, 0.66), (28, 0.44), (80, 0.26), (130, 0.0))
_MODEL_WITH_DICE = ((1, 2.0), (1, 0.75), (1, 0.46), (1, 0.21), (130, 0.0))
"""With dice a small tree is no better than one simulation, since it has to try every roll."""
_USUAL_PLIES, _LEAST_FACTOR, _MOST_FACTOR = 45, 0.7, 1.6
"""Errors add up, so `_MODEL`'s blur is scaled by `_USUAL_PLIES` over the game's mean length."""
_SAMPLED_GAMES = 20
_BLURS = -2
"""The index of the blur's random stream under a move's key. The search uses other indices."""


class Blurred(Searcher):
    tree: Searcher
    blur: float


@kernel
def _search(agent: Blurred, state: SearchState, root: RankedMoves, scratch: Scratch) -> int:
    """`Searcher.search`. A judgement, which has no key, is not blurred."""
    depth, ranks = agent.tree.search(agent.tree, state, root, scratch), root.ranks
    for index in range(len(ranks)):
        if root.key != IN_ORDER and not is_proven(ranks[index]):
            ranks[index] += agent.blur * uniform(draw(root.key, _BLURS), index)
    return depth


def _tree(player: Player, simulations: int, seconds: float | None) -> BudgetedPlayer:
    """A random player guides a tree as plain MCTS does."""
    budget = Budget(nodes=simulations, seconds=seconds, tree=True)
    if isinstance(player, RandomPlayer):
        assert isinstance(player.game, Game)
        return PlayoutPlayer(player.game, budget)
    tree = searching(player, budget)
    assert isinstance(tree, BudgetedPlayer)
    return tree


def has_levels(player: Player) -> bool:
    return isinstance(player, GreedyPlayer | PlayoutPlayer | RandomPlayer)


def source_name(player: Player) -> str:
    """The player's name without its depth or budget, which a level replaces."""
    if isinstance(player, PlayoutPlayer):
        return "mcts"
    base, _, limit = player.name.rpartition("@")
    return base if base and is_budget(limit) else player.name


@functools.lru_cache(maxsize=16)
def _blur_factor(game: Game) -> float:
    random, most = np.random.default_rng(0), 2 * _USUAL_PLIES
    walks = (random_turns(game, game.start(), most, random) for _ in range(_SAMPLED_GAMES))
    plies = sum(1 for walk in walks for _ in walk) / _SAMPLED_GAMES
    return min(max(_USUAL_PLIES / plies, _LEAST_FACTOR), _MOST_FACTOR)


def level_search(player: Player, level: str, seconds: float | None = None) -> Level:
    """What `player` does at `level`. A model that search does not fully trust needs playouts."""
    tree, rung = _tree(player, 1, seconds), LEVELS.index(level)
    has_dice = tree.game.rules.max_rolls > 1
    if tree.searches.calibration(is_timed=seconds is not None).trust < 1:
        return Level(*(_PLAYOUTS_WITH_DICE if has_dice else _PLAYOUTS)[rung])
    if has_dice:
        return Level(*_MODEL_WITH_DICE[rung])
    simulations, blur = _MODEL[rung]
    return Level(simulations, round(blur * _blur_factor(tree.game), 2))


def blurred_agent(source: Player, level: Level, seconds: float | None = None) -> Blurred:
    tree = _tree(source, level.simulations, seconds).agent
    return Blurred(
        load=nothing_to_learn,
        fresh_luck=True,
        choose=choose_by_search,
        scorer=tree.scorer,
        search=_search,
        max_nodes=level.simulations,
        max_nanoseconds=int(seconds * 1e9) if seconds else UNLIMITED,
        tree=tree,
        blur=level.blur,
    )


class LevelPlayer(SearchingPlayer):
    """`source` at one of `LEVELS`. A move is cut short after `seconds`, if they are given."""

    def __init__(self, source: Player, level: str, seconds: float | None = None) -> None:
        if not has_levels(source):
            raise InputError(f"{source.name} does not score positions, so it has no level @{level}")
        super().__init__(f"{source_name(source)}@{level}", source.game)
        self.source, self.level, self.seconds = source, level, seconds

    def compile_agent(self) -> Blurred:
        search = level_search(self.source, self.level, self.seconds)
        return blurred_agent(self.source, search, self.seconds)

    def likely_moves(self, position: Position, roll: int, children: Positions) -> list[int]:
        raise self.no_exact_result("makes random choices")
