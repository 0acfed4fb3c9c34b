"""`analyse`: what each move of some recorded games lost."""

import dataclasses
from pathlib import Path

from sparring.analysis.analyst import Analyst
from sparring.analysis.games import GameAnalysis, analyse_games
from sparring.analysis.summary import Analysis, summarise
from sparring.catalog.boards import board_for, side_names
from sparring.catalog.evaluators import default_evaluator
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.catalog.records import RecordsLike, require_games, stream_records
from sparring.io.outputs import keeping
from sparring.progress import Progress, silent
from sparring.records.filters import Wanted, Years
from sparring.records.records import Records, Rejection
from sparring.report.document import check_report_folder, write_report
from sparring.wording import counted

_COMMAND = "analyse"
_STEPS_A_FILE = 1000


def analyse(
    game: GameLike,
    records: RecordsLike,
    *,
    player: PlayerLike | None = None,
    out: str | Path | None = None,
    name: str | None = None,
    years: Years | None = None,
    tournament: str | None = None,
    strict: bool = False,
    workers: int | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Judge every move of `records` by `player`, which by default is `best`, or else MCTS.

    Positions that are quick to solve are judged exactly, whoever the `player` is. With dice, a
    model without search checks each apparent error again at two plies. A move's loss is how far its
    value falls short of the best move's. `out` is a folder for an HTML report. `name` keeps only
    the games of a player whose name contains its words. `years`, `tournament` and `strict` are as
    in `load_records`.
    """
    game = load_board_game(game)
    evaluator = default_evaluator(game) if player is None else find_player(game, player)
    if out is not None:
        check_report_folder(Path(out), _COMMAND)
    analyst, sides = Analyst(game, evaluator), side_names(game)
    games: list[GameAnalysis] = []
    rejections: list[Rejection] = []
    files_done, files, plies, earlier = 0, 1, 1, 0

    def next_file(done: int, total: int, status: str) -> None:
        nonlocal files_done, files, earlier
        files_done, files, earlier = done, total, 0

    def report(done: int) -> None:
        # The size of a file that comes in several batches is not known until its last.
        share = _STEPS_A_FILE * (earlier + done) // (earlier + plies)
        status = f"{counted(len(games), 'game')} done"
        progress(files_done * _STEPS_A_FILE + share, files * _STEPS_A_FILE, status)

    for batch in stream_records(game, records, Wanted(years, name, tournament), strict, next_file):
        plies = max(int(batch.lengths.sum()), 1)
        rejections += batch.rejections
        games.extend(analyse_games(analyst, batch, sides, workers, report))
        earlier += plies
    if not games:
        require_games(Records.of(game, rejections=rejections))
    analysis = dataclasses.replace(
        summarise(analyst.name, analyst.scale, games),
        rejected=sum(rejection.games for rejection in rejections),
        rejections=tuple(rejections),
    )
    if out is None:
        return analysis
    from sparring.report.analysis import analysis_report

    with keeping(analysis):
        written = write_report(analysis_report(analysis, board_for(game)), Path(out), _COMMAND)
    return dataclasses.replace(analysis, report=written.report)
