from itertools import islice

import numpy as np
import pytest
from scipy.special import expit
from support.backgammon_reference import network_inputs, played_turns, scattered_turns

from sparring import InputError, Model
from sparring.kernel.compile import kernel
from sparring.kernel.types import Floats
from sparring.kernel.vectors import load, store
from sparring.models.activations import ACTIVATIONS, TOLERANCE, activate
from sparring.models.architecture import make_architecture

pytestmark = pytest.mark.bounds
EXACT = {"logistic": expit, "tanh": np.tanh, "relu": lambda x: np.maximum(x, 0)}


@pytest.fixture(scope="module")
def positions(backgammon):
    """Unrelated positions, siblings, and one position twice running."""
    rng = np.random.default_rng(7)
    unrelated = [position for position, _ in islice(scattered_turns(rng), 100)]
    siblings = [backgammon.children(*turn) for turn in islice(played_turns(backgammon, rng), 20)]
    return np.concatenate([unrelated, unrelated[-1:], *siblings])


def random_model(game, kind, **options):
    architecture = make_architecture(kind, game, options)
    weights = np.random.default_rng(8).normal(0, 0.2, architecture.n_weights)
    model = Model(game, architecture, weights)
    return model, architecture.tensors(model.weights)


@kernel
def _activate_all(values: Floats, activation: int) -> None:
    for first in range(0, len(values), 32):
        store(values, first, activate(load(values, first, 32), activation))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_is_within_tolerance_of_the_exact_one(name):
    sums = np.float32([*np.linspace(-40, 40, 64_000 - 2), -1e30, 1e30])
    values = sums.copy()
    _activate_all(values, ACTIVATIONS.index(name))
    assert np.abs(values - EXACT[name](sums.astype(float))).max() <= TOLERANCE


def test_the_default_network_is_hc_gammons(backgammon):
    network = make_architecture("mlp", backgammon, {})
    assert (network.sizes, network.activation, network.n_weights) == ((197, 20), "logistic", 3980)


@pytest.mark.parametrize("bias", [False, True])
def test_a_linear_model_equals_numpy(backgammon, positions, bias):
    model, tensors = random_model(backgammon, "linear", bias=bias)
    expected = np.array([network_inputs(p) for p in positions]) @ tensors["weight"]
    np.testing.assert_allclose(
        model.predict(positions), expected + tensors.get("bias", 0), atol=1e-5
    )


@pytest.mark.parametrize(
    ("hidden", "activation", "output_bias"),
    [
        ((20,), "logistic", False),
        ((1,), "tanh", True),
        ((32,), "relu", False),
        ((129,), "logistic", True),
        ((50, 10), "tanh", True),
        ((256, 70, 9), "relu", True),
        ((7, 70, 33), "logistic", False),
    ],
)
def test_a_network_equals_numpy(backgammon, positions, hidden, activation, output_bias):
    options = {"hidden": hidden, "activation": activation, "output_bias": output_bias}
    model, tensors = random_model(backgammon, "mlp", **options)
    units = np.array([network_inputs(position) for position in positions])
    for layer in range(len(hidden)):
        sums = units @ tensors[f"hidden{layer}.weight"] + tensors[f"hidden{layer}.bias"]
        units = EXACT[activation](sums)
    expected = units @ tensors["output.weight"] + tensors.get("output.bias", 0)
    np.testing.assert_allclose(model.predict(positions), expected, atol=2e-5)


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("forest", {}, "Valid: .*linear"),
        ("mlp", {"hidden": (0,)}, "at least 1"),
        ("mlp", {"hidden": ()}, "hidden layers"),
        ("mlp", {"hidden": (60_000, 60_000)}, "over the limit"),
        ("mlp", {"activation": "sine"}, "Valid: logistic"),
        ("mlp", {"encoding": "rich"}, "Valid: .*raw"),
        ("linear", {"hidden": (3,)}, "unknown option"),
        ("genome", {}, "direct contest"),
    ],
)
def test_an_impossible_architecture_is_refused(backgammon, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        make_architecture(kind, backgammon, options)


@pytest.mark.parametrize("weights", [np.zeros(196), np.full(197, np.nan)])
def test_wrong_weights_are_refused(backgammon, weights):
    with pytest.raises(InputError, match="weights"):
        Model(backgammon, make_architecture("linear", backgammon, {}), weights)
