"""Exact strength, and the perfect tic-tac-toe player."""

import functools
from fractions import Fraction

import pyspiel
import pytest
from support.game_files import STRIP, changed, write

import sparring
from sparring.measure import exact as exact_module


@functools.cache
def peer_values():
    """By board, from OpenSpiel: X's points under best play, and X's chances under random play."""
    best, chances = {}, {}

    def visit(state):
        board = "/".join(str(state).upper().split())
        if board not in best and state.is_terminal():
            best[board] = state.returns()[0]
            chances[board] = [Fraction(best[board] == points) for points in (1, 0, -1)]
        elif board not in best:
            below = [visit(state.child(action)) for action in state.legal_actions()]
            best[board] = (max, min)[state.current_player()](best[b] for b in below)
            chances[board] = [sum(chances[b][n] for b in below) / len(below) for n in range(3)]
        return board

    visit(pyspiel.load_game("tic_tac_toe").new_initial_state())
    return best, chances


@pytest.mark.bounds
def test_perfect_values_every_position_as_minimax_does():
    game = sparring.load_game("tic-tac-toe")
    perfect, best = sparring.load_player(game, "perfect"), peer_values()[0]
    for board in best:
        sign = 1 if board.count("X") == board.count("O") else -1
        for move in sparring.moves(game, f"{board} {' XO'[sign]}", player=perfect).moves:
            assert move.value == sign * best[move.position[:-2]]


def test_random_play_has_the_chances_that_enumeration_gives():
    best, chances = peer_values()
    first, draw, second = chances[".../.../..."]
    result = sparring.exact("tic-tac-toe", "random", "random")
    assert result.positions == len(best) == 5478
    assert (result.win, result.draw) == pytest.approx((float(first + second) / 2, float(draw)))
    assert result.worst_score < 0.1


def test_perfect_never_loses_and_a_match_agrees(cli):
    result = cli("exact", "tic-tac-toe", "perfect", "--json").json
    assert (result["loss"], result["worst_score"]) == (0, 0.5)
    played = sparring.match("tic-tac-toe", "perfect", "random", games=40_000, seed=1)
    assert played.losses == 0
    assert played.score == pytest.approx(result["score"], abs=0.003)  # 3.5 standard errors


def test_games_without_an_exact_result_are_refused(cli, tmp_path, monkeypatch):
    endless = changed(STRIP, ("if not board.all():", "if True:"))
    for text, cause in ((endless, "can repeat"), ("MAX_PLIES = 3\n" + STRIP, "cut short")):
        assert cause in cli("exact", write(tmp_path, text), "random").refusal
    monkeypatch.setattr(exact_module, "MAX_POSITIONS", 1000)
    assert "over 1,000 positions" in cli("exact", "backgammon", "random").refusal
