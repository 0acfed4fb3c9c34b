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


@pytest.mark.parametrize(
    ("file", "version"),
    [
        ("connect_four.py", "4b013c4f3545"),
        ("connect_four.py:columns=8", "84051e9b3d45"),
        ("ur.py", "8539e341deec"),
    ],
)
def test_an_unchanged_game_file_keeps_its_rules_version(file, version):
    assert sparring.load_game(f"{SAMPLES}/release-1/{file}").version == version


@pytest.mark.parametrize(
    ("name", "file", "options", "done", "best"),
    [
        ("connect-four-td", "connect_four.py", "td --hidden 2 --games 40", 25, -0.0094677),
        ("connect-four-ntuple", "connect_four.py", "td --model ntuple --games 40", 25, 0.0647392),
        ("ur-hill-climb", "ur.py", "hill-climb --model linear --generations 40", 20, 0.0105857),
    ],
)
def test_a_run_on_a_game_file_scores_as_it_did_and_resumes(
    cli, tmp_path, name, file, options, done, best
):
    folder = shutil.copytree(SAMPLES / "release-1" / name, tmp_path / "run")
    game, dice = SAMPLES / "release-1" / file, 2 if file == "ur.py" else None
    assert sparring.moves(game, dice=dice, player=folder).moves[0].value == pytest.approx(
        best, abs=1e-6
    )
    result = cli("train", game, *options.split(), "--rate-games", 2, "--out", folder, "--json").json
    assert (result["resumed_from"], result["steps"]) == (done, 40)
    assert sparring.open_run(folder).settings["benchmark"] == "random"


def test_a_run_in_stages_with_a_lag_takes_more_minutes(tmp_path):
    out = shutil.copytree(SAMPLES / "staged-run", tmp_path / "run")
    before, options = sparring.open_run(out), {"hidden": 4, "sample_every": 10**6, "workers": 1}
    assert [stage.minutes for stage in before.stages] == [0.002, 0.004]
    assert before.settings["lag"] == 250
    result = sparring.train("tic-tac-toe", "td", out=out, minutes=0.006, **options)
    assert result.resumed_from == before.champion_steps[-1] < result.steps
    assert sparring.open_run(out).champion_steps[:-1] == before.champion_steps
