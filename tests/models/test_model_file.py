import pickle

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from support.damage import rewrite

import sparring
from sparring.models.architecture import make_architecture


@pytest.fixture
def path(backgammon, tmp_path):
    architecture = make_architecture("mlp", backgammon, {"hidden": (3, 2), "activation": "tanh"})
    weights = np.arange(architecture.n_weights) / 1000
    sparring.save_model(
        sparring.Model(backgammon, architecture, weights, {"by": "é"}), tmp_path / "m"
    )
    return tmp_path / "m"


def test_a_model_reads_back_whole(path):
    model = sparring.load_model(path)
    assert (model.game.name, model.provenance) == ("backgammon", {"by": "é"})
    assert (model.architecture.hidden, model.architecture.activation) == ((3, 2), "tanh")
    np.testing.assert_array_equal(model.weights, np.float32(np.arange(604) / 1000))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda h, t: h["game"].update(name="othello"), "made for othello"),
        (lambda h, t: h["game"].update(version="0"), "rules"),
        (lambda h, t: h.update(version=99), "upgrade Sparring"),
        (lambda h, t: h.update(format="sparring-checkpoint"), "not a Sparring model"),
        (lambda h, t: h.pop("architecture"), "damaged"),
        (lambda h, t: h["architecture"].update(hidden=[4, 2]), "needs the tensors"),
        (lambda h, t: h["architecture"].update(hidden=3), "damaged"),
        (lambda h, t: h["architecture"].update(kind="os"), "unknown model"),
        (lambda h, t: h["architecture"].update(encoding="new"), "unknown backgammon encoding"),
        (lambda h, t: t.pop("output.weight"), "needs the tensors"),
        (lambda h, t: t["output.weight"].fill(np.inf), "finite"),
        (lambda h, t: t["output.weight"].fill(0), "checksum"),
        (lambda h, t: h["architecture"].update(activation="relu"), "checksum"),
        (lambda h, t: h.update(game={}), "no valid 'game.name'"),
    ],
)
def test_a_file_that_does_not_fit_names_the_cause(cli, path, edit, cause):
    rewrite(path, edit)
    message = cli("match", "backgammon", path, "random").refusal
    assert cause in message and str(path) in message


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:40],
        lambda data: b"",
        lambda data: pickle.dumps({"weights": [1]}),
        lambda data: safetensors.numpy.save({"weight": np.zeros(3)}),
    ],
)
def test_a_truncated_or_foreign_file_is_refused(cli, path, damage):
    path.write_bytes(damage(path.read_bytes()))
    assert "not a Sparring model file" in cli("match", "backgammon", path, "random").refusal
