import copy
import errno
import itertools
import json
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import sparring
from sparring.learn import training
from sparring.runs.copy import copy_run

TRAIN = ("train", "backgammon", "hill-climb", "--rate-games", "20", "--json")


def history(folder):
    """Everything in a run that must not depend on how it was interrupted."""
    table = pd.read_csv(folder / "metrics.csv").drop(columns="cpu_seconds")
    champions = {path.name: path.read_bytes() for path in (folder / "champions").iterdir()}
    return table.to_csv(), champions


def checkpointed_step(folder):
    return (
        max(sparring.open_run(folder).champion_steps, default=0)
        if (folder / "run.json").exists()
        else 0
    )


def test_a_run_keeps_its_settings_metrics_and_champions(cli, backgammon, tmp_path):
    result = cli(*TRAIN, "--out", tmp_path, "--generations", 250, "--seed", 3, "--no-paired").json
    assert result.items() >= {"run": str(tmp_path), "steps": 250, "resumed_from": 0}.items()
    stored = json.loads((tmp_path / "run.json").read_text())
    assert (stored["seed"], stored["settings"]["paired"]) == (3, False)
    assert stored["versions"]["sparring"] == sparring.__version__
    table = pd.read_csv(tmp_path / "metrics.csv")
    assert table["step"].tolist() == [0, 100, 200, 250]
    assert table["score"].notna().tolist() == [True, False, False, True]
    assert table["games"].iloc[-1] == result["games"] >= 500
    model = sparring.load_model(tmp_path)
    assert model.weights_sha256 == result["weights_sha256"]
    assert (model.provenance["method"], model.provenance["steps"]) == ("hill-climb", 250)
    assert sparring.open_run(tmp_path).champion(backgammon, 100).provenance["steps"] == 100


def test_extending_a_run_equals_running_it_at_once_with_other_workers(cli, tmp_path):
    command = (*TRAIN, "--window", 70, "--generations")
    whole = cli(*command, 400, "--out", tmp_path / "whole", "--workers", 1).json
    cli(*command, 200, "--out", tmp_path / "parts", "--workers", 2)
    extended = cli(*command, 400, "--out", tmp_path / "parts", "--workers", 2).json
    again = cli(*command, 400, "--out", tmp_path / "parts").json
    assert (extended["resumed_from"], again["resumed_from"]) == (200, 400)
    assert whole["weights_sha256"] == extended["weights_sha256"] == again["weights_sha256"]
    assert history(tmp_path / "whole")[1] == history(tmp_path / "parts")[1]
    other_seed = cli(*command, 400, "--out", tmp_path / "other", "--seed", 1).json
    assert other_seed["weights_sha256"] != whole["weights_sha256"]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_ends_as_an_unbroken_one(cli, tmp_path, stop, status):
    broken, whole = tmp_path / "broken", tmp_path / "whole"
    script = (
        "import signal, sparring.learn.training as t; t.CHECKPOINT_SECONDS = 0.1;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); import sparring.__main__"
    )
    command = [sys.executable, "-c", script, *TRAIN, "--out", broken, "--generations", "10000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while checkpointed_step(broken) < 300:
                assert process.poll() is None
                time.sleep(0.02)
            assert "in use" in cli(*TRAIN, "--out", broken).refusal
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == status
    reached = max(int(path.stem) for path in (broken / "champions").glob("*.safetensors"))
    finish = (*TRAIN, "--generations", reached + 300, "--out")
    resumed, unbroken = cli(*finish, broken).json, cli(*finish, whole).json
    assert resumed["resumed_from"] >= 300
    assert resumed["weights_sha256"] == unbroken["weights_sha256"]
    assert history(broken) == history(whole)


def test_a_disk_that_fills_at_any_write_loses_only_the_work_since_the_checkpoint(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    command = (*TRAIN, "--generations", 4, "--sample-every", 2, "--out")
    cli(*command, tmp_path / "whole")
    for writes in itertools.count():
        folder, allowance = tmp_path / str(writes), iter(range(writes))

        def failing(function, allowance=allowance):
            def call(*args):
                if next(allowance, None) is None:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return function(*args)

            return call

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", failing(lambda descriptor: None))
            patch.setattr(os, "replace", failing(os.replace))
            outcome = cli(*command, folder)
        if outcome.status == 0:
            break
        assert outcome.status == 1 and "No space left" in outcome.err
        assert cli(*command, folder).status == 0
        assert history(folder) == history(tmp_path / "whole")
    assert writes > 15


def test_half_a_row_after_the_checkpoint_is_dropped(cli, tmp_path):
    cli(*TRAIN, "--out", tmp_path, "--generations", 100)
    with (tmp_path / "metrics.csv").open("a") as table:
        table.write("200,61")
    assert sparring.open_run(tmp_path).champion_steps == [0, 100]
    cli(*TRAIN, "--out", tmp_path, "--generations", 200)
    assert pd.read_csv(tmp_path / "metrics.csv")["step"].tolist() == [0, 100, 200]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("--sigma", 0.1), "sigma 0.05, not 0.1"),
        (("--seed", 4), "seed 0, not 4"),
        (("--hidden", "5"), "hidden [20], not [5]"),
        (("--generations", 5), "already holds 10 generations"),
    ],
)
def test_another_run_in_the_same_folder_is_refused(cli, tmp_path, change, cause):
    command = (*TRAIN, "--out", tmp_path, "--generations", 10)
    cli(*command)
    before = history(tmp_path)
    assert cause in cli(*command, *change).refusal
    assert history(tmp_path) == before
    assert cli(*command, "--hidden", 20, "--sigma", "5e-2").json["resumed_from"] == 10


def test_a_folder_or_file_that_is_no_run_is_left_alone(cli, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "holds other files" in cli(*TRAIN, "--out", tmp_path).refusal
    assert "is a file" in cli(*TRAIN, "--out", tmp_path / "thesis.txt").refusal
    assert "not a run folder" in cli("report", tmp_path).refusal
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize("name", ["run.json", "checkpoint.safetensors", "metrics.csv"])
def test_a_damaged_file_is_named(cli, tmp_path, name):
    command = (*TRAIN, "--out", tmp_path, "--generations", 10)
    cli(*command)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:30])
    assert name in cli(*command).refusal
    assert name in cli("report", tmp_path).refusal


def test_a_copy_for_other_rules_resumes_as_the_original_does(tmp_path):
    old = sparring.load_game("numbers")
    new = copy.copy(old)
    new.version = "rewritten"
    sparring.train(old, "cma", out=tmp_path / "old", generations=20)
    copy_run(tmp_path / "old", tmp_path / "new", new)
    with pytest.raises(sparring.InputError, match="is taken"):
        copy_run(tmp_path / "old", tmp_path / "new", new)
    first = sparring.train(old, "cma", out=tmp_path / "old", generations=30)
    second = sparring.train(new, "cma", out=tmp_path / "new", generations=30)
    assert (second.resumed_from, second.weights_sha256) == (20, first.weights_sha256)
    assert history(tmp_path / "old")[0] == history(tmp_path / "new")[0]
