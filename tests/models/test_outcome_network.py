"""A network with an output for each of a game's results."""

import numpy as np
import pytest
from support.td_reference import network

import sparring
from sparring.models.architecture import make_architecture


@pytest.mark.bounds
@pytest.mark.parametrize(("hidden", "output_bias"), [((5,), False), ((70, 33), True)])
def test_the_value_is_the_mean_of_the_points(backgammon, hidden, output_bias, tmp_path):
    options = {"hidden": hidden, "output_bias": output_bias, "outcomes": backgammon.results}
    architecture = make_architecture("mlp", backgammon, {**options, "encoding": "expert"})
    weights = np.random.default_rng(0).normal(0, 0.5, architecture.n_weights)
    sparring.save_model(sparring.Model(backgammon, architecture, weights), tmp_path / "model")
    model, children = (
        sparring.load_model(tmp_path / "model"),
        backgammon.children(backgammon.start(), 3),
    )
    children = backgammon.children(children[0], 16)
    odds = np.exp([network(architecture, weights, child)[0] for child in children])
    assert len(children) > 64
    assert model.predict(children) == pytest.approx(
        odds @ backgammon.results / odds.sum(1), abs=1e-4
    )


@pytest.mark.parametrize(
    "outcomes", [[0], [1, 2], [1, -1], [-1, 1, 1], ["a", "b"], 6, [-np.inf, np.inf]]
)
def test_outcomes_must_look_alike_from_both_sides(backgammon, outcomes):
    with pytest.raises(sparring.InputError, match="outcomes must be"):
        make_architecture("mlp", backgammon, {"outcomes": outcomes})
