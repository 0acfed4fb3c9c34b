"""Training against a pool of attackers and past champions."""

import numpy as np
import pytest
from support.td_learner import last_games, learner

import sparring
from sparring.learn.self_play.league import MEMBERS

QUIET = {"rate_games": 2, "benchmark": "random"}


def test_each_season_adds_the_champion_and_an_attacker_that_beats_it():
    fast = learner("tic-tac-toe", model="ntuple", league=2000, learning_rate=0.001)
    game, state = fast.task.game, fast.start()
    games = fast.advance(state, range(2000))
    first, champion, attacker = state["league_weights"]
    assert np.array_equal(first, fast.task.start.weights)
    assert np.array_equal(champion, state["weights"]) and games == 2000 + 1000 + 2 * 3 * 20
    models = (sparring.Model(game, fast.task.architecture, each) for each in (attacker, champion))
    assert sparring.match(game, *models, games=100).score > 0.7
    scores = state["league_scores"]
    assert scores[2, 1] > 0.7 and scores + scores.T == pytest.approx(np.ones((3, 3)))


def test_half_of_the_games_are_against_the_pool_which_stays_small():
    fast = learner("othello", model="linear", league=32, batch=8, epsilon=0.3, learning_rate=0.5)
    game, state = fast.task.game, fast.start()
    fast.advance(state, range(6 * 32 + 8))
    assert len(state["league_weights"]) == MEMBERS
    attacker = sparring.Model(game, fast.task.architecture, state["league_weights"][-1])
    player, obeyed = sparring.load_player(game, attacker), []
    for row, plies in enumerate(last_games(fast)):
        gaps = [
            player.values(position, game.children(position)).max()
            - player.values(position, played[None])[0]
            for position, _, played in plies
            if position[-1] != row % 2
        ]
        obeyed.append(max(gaps) < 1e-5)
    assert obeyed == [True, True, False, False] * 2


def test_neither_workers_nor_stops_change_a_league(tmp_path):
    options = {**QUIET, "league": 120, "batch": 5, "hidden": 8}
    whole = sparring.train("tic-tac-toe", "td", out=tmp_path / "a", games=700, **options)
    for games, workers in ((120, 1), (243, 3), (391, 2), (700, 1)):
        parts = sparring.train(
            "tic-tac-toe", "td", out=tmp_path / "b", games=games, workers=workers, **options
        )
    assert (parts.weights_sha256, parts.games) == (whole.weights_sha256, whole.games)


def test_a_league_takes_no_other_opponent(cli, tmp_path):
    words = "train", "tic-tac-toe", "td", "--league", 100, "--opponent", "random"
    assert "brings its own opponents" in cli(*words, "--out", tmp_path).refusal
