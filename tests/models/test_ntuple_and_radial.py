from pathlib import Path

import numpy as np
import pytest
from support.othello_play import random_game

import sparring
from sparring.models.architecture import make_architecture

OTHELLO = sparring.load_game("othello")
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def positions():
    """More than one batch of them."""
    return np.array([position for seed in range(3) for position in random_game(OTHELLO, seed)])


def random_model(kind, game=OTHELLO, **options):
    architecture = make_architecture(kind, game, options)
    weights = np.random.default_rng(0).normal(size=architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def tuple_value(model, position):
    """From the description that a model file stores."""
    shape, encoding = model.architecture.options(), model.architecture.encoding
    row = encoding.cell_values(position[None])[0]
    cells = [int(row[cell.byte]) for cell in encoding.cells]
    bases = [len(cell.inputs) for cell in encoding.cells]
    occupied = np.count_nonzero(cells[: shape["board_cells"]])
    phase = sum(start <= occupied for start in shape["phases"]) - 1
    weights, total = model.architecture.tensors(model.weights)["weight"][phase], 0.0
    for pattern in shape["patterns"]:
        digits = [bases[cell] for cell in pattern[0]]
        table, weights = np.split(weights, [np.prod(digits)])
        for placement in pattern:
            images = {placement}
            if max(placement) < shape["board_cells"]:
                images |= {
                    tuple(moved[cell] for cell in placement) for moved in shape["symmetries"]
                }
            total += sum(table.reshape(digits)[tuple(cells[c] for c in image)] for image in images)
    return total


@pytest.mark.bounds
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"patterns": "lines", "phases": 6, "encoding": "features"},
        {"patterns": [[[0, 9, 9], [63, 5, 1]], [27]], "symmetries": [], "phases": [0, 5, 64]},
    ],
)
def test_an_ntuple_model_adds_one_weight_for_each_placement(positions, options):
    model = random_model("ntuple", **options)
    expected = [tuple_value(model, position) for position in positions[::5]]
    np.testing.assert_allclose(model.predict(positions)[::5], expected, atol=1e-4)


@pytest.mark.parametrize("patterns", ["pairs", "fours", "lines", "blocks"])
def test_an_ntuple_model_values_symmetric_positions_exactly_alike(positions, patterns):
    model = random_model("ntuple", patterns=patterns, phases=3, encoding="features")
    values = np.array([model.predict(image) for image in OTHELLO.symmetric_positions(positions)])
    assert len(values) == 8 and (values == values[0]).all() and values[0].std() > 1


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("encoding", "centres", "gamma"),
    [("absolute", 1, 0.01), ("features", 70, 0.03), ("raw", 33, 2)],
)
def test_a_radial_model_adds_gaussians_around_its_centres(positions, encoding, centres, gamma):
    shape = {"encoding": encoding, "centres": centres, "gamma": gamma}
    architecture, generator = make_architecture("rbf", OTHELLO, shape), np.random.default_rng(1)
    inputs = architecture.encoding.inputs(positions).astype(np.float64)
    near = generator.choice(inputs, centres) + generator.normal(0, 0.05, (centres, inputs.shape[1]))
    heights = generator.normal(size=centres)
    tensors = {"centres": near, "coefficients": heights, "bias": np.array([0.5])}
    model = sparring.Model(OTHELLO, architecture, architecture.weights(tensors))
    expected = np.exp(-gamma * np.square(inputs[:, None] - near).sum(axis=2)) @ heights + 0.5
    # The exponents are running sums of float32, with terms of up to 64γ.
    np.testing.assert_allclose(model.predict(positions), expected, atol=1e-4 + 2e-3 * gamma)
    assert expected.std() > 0.02


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("ntuple", {"patterns": "rings"}, "Valid: blocks, fours, largest, lines, pairs"),
        ("ntuple", {"patterns": [[0, 64]]}, "at most 63"),
        ("ntuple", {"patterns": [[-1]]}, "at least 0"),
        ("ntuple", {"patterns": [[]]}, "at least 1"),
        ("ntuple", {"patterns": [[[0, 1], [2]]]}, "differ in their cells"),
        ("ntuple", {"patterns": [list(range(30))]}, "over the limit"),
        ("ntuple", {"symmetries": [[0] * 64]}, "each of the board's 64 cells once"),
        ("ntuple", {"phases": [0, 30, 20]}, "start at 0 and rise"),
        ("rbf", {"centres": 0}, "at least 1"),
        ("rbf", {"gamma": float("nan")}, "gamma must be above 0"),
    ],
)
def test_a_description_that_the_kernels_cannot_take_is_refused(kind, options, cause):
    with pytest.raises(sparring.InputError, match=cause):
        make_architecture(kind, OTHELLO, options)


@pytest.mark.parametrize(("name", "value"), [("ntuple", 8.0821), ("rbf", 2.2387)])
def test_a_version_1_file_scores_as_it_did(name, value):
    """Never regenerate these samples."""
    best = sparring.moves(OTHELLO, "f5d6c3d3c4", player=SAMPLES / f"{name}-v1.safetensors").moves[0]
    assert (best.move, best.value) == ("g5", pytest.approx(value, abs=1e-3))
