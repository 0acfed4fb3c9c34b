"""`--start` with a larger shape begins with the very same values."""

import numpy as np
import pytest

import sparring
from sparring.arena.game_loop import make_loop
from sparring.arena.play import list_games, watch_games
from sparring.models.architecture import make_architecture
from sparring.studies.examples import example_game


@pytest.mark.parametrize(
    ("first", "larger"),
    [
        ({"model": "mlp", "hidden": "8"}, {"hidden": "40"}),
        ({"model": "mlp", "hidden": "8,4"}, {"hidden": "12,6,6"}),
        ({"patterns": "pairs", "phases": 2}, {"phases": 4}),
    ],
)
def test_a_grown_model_gives_the_same_values(tmp_path, first, larger):
    game, options = sparring.load_game("othello"), {"rate_games": 2, "workers": 1}
    small = sparring.train(game, "td", out=tmp_path / "small", games=50, **first, **options).run
    grown = sparring.train(
        game, "td", out=tmp_path / "b", start=small, games=1, **larger, **options
    )
    before, after = sparring.load_model(small), sparring.open_run(grown.run).champion(game, 0)
    positions = game.children(game.parse_position("f5d6c3d3c4f4f6f3e6e7d7g6f8f7g5h6h4g4h3h5h7"))
    assert len(after.weights) > len(before.weights) and np.ptp(before.predict(positions)) > 0
    np.testing.assert_allclose(after.predict(positions), before.predict(positions), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "patterns", "larger"),
    [
        ("othello", "pairs", "lines"),
        ("othello", "lines", None),
        (example_game("connect_four"), "pairs", "small"),
        (example_game("connect_four"), "small-by-seat", "large-by-seat"),
        (example_game("connect_four"), "large", None),
    ],
)
def test_a_larger_set_of_patterns_has_many_times_the_weights(name, patterns, larger):
    game = sparring.load_game(name)
    options = {"patterns": patterns, "encoding": game.richest_encoding().name}
    assert make_architecture("ntuple", game, options).larger(game).get("patterns") == larger


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_dead_units_are_revived_and_no_value_moves(activation, backgammon, tmp_path):
    options = {"hidden": (12, 6), "activation": activation, "encoding": "raw", "output_bias": True}
    network = make_architecture("mlp", backgammon, options)
    weights = np.random.default_rng(0).normal(0, 0.1, network.n_weights).astype(np.float32)
    network.tensors(weights)["hidden0.bias"][:5] = network.tensors(weights)["hidden1.bias"][0] = -50
    sparring.save_model(before := sparring.Model(backgammon, network, weights), tmp_path / "dead")
    settings = {"start": tmp_path / "dead", "revive": True, "games": 1, "rate_games": 2}
    run = sparring.train("backgammon", "td", out=tmp_path / "run", workers=1, **settings).run
    after = sparring.open_run(run).champion(backgammon, 0)
    agent = sparring.load_player(backgammon, before).agent
    games = watch_games(make_loop(backgammon), agent, agent, list_games(range(5)))
    positions = np.concatenate([played.positions for played in games])
    assert network.idle_units(before.weights, positions).sum() >= 6
    assert not network.idle_units(after.weights, positions)[[0, 1, 2, 3, 4, 12]].any()
    assert after.predict(positions) == pytest.approx(before.predict(positions), abs=0.01)
