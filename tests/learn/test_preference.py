import numpy as np
import pytest
from scipy.special import log_softmax
from support.recorded_games import random_records

import sparring
from sparring.api.fit import generate_records
from sparring.kernel.memory import with_scratch
from sparring.learn.preference.training import RecordedTurns, learn_turns
from sparring.learn.trainer import new_trainer
from sparring.models.architecture import make_architecture
from sparring.records.replay import replay

OTHELLO = sparring.load_game("othello")


def log_likelihood(model, records):
    """By the values that the model's player gives, one turn at a time."""
    game, player, total = records.game, sparring.load_player(records.game, model), 0.0
    moves = replay(records, after=False)
    for position, roll, choice in zip(moves.positions, moves.rolls, moves.choices, strict=True):
        children = game.children(position, int(roll))
        total += log_softmax(player.values(position, children))[choice]
    return total


def slope_along(direction, architecture, weights, records, step=2e-3):
    up, down = (
        log_likelihood(sparring.Model(records.game, architecture, weights + s * direction), records)
        for s in (step, -step)
    )
    return (up - down) / (2 * step)


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("game", "kind", "options"),
    [
        ("othello", "linear", {"encoding": "absolute"}),
        ("othello", "mlp", {"encoding": "features", "hidden": [40, 5], "activation": "tanh"}),
        ("othello", "mlp", {"hidden": [7], "activation": "relu"}),
        ("backgammon", "mlp", {"hidden": [20], "activation": "logistic"}),
        ("othello", "ntuple", {"patterns": "pairs", "phases": 3}),
    ],
)
def test_each_kinds_gradient_is_the_slope_of_the_likelihood(game, kind, options):
    game, generator = sparring.load_game(game), np.random.default_rng(0)
    records, architecture = (
        random_records(game, 1, plies=30),
        make_architecture(kind, game, options),
    )
    model, turns = architecture.new_trainable(), RecordedTurns.of(records)
    weights = generator.normal(0, 0.1, architecture.n_weights).astype(np.float32)
    places, trainer = model.layout(len(weights)), new_trainer(model, "adam")
    model.parameters[places] = weights
    moves = turns.before, turns.after, turns.rolls
    with_scratch(learn_turns, trainer, game.rules, *moves, np.zeros(len(turns)), 0)
    gradient = trainer.gradients[0, places]
    for direction in (gradient, gradient * generator.random(len(gradient))):
        direction = direction / np.linalg.norm(direction)
        expected = slope_along(direction, architecture, weights, records)
        assert gradient @ direction == pytest.approx(expected, rel=0.01)


@pytest.fixture(scope="module")
def heuristic_games():
    return generate_records(OTHELLO, "heuristic", 400, seed=0, workers=1)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "linear", "encoding": "absolute", "epochs": 4},
        {"model": "mlp", "hidden": (8,), "encoding": "raw", "epochs": 4},
        {"model": "ntuple", "patterns": "pairs", "phases": 2, "encoding": "raw"},
    ],
)
def test_each_model_learns_to_imitate_a_player(heuristic_games, tmp_path, settings):
    fits = [
        sparring.fit("othello", heuristic_games, label="moves", out=tmp_path / name, **settings)
        for name in "ab"
    ]
    assert fits[0].weights_sha256 == fits[1].weights_sha256
    # The teacher breaks ties at random and slips one time in ten, so about 85% is the most.
    assert fits[0].move_match > 0.6 > 0.25 > fits[0].move_match_by_chance
    assert fits[0].test_error == pytest.approx(1 - fits[0].move_match)


def test_it_learns_a_game_with_dice_from_the_command_line(cli, tmp_path):
    command = ("fit", "backgammon", "--games", 200, "--label", "moves", "--model", "linear")
    outcome = cli(*command, "--epochs", 3, "--out", tmp_path / "a")
    assert outcome.status == 0 and "picks the recorded move" in outcome.out
    assert sparring.match("backgammon", tmp_path / "a", "random", games=100).score > 0.9


def test_what_cannot_be_learnt_is_refused(cli, tmp_path):
    (tmp_path / "a.txt").write_text("-" * 27 + "OX------XO" + "-" * 27 + " X\n")
    command = ("fit", "othello", tmp_path / "a.txt", "--label", "moves", "--out", tmp_path / "m")
    assert "no turn with a choice" in cli(*command).refusal
    assert "linear, mlp or ntuple" in cli(*command, "--model", "svr-rbf").refusal
    assert "no game is from the test years" in cli(*command, "--test-years", 2020).refusal


def test_it_matches_most_wthor_moves_of_a_year_that_it_has_not_seen(shared, tmp_path):
    files = [shared / f"othello/wthor/WTH_{year}.wtb" for year in (2016, 2017, 2018, 2022)]
    result = sparring.fit(
        "othello",
        files,
        model="ntuple",
        label="moves",
        test_years=2022,
        epochs=1,
        out=tmp_path / "m",
    )
    assert result.test_games == len(sparring.load_records("othello", files[-1]))
    assert result.move_match > 0.505
