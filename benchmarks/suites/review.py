"""Othello's games of 1981: `analyse` beside the solver, and beside the board."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import sparring
from benchmarks.timing import Row
from sparring.web.roster import Roster
from sparring.web.turns import Moment, Turns

GAMES = Path(__file__).parents[3] / "shared" / "othello" / "wthor" / "WTH_1981.wtb"
EMPTIES = 14


def measure() -> Iterator[Row]:
    if not GAMES.is_file():
        print("  skipped: needs the WTHOR games in ../shared")
        return
    records = sparring.load_records("othello", GAMES)
    game, solver = records.game, sparring.load_player(records.game, "best@60")
    sparring.analyse(game, records.where(np.arange(len(records)) == 0))
    started = time.process_time()
    analysis = sparring.analyse(game, records, workers=1)
    yield Row(f"analysing {len(records)} games, CPU time", time.process_time() - started, "s")
    turns, roster = Turns(game, 0), Roster(game)
    coach = roster.player(roster.coach, roster.coaching_depth(roster.entries[roster.coach]))
    on_board, by_solver, blunders = [], [], 0
    for analysed in analysis.games:
        positions = analysed.positions
        for move in analysed.moves:
            position, choice = positions[move.number - 1], analysed.plies["choice"][move.number - 1]
            ranked = turns.review(Moment(position=position.tobytes().hex()), coach)["moves"]
            (shown,) = (each for each in ranked if each["index"] == choice)
            on_board.append(
                (shown["verdict"], shown["remark"]) == (move.verdict, move.remark)
                and abs(shown["loss"] - move.loss) < 1e-5
            )
            if game.format_position(position).count("-") <= EMPTIES:
                solved = solver.judge(position, game.children(position))
                best, got = solved.points(solved.ranking()[0]), solved.points(choice)
                verdict = "blunder" if np.sign(best) != np.sign(got) else None
                by_solver.append(
                    (move.verdict, move.loss, move.exact) == (verdict, best - got, True)
                )
                blunders += bool(verdict)
    yield Row(f"moves with {EMPTIES} empty squares or fewer", len(by_solver), "moves")
    yield Row("of those, changes of result", blunders, "moves")
    yield Row("of those, judged unlike the solver", by_solver.count(False), "moves")
    yield Row(
        f"of all {len(on_board):,}, judged otherwise on the board", on_board.count(False), "moves"
    )
