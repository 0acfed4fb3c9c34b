import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest

import sparring
from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.catalog.learners import find_learner
from sparring.catalog.tasks import plan_task
from sparring.kernel.interrupt import stopping_on
from sparring.kernel.random import add_noise, draw, stream_key
from sparring.learn.methods.hill_climb import HillClimb
from sparring.models.architecture import make_architecture


def train(folder, **settings):
    sparring.train("backgammon", "hill-climb", out=folder, **{"rate_games": 2, **settings})
    return sparring.open_run(folder)


def slow_climb(game, generations, needed, *, pairs=2, blend=0.05, paired=True, opponent=None):
    """The paper's loop in Python, on the run's streams, playing every game of every contest."""
    architecture, loop = make_architecture("mlp", game, {}), make_loop(game)

    def wins(a, b, seat, dice):
        return next(watch_games(loop, a.agent, b.agent, list_games(dice, seat))).points > 0

    weights, successes = np.zeros(3980, np.float32), 0
    for generation in range(generations):
        mutant, key = np.empty_like(weights), draw(stream_key(0, "train/contest"), generation)
        add_noise(weights, 0.05, draw(stream_key(0, "train/mutation"), generation), mutant)
        old, new = (
            sparring.load_player(game, sparring.Model(game, architecture, w))
            for w in (weights, mutant)
        )
        score = 0
        for pair in range(pairs):
            dice = [draw(key, pair if paired else 2 * pair + n) for n in (0, 1)]
            if opponent:
                seat = (pair + key) % 2
                score += wins(new, opponent, seat, dice[0]) + (
                    not wins(old, opponent, seat, dice[1])
                )
            else:
                score += wins(new, old, 0, dice[0]) + wins(new, old, 1, dice[1])
        if score >= needed:
            weights = ((1 - blend) * weights.astype(float) + blend * mutant.astype(float)).astype(
                "f4"
            )
            successes += 1
    return weights, successes


@pytest.mark.bounds
@pytest.mark.filterwarnings("ignore:overflow")  # the streams wrap around on purpose
@pytest.mark.parametrize(
    ("needed", "settings"),
    [
        (3, {}),
        (5, {"pairs": 3}),
        (4, {"pairs": 3, "gate": "majority", "blend": 1.0, "paired": False}),
        (3, {"opponent": "random"}),
    ],
)
def test_the_compiled_climb_equals_a_slow_one(backgammon, tmp_path, needed, settings):
    run = train(tmp_path, generations=60, **settings)
    slow = {name: value for name, value in settings.items() if name != "gate"}
    if "opponent" in slow:
        slow["opponent"] = sparring.load_player(backgammon, "random")
    weights, successes = slow_climb(backgammon, 60, needed, **slow)
    assert successes >= 2
    assert run.metrics["success_rate"][-1] == pytest.approx(successes / 60, abs=1e-6)
    np.testing.assert_array_equal(run.champion(backgammon).weights, weights)


def test_the_defaults_are_the_papers(backgammon, tmp_path):
    run = train(tmp_path, generations=1)
    paper = {"hidden": [20], "sigma": 0.05, "blend": 0.05, "pairs": 2, "paired": True}
    paper |= {"schedule": "adaptive", "window": 1000, "success_limit": 0.15, "sample_every": 100}
    assert run.settings.items() >= (paper | {"milestones": [10_000, 70_000]}).items()
    assert not run.champion(backgammon, 0).weights.any()


def test_the_fixed_schedule_adds_a_pair_at_each_milestone(tmp_path):
    run = train(tmp_path, generations=50, sample_every=10, schedule="fixed", milestones="15,40")
    assert run.metrics["pairs"].tolist() == [2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize("schedule", ["adaptive", "none"])
def test_only_the_adaptive_schedule_answers_a_high_success_rate(tmp_path, schedule):
    metrics = train(
        tmp_path, generations=400, window=20, sample_every=20, schedule=schedule
    ).metrics
    too_many = metrics["success_rate"][1:] > 0.15
    assert 0 < too_many.sum() < len(too_many)
    assert np.diff(metrics["pairs"]).tolist() == (too_many * (schedule == "adaptive")).tolist()


def test_a_short_run_learns_to_beat_random(tmp_path):
    train(tmp_path, generations=3000)
    assert sparring.match("backgammon", tmp_path, "random", games=400).interval[0] > 0.85


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *(("--sigma", value) for value in ("0", "-1", "nan", "inf", "much")),
        *(("--blend", value) for value in ("0", "1.5", "nan")),
        *((option, "0") for option in ("--generations", "--pairs", "--hidden", "--workers")),
        *((option, "-1") for option in ("--generations", "--seed", "--window", "--sample-every")),
        ("--epsilon", "nan"),
        ("--schedule", "slow"),
        ("--games", "10"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_written(cli, tmp_path, option, value):
    message = cli(
        "train", "backgammon", "hill-climb", "--out", tmp_path / "run", option, value
    ).refusal
    assert option[2:].replace("-", "_") in message
    assert not (tmp_path / "run").exists()


def test_a_misspelt_setting_or_method_names_the_nearest(cli, tmp_path):
    with pytest.raises(sparring.InputError, match="did you mean 'sigma'"):
        train(tmp_path, sigam=0.1)
    refusal = cli("train", "backgammon", "hillclimb", "--sigma", "1", "--out", tmp_path).refusal
    assert "did you mean 'hill-climb'" in refusal


def test_a_contest_of_a_million_pairs_can_be_interrupted():
    game, stop = sparring.load_game("othello"), threading.Event()
    options = {"model": "linear", "pairs": 10**6, "gate": "majority"}
    learner = HillClimb(*plan_task(game, HillClimb, options, 0, 1)[:2])
    stop.set()
    with stopping_on(stop), pytest.raises(CancelledError):
        learner.advance(learner.start(), range(1))


@pytest.mark.parametrize("method", ["hill-climb", "coevolve", "cma"])
@pytest.mark.parametrize(
    ("game", "settings", "epsilon"),
    [
        ("tic-tac-toe", {}, 0.1),
        ("tic-tac-toe", {"epsilon": 0}, 0),
        ("tic-tac-toe", {"random_plies": 2}, 0),
        ("tic-tac-toe", {"openings": 2}, 0),
        ("backgammon", {}, 0),
        ("cube", {}, 0),
    ],
)
def test_evolution_moves_at_random_where_its_games_would_repeat(method, game, settings, epsilon):
    task, chosen, _ = plan_task(sparring.load_game(game), find_learner(method), settings, 0, 1)
    assert chosen.epsilon == getattr(task.loop, "epsilon", 0) == epsilon


def test_a_run_that_began_without_random_moves_resumes_without(tmp_path):
    def climb(name, generations, **settings):
        options = {"out": tmp_path / name, "generations": generations, "rate_games": 2, **settings}
        return sparring.train("tic-tac-toe", "hill-climb", **options).weights_sha256

    climb("parts", 200, epsilon=0)
    assert climb("parts", 400) == climb("whole", 400, epsilon=0) != climb("default", 400)
