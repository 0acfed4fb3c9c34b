"""Runs that train for minutes: stages, stops, and the commands that repeat them."""

import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.game_files import EXAMPLES

import sparring
from sparring.cli.trained import explicit_commands
from sparring.diagnose.commands import Commands
from sparring.diagnose.history import run_history
from sparring.learn import training
from sparring.learn.automatic import recipe
from sparring.runs.writer import RunWriter

FOUR = EXAMPLES / "connect_four.py"
SAMPLES = Path(__file__).parents[1] / "samples"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def repeated(cli, game, folder):
    """The weights that an automatic run's printed commands give."""
    for command in explicit_commands(str(game), sparring.open_run(folder)):
        found = cli(*shlex.split(command)[1:], "--json").json
    return found["weights_sha256"]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    out = tmp_path_factory.mktemp("minutes") / "run"
    return sparring.train(FOUR, minutes=0.01, out=out, workers=1)


@pytest.fixture
def folder(first, tmp_path):
    return shutil.copytree(first.run, tmp_path / "run")


def test_more_minutes_train_on_and_keep_the_earlier_player(first, folder, cli):
    out = cli("train", FOUR, "--minutes", 0.06, "--out", folder, "--workers", 1).out
    assert f"resumed from {first.steps:,}" in out and "itself after 0.01 minutes" in out
    run, game = sparring.open_run(folder), sparring.load_game(FOUR)
    assert [(stage.minutes, stage.begins) for stage in run.stages] == [
        (0.01, 0),
        (0.06, first.steps),
    ]
    assert run.champion(game, first.steps).weights_sha256 == first.weights_sha256
    assert repeated(cli, FOUR, folder) == run.champion(game).weights_sha256
    assert cli("diagnose", folder, "--game", FOUR, "--seconds", 1).status == 0
    situation = SimpleNamespace(steps=run.stages[-1].ends, rates=None, defaults={})
    advice = shlex.split(Commands(run, "four.py", True, situation).longer())
    assert advice == ["sparring", "train", "four.py", "--minutes", "0.24", "--out", str(folder)]


def test_fewer_minutes_are_refused_and_change_nothing(folder, cli):
    before = contents(folder)
    refusal = cli("train", FOUR, "--minutes", 0.005, "--out", folder).refusal
    assert "0.01 minutes already" in refusal and contents(folder) == before


@pytest.mark.parametrize(("step", "count"), [("revise", 1), ("revise", 3), ("save", 2)])
def test_a_stop_in_a_later_stage_changes_nothing_that_was_played(
    folder, cli, monkeypatch, step, count
):
    """The run ends as its stored counts would have, had they been played without a break."""
    calls, original = [], getattr(RunWriter, step)

    def stopping(*given):
        original(*given)
        calls.append(given)
        if len(calls) == count:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(RunWriter, step, stopping)
        sparring.train(FOUR, minutes=0.02, out=folder, workers=1)
    result = sparring.train(FOUR, out=folder, workers=2)
    assert [stage.minutes for stage in sparring.open_run(folder).stages] == [0.01, 0.02]
    assert repeated(cli, FOUR, folder) == result.weights_sha256


@pytest.mark.parametrize("method", ["td", "alphazero", "hill-climb", "coevolve", "cma"])
def test_every_method_takes_minutes_and_its_stored_settings_repeat_it(method, tmp_path):
    options = {
        "out": tmp_path / "timed",
        "workers": 1,
        "rate_games": 2,
        "model": "mlp",
        "hidden": 2,
    }
    short, long = (
        sparring.train("tic-tac-toe", method, minutes=m, **options) for m in (2e-3, 4e-3)
    )
    assert long.resumed_from == short.steps < long.steps and long.gain.games >= 20
    run = sparring.open_run(long.run)
    counted = {**run.settings, run.unit: long.steps, "out": tmp_path / "counted"}
    counted.pop(
        "milestones", None
    )  # hill-climbing stores them, and warns if they are given in vain
    assert sparring.train("tic-tac-toe", method, **counted).weights_sha256 == long.weights_sha256


def test_a_run_for_a_count_and_one_for_minutes_are_told_apart(folder, cli, tmp_path):
    assert "give it more minutes" in cli("train", FOUR, "td", "--out", folder).refusal
    command = "train", "tic-tac-toe", "td", "--out", tmp_path / "counted"
    assert cli(*command, "--games", 10).status == 0
    assert "a larger count" in cli(*command, "--minutes", 1).refusal


def test_automatic_training_starts_from_a_model(first, tmp_path):
    result = sparring.train(FOUR, minutes=0.01, out=tmp_path, start=first.run, workers=1)
    game = sparring.load_game(FOUR)
    start, children = sparring.open_run(result.run).champion(game, 0), game.children(game.start())
    old, new = (sparring.load_player(game, each) for each in (first.run, start))
    assert new.values(game.start(), children) == pytest.approx(old.values(game.start(), children))


def test_an_automatic_run_of_the_second_release_takes_more_minutes(tmp_path):
    folder = shutil.copytree(SAMPLES / "release-2" / "automatic", tmp_path / "run")
    old, game = sparring.open_run(folder), SAMPLES / "release-2" / "nim.py"
    minutes = old.automatic["minutes"] + 0.01
    result = sparring.train(game, minutes=minutes, out=folder, seed=old.seed, workers=1)
    assert 0 < result.resumed_from < old.automatic["games"] < result.steps  # it had been stopped
    assert set(old.champion_steps) < set(sparring.open_run(folder).champion_steps)


def test_larger_patterns_take_over_the_values_of_smaller_ones(tmp_path):
    options = {"model": "ntuple", "games": 200, "rate_games": 2, "benchmark": "random"}
    small = sparring.train(FOUR, "td", out=tmp_path / "small", patterns="small", **options).run
    sparring.train(FOUR, "td", out=tmp_path / "large", patterns="large", start=small, **options)
    game = sparring.load_game(FOUR)
    before = sparring.load_model(small, game)
    after = sparring.open_run(tmp_path / "large").champion(game, 0)
    assert after.architecture.n_weights > 5 * before.architecture.n_weights
    for turn in game.structure._sample.turns[:40]:
        old, new = (
            sparring.load_player(game, each).values(turn.position, turn.children)
            for each in (before, after)
        )
        assert np.allclose(old, new, atol=1e-4)


def test_a_run_whose_model_grew_can_be_diagnosed(tmp_path, monkeypatch):
    game, steps = sparring.load_game("tic-tac-toe"), []
    for minutes, units in ((0.002, 8), (0.004, 12), (0.006, 40)):
        monkeypatch.setattr(recipe, "_NETWORKS", ((0, (units,)),))
        steps.append(sparring.train(game, minutes=minutes, out=tmp_path, workers=1).steps)
    run, positions = sparring.open_run(tmp_path), game.children(game.start())
    assert [run.champion(game, step).architecture.hidden for step in steps] == [(8,), (12,), (40,)]
    early = run_history(run, game, None).model(steps[0])
    assert early.architecture.hidden == (40,)
    expected = run.champion(game, steps[0]).predict(positions)
    assert early.predict(positions) == pytest.approx(expected, abs=1e-5)
    assert sparring.diagnose_run(tmp_path, seconds=1, workers=1).answers
