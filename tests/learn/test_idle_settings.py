"""An option that has no effect draws a warning, and one that has some draws none."""

import pytest


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ("hill-climb --milestones 5", "milestones has no effect with the schedule 'adaptive'"),
        ("hill-climb --schedule fixed --window 5", "window has no effect"),
        ("hill-climb --schedule none --success-limit 0.2", "success_limit has no effect"),
        ("cma --hall-size 5", "hall_size has no effect without hall_of_fame"),
        ("hill-climb --schedule fixed --milestones 5", None),
        ("hill-climb", None),
        ("coevolve --hall-of-fame --hall-size 5", None),
    ],
)
def test_training(cli, tmp_path, options, idle):
    outcome = cli("train", "numbers", *options.split(), "--generations", 1, "--out", tmp_path)
    assert outcome.status == 0
    assert outcome.err.startswith(f"Warning: {idle}") if idle else not outcome.err


@pytest.mark.parametrize(("more", "warnings"), [("", 1), ("games = 7", 0)])
def test_a_sweep_whose_count_of_steps_misses_a_method(cli, tmp_path, more, warnings):
    text = f'game = "othello"\nmethod = ["hill-climb", "td"]\n[settings]\ngenerations = 5\n{more}'
    (tmp_path / "sweep.toml").write_text(text + '\nmodel = "linear"')
    outcome = cli("sweep", tmp_path / "sweep.toml", "--out", tmp_path, "--dry-run")
    assert outcome.status == 0
    assert outcome.err.count("Warning: generations has no effect on td") == warnings
