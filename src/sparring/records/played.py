"""Records of games that players play in the arena."""

import numpy as np

from sparring.arena.game_loop import GameLoop
from sparring.arena.play import list_games, watch_games
from sparring.arena.workers import share_work
from sparring.games.game import Game
from sparring.kernel.random import draws
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.records.records import PLAYED_ENDINGS, Records, join_records


def play_records(
    loop: GameLoop,
    first: Player,
    second: Player,
    games: int,
    *,
    key: int,
    workers: int | None = None,
    progress: Progress = silent,
) -> Records:
    """`games` independent games from the stream `key`, with `first` in the first seat."""
    game, batches = first.game, {}
    assert isinstance(game, Game)

    def work(start: int, stop: int) -> None:
        listed = list_games(draws(key, range(start, stop)))
        played = list(watch_games(loop, first.agent, second.agent, listed))
        batches[start] = Records.of(
            game,
            starts=[each.positions[0] for each in played],
            lengths=[len(each.choices) for each in played],
            rolls=np.concatenate([each.rolls for each in played]),
            choices=np.concatenate([each.choices for each in played]),
            results=[each.points for each in played],
            endings=[PLAYED_ENDINGS[each.ending] for each in played],
            players=(first.name, second.name),
        )

    share_work(work, games, workers, lambda done: progress(done, games, "playing games"))
    return join_records([batches[start] for start in sorted(batches)])
