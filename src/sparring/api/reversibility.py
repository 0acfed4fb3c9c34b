"""`reversibility`: how often a game can still go either way."""

from pathlib import Path

from sparring.arena.game_loop import Variant
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, check_count
from sparring.io.outputs import keeping
from sparring.kernel.random import MAX_SEED
from sparring.measure.reversibility.measure import Reversibility, measure_reversibility
from sparring.progress import Progress, silent
from sparring.report.document import check_report_folder, write_report

MAX_PLAYOUTS = 20_000_000
"""The limit for each phase of the game."""


def reversibility(
    game: GameLike,
    player: PlayerLike,
    *,
    out: str | Path | None = None,
    last_move: int = 120,
    every: int = 1,
    positions: int = 100,
    playouts: int = 200,
    games: int = 20_000,
    epsilon: float = 0.0,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> Reversibility:
    """Measure how often a game can still go either way when `player` plays itself.

    The method is Blair & Pollack's. For each phase of the game, and each move number from 0 to
    `last_move` in steps of `every`, it collects `positions` positions from at most `games` games,
    and plays each out `playouts` times. Both sides move at random with probability `epsilon`; in a
    game without dice, 0 stands for 0.1. The folder `out`, if given, gets `report.html` and its
    figures.
    """
    game, variant = load_board_game(game), Variant(epsilon=epsilon)
    loaded = find_player(game, player)
    last_move = min(check_count("last_move", last_move, least=0), game.rules.max_plies - 1)
    moves = range(0, last_move + 1, check_count("every", every))
    positions = check_count("positions", positions, most=10_000)
    playouts = check_count("playouts", playouts, least=20)
    if len(moves) * positions * playouts > MAX_PLAYOUTS:
        raise InputError(
            f"that is {len(moves) * positions * playouts:,} playouts a phase, and the limit is "
            f"{MAX_PLAYOUTS:,}: lower last_move, positions or playouts, or raise every"
        )
    games = check_count("games", games, most=10**8)
    seed, workers = check_count("seed", seed, least=0, most=MAX_SEED), worker_count(workers)
    if out is not None:
        check_report_folder(Path(out), "reversibility")
    result = measure_reversibility(
        game,
        variant,
        loaded,
        moves=moves,
        positions=positions,
        playouts=playouts,
        games=games,
        seed=seed,
        workers=workers,
        progress=progress,
    )
    if out is not None:
        from sparring.report.reversibility import reversibility_report

        with keeping(result):
            write_report(reversibility_report(result), Path(out), "reversibility")
    return result
