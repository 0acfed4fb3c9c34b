"""Picks among a run's late champions by the points that each loses on the same decisions.

That has far less luck in it than a match. The winner's strength is then measured on fresh dice.
"""

from collections.abc import Iterator

import numpy as np

import sparring
from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.kernel.random import draws, stream_key
from sparring.kernel.types import Position, Positions
from sparring.players.player import MAX_ESTIMATE, Player


def _decisions(player: Player, games: int) -> Iterator[tuple[Position, Positions]]:
    game, agent = player.game, player.agent
    listed = list_games(draws(stream_key(0, "picking"), range(games)), 0)
    for played in watch_games(make_loop(game), agent, agent, listed):
        for position, roll in zip(played.positions, played.rolls, strict=False):
            if len(children := game.children(position, int(roll))) > 1:
                yield position, children


def pick(folder: str, game_name: str, champions: int, games: int, depth: int) -> sparring.Model:
    """The best of the last `champions`, in the decisions of so many of the latest one's `games`.

    The latest values each move that they disagree on, once, by a search of `depth` plies.
    """
    run, game = sparring.open_run(folder), sparring.load_game(game_name)
    steps = run.champion_steps[-champions:]
    models = [run.champion(game, step) for step in steps]
    players = [sparring.load_player(game, model) for model in models]
    referee, lost = sparring.load_player(game, models[-1], depth=depth), np.zeros(len(models))
    for position, children in _decisions(players[-1], games):
        choices = [player.values(position, children).argmax() for player in players]
        moves, move_of = np.unique(choices, return_inverse=True)
        if len(moves) > 1:
            values = referee.values(position, children[moves])
            if np.abs(values).max() < MAX_ESTIMATE:
                lost += values.max() - values[move_of]
    for step, points in zip(steps, lost / games / 2, strict=True):
        print(f"  after {step:,} games: {points:.4f} points lost a game")
    return models[int(lost.argmin())]
