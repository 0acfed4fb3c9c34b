import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from cmaes import CMA, SepCMA
from support.tasks import make_task
from threadpoolctl import threadpool_limits

import sparring
from sparring.catalog.learners import find_learner
from sparring.learn.methods.cma import restore_optimiser, save_optimiser
from sparring.learn.rosin_belew import shared_fitness, shared_sample
from sparring.models.file import pack_tensors, read_tensors

ROOT = Path(__file__).parents[2]
ALL_THREE = {"sharing": True, "shared_sampling": True, "hall_of_fame": True, "hall_size": 3}


def make_learner(method, game="numbers", model="genome", opponent=None, **settings):
    learner = find_learner(method)
    task = make_task(game, model, opponent=opponent)
    return learner(task, learner.settings_class.checked({"opponent": opponent, **settings}))


def two_generations(learner):
    """The states after generations 5 and 6."""
    state = learner.start()
    learner.advance(state, range(5))
    before = {name: array.copy() for name, array in state.items()}
    learner.advance(state, range(5, 6))
    return before, state


def columns_of(scores):
    return [tuple(column) for column in scores.T]


@pytest.mark.parametrize(
    ("game", "method", "settings"),
    [
        ("cube", "coevolve", {"populations": 2, **ALL_THREE}),
        ("cube", "coevolve", {"pairing": "champion", "crossover": False}),
        ("cube", "cma", {"hall_of_fame": True, "hall_size": 3}),
        ("cube", "cma", {"opponent": "random"}),
        ("backgammon", "coevolve", {"pairing": "round-robin"}),
        ("backgammon", "cma", {}),
    ],
)
def test_a_run_is_the_same_however_it_is_split_or_shared(tmp_path, game, method, settings):
    def train(name, generations, **more):
        options = {"population_size": 8, "rate_games": 2, "sample_every": 4, **settings, **more}
        return sparring.train(game, method, out=tmp_path / name, generations=generations, **options)

    whole = train("whole", 9, workers=1)
    for stop in (1, 6, 9):
        parts = train("parts", stop, workers=3)
    assert (parts.resumed_from, parts.games) == (6, whole.games)
    assert parts.weights_sha256 == whole.weights_sha256
    assert train("other", 9, seed=1).weights_sha256 != whole.weights_sha256


@pytest.mark.bounds
@pytest.mark.parametrize("populations", [1, 2])
def test_in_a_round_robin_each_member_meets_each_rival(populations):
    learner = make_learner("coevolve", pairing="round-robin", populations=populations)
    _, state = two_generations(learner)
    for side, rival in enumerate(reversed(range(populations))):
        expected = learner.task.play(state["members"][side], state["members"][rival], key=0)
        assert np.array_equal(state["scores"][side], expected)


def test_all_meet_the_last_champion_of_the_other_population():
    learner = make_learner("coevolve", pairing="champion", populations=2)
    before, after = two_generations(learner)
    for side, rival in ((0, 1), (1, 0)):
        champion = before["members"][rival, before["scores"][rival, :, 0].argmax()]
        expected = learner.task.play(after["members"][side], champion, key=0)
        assert np.array_equal(after["scores"][side], expected)


def test_a_random_sample_comes_from_the_other_populations_last_generation():
    learner = make_learner("coevolve", populations=2, sample_size=32)
    before, after = two_generations(learner)
    expected = learner.task.play(after["members"][0], before["members"][1], key=0)
    assert sorted(columns_of(after["scores"][0])) == sorted(columns_of(expected))
    assert columns_of(after["scores"][0]) != columns_of(expected)


def test_the_three_switches_reach_the_learner():
    learner = make_learner("coevolve", populations=2, hall_sample=3, **ALL_THREE)
    before, after = two_generations(learner)
    for side, rival in ((0, 1), (1, 0)):
        members, scores = after["members"][side], after["scores"][side]
        sample = before["members"][rival, shared_sample(before["scores"][rival], 8)]
        assert np.array_equal(scores[:, :8], learner.task.play(members, sample, key=0))
        famous = learner.task.play(members, before["hall"][rival], key=0)
        assert sorted(columns_of(scores[:, 8:])) == sorted(columns_of(famous))
        assert np.array_equal(after["fitness"][side], shared_fitness(scores))


@pytest.mark.parametrize("method", ["coevolve", "cma"])
def test_the_hall_holds_each_generations_champion(method):
    learner, champions = make_learner(method, hall_of_fame=True), []
    state = learner.start()
    for generation in range(4):
        learner.advance(state, range(generation, generation + 1))
        champions.append(learner.champion(state).copy())
    assert np.array_equal(state["hall"][0, :4], champions)


@pytest.mark.parametrize(
    ("settings", "games"),
    [
        ({}, 32 * 8 * 2),
        ({"pairs": 3, "hall_of_fame": True}, 32 * 12 * 6),
        ({"pairing": "round-robin"}, 32 * 31),
        ({"pairing": "round-robin", "populations": 2}, 32 * 32 * 2),
        ({"pairing": "champion", "populations": 2}, 64 * 2),
        ({"opponent": "random"}, 32 * 8 * 2),
    ],
)
def test_the_games_of_a_generation_are_counted(settings, games):
    learner = make_learner("coevolve", **settings)
    assert learner.advance(learner.start(), range(2)) == 2 * games


def test_the_control_meets_the_fixed_opponent_alone():
    learner = make_learner("coevolve", "cube", opponent="random")
    _, state = two_generations(learner)
    key = learner.task.key("games", 5)
    expected = learner.task.play(state["members"][0], learner.task.opponent, key=key, pairs=8)
    assert np.array_equal(state["scores"][0].mean(axis=1, keepdims=True), expected)


@pytest.mark.bounds
@pytest.mark.parametrize("crossover", [True, False])
def test_children_are_noisy_copies_of_the_fittest(crossover):
    learner = make_learner("coevolve", "cube", crossover=crossover, elite=2, sigma=0.01)
    state = learner.start()
    state["members"][0], state["fitness"][0] = np.arange(32)[:, None], np.arange(32)
    children = learner.propose(state, 0, 0)
    parents = np.rint(children[2:])
    assert np.array_equal(children[:2], state["members"][0, [31, 30]])
    assert (parents.min(), parents.max()) == (24, 31)
    assert max(len(set(child)) for child in parents) == 1 + crossover
    assert (children[2:] - parents).std() == pytest.approx(0.01, rel=0.1)  # five standard errors


def test_disengaged_populations_show_flat_fitness():
    learner = make_learner("coevolve", "numbers:dimensions=1", populations=2, sigma=0.01)
    state = learner.start()
    state["members"][:] = np.resize([8, 9], 32)[:, None]
    state["members"][1] -= 7
    learner.advance(state, range(3))
    seen = learner.measure(state)
    assert (seen["host_score"], seen["flat_rate"], seen["draw_rate"]) == (1, 1, 0)
    assert seen["fitness_spread"] == seen["parasite_spread"] == 0
    assert learner.measure(state)["host_score"] is None


def test_clones_show_as_draws_and_repeated_games():
    clones = make_learner("coevolve", "tic-tac-toe", "linear", sigma=1e-9, pairing="round-robin")
    state = clones.start()
    state["members"] += np.random.default_rng(0).normal(size=state["members"].shape[2])
    clones.advance(state, range(1))
    assert clones.measure(state)["distinct_share"] == 2 / (32 * 31)

    clones = make_learner("coevolve", sigma=1e-9)
    state = clones.start()
    state["members"] += 1  # where the noise is too small for a float32 to hold
    clones.advance(state, range(1))
    assert clones.measure(state)["draw_rate"] == 1


@pytest.mark.parametrize("kind", [CMA, SepCMA])
def test_a_restored_optimiser_equals_an_unbroken_one(tmp_path, kind):
    def step(optimiser, generation):
        optimiser.reseed_rng(generation)
        samples = [optimiser.ask() for _ in range(optimiser.population_size)]
        optimiser.tell([(x, np.square((x - 3) * np.arange(1, 7)).sum()) for x in samples])
        return samples

    unbroken = kind(np.zeros(6), 0.1)
    state = save_optimiser(unbroken)
    for generation in range(60):
        (tmp_path / "state").write_bytes(pack_tensors(state, "checkpoint", 1, {}))
        restored = kind(np.ones(6), 5.0)
        restore_optimiser(restored, read_tensors(tmp_path / "state", "checkpoint", 1)[1])
        assert np.array_equal(step(restored, generation), step(unbroken, generation))
        state = save_optimiser(restored)


def test_cma_does_not_depend_on_the_threads_of_blas():
    means = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            options = {"covariance": "full", "population_size": 4}
            learner = make_learner("cma", "numbers:dimensions=300", **options)
            means.append(two_generations(learner)[1]["mean"])
    assert np.array_equal(*means)


@pytest.mark.parametrize(
    ("game", "model", "shape"), [("cube", "genome", (38, 38)), ("backgammon", "mlp", (3980,))]
)
def test_only_a_small_model_gets_a_full_covariance(game, model, shape):
    assert make_learner("cma", game, model).start()["covariance"].shape == shape


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
@pytest.mark.parametrize("game", ["numbers", "numbers:dimensions=1"])
def test_cma_restarts_before_an_endless_climb_overflows(game, covariance):
    learner = make_learner("cma", game, covariance=covariance)
    state = learner.start()
    learner.advance(state, range(300))
    assert learner.measure(state)["restarts"] > 0
    assert np.all((state["mean"] > 10) & (state["mean"] < 1e6))


@pytest.mark.parametrize("method", ["coevolve", "cma"])
@pytest.mark.parametrize("game", ["cube", "backgammon"])
def test_a_short_run_learns(tmp_path, game, method):
    generations = 25 if game == "cube" else {"coevolve": 20, "cma": 10}[method]
    sparring.train(game, method, out=tmp_path, generations=generations, workers=1, rate_games=2)
    # Untrained, the scores are 68% and 50%.
    assert sparring.match(game, tmp_path, "random", games=400, workers=1).interval[0] > 0.8


def test_the_command_line_takes_the_switches_and_the_report_plots_the_columns(cli, tmp_path):
    switches = ["--sharing", "--shared-sampling", "--hall-of-fame", "--populations", 2]
    result = cli("train", "numbers", "coevolve", "--out", tmp_path, "--generations", 20, *switches)
    assert result.status == 0
    assert cli("report", tmp_path).status == 0
    figures = {path.stem for path in tmp_path.rglob("*.png")}
    assert figures >= {"host_score", "hall_score", "parasite_spread", "diversity"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("numbers coevolve --pairing champion --shared-sampling", "needs the pairing 'sample'"),
        ("numbers cma --sample-size 4", "needs the pairing 'sample'"),
        ("numbers coevolve --sample-size 33", "over population_size"),
        ("numbers coevolve --elite 32", "no room"),
        ("numbers coevolve --populations 3", "populations"),
        ("numbers coevolve --populations 2 --opponent random", "use 1 population"),
        ("numbers cma --hall-of-fame --opponent random", "fixed opponent"),
        ("numbers cma --population-size 3", "population_size"),
        ("numbers cma --population-size 100000", "lower population_size"),
        ("numbers coevolve --pairs 1000000", "or pairs"),
        ("backgammon coevolve --hall-of-fame --hall-size 1000000", "GB"),
        ("backgammon coevolve --hidden 50000", "GB"),
        ("backgammon cma --covariance full", "use 'diagonal'"),
        ("numbers:dimensions=1000 cma --covariance full --population-size 500", "GB"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(cli, tmp_path, command, cause):
    assert cause in cli("train", *command.split(), "--out", tmp_path / "run").refusal
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("sample", "game", "settings"),
    [("coevolve", "numbers", {"populations": 2, **ALL_THREE}), ("cma", "cube", {})],
)
def test_a_stored_run_still_resumes(tmp_path, sample, game, settings):
    out = shutil.copytree(ROOT / "tests" / "samples" / f"{sample}-run", tmp_path / "run")
    result = sparring.train(game, sample, out=out, generations=4, population_size=4, **settings)
    assert (result.resumed_from, result.steps) == (2, 4)


def test_the_example_learner_learns_and_resumes(tmp_path, monkeypatch, capsys):
    for out, generations in (("whole", 60), ("parts", 25), ("parts", 60)):
        monkeypatch.setattr(sys, "argv", ["", "cube", str(tmp_path / out), str(generations)])
        runpy.run_path(str(ROOT / "examples" / "custom_learner.py"), run_name="__main__")
    whole, parts = (sparring.load_model(tmp_path / out) for out in ("whole", "parts"))
    assert whole.weights_sha256 == parts.weights_sha256
    assert float(capsys.readouterr().out.split("%")[0]) > 85  # untrained, 68%
    assert "best_score" in sparring.open_run(tmp_path / "whole").metrics
