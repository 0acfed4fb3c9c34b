import dataclasses
import json
import shlex
import shutil
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sparring
from sparring.arena.match import MatchResult
from sparring.kernel.interrupt import check_interrupt
from sparring.progress import silent
from sparring.statistics.seeds import bootstrap_interval, paired_test
from sparring.statistics.significance import holm
from sparring.studies.jobs import run_jobs
from sparring.studies.sweep.file import read_sweep_file
from sparring.studies.sweep.plan import plan_sweep
from sparring.studies.sweep.report import conclude, strength_table
from sparring.studies.sweep.results import SweepRun, save_sweep, summarise

SIMPLEST = """game = "backgammon"
method = "hill-climb"
seeds = [1, 2, 3]
opponents = ["pubeval", "random"]

[settings]
generations = 100
sigma = [0.02, 0.05]
"""
SAMPLE = Path(__file__).parents[1] / "samples" / "sweep-v1"


@pytest.fixture
def planned(cli, tmp_path):
    def plan(text):
        (tmp_path / "sweep.toml").write_bytes(text.encode())
        outcome = cli(
            "sweep", tmp_path / "sweep.toml", "--out", tmp_path / "out", "--dry-run", "--json"
        )
        assert not (tmp_path / "out").exists()
        return outcome

    return plan


def test_a_sweep_makes_the_runs_that_train_would_and_one_tidy_table(cli, tmp_path):
    (tmp_path / "sweep.toml").write_text(SIMPLEST + "[rating]\ngames = 50\n")
    outcome = cli("sweep", tmp_path / "sweep.toml", "--out", tmp_path / "out", "--json")
    assert "6 runs" in outcome.err
    runs = outcome.json["runs"]
    assert [(run["settings"]["sigma"], run["seed"]) for run in runs] == [
        (sigma, seed) for sigma in (0.02, 0.05) for seed in (1, 2, 3)
    ]
    alone = sparring.train(
        "backgammon", "hill-climb", out=tmp_path / "alone", generations=100, sigma=0.02, seed=2
    )
    assert runs[1]["weights_sha256"] == alone.weights_sha256
    table = pd.read_csv(tmp_path / "out" / "results.csv")
    assert len(table) == 12
    means = table.groupby(["rated_against", "sigma"]).score.mean()
    assert list(means) == pytest.approx([row["score"] for row in outcome.json["strengths"]])
    assert means["random"].min() > means["pubeval"].max()
    assert (tmp_path / "out" / "report.html").read_text().count("<picture>") == 4
    curve = runs[0]["curves"]["random"]
    assert len(curve["scores"]) == 10 and curve["games"][0] == 0 < curve["games"][1]


def test_a_failed_run_is_reported_while_the_others_finish_and_is_tried_again(cli, tmp_path):
    file, out = tmp_path / "sweep.toml", tmp_path / "out"
    file.write_text(SIMPLEST.replace("[0.02, 0.05]", "0.05") + "[rating]\ngames = 2\n")
    blocked = out / sparring.sweep(file, out=out, dry_run=True).runs[1].run
    blocked.mkdir(parents=True)
    (blocked / "notes.txt").touch()
    outcome = cli("sweep", file, "--out", out, "--json")
    assert outcome.status == 1
    assert "1 of 3 runs failed" in outcome.err and "seed 2" in outcome.err
    assert [run["error"] is None for run in json.loads(outcome.out)["runs"]] == [True, False, True]
    assert "holds other files" in (out / "report.html").read_text()
    (blocked / "notes.txt").unlink()
    assert not sparring.sweep(file, out=out).failures


def test_settings_and_opponents_go_to_the_methods_and_games_that_have_them(planned):
    runs = planned(
        'game = ["backgammon", "othello"]\nmethod = ["hill-climb", "cma"]\nseeds = "4-5"\n'
        'opponents = ["pubeval", "discs@2"]\n'
        "[settings]\ngenerations = 10\nblend = [0.1, 1]\n[settings.cma]\nhidden = [[4, 2], 3]"
    ).json["runs"]
    assert len(runs) == 2 * 4 * 2
    assert [run["label"] for run in runs[:8:2]] == [
        "hill-climb blend=0.1",
        "hill-climb blend=1",
        "cma hidden=4,2",
        "cma hidden=3",
    ]


def test_a_setting_that_is_a_default_only_in_other_games_is_kept(tmp_path):
    file = tmp_path / "sweep.toml"
    file.write_text('game = "backgammon"\nmethod = "td"\n[settings]\nepsilon = [0, 0.1]')
    cells = plan_sweep(read_sweep_file(file))
    assert [cell.training(0, tmp_path).plan(cell.rated.game)[1].epsilon for cell in cells] == [
        0,
        0.1,
    ]


def test_paths_start_at_the_files_folder_or_at_home(planned, tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    sparring.train("backgammon", "hill-climb", out=elsewhere / "rival", generations=1, rate_games=2)
    monkeypatch.chdir(elsewhere)
    monkeypatch.setenv("HOME", str(elsewhere))
    assert "write elsewhere/rival for rival" in planned(SIMPLEST.replace("random", "rival")).refusal
    for name in ("elsewhere/rival@2", "~/rival"):
        assert planned(SIMPLEST.replace("random", name)).status == 0


def test_an_engine_that_hangs_leaves_the_other_ratings(tmp_path):
    engine = f"gtp:{shlex.quote(sys.executable)} -S -c 'import time; time.sleep(60)'"
    (tmp_path / "gtp").mkdir()  # which the engine's name does not mean
    (tmp_path / "sweep.toml").write_text(
        f'game = "othello"\nmethod = "hill-climb"\nopponents = {json.dumps([engine, "random"])}\n'
        "[settings]\ngenerations = 1\n[rating]\ngames = 2\nengine_timeout = 0.1"
    )
    (run,) = sparring.sweep(tmp_path / "sweep.toml", out=tmp_path / "out").runs
    assert "within 0.1 s" in run.error
    assert list(run.ratings) == ["random"]


def test_stopping_reaches_a_job_that_is_searching_or_waiting():
    started, finished = threading.Event(), []

    def wait(progress):
        started.set()
        for _ in range(1000):
            check_interrupt()
            time.sleep(0.01)
        finished.append(True)

    def fail(progress):
        started.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([wait, fail], 2, silent)
    assert not finished


def test_a_file_as_people_type_it_plans_the_same_runs(planned):
    typed = SIMPLEST.replace("game =", "Game=").replace("hill-climb", " Hill-Climb")
    typed = "\ufeff# My sweep\n\n" + typed.replace("[settings]", " [ Settings ]").replace(
        "sig", "SIG"
    )
    assert planned(typed.replace("\n", "\r\n")).json == planned(SIMPLEST).json
    assert planned(SIMPLEST + "paired = [true, false]").status == 0
    words = 'schedule = "Fixed"\nmodel = "MLP"\nactivation = "ReLU"'
    folders = [planned(SIMPLEST + text).json["runs"][0]["run"] for text in (words, words.lower())]
    assert folders[0] == folders[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sigma", "sgima", "did you mean 'sigma'"),
        ("opponents", "oponents", "did you mean 'opponents'"),
        ("seeds", "seed", "did you mean 'seeds'"),
        ("[settings]", "[setings]", "did you mean 'settings'"),
        ("[settings]", "", "belongs under the line [settings]"),
        ("seeds", "blend = 1\nseeds", "blend belongs under the line [settings]"),
        ("opponents", "opponent", "did you mean 'opponents'"),
        ("game", "games", "did you mean 'game'"),
        ("sigma = [0.02, 0.05]", "epsilon = true", "epsilon is no switch"),
        ("sigma = [0.02, 0.05]", "[rating]\nopenings = [1, 2]", "takes one number or path"),
        ("sigma", "seeds", "above the first line"),
        ("sigma = [0.02, 0.05]", "[rating]\ngmaes = 4", "did you mean 'games'"),
        ("sigma = [0.02, 0.05]", "[rating]\ngames = 0", "at least 1"),
        ("sigma = [0.02, 0.05]", "[rating]\nepsilon = 2", "between 0 and 1"),
        ("sigma = [0.02, 0.05]", "[rating]\nengine_timeout = 0", "timeout must be above 0"),
        ("sigma = [0.02, 0.05]", "[settings.cma]\nsigma = 2", "method of this sweep"),
        ("hill-climb", "hillclimb", "did you mean 'hill-climb'"),
        ("pubeval", "pubevil", "did you mean 'pubeval'"),
        ('"backgammon"', "3", "a name in quotes"),
        ('game = "backgammon"', "", "is missing"),
        ("game", "My sweep\ngame", "line 1"),
        ("0.02", "-1", "greater than 0"),
        ("0.02", "nan", "finite"),
        ("0.02", "0.05", "listed twice"),
        ("[0.02, 0.05]", "[]", "empty list"),
        ("100", "1.5", "whole number"),
        ("[1, 2, 3]", "30", 'write "1-30"'),
        ("[1, 2, 3]", "[1, 1]", "listed twice"),
        ("[1, 2, 3]", '"1-999999999999"', "at most 10,000"),
        ("= 100", f"= {list(range(1, 2001))}", "12,000 runs, and the limit is 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_file_is_refused_before_any_work(planned, old, new, cause):
    assert cause in planned(SIMPLEST.replace(old, new, 1)).refusal


def test_what_only_the_learner_can_judge_is_refused_before_any_work(planned):
    text = SIMPLEST.replace("hill-climb", "cma") + 'covariance = "full"'
    assert "a full covariance is for at most 1,000 weights" in planned(text).refusal


def match_of(score, margin=0.001):
    return MatchResult(1000, 0, 0, 0, score, (score - margin, score + margin), 0.0, 1000, 0.0)


def runs_of(scores_by_label):
    return [
        SweepRun("game", "method", {}, label, seed, "", ratings={"rival": match_of(score)})
        for label, scores in scores_by_label.items()
        for seed, score in enumerate(scores)
    ]


def test_holm_gives_the_answer_worked_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])


def test_the_paired_test_equals_scipys():
    a, b = [0.41, 0.38, 0.45, 0.36], [0.35, 0.37, 0.36, 0.31]
    _, p = paired_test([*map(match_of, a)], [*map(match_of, b)])
    assert p == pytest.approx(stats.ttest_rel(a, b).pvalue)


def test_seeds_that_agree_by_luck_are_no_surer_than_their_games():
    a, b = [match_of(0.52, margin=0.1)] * 3, [match_of(0.5, margin=0.1)] * 3
    assert paired_test(a, b)[1] > 0.5


@pytest.mark.parametrize("seeds", [3, 5, 30])
def test_the_bootstrap_interval_covers_the_truth(seeds):
    generator = np.random.default_rng(seeds)
    intervals = [bootstrap_interval(generator.normal(size=seeds), generator) for _ in range(600)]
    # Three standard errors of a share of 95% among 600 are 2.7 points.
    assert np.mean([low < 0 < high for low, high in intervals]) == pytest.approx(0.95, abs=0.027)


def test_a_real_difference_survives_and_noise_does_not(tmp_path):
    generator = np.random.default_rng(0)
    scores = {f"same {n}": generator.normal(0.4, 0.02, 8) for n in range(12)}
    result = summarise(
        "", tmp_path, runs_of(scores | {"strong": generator.normal(0.6, 0.02, 8)}), 0
    )
    assert len(result.comparisons) == 78
    assert sum(row.p < 0.05 for row in result.comparisons) > 12
    assert [row.better for row in result.comparisons if row.significant] == ["strong"] * 12


def test_the_headline_and_the_table_say_what_survived_and_what_it_cost(tmp_path):
    noise = np.array([-0.01, 0.0, 0.01, 0.0])
    scores = {"best": 0.7 + noise, "steady": 0.5 - noise, "erratic": 0.4 + 35 * noise}
    runs = [dataclasses.replace(run, cpu_seconds=2.0 * run.seed) for run in runs_of(scores)]
    result = summarise("", tmp_path, runs, 0)
    assert "1 of 3. That one is" in conclude(result) and "best leads steady" in conclude(result)
    assert [row[-1] for row in strength_table(result).rows] == ["3.0"] * 3


def test_a_name_is_never_a_formula_in_the_table(tmp_path):
    run = dataclasses.replace(runs_of({"a": [0.5]})[0], game="=1+1.py", settings={"shift": -2})
    save_sweep(summarise("", tmp_path, [run], 0))
    row = pd.read_csv(tmp_path / "results.csv").iloc[0]
    assert (row["game"], row["shift"]) == ("'=1+1.py", -2)


def test_a_stored_sweep_of_version_1_opens_and_is_not_run_again(tmp_path):
    out = shutil.copytree(SAMPLE, tmp_path / "out")
    stored = sparring.open_sweep(out)
    assert [(run.seed, run.ratings["random"].games) for run in stored.runs] == [(1, 20), (2, 20)]
    again = sparring.sweep(out / "sweep.toml", out=out)
    assert [dataclasses.replace(run, curves={}) for run in again.runs] == list(stored.runs)
    assert again.strengths == stored.strengths and all(run.curves for run in again.runs)
    assert len(list(out.glob("r*/*"))) == 4


def test_minutes_stand_for_each_methods_count(tmp_path, planned):
    text = """game = "tic-tac-toe"
method = ["td", "hill-climb"]
seeds = [1, 2]
[rating]
games = 20
[settings]
minutes = 0.002
"""
    assert "not both" in planned(text + "games = 5").refusal
    assert "above 0" in planned(text.replace("0.002", "0")).refusal
    (file := tmp_path / "timed.toml").write_text(text)
    first, again = (sparring.sweep(file, out=tmp_path / "timed") for _ in range(2))
    assert not first.failures and first.runs == again.runs
    for run in first.runs:
        assert sparring.open_run(first.path / run.run).stages[0].minutes == 0.002
