"""TD learning: its updates, its games, its runs, and what it refuses."""

import dataclasses
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.game_files import EXAMPLES
from support.td_learner import last_games, learner
from support.td_reference import SlowTD

import sparring
from sparring.arena.workers import TeamSize
from sparring.catalog.tasks import plan_task
from sparring.learn import training
from sparring.learn.methods import td
from sparring.learn.self_play.schedule import Curve
from sparring.models.architecture import make_architecture
from sparring.runs.writer import RunWriter

SAMPLE = Path(__file__).parents[1] / "samples" / "td-run"
QUIET = {"workers": 1, "rate_games": 2, "benchmark": "random"}


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("backgammon", {"hidden": "40,7", "optimizer": "sgd", "epsilon": 0.2}),
        ("backgammon", {"hidden": 5, "activation": "logistic", "encoding": "raw"}),
        ("backgammon", {"model": "linear", "optimizer": "sgd", "predict": "points"}),
        (
            "othello",
            {"patterns": "pairs", "phases": 3, "margin": 10, "burst": 3, "random_opening": 6},
        ),
        ("backgammon", {"hidden": "128,128,33", "encoding": "raw"}),
        ("othello", {"model": "linear", "encoding": "absolute"}),
        ("othello", {"model": "linear", "discount": 0.9}),
        (EXAMPLES / "ur.py", {"hidden": 9, "average_rolls": True}),
        (EXAMPLES / "pig.py", {"hidden": 9, "average_rolls": True, "epsilon": 0.3}),
        ("othello", {"model": "mlp", "hidden": "3,4,5", "activation": "tanh", "optimizer": "sgd"}),
    ],
)
def test_updates_equal_a_slow_implementation(game, settings):
    fast = learner(game, batch=2, learning_rate="0:0.01,4:0.002", trace_decay=0.6, **settings)
    state = fast.start()
    before = state["weights"].copy()
    slow = SlowTD(fast.task.game, fast.task.architecture, before, fast.settings)
    for first, rate in ((0, 0.01), (2, 0.006)):
        fast.advance(state, range(first, first + 2))
        slow.learn(last_games(fast), rate, 0.6)
    change = slow.weights - before
    # Adam gives a full step to a gradient that is all rounding, so compare lengths.
    assert np.linalg.norm(state["weights"] - slow.weights) < 2e-3 * np.linalg.norm(change)


@pytest.mark.parametrize("settings", [{"model": "mlp"}, {"model": "linear"}, {}, {"depth": 2}])
def test_a_batch_is_played_by_the_weights_that_the_one_before_left(settings):
    fast = learner("othello", batch=2, epsilon=0.3, learning_rate=0.05, **settings)
    game, state = fast.task.game, fast.start()
    fast.advance(state, range(2))
    model = sparring.Model(game, fast.task.architecture, state["weights"])
    player = sparring.load_player(game, model, depth=fast.settings.depth)
    fast.advance(state, range(2, 4))
    explored = 0
    for position, chosen, played in (ply for plies in last_games(fast) for ply in plies):
        children = game.children(position)
        values = dict(zip(map(bytes, children), player.values(position, children), strict=True))
        assert values[bytes(chosen)] == pytest.approx(max(values.values()), abs=1e-5)
        assert bytes(played) in values
        explored += bytes(played) != bytes(chosen)
    assert 15 < explored < 50  # 30% of 120 plies, less those where chance agrees


def exploration(**settings):
    """Shape (games, plies): whether the move was a random one that the player would not make."""
    fast = learner("othello", batch=300, **settings)
    fast.advance(fast.start(), range(300))
    batch = fast.self_play.played
    differs = (batch.preferred[:, :40] != batch.positions[:, 1:41]).any(axis=2)
    return differs & (batch.was_random[:, :40] > 0)


def test_random_openings_vary_in_length():
    shares = exploration(epsilon=0, random_plies=2, random_opening=10).mean(axis=0)
    assert shares[2] > 0.5 > 0.2 > shares[11] > 0 and not shares[12:].any()


def test_a_burst_keeps_one_side_moving_at_random():
    explored = exploration(epsilon=0.02, burst=6)
    after = [explored[:, gap:][explored[:, :-gap]].mean() for gap in (1, 2)]
    assert after[0] < 0.15 and after[1] > 0.5


def test_frozen_dice_repeat_one_game():
    fast = learner("backgammon", batch=2, frozen_dice=7)
    fast.advance(fast.start(), range(2))
    assert np.array_equal(*last_games(fast))


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("backgammon", {}),
        ("othello", {"lag": 0}),
        ("othello", {"optimizer": "split-sgd", "solve": 50}),
        ("othello", {"model": "mlp", "replay": 900, "epochs": 2, "captures": True}),
    ],
)
def test_neither_workers_nor_stops_within_a_batch_change_a_run(
    game, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(TeamSize, "choose", lambda team: max(team._jobs_and_seconds))
    options = {**QUIET, "batch": 8, "seed": 2, **settings}
    whole = sparring.train(game, "td", out=tmp_path / "whole", games=60, **options)
    digests = [
        sparring.train(
            game, "td", out=tmp_path / "parts", games=games, **options | {"workers": workers}
        ).weights_sha256
        for games, workers in ((3, 1), (16, 3), (21, 2), (56, 1), (60, 4))
    ]
    assert digests[-1] == whole.weights_sha256 and len(set(digests)) == 5
    assert whole.games == 60


@pytest.mark.bounds
def test_a_replay_buffer_holds_each_position_with_its_return():
    fast = learner("tic-tac-toe", batch=2, replay=40, epochs=20, epsilon=0, trace_decay=1)
    game, state = fast.task.game, fast.start()
    fast.advance(state, range(2))
    (plies, _), rows = last_games(fast), state["replay_added"][0]
    line = [plies[-1][2], *(position for position, _, _ in reversed(plies))]
    assert np.array_equal(state["replay_positions"][:rows], line)
    won = -game.outcome(line[0])
    signs = [won * (1 if each[-1] == line[0][-1] else -1) for each in line]
    assert state["replay_targets"][:rows, 0] == pytest.approx(signs)


@pytest.mark.parametrize(
    ("game", "settings", "plies"),
    [
        ("connect_four.py", {}, 4),
        ("connect_four.py", {"epsilon": 0}, 0),
        ("connect_four.py", {"openings": 2}, 0),
        ("connect_four.py", {"random_opening": 0}, 0),
        ("pig.py", {}, 0),
    ],
)
def test_a_game_without_dice_opens_with_random_moves(game, settings, plies):
    assert learner(EXAMPLES / game, **settings).self_play.work.loop.random_opening == plies


def test_dice_do_not_stand_for_exploration_unless_the_game_says_so():
    assert learner(EXAMPLES / "pig.py").settings.epsilon == 0.1
    assert learner("backgammon").settings.epsilon == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_the_defaults_learn_to_push_their_luck_in_both_seats(seed, tmp_path):
    game = f"{EXAMPLES / 'pig.py'}:goal=40"
    sparring.train(game, "td", out=tmp_path, games=8000, seed=seed, **QUIET)
    result = sparring.match(game, tmp_path, "perfect", games=4000, workers=1)
    assert result.as_first.score > 0.47 and result.as_second.score > 0.37  # the best: 55%, 45%


def test_a_run_is_saved_between_batches_where_saving_plays_no_games(tmp_path, monkeypatch):
    saved, save = [], RunWriter.save
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(
        RunWriter, "save", lambda *given: saved.append(given[1].step) or save(*given)
    )
    sparring.train("tic-tac-toe", "td", out=tmp_path, games=1300, batch=300, rate_games=2)
    assert saved[:2] == [0, 300] and saved[-1] == 1300
    assert not any(step % 300 for step in saved[:-1])


def test_a_few_thousand_games_of_backgammon_match_pubeval(tmp_path):
    sparring.train("backgammon", "td", out=tmp_path, games=6000, **QUIET)
    assert sparring.match("backgammon", tmp_path, "pubeval", games=1000, workers=1).score > 0.5


@pytest.mark.parametrize("model", ["linear", "mlp", "ntuple"])
def test_every_model_learns_tic_tac_toe(model, tmp_path):
    sparring.train("tic-tac-toe", "td", out=tmp_path, games=5000, model=model, **QUIET)
    assert sparring.match("tic-tac-toe", tmp_path, "random", games=400, workers=1).score > 0.8


def test_the_stored_run_opens_scores_and_resumes(cli, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "run")
    best = sparring.moves("backgammon", dice=31, player=folder).moves[0]
    assert (best.move, best.value) == ("6/2", pytest.approx(-0.049257, abs=1e-5))
    command = ("train", "backgammon", "td", "--out", folder, "--hidden", 2, "--rate-games", 2)
    assert cli(*command, "--games", 520, "--json").json["resumed_from"] == 505


@pytest.mark.parametrize("method", ["hill-climb", "coevolve", "cma", "td"])
def test_any_learner_starts_from_a_saved_model(method, tmp_path):
    first = sparring.train("othello", "td", out=tmp_path / "a", games=20, model="linear", **QUIET)
    steps = {"games" if method == "td" else "generations": 1}
    for _ in range(2):
        sparring.train("othello", method, out=tmp_path / "b", start=first.run, **steps, **QUIET)
    run, start = sparring.open_run(tmp_path / "b"), sparring.load_model(first.run)
    assert (run.settings["model"], run.settings["encoding"]) == ("linear", "expert")
    assert run.champion(start.game, 0).weights_sha256 == first.weights_sha256


def test_td_goes_on_from_a_hill_climbed_network(tmp_path):
    start = SAMPLE.with_name("run-v1")
    sparring.train("backgammon", "td", out=tmp_path, games=20, start=start, hidden=2, **QUIET)
    before, after = sparring.load_model(start), sparring.load_model(tmp_path)
    assert after.architecture.options() == before.architecture.options()
    assert 0 < np.abs(after.weights - before.weights).max() < 0.01


def test_a_schedule_joins_its_points_however_it_is_typed():
    typed = td.TDSettings.checked({"learning_rate": " 100 : .5, 300:1e-1 "}).learning_rate
    assert typed == "100:0.5,300:0.1"
    assert [Curve(typed).at(games) for games in (0, 200, 900)] == pytest.approx([0.5, 0.3, 0.1])


@pytest.mark.parametrize(
    ("game", "options", "cause"),
    [
        ("numbers", (), "has none"),
        ("othello", ("--model", "rbf"), "no gradient"),
        ("othello", ("--predict", "outcomes"), "only an mlp"),
        ("othello", ("--hidden", 5), "hidden"),
        ("othello", ("--replay", 100), "needs the optimizer adam"),
        ("backgammon", ("--captures",), "without dice"),
        ("backgammon", ("--discount", 0.9), "predicts wins or points"),
        ("backgammon", ("--average-rolls",), "predicts wins or points"),
        ("othello", ("--average-rolls",), "needs dice"),
        ("backgammon", ("--margin", 2), "softens wins"),
        ("backgammon", ("--batch", 100_000), "batch must be at most"),
        *(
            ("othello", ("--learning-rate", text), "GAMES:VALUE")
            for text in ("", "fast", "nan", "2", "5:0.1,5:0.2", "0.1,0.2", "1:2:3", "-5:0.1")
        ),
        ("backgammon", ("--start", SAMPLE, "--hidden", 1), "other hidden"),
        ("backgammon", ("--start", SAMPLE, "--model", "linear"), "not linear"),
        ("backgammon", ("--start", SAMPLE, "--predict", "wins"), "predicts outcomes"),
        ("othello", ("--start", SAMPLE), "made for backgammon"),
        ("othello", ("--start", "nowhere"), "nowhere"),
    ],
)
def test_bad_settings_are_refused_before_a_folder_is_made(cli, tmp_path, game, options, cause):
    assert cause in cli("train", game, "td", "--out", tmp_path / "run", *options).refusal
    assert not (tmp_path / "run").exists()


def test_weights_that_overflow_name_the_learning_rate(tmp_path):
    options = {"model": "mlp", "predict": "points", "optimizer": "sgd", "learning_rate": 1}
    with pytest.raises(sparring.InputError, match="lower learning rate"):
        sparring.train("othello", "td", out=tmp_path, games=200, **options, **QUIET)


@pytest.mark.bounds
def test_solved_endings_learn_the_results_of_best_play():
    """A table of whole boards, with a step that reaches its target at once."""
    game = sparring.load_game("tic-tac-toe")
    settings = {"epsilon": 1, "batch": 1, "learning_rate": 1, "predict": "points", "solve": 10**6}
    task, chosen, _ = plan_task(game, td.TD, {"model": "ntuple", **settings}, 3, 1)
    options = {"patterns": [list(range(9))], "symmetries": [], "board_cells": 9}
    table = make_architecture("ntuple", game, options)
    fast = td.TD(dataclasses.replace(task, architecture=table), chosen)
    state, perfect = fast.start(), sparring.load_player(game, "perfect")
    for first in range(10):
        fast.advance(state, range(first, first + 1))
        model = sparring.Model(game, table, state["weights"])
        for position, _, _ in last_games(fast)[0]:
            best = perfect.values(position, game.children(position)).max()
            assert model.predict(position[None])[0] == pytest.approx(-np.sign(best), abs=1e-6)


def test_only_a_game_without_dice_is_solved(tmp_path):
    with pytest.raises(sparring.InputError, match="without dice"):
        sparring.train("backgammon", "td", out=tmp_path, solve=100, **QUIET)


def test_a_run_resumes_after_the_model_that_it_began_from_has_changed(tmp_path):
    def train(out, games, **settings):
        return sparring.train("tic-tac-toe", "td", out=out, games=games, **QUIET, **settings)

    start = train(tmp_path / "start", 20, hidden=3).run
    whole = train(tmp_path / "whole", 40, start=start)
    train(tmp_path / "cut", 20, start=start)
    shutil.rmtree(start)
    train(start, 20, hidden=5)
    assert train(tmp_path / "cut", 40, start=start).weights_sha256 == whole.weights_sha256
