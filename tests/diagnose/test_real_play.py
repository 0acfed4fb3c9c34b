"""Faults that show only in the game as it is really played, and holes that an attack finds."""

import numpy as np
import pytest
from support.game_files import EXAMPLES

import sparring
from sparring.api.diagnose import findings_of
from sparring.arena.match import Pairs
from sparring.diagnose.detectors.one_seat import judge

PIG = f"{EXAMPLES / 'pig.py'}:GOAL=30"
FOUR = str(EXAMPLES / "connect_four.py")
QUIET = {"workers": 1, "benchmark": "random", "rate_games": 2}
CHASE = """
MAX_PLIES, VALUES = 24, range(8)
def start():
    return [0]
def moves(board, player):
    return ["step", "wait"] if player == 1 else ["wait"]
def play(board, player, move):
    board[0] += move == "step"
def outcome(board, player):
    return 1 if board[0] == 7 else None
"""


def pig_player(holds_at):
    """`holds_at` gives the turn's sum at which each side holds."""

    def choose(board, player, moves):
        return moves[-1] if board[2] >= holds_at[player] else moves[0]

    return choose


def found(players, game, names):
    return {each.name: each for each in findings_of(players, game, names, 100)}


def test_a_seat_that_is_no_better_than_random_is_named():
    players = ["random", pig_player({1: 16, -1: 0})]
    (finding,) = found(players, PIG, ["one-seat"]).values()
    assert finding.detected and finding.details["first"] > 0.7 > 0.3 > finding.details["second"]


@pytest.mark.parametrize("second", [1, 0])
def test_a_seat_that_never_loses_is_no_evidence_of_a_weak_one(second):
    def pairs(points):
        return Pairs(np.tile(np.float32(points), (200, 1)), np.arange(400).reshape(-1, 2), 0.0)

    reading = judge("mcts:64", pairs([1, second]), pairs([-1, 1]))
    assert reading.detected is False and reading.value is None and "better" not in reading.evidence


def test_a_player_that_gets_worse_than_random_and_than_its_past_is_told_so():
    good, timid = pig_player({1: 16, -1: 16}), pig_player({1: 0, -1: 0})
    names = ["loses-to-random", "worse-than-halfway"]
    assert all(each.detected for each in found(["random", good, timid], PIG, names).values())
    sound = found(["random", timid, good], PIG, names)
    assert [each.detected for each in sound.values()] == [False, False]
    assert "from the real start" in sound["worse-than-halfway"].evidence


@pytest.mark.parametrize(("dawdling", "is_found"), [(0.5, True), (0.0, False)])
def test_won_games_that_are_not_finished_are_found(tmp_path, dawdling, is_found):
    (game := tmp_path / "chase.py").write_text(CHASE)
    luck = np.random.default_rng(0)

    def choose(board, player, moves):
        return moves[-1] if luck.random() < dawdling else moves[0]

    (finding,) = found(["random", choose], game, ["unfinished-wins"]).values()
    assert finding.detected is is_found


def test_a_player_with_holes_is_not_called_faultless_and_a_league_is_tried(tmp_path):
    options = {"model": "ntuple", "learning_rate": "0:0.3,20000:0.01", "sample_every": 1000}
    run = sparring.train(FOUR, "td", out=tmp_path, games=20_000, **options, **QUIET).run
    diagnosis = sparring.diagnose_run(run, game=FOUR, games=60, try_seconds=0.2, workers=1)
    assert diagnosis.attack.succeeds and "No fault was found" not in diagnosis.conclusion
    assert f"sparring exploit {FOUR}" in diagnosis.answers.holes
    (league,) = (each for each in diagnosis.tried.branches if "league" in each.settings)
    assert len(league.attacks) == 2 and "attackers too (--league)" in diagnosis.tried.conclusion
