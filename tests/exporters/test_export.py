import json
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

import sparring
from sparring.api.fit import generate_records
from sparring.models.architecture import make_architecture
from sparring.records.replay import replay

OUTCOMES = (-3, -2, -1, 1, 2, 3)


@pytest.fixture(scope="module")
def positions():
    """10,000 positions of each game, from random play."""

    def played(name, games):
        records = generate_records(sparring.load_game(name), "random", games, seed=1, workers=1)
        return replay(records).positions[:10_000]

    return {"backgammon": played("backgammon", 150), "othello": played("othello", 180)}


def random_model(game, kind, **options):
    game = sparring.load_game(game)
    architecture = make_architecture(kind, game, options)
    weights = np.random.default_rng(0).normal(0, 0.2, architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def run_onnx(path, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return session.run(None, {"inputs": inputs}), session.get_modelmeta().custom_metadata_map


@pytest.mark.parametrize(
    ("game", "kind", "options"),
    [
        ("backgammon", "mlp", {}),
        ("backgammon", "mlp", {"encoding": "expert", "hidden": (80,), "outcomes": OUTCOMES}),
        ("backgammon", "mlp", {"hidden": (40, 9), "outcomes": OUTCOMES, "output_bias": True}),
        ("backgammon", "linear", {}),
        ("othello", "linear", {"encoding": "features", "bias": True}),
        ("othello", "mlp", {"encoding": "absolute", "activation": "tanh", "output_bias": True}),
        ("othello", "mlp", {"hidden": (33, 7, 5), "activation": "relu"}),
    ],
)
def test_onnxruntime_gives_our_values(game, kind, options, positions, tmp_path):
    model, path = random_model(game, kind, **options), tmp_path / "model.onnx"
    result = sparring.export(model, path)
    onnx.checker.check_model(path, full_check=True)
    (values, *others), facts = run_onnx(path, model.architecture.encoding.inputs(positions[game]))
    assert values.shape == (10_000,) and values.std() > 0.01
    assert np.abs(values - model.predict(positions[game])).max() < 1e-4
    assert facts["encoding"] == result.encoding == options.get("encoding", "raw")
    assert facts["viewpoint"] == ("second_seat" if result.encoding == "absolute" else "waiting")
    assert len(others) == ("outcomes" in options)
    for probabilities in others:
        assert np.allclose(probabilities.sum(axis=1), 1)
        assert np.allclose(probabilities @ json.loads(facts["outcomes"]), values, atol=1e-5)


@pytest.mark.parametrize(("encoding", "white"), [("raw", "inversion"), ("absolute", "negation")])
def test_a_league_file_reads_back_with_the_same_values(encoding, white, positions, tmp_path):
    model = random_model("othello", "ntuple", patterns="fours", encoding=encoding)
    assert sparring.export(model, tmp_path / "a.player").white_plays_by == white
    again = sparring.load_model(f"{tmp_path / 'a.player'}:{white}")
    assert np.allclose(*(m.predict(positions["othello"]) for m in (model, again)), atol=1e-6)


@pytest.mark.parametrize(
    ("encoding", "table"),
    # Our digits are empty, just moved, to move; or empty, white, black, with White's value.
    [("raw", [8, 6, 7, 2, 0, 1, 5, 3, 4]), ("absolute", [-4, -3, -5, -1, 0, -2, -7, -6, -8])],
)
def test_league_weights_run_white_empty_black(encoding, table, tmp_path):
    shape = random_model("othello", "ntuple", patterns=[[0, 9]], symmetries=[], encoding=encoding)
    sparring.export(sparring.Model(shape.game, shape.architecture, range(9)), tmp_path / "a.player")
    words = (tmp_path / "a.player").read_text().split()
    assert [float(word) for word in words if word not in "{}"] == [1, 2, 1, 0, 9, *table]


@pytest.mark.parametrize(
    ("game", "kind", "options", "out", "cause"),
    [
        ("othello", "ntuple", {}, "a.onnx", "networks and linear models, and this one is ntuple"),
        ("othello", "ntuple", {"phases": 3}, "a.player", "has 3 phases"),
        ("othello", "ntuple", {"encoding": "features"}, "a.player", "also reads features"),
        ("othello", "mlp", {}, "a.player", "holds n-tuples"),
        ("backgammon", "ntuple", {}, "a.player", "for Othello, not backgammon"),
        ("othello", "linear", {}, "a.pt", "in .onnx for a network"),
        ("othello", "linear", {}, "model/a.onnx", "Not a directory"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(game, kind, options, out, cause, cli, tmp_path):
    sparring.save_model(random_model(game, kind, **options), tmp_path / "model")
    assert cause in cli("export", tmp_path / "model", "--out", tmp_path / out).refusal
    assert not (tmp_path / out).exists()


def test_the_command_exports_a_run_and_keeps_an_existing_file(cli, tmp_path, request):
    command = ("export", request.config.rootpath / "tests/samples/run-v1", "--out")
    out = tmp_path / "RUN.ONNX"
    assert cli(*command, out, "--json").json["inputs"] == 197
    assert "exists" in cli(*command, out).refusal
    assert "not to move" in cli(*command, out, "--overwrite").out


def test_the_shipped_backgammon_network_is_exported(cli, positions, tmp_path):
    out = tmp_path / "best.onnx"
    assert "--game" in cli("export", "best", "--out", out).refusal
    assert cli("export", "best", "--game", "backgammon", "--out", out).status == 0
    model = sparring.load_model("best", "backgammon")
    (values, *_), _ = run_onnx(out, model.architecture.encoding.inputs(positions["backgammon"]))
    assert np.abs(values - model.predict(positions["backgammon"])).max() < 1e-4


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(sparring.SparringError, match=r"pip install '\.\[onnx\]'"):
        sparring.export(random_model("othello", "linear"), tmp_path / "a.onnx")


def test_the_folder_of_the_file_is_made(tmp_path):
    assert sparring.export("best", tmp_path / "new" / "best.onnx", game="backgammon").out.is_file()
