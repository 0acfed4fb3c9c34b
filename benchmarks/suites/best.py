"""The strength of the shipped players, and backgammon's speed beside gnubg-nn."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import gnubg_nn
import numpy as np

import sparring
from benchmarks.timing import Row, rates
from sparring.arena.game_loop import make_loop
from sparring.arena.match import play_pairs
from sparring.builtin.backgammon.board import BAR, MOVER, ROLLS, WAITING
from sparring.kernel.random import stream_key
from sparring.outside.picking import PickingPlayer
from sparring.search.budget import Budget
from sparring.search.player import searching
from sparring.statistics.intervals import Z_95

SEED = 2026
"""No shipped player was trained or picked with it."""
CO_CMA_ES = (
    Path(__file__).parents[3] / "shared/othello/league/JaskowskiSzubert2015CoCMAES-4+2x2.player"
)
_BOARD = np.array([np.arange(side + 1, side + BAR + 1) for side in (WAITING, MOVER)])


class GnubgNN(PickingPlayer):
    """gnubg-nn's networks, called in this process. Its `plies` count those after the move."""

    def __init__(self, game, plies=0):
        super().__init__(f"gnubg-nn, {plies}-ply", game)
        self.plies, self.seconds = plies, 0.0
        """Spent within gnubg-nn, so that its speed owes nothing to the code around it."""

    def pick(self, position, roll, children, key):
        board, started = position[_BOARD].tolist(), time.thread_time()
        _, after = gnubg_nn.best_move(board, *ROLLS[roll], n=self.plies, b=1)
        self.seconds += time.thread_time() - started
        is_same = children[:, _BOARD] == np.array(gnubg_nn.board_from_position_key(after))
        (index,) = np.flatnonzero(is_same.all(axis=(1, 2)))
        return index


def _score(name: str, result: sparring.MatchResult) -> Row:
    low, high = result.interval
    games = f"{result.games:,} games, {result.distinct_games:,} distinct"
    return Row(name, 100 * result.score, f"% ({low:.1%}–{high:.1%}, {games})")


def _backgammon(a, b, games: int, workers: int = 2) -> Iterator[Row]:
    name, key = f"{a.name} against {b.name}", stream_key(SEED, "match")
    loop = make_loop(a.game)
    played = play_pairs(loop, a.agent, b.agent, range(games // 2), key=key, workers=workers)
    points = played.points.mean(axis=1, dtype=np.float64)
    margin = Z_95 * points.std(ddof=1) / math.sqrt(len(points))
    yield _score(name, played.result())
    yield Row("  points in 100 games", 100 * points.mean(), f"± {100 * margin:.1f}")


def backgammon() -> Iterator[Row]:
    game = sparring.load_game("backgammon")
    best, deeper, pubeval = (sparring.load_player(game, p) for p in ("best", "best@2", "pubeval"))
    gnubg, deeper_gnubg = GnubgNN(game), GnubgNN(game, 1)

    def self_play(player, games):
        return lambda: sparring.match(game, player, player, games=games, workers=1).games

    ours, ours_deeper = rates(self_play(best, 1000), self_play(deeper, 40))
    (theirs,) = rates(self_play(gnubg, 100), clock=lambda: gnubg.seconds)
    (theirs_deeper,) = rates(self_play(deeper_gnubg, 20), clock=lambda: deeper_gnubg.seconds)
    yield Row("best against itself", ours, "games/s", gnubg.name, theirs)
    yield Row("best@2 against itself", ours_deeper, "games/s", deeper_gnubg.name, theirs_deeper)
    yield Row("  its cost beside best", ours / ours_deeper, "times")
    yield from _backgammon(best, pubeval, 100_000)
    yield from _backgammon(best, gnubg, 200_000, workers=1)
    yield from _backgammon(deeper, best, 60_000)
    yield from _backgammon(deeper, deeper_gnubg, 2_000, workers=1)


def _meet(a, b, plies: int = 7, **options) -> sparring.MatchResult:
    return sparring.match("othello", a, b, openings=plies, seed=SEED, **options)


def _from_both_lengths(name: str, a, b, **options) -> Iterator[Row]:
    yield _score(name, _meet(a, b, **options))
    yield _score("  from the five-ply openings", _meet(a, b, plies=5))


def othello() -> Iterator[Row]:
    result = _meet("best", "discs@6", games=2000)
    yield _score("Othello best against discs@6", result)
    yield Row("  outright wins", 100 * result.wins / result.games, "%")
    if CO_CMA_ES.exists():
        yield from _from_both_lengths("Othello best against Co-CMA-ES", "best", CO_CMA_ES)
    yield _score("Othello best@2 against best", _meet("best@2", "best", games=4000))
    deepening = searching(sparring.load_player("othello", "best"), Budget(depth=60, seconds=0.005))
    result = _meet("best@5ms", deepening, games=400, workers=1)
    yield _score("Othello best@5ms against alpha-beta in 5 ms", result)


def measure() -> Iterator[Row]:
    yield from othello()
    yield from backgammon()
