"""`train` without a method."""

import json
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.damage import drop_checksums

import sparring
from sparring.arena.survey import survey
from sparring.learn import loop
from sparring.learn.automatic import plan, trials
from sparring.learn.automatic.recipe import first_recipes
from sparring.progress import silent

EXAMPLES = Path(__file__).parents[2] / "examples"
CONNECT_FOUR = EXAMPLES / "connect_four.py"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("automatic") / "run"
    return sparring.train(CONNECT_FOUR, minutes=0.05, out=out, workers=1)


def test_it_stores_what_it_chose_and_beats_a_search(trained):
    run = sparring.open_run(trained.run)
    assert (run.method, run.automatic["games"]) == ("td", trained.steps)
    assert run.settings["learning_rate"].split(",")[-1].startswith(f"{trained.steps}:")
    assert sparring.match(CONNECT_FOUR, trained.run, "mcts:30", games=100).interval[0] > 0.5


def test_the_same_command_resumes_and_the_printed_one_repeats(trained, cli):
    out = cli("train", CONNECT_FOUR, "--minutes", 0.05, "--out", trained.run).out
    assert f"resumed from {trained.steps:,}" in out and "Without any search it is" in out
    (command,) = (line for line in out.splitlines() if "sparring train" in line)
    again = cli(*shlex.split(command)[1:], "--workers", 2, "--json").json
    assert (again["resumed_from"], again["weights_sha256"]) == (0, trained.weights_sha256)


def test_more_time_buys_a_larger_model():
    game = sparring.load_game(CONNECT_FOUR)
    tuples, _, network = first_recipes(game, seen := survey(game))
    (few, many), (narrow, wide) = (
        [each.grown(game, seen, n).model for n in (1e5, 1e8)] for each in (tuples, network)
    )
    assert (few["patterns"], many["patterns"], "phases" in many) == ("small", "large", False)
    assert narrow["hidden"] < wide["hidden"]


@pytest.mark.parametrize(("score", "patterns"), [(0.55, "small"), (0.6, "small-by-seat")])
def test_tables_by_seat_that_lose_get_a_longer_trial(monkeypatch, score, patterns):
    def train(self, recipe, seconds, *_):
        lengths.append(seconds)
        return trials.TimedRun(recipe, None, 1000, 1.0, 1.0)

    lengths, family = [], [[0.5, 0.2, 0.3], [0.8, 0.5, 0.6], [0.7, 0.4, 0.5]]
    tables = iter([family, [[0.5, 1 - score], [score, 0.5]], np.full((3, 3), 0.5)])
    monkeypatch.setattr(trials.RecipeChooser, "_train", train)
    monkeypatch.setattr(trials.RecipeChooser, "_meet", lambda *_: np.array(next(tables)))
    chooser = trials.RecipeChooser(sparring.load_game(CONNECT_FOUR), None, 50, 1, silent, None)
    assert chooser._first_choice().recipe.model["patterns"] == patterns
    assert lengths == [1, 1, 1, 2, 1, 1]


def test_a_long_run_of_tables_splits_them_into_phases_on_the_way(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_LEAST_SPLIT_SECONDS", 1)
    monkeypatch.setattr(trials, "first_recipes", lambda *seen: first_recipes(*seen)[:1])
    game, shares = sparring.load_game(CONNECT_FOUR), []

    def progress(done, total, status):
        shares.extend([done / total] * ("weights" in status))

    result = sparring.train(game, minutes=0.03, workers=1, out=tmp_path, progress=progress)
    run = sparring.open_run(result.run)
    phases = [len(run.champion(game, each.ends).architecture.phases) for each in run.stages]
    assert phases == [1, 6] and run.stages[-1].minutes == 0.03 and result.gain is None
    assert shares[-1] == 1 and min(np.diff(shares)) > -0.2


@pytest.mark.parametrize(("file", "sets"), [("go.py", ["small-by-seat"]), ("minichess.py", [])])
def test_no_tables_are_tried_that_miss_the_turn_or_hold_few_cells(file, sets):
    game = sparring.load_game(EXAMPLES / file)
    *tuples, _ = first_recipes(game, survey(game))
    assert [each.model["patterns"] for each in tuples] == sets


def test_a_new_run_on_a_game_file_meets_mcts_and_a_poor_model_is_called_so(cli, tmp_path):
    out = cli("train", CONNECT_FOUR, "td", "--games", 1, "--out", tmp_path).out
    assert "against mcts:100" in out and "This model is weak so far" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("tic-tac-toe --minutes 0", "above 0"),
        ("tic-tac-toe --minutes nan", "above 0"),
        ("tic-tac-toe --games 5", "takes no games"),
        ("tic-tac-toe --hidden 5", "--hidden is no option"),
        ("tic-tac-toe --minuts=5", "--minuts is no option"),
        ("tic-tac-toe td --minutes 1 --games 5", "not both"),
        ("tic-tac-toe tdd --hidden 5", "did you mean 'td'"),
        ("numbers", "name a method"),
    ],
)
def test_bad_input_is_refused_before_any_trial(cli, tmp_path, words, cause):
    assert cause in cli("train", *words.split(), "--out", tmp_path / "run").refusal
    assert not (tmp_path / "run").exists()


def test_a_stored_plan_starts_no_program(trained, cli, tmp_path):
    folder = shutil.copytree(trained.run, tmp_path / "run")
    command = "train", CONNECT_FOUR, "--out", folder
    drop_checksums(folder)
    stored = json.loads((folder / "run.json").read_bytes())
    stored["stages"][0]["settings"]["benchmark"] = "gtp:false"
    del stored["checksum"]
    (folder / "run.json").write_text(json.dumps(stored))
    assert "may not start a program" in cli(*command).refusal


def test_a_short_probe_does_not_take_the_copying_of_weights_for_learning(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    def advance(state, games):
        clock.now += 0.0035 + len(games) / 10_000
        return len(games)

    learner = SimpleNamespace(
        task=SimpleNamespace(workers=1, opponent=None),
        steps_at_once=lambda: 20,
        measure=dict,
        advance=advance,
    )
    monkeypatch.setattr(loop, "clock_for", lambda *task: lambda: clock.now)
    _, pace = loop.train_for(learner, {}, 0.24, slices=trials._PROBE_SLICES)
    assert pace == pytest.approx(10_000, rel=0.1)
