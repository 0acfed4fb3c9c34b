"""One player against itself: whole games recorded, and positions played out."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sparring.arena.game_loop import (
    BoardLoop,
    Variant,
    make_loop,
)
from sparring.arena.play import list_games, play_games
from sparring.arena.trajectory import new_trajectories
from sparring.arena.workers import share_work
from sparring.games.game import Game
from sparring.kernel.random import draws
from sparring.kernel.types import FloatRows, Ints, Positions
from sparring.players.player import Player
from sparring.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class SampledGames:
    """The unfinished positions of some games. Move n is the position after n plies."""

    positions: NDArray[np.int8]
    """Shape (games, moves, width). Rows past a game's length mean nothing."""
    lengths: Ints

    def places(self) -> tuple[Ints, Ints]:
        """The game and the move number of every position, game by game."""
        games, moves = np.nonzero(np.arange(self.positions.shape[1]) < self.lengths[:, None])
        return games, moves


class Playouts:
    def __init__(self, game: Game, variant: Variant, player: Player, workers: int) -> None:
        loop = make_loop(game, variant)
        assert isinstance(loop, BoardLoop)
        self.game, self._loop, self._agent, self._workers = game, loop, player.agent, workers

    def _lasting(self, plies: int) -> BoardLoop:
        return replace(self._loop, rules=replace(self.game.rules, max_plies=plies))

    def record(self, games: range, moves: int, key: int) -> SampledGames:
        """The first `moves` positions of each of the consecutive `games` of the stream `key`."""
        loop, agent = self._lasting(min(moves, self.game.rules.max_plies)), self._agent
        listed, played = list_games(draws(key, games)), new_trajectories(len(games), loop.rules)

        def work(first: int, last: int) -> None:
            play_games(loop, agent, agent, listed[first:last], played, first)

        share_work(work, len(games), self._workers)
        return SampledGames(played.positions[:, :-1], played.plies)

    def play_out(
        self, positions: Positions, moves: Ints, count: int, key: int, progress: Progress = silent
    ) -> FloatRows:
        """Shape (positions, count): the points of the side to move, with fresh dice each time.

        `positions` are recorded ones, and `moves` their move numbers: a playout has only what is
        left of the limit on a game's length, and of the variant's random opening.
        """
        loops = {
            move: replace(
                self._lasting(self.game.rules.max_plies - move),
                starts=positions,
                random_plies=max(0, self._loop.random_plies - move),
            )
            for move in np.unique(moves).tolist()
        }
        points, keys = np.empty((len(positions), count), np.float32), draws(key, range(len(moves)))

        def work(first: int, last: int) -> None:
            played = new_trajectories(count)
            for start in range(first, last):
                listed = list_games(draws(keys[start], range(count)), positions[start, -1], start)
                play_games(loops[moves[start]], self._agent, self._agent, listed, played)
                points[start] = played.points

        def report(done: int) -> None:
            progress(done * count, points.size, "playing out")

        share_work(work, len(positions), self._workers, report)
        return points
