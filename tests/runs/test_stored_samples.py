"""What users stored with an earlier release must still open. Never regenerate these samples."""

import shutil
from pathlib import Path

import pytest

import sparring

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_version_1_model_opens_and_scores_as_it_did():
    model = sparring.load_model(SAMPLES / "run-v1" / "model.safetensors")
    assert (
        model.weights_sha256 == "e64fe1e47bdebebc796d77d15e975da84fbdb53932ca88b044f0b18251c5f549"
    )
    best = sparring.moves("backgammon", dice=31, player=model).moves[0]
    assert (best.move, best.value) == ("24/21 6/5", pytest.approx(-0.0098870, abs=1e-6))


def test_a_version_1_run_opens_reports_and_resumes(cli, backgammon, tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    run = sparring.open_run(folder)
    assert (run.method, run.seed, run.champion_steps) == ("hill-climb", 1, [0, 100])
    assert run.champion(backgammon, 100).weights_sha256 == run.champion(backgammon).weights_sha256
    assert cli("report", folder, "--games", 2).status == 0
    command = ("train", "backgammon", "hill-climb", "--out", folder, "--seed", 1, "--hidden", 2)
    assert cli(*command, "--generations", 200, "--json").json["resumed_from"] == 100
    assert sparring.open_run(folder).champion_steps == [0, 100, 200]
