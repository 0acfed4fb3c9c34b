"""`write_run_report`: a run's story, as one HTML file."""

from pathlib import Path

from sparring.api.diagnose import diagnose_opened, open_with_game
from sparring.arena.match import pairs_for
from sparring.catalog.games import GameLike
from sparring.kernel.random import stream_key
from sparring.learn.ancestors import landmark_steps, play_ancestors
from sparring.progress import Progress, silent
from sparring.report.document import ReportFiles, check_report_folder, write_report
from sparring.report.run import run_report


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

    It opens with the run's diagnosis. Champions play matches of `games` against each other. That
    needs `game`, unless it is built in: a run folder never makes Sparring run code.
    """
    opened, rules = open_with_game(run, game)
    folder = Path(run if out is None else out)
    check_report_folder(folder, "report")
    diagnosis = diagnose_opened(
        opened, rules, games=games, seed=seed, workers=workers, progress=progress
    )
    ancestry = None
    if rules is not None:
        ancestry = play_ancestors(
            opened,
            rules,
            landmark_steps(opened),
            pairs_for(games),
            key=stream_key(seed, "report"),
            workers=workers,
            progress=progress,
        )
    return write_report(run_report(opened, ancestry, diagnosis), folder, "report")
