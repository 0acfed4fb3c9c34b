"""`write_run_report`: a run's story, as one HTML file."""

from pathlib import Path

from sparring.api.diagnose import RunLike, open_subject
from sparring.catalog.boards import board_for
from sparring.catalog.games import GameLike
from sparring.diagnose.history import History
from sparring.diagnose.procedure import DEFAULT_GAMES, diagnose_subject
from sparring.errors import InputError
from sparring.games.game import Game
from sparring.io.outputs import keeping
from sparring.players.failure import DEFAULT_TIMEOUT
from sparring.progress import Progress, silent
from sparring.report.document import ReportFiles, check_report_folder, write_report
from sparring.report.run import run_report


def write_run_report(
    run: RunLike,
    *,
    out: str | Path | None = None,
    game: GameLike | None = None,
    games: int = DEFAULT_GAMES,
    seconds: float | None = None,
    metrics: str | Path | None = None,
    try_remedies: bool = False,
    try_seconds: float | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> ReportFiles:
    """Write `report.html` and its figures into the folder `out`, by default the run's own.

    The report holds the diagnosis of a run folder or of a list of checkpoints. The other arguments
    are as in `diagnose_run`.
    """
    subject = open_subject(run, game, metrics, engine_timeout)
    if out is None and subject.run is None:
        raise InputError("say where to write the checkpoints' report: --out DIR, or out= in Python")
    folder = Path(subject.run.path if out is None and subject.run else str(out))
    check_report_folder(folder, "report")
    diagnosis = diagnose_subject(
        subject, games, seconds, try_remedies, try_seconds, seed, workers, progress
    )
    history = subject.history if isinstance(subject.history, History) else None
    has_examples = any(finding.details.get("examples") for finding in diagnosis.findings)
    board = (
        board_for(history.game)
        if history and has_examples and isinstance(history.game, Game)
        else None
    )
    with keeping(diagnosis):
        return write_report(run_report(subject.run, history, diagnosis, board), folder, "report")
