"""`write_run_report`: a run's story, as one HTML file."""

from pathlib import Path

from sparring.arena.match import pairs_for
from sparring.catalog.games import GameLike, load_game, stored_game
from sparring.errors import InputError
from sparring.kernel.random import stream_key
from sparring.learn.ancestors import landmark_steps, play_ancestors
from sparring.models.file import check_rules
from sparring.progress import Progress, silent
from sparring.report.document import ReportFiles, write_report
from sparring.report.run import run_report
from sparring.runs.folder import open_run


def write_run_report(
    run: str | Path,
    *,
    out: str | Path | None = None,
    game: GameLike | None = None,
    games: int = 200,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> ReportFiles:
    """Write `report.html` and its figures into the folder `out`, by default the run's own.

    Champions play `games` against each of three landmark champions. That needs the game, so give
    `game` unless it is built in: a run folder never makes Sparring run code.
    """
    opened, pairs, key = open_run(run), pairs_for(games), stream_key(seed, "report")
    if not opened.champion_steps:
        raise InputError(f"{run} has not reached its first checkpoint")
    rules = stored_game(opened.game) if game is None else load_game(game)
    ancestry = None
    if rules is not None:
        check_rules(opened.game, rules, f"the run {run}")
        ancestry = play_ancestors(
            opened,
            rules,
            landmark_steps(opened),
            pairs,
            key=key,
            workers=workers,
            progress=progress,
        )
    return write_report(run_report(opened, ancestry), Path(run if out is None else out))
