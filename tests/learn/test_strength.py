"""A training result's `strength`: its champion's place on the ladder."""

import pickle
import shutil
from pathlib import Path

import sparring
from sparring.arena.ladder import ladder_strength
from sparring.kernel.random import stream_key
from sparring.learn import training

FOUR = Path(__file__).parents[2] / "examples/connect_four.py"
TINY = {"games": 10, "benchmark": "random", "rate_games": 2, "workers": 1}


def test_it_is_measured_once_and_only_when_read(tmp_path, monkeypatch):
    measured = []

    def spy(player, **options):
        measured.append(player)
        return ladder_strength(player, **options)

    monkeypatch.setattr(training, "ladder_strength", spy)
    result = sparring.train(FOUR, "td", out=tmp_path, **TINY)
    assert not measured
    assert result.strength is result.strength and len(measured) == 1


def test_it_is_the_champions_and_needs_neither_the_folder_nor_the_process(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_LEAST_LADDER_SECONDS", 60)  # so that the clock has no say
    result = sparring.train(FOUR, "td", out=tmp_path / "run", seed=5, **TINY)
    champion = sparring.load_player(FOUR, result.run)
    key = stream_key(5, "train/ladder")
    expected = [
        (rung.playouts, rung.result.score) for rung in ladder_strength(champion, key=key).rungs
    ]
    shutil.rmtree(result.run)
    strength = pickle.loads(pickle.dumps(result)).strength
    assert [(rung.playouts, rung.result.score) for rung in strength.rungs] == expected


def test_json_has_it_where_the_text_does(cli, tmp_path):
    strength = cli("train", FOUR, "td", "--games", 10, "--out", tmp_path / "a", "--json").json[
        "strength"
    ]
    assert strength["interval"][0] <= strength["playouts"] < 50
    assert strength["games"] == sum(rung["result"]["games"] for rung in strength["rungs"])
    built_in = "train", "tic-tac-toe", "td", "--games", 10, "--out", tmp_path / "b"
    assert cli(*built_in, "--json").json["strength"] is None and "MCTS" not in cli(*built_in).out


def test_a_model_is_called_weak_only_if_the_games_show_it(cli, tmp_path, monkeypatch):
    command = "train", FOUR, "td", "--games", 1, "--benchmark", "random", "--out", tmp_path
    monkeypatch.setattr(training, "_LEAST_LADDER_SECONDS", 60)
    assert "This model is weak" in cli(*command).out
    # As in a game so long that the first pair uses up the time.
    monkeypatch.setattr(training, "_MOST_LADDER_SECONDS", 1e-9)
    shown = cli(*command).out
    assert "is of unknown strength" in shown and "weak" not in shown.replace(str(tmp_path), "")
