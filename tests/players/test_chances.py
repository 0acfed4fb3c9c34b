"""Chances of winning and of gammons, which must agree with the values and with the rules."""

import dataclasses

import numpy as np
import pytest
from support import backgammon_reference as slow

import sparring
from sparring.builtin.backgammon.board import OFF, WAITING
from sparring.records.replay import replay

RACES = "mxmAQ4PbAQAAAA", "9wYAAPw9AICCAA"


def equity(chances):
    larger = chances.gammon + chances.backgammon - chances.lose_gammon - chances.lose_backgammon
    return 2 * chances.win - 1 + larger


@pytest.fixture(scope="module")
def played(backgammon, tmp_path_factory):
    path = tmp_path_factory.mktemp("games") / "games.jsonl"
    sparring.match(backgammon, "best", "pubeval", games=300, workers=1, save=path)
    return sparring.load_records(backgammon, path)


def test_best_claims_no_gammon_once_the_loser_has_borne_off():
    won, lost = (sparring.moves("backgammon", text, dice=21, player="best").moves for text in RACES)
    assert won[0].move == "2/off 1/off" and 0.999 < won[-1].value < won[0].value <= 1
    assert dataclasses.astuple(won[0].chances) == (1, 0, 0, 0, 0)
    assert -1 <= lost[0].value < -0.9 and lost[0].chances.lose_gammon == 0


@pytest.mark.bounds
def test_no_game_ends_outside_the_range_that_its_positions_gave(backgammon, played):
    moves = replay(played, after=False)
    least, most = backgammon.points_ranges(moves.positions).T
    points = played.results[moves.games] * (1 - 2 * moves.positions[:, -1])
    assert ((least <= points) & (points <= most)).all()
    assert {(-3, 3), (-2, 2), (-1, 1), (-1, 3), (1, 1), (-1, -1), (2, 2)} <= {
        *zip(least, most, strict=True)
    }
    assert (most[moves.positions[:, WAITING + OFF] > 0] <= 1).all()


@pytest.mark.parametrize("player", ["best", "best@2"])
def test_chances_add_up_to_the_value(backgammon, played, player):
    moves, loaded = replay(played, after=False), sparring.load_player(backgammon, player)
    for index in range(0, 3000, 23 if player == "best" else 197):
        text, dice = backgammon.format_position(moves.positions[index]), moves.rolls[index]
        ranked = sparring.moves(backgammon, text, dice=backgammon.format_roll(dice), player=loaded)
        for move in (move for move in ranked.moves if move.move != "pass"):
            chances = move.chances
            assert equity(chances) == pytest.approx(move.value, abs=2e-3)
            assert 0 <= chances.backgammon <= chances.gammon <= chances.win <= 1


def test_a_bare_model_s_chances_respect_the_rules_too(backgammon):
    best = sparring.load_model("best", backgammon)
    all_alike = sparring.Model(backgammon, best.architecture, np.zeros_like(best.weights))
    (move,) = sparring.moves(backgammon, RACES[1], dice=21, player=all_alike).moves
    assert move.value == pytest.approx(0, abs=1e-6) and move.chances.lose_gammon == 0


def test_a_position_is_valued_before_the_roll(backgammon, cli):
    # A last checker on the six point is off with 27 rolls of 36, and otherwise the other side wins.
    text = backgammon.format_position(slow.board({6: 1}, {1: 1}))
    answer = cli("moves", "backgammon", text, "--player", "best", "--json").json
    assert answer["chances"]["win"] == pytest.approx(27 / 36) and answer["moves"] == []
    assert answer["value"] == pytest.approx(0.5, abs=1e-3)
    assert "75.0%" in cli("moves", "backgammon", text, "--player", "best").out
    assert "needs the dice" in cli("moves", "backgammon", text, "--player", "random").refusal


def test_a_model_without_chances_gives_none():
    ranked = sparring.moves("backgammon", dice=31, player="pubeval")
    assert {move.chances for move in ranked.moves} == {None}
    assert np.isfinite(sparring.moves("backgammon", player="pubeval").value)
