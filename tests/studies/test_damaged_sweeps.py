import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from support.damage import damaged

import sparring

SAMPLE = Path(__file__).parents[1] / "samples/sweep-v1"
pytestmark = pytest.mark.usefixtures("undrawn_figures")


def scores(result):
    return [(run.weights_sha256, *(m.score for m in run.ratings.values())) for run in result.runs]


@pytest.fixture
def swept(tmp_path):
    return sparring.sweep(SAMPLE / "sweep.toml", out=tmp_path, workers=1)


def test_a_damaged_description_gives_the_right_result_or_a_refusal(swept):
    path = swept.path / "sweep.json"
    whole = path.read_bytes()
    assert sparring.open_sweep(swept.path) == swept

    @given(damaged(whole))
    def check(content):
        path.write_bytes(content)
        try:
            assert sparring.open_sweep(swept.path) == swept
        except sparring.InputError as error:
            assert "sweep.json" in str(error)

    check()


def test_a_damaged_rating_is_played_again(swept):
    first, second = swept.path.glob("ratings/*.json")
    stored = json.loads(first.read_text())
    stored["match"]["score"] = 0.123
    first.write_text(json.dumps(stored))
    second.write_text('{"match": {"games": "many"}}')
    assert scores(sparring.sweep(SAMPLE / "sweep.toml", out=swept.path, workers=1)) == scores(swept)


def test_a_description_of_the_wrong_shape_names_the_key(tmp_path):
    stored = json.loads((SAMPLE / "sweep.json").read_text())
    stored["runs"][1]["seed"] = []
    (tmp_path / "sweep.json").write_text(json.dumps(stored))
    with pytest.raises(sparring.InputError, match=r"no valid 'runs\.1\.seed'"):
        sparring.open_sweep(tmp_path)


def test_the_first_releases_sweep_can_be_run_again_in_place(tmp_path):
    out = shutil.copytree(SAMPLE, tmp_path / "out")
    before = scores(sparring.open_sweep(out))
    assert scores(sparring.sweep(out / "sweep.toml", out=out, workers=1)) == before


@pytest.mark.parametrize(
    "lines",
    [
        r'game = "a\u0000.py"',
        r'game = "othello"' + "\n" + r'opponents = ["random", "a\u0000"]',
        r'game = "othello"' + "\n[settings]\n" + r'openings = "a\u0000"',
        r'game = "othello"' + "\n[rating]\n" + r'openings = "a\u0000"',
    ],
)
def test_a_nul_in_a_path_is_refused(cli, tmp_path, lines):
    (tmp_path / "sweep.toml").write_text(f'method = "hill-climb"\n{lines}')
    assert "holds a NUL" in cli("sweep", tmp_path / "sweep.toml", "--out", tmp_path).refusal
