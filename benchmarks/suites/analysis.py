"""`sparring analyse` on real backgammon matches: its cost, and its agreement with gnubg-nn."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import gnubg_nn
import numpy as np

import sparring
from benchmarks.commands import run_command
from benchmarks.timing import Row
from sparring.builtin.backgammon.board import BAR, MOVER, WAITING

MATCHES = Path(__file__).parents[3] / "shared" / "backgammon" / "matches"
_BOARD = np.array([np.arange(side + 1, side + BAR + 1) for side in (WAITING, MOVER)])


def _equity(game, child) -> float:
    """gnubg-nn's, cubeless and without look-ahead, for the side that has just moved."""
    if (points := game.outcome(child)) is not None:
        return -points
    win, *larger = gnubg_nn.probabilities(child[_BOARD].tolist(), 0)
    return -(2 * win - 1 + sum(larger[:2]) - sum(larger[2:]))


def _agreement(files: list[Path], player: str | None) -> Iterator[Row]:
    game, losses = sparring.load_game("backgammon"), defaultdict(list)
    for analysed in sparring.analyse(game, files, player=player, workers=1).games:
        for position, ply in zip(analysed.positions, analysed.plies, strict=False):
            if ply["choice"] >= 0:
                values = [_equity(game, child) for child in game.children(position, ply["roll"])]
                pair = ply["loss"], max(values) - values[ply["choice"]]
                losses[analysed.file, analysed.players[ply["seat"]]].append(pair)
    means = np.array([np.mean(pairs, axis=0) for pairs in losses.values()])
    moves = np.concatenate(list(losses.values()))
    yield Row(
        f"correlation of {len(means)} players' mean losses", 100 * np.corrcoef(means.T)[0, 1], "%"
    )
    yield Row(f"the same, of {len(moves):,} single moves", 100 * np.corrcoef(moves.T)[0, 1], "%")
    ours, theirs = 1000 * moves.mean(axis=0)
    yield Row("loss in 1,000 moves", ours, "points", "gnubg-nn", theirs)


def measure() -> Iterator[Row]:
    if not MATCHES.is_dir():
        print("  skipped: needs the matches in ../shared")
        return
    files = sorted(MATCHES.glob("*.txt"))
    run_command("analyse", "backgammon", files[0])
    for chosen in (files[:100], files):
        cost = run_command("analyse", "backgammon", *chosen, "--workers=1")
        yield Row(
            f"{len(cost.result['games']):,} games with --json, CPU time", cost.cpu_seconds, "s"
        )
        yield Row("the same, peak memory", cost.megabytes, "MB")
    for first, player in ((0, None), (200, None), (0, "best")):
        print(f"  matches {first + 1} to {first + 200}, by {player or 'the default evaluator'}:")
        yield from _agreement(files[first : first + 200], player)
