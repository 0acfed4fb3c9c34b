"""What some random games show about a game, before anything is learnt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.arena.game_loop import Variant, make_loop, would_repeat
from sparring.arena.ladder import highest_rung
from sparring.arena.play import list_games, watch_games
from sparring.arena.trajectory import Trajectory
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.players import random
from sparring.players.player import CompiledPlayer

_MOST_GAMES, _MOST_PLIES = 100, 2000
_OPENING_PLIES, _OPENING_LINES, _OPENING_SAMPLE = 4, 10_000, 8
_RATING_GAMES = 40
_RATING_WORK = _RATING_GAMES * 100 * 45**2
"""The work of a rating against `mcts:100` in games of 45 plies. Each move's playouts are as long
as the rest of the game, so the work grows with the square of its length."""


@dataclass(frozen=True)
class RandomPlay:
    """Figures from random games with fixed seeds, so they are always the same."""

    plies: float
    """The mean length of a game."""
    moves: float
    """The mean number of moves to choose from, in one game."""
    typical_margin: float
    """The mean size of a win in points, or 0 if all wins are alike."""
    opening_plies: int
    """A number of random opening moves that varies two players' games, and seldom decides them."""
    rolls: float
    """The mean number of rolls that a turn can have; 1 without dice."""
    fills_or_empties: bool
    """Whether the number of occupied cells changes enough to tell how far a game has come."""


def _opening_plies(game: Game, sample: Sequence[Trajectory], most: int) -> int:
    """Enough for `_OPENING_LINES` sequences of moves, by the choices that random games had."""
    lines = np.ones(len(sample))
    for ply in range(most):
        if ply >= _OPENING_PLIES and lines.mean() >= _OPENING_LINES:
            return ply
        lines *= [
            len(game.children(each.positions[ply], int(each.rolls[ply])))
            if ply < len(each.rolls)
            else 1
            for each in sample
        ]
    return most


def survey(game: Game) -> RandomPlay:
    agent, games = random.create(game).agent, []
    for played in watch_games(make_loop(game), agent, agent, list_games(range(_MOST_GAMES))):
        games.append(played)
        lengths = [len(each.choices) for each in games]
        if sum(lengths) >= _MOST_PLIES / (10 if game.is_interpreted else 1):
            break
    plies, wins = float(np.mean(lengths)), [abs(each.points) for each in games if each.points]
    turns = [position for each in games[:_OPENING_SAMPLE] for position in each.positions[:-1]]
    occupied = [int(np.count_nonzero(position[:-1])) for position in turns] or [0]
    first = zip(games[0].positions, games[0].rolls.tolist(), strict=False)
    return RandomPlay(
        plies=plies,
        moves=float(np.mean([len(game.children(*turn)) for turn in first] or 1)),
        typical_margin=float(np.mean(wins)) if len(set(wins)) > 1 else 0,
        opening_plies=_opening_plies(game, games[:_OPENING_SAMPLE], round(plies / 4)),
        rolls=float(np.mean([np.count_nonzero(game.chances(each)) for each in turns] or 1)),
        fills_or_empties=bool(np.ptp(occupied) >= len(game.start()) / 6),
    )


def plies_for_variety(game: Domain, variant: Variant, *players: CompiledPlayer) -> int:
    """The random plies that a rating needs, so that `players` do not repeat their games; or 0.

    A player that is left out, such as one still to be trained, is taken to make no random choices.
    """
    if not would_repeat(game, variant, *players):
        return 0
    assert isinstance(game, Game)
    return survey(game).opening_plies


def rating_defaults(game: Domain, rate_every: int, begun_with: str | None = None) -> dict[str, Any]:
    """How a run is rated as it goes, unless it says otherwise. It must be the same every time.

    A game file's runs are rated against MCTS. The usual benchmark stays if the rules run as plain
    Python, which is too slow, or if the run was `begun_with` that benchmark.
    """
    if not isinstance(game, Game) or not game.source or begun_with == game.benchmark:
        return {}
    if game.is_interpreted and begun_with is None:
        return {}
    plies = survey(game).plies
    playouts, _ = highest_rung((10, 100), lambda n: _RATING_WORK / (n * plies**2), _RATING_GAMES)
    return {
        "benchmark": f"mcts:{playouts}",
        "rate_games": _RATING_GAMES,
        "rate_every": 5 * rate_every,
    }
