"""A run that has lost or changed a file gives the right result or a refusal, and loses no more."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.damage import damaged, drop_checksums, rewrite

import sparring

SAMPLES = Path(__file__).parents[1] / "samples"
OPTIONS = ("--model", "linear", "--sample-every", 10, "--rate-games", 2, "--workers", 1, "--json")
TRAIN = ("train", "othello", "hill-climb", *OPTIONS, "--generations")
CHECKPOINT, MODEL = "checkpoint.safetensors", "model.safetensors"
FILES = ["run.json", "metrics.csv", CHECKPOINT, MODEL, "champions/000000020.safetensors"]
with_fixtures = settings(max_examples=150, suppress_health_check=list(HealthCheck))


def train(out, generations=30, seed=0):
    options = {"model": "linear", "sample_every": 10, "rate_games": 2, "workers": 1, "seed": seed}
    return sparring.train("othello", "hill-climb", out=out, generations=generations, **options)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    train(folder / "run"), train(folder / "other", seed=1)
    return folder


@pytest.fixture
def run(originals, tmp_path):
    return shutil.copytree(originals / "run", tmp_path / "run")


@pytest.mark.parametrize("also_lost", [[], ["champions"], ["champions", "metrics.csv"]])
def test_a_run_without_its_checkpoint_is_left_alone_and_can_start_another(cli, run, also_lost):
    for name in [CHECKPOINT, *also_lost]:
        (run / name).rename(run.parent / name)
    before = files_in(run)
    message = cli(*TRAIN, 40, "--out", run).refusal
    assert f"its {CHECKPOINT} is missing" in message and f"--start {run / MODEL}" in message
    assert files_in(run) == before
    assert cli(*TRAIN, 10, "--start", run / MODEL, "--out", run.parent / "new").status == 0


def test_the_history_of_a_run_without_its_checkpoint_can_still_be_read(run):
    (run / CHECKPOINT).unlink()
    with pytest.warns(UserWarning, match="cannot be resumed"):
        assert sparring.open_run(run).champion_steps == [0, 10, 20, 30]


def test_the_advice_names_the_latest_champion_that_is_whole(cli, run):
    for name in (CHECKPOINT, MODEL, "champions/000000030.safetensors"):
        (run / name).write_bytes((run / name).read_bytes()[:-8] + b"\1" * 8)
    assert "--start " + str(run / FILES[-1]) in cli(*TRAIN, 40, "--out", run).refusal


@pytest.mark.parametrize(
    ("has_checksums", "cause"), [(True, "match its checksum"), (False, "different weights")]
)
def test_zeroed_weights_in_a_checkpoint_are_refused(cli, run, has_checksums, cause):
    if not has_checksums:
        drop_checksums(run)
    rewrite(run / CHECKPOINT, lambda _, arrays: arrays["weights"][8:40].fill(0))
    assert cause in cli(*TRAIN, 40, "--out", run).refusal


@pytest.mark.parametrize("has_checksums", [True, False])
def test_metrics_cut_anywhere_in_their_last_row_are_refused(cli, run, has_checksums):
    if not has_checksums:
        drop_checksums(run)
    whole = (run / "metrics.csv").read_bytes()
    for lost in range(2, len(whole.splitlines()[-1]) + 2):
        (run / "metrics.csv").write_bytes(whole[:-lost])
        with pytest.raises(sparring.InputError, match=r"metrics\.csv is damaged"):
            sparring.open_run(run)
    assert "metrics.csv is damaged" in cli(*TRAIN, 40, "--out", run).refusal


def test_files_that_an_editor_or_a_spreadsheet_saved_unchanged_still_resume(cli, run):
    table = (run / "metrics.csv").read_text().replace(".0,", ",").replace("\n", "\r\n").rstrip()
    (run / "metrics.csv").write_bytes(table.encode("utf-8-sig"))
    described = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(described, sort_keys=True))
    assert cli(*TRAIN, 40, "--out", run).json["resumed_from"] == 30
    assert sparring.open_run(run).champion_steps == [0, 10, 20, 30, 40]


def test_another_runs_checkpoint_is_refused(cli, run, originals):
    shutil.copy(originals / "other" / CHECKPOINT, run)
    assert "another run's" in cli(*TRAIN, 40, "--out", run).refusal


def test_a_finished_run_restores_its_model(cli, run):
    whole = (run / MODEL).read_bytes()
    (run / MODEL).write_bytes(whole[:-4] + bytes(4))
    assert cli(*TRAIN, 30, "--out", run).status == 0
    assert (run / MODEL).read_bytes() == whole


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"game": {}}, "game.name"),
        ({"game": {"name": "othello", "version": "1", "parameters": []}}, "game.parameters"),
        ({"settings": {}}, "settings.benchmark"),
        ({"settings": {"benchmark": "random", "epsilon": "x"}}, "settings.epsilon"),
        ({"settings": {"benchmark": "random", "openings": "a\0"}}, "settings.openings"),
        ({"seed": True}, "seed"),
    ],
)
def test_a_description_of_the_wrong_shape_names_the_key(cli, run, change, name):
    (run / "run.json").write_text(json.dumps(json.loads((run / "run.json").read_text()) | change))
    for command in (*TRAIN, 40, "--out"), ("diagnose",), ("match", "othello", "random"):
        assert f"run.json is damaged: it has no valid {name!r}" in cli(*command, run).refusal


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda header, _: header.pop("step"), "no valid 'step'"),
        (lambda header, _: header.update(rows=-1), "no valid 'rows'"),
        (lambda _, arrays: arrays.pop("pairs"), "no array 'pairs'"),
    ],
)
def test_a_checkpoint_that_lacks_something_says_what(cli, run, edit, cause):
    drop_checksums(run)
    rewrite(run / CHECKPOINT, edit)
    assert cause in cli(*TRAIN, 40, "--out", run).refusal


def test_only_a_runs_own_drafts_are_deleted(cli, run):
    own = [
        run / f".{CHECKPOINT}.0123abcd.part",
        run / "champions/.000000040.safetensors.0123abcd.part",
    ]
    others = [run / ".thesis.part", run / ".film.mkv.0123abcd.part", run / "champions/.notes.part"]
    for path in own + others:
        path.write_text("half")
    assert cli(*TRAIN, 40, "--out", run).status == 0
    assert [path for path in own + others if path.exists()] == others


@pytest.mark.parametrize("option", ["opponent", "benchmark", "openings"])
def test_a_file_that_changed_since_the_run_began_is_refused(cli, originals, tmp_path, option):
    path, out = tmp_path / "named", tmp_path / "out"
    old, new = ((originals / name / MODEL).read_bytes() for name in ("run", "other"))
    if option == "openings":
        old, new = b"f5d6\n", b"f5f6\n"
    named = (f"--{option}", f"{path}@2" if option == "benchmark" else path, "--out", out)
    path.write_bytes(old)
    assert cli(*TRAIN, 10, *named).status == 0
    path.write_bytes(new)
    assert f"the {option} of the run in {out}, has changed" in cli(*TRAIN, 20, *named).refusal
    path.write_bytes(old)
    assert cli(*TRAIN, 20, *named).json["resumed_from"] == 10
    # The first release stored no digests.
    drop_checksums(out)
    described = json.loads((out / "run.json").read_text())
    del described["digests"]
    (out / "run.json").write_text(json.dumps(described))
    assert cli(*TRAIN, 30, *named).json["resumed_from"] == 20


def all_that_can_be_read(folder):
    """Each reading apart, so that one refusal hides no other result."""

    def history():
        run = sparring.open_run(folder)
        return repr((run.to_rows(), run.game, run.method, run.seed, run.settings, run.versions))

    def model(path):
        loaded = sparring.load_model(path)
        return loaded.weights_sha256, loaded.architecture.options(), loaded.provenance

    readings = [history, lambda: model(folder), lambda: model(folder / FILES[-1])]
    for read in [*readings, lambda: train(folder, 40).weights_sha256]:
        try:
            yield read()
        except sparring.InputError:
            yield None


def test_any_damage_gives_the_right_result_or_a_refusal(run, originals):
    right = list(all_that_can_be_read(run))
    assert None not in right

    @with_fixtures
    @given(st.sampled_from(FILES), st.data())
    def check(name, data):
        shutil.rmtree(run)
        shutil.copytree(originals / "run", run)
        whole, other = (run / name).read_bytes(), (originals / "other" / name).read_bytes()
        (run / name).write_bytes(content := data.draw(damaged(whole, other)))
        if content != other:  # which is no damage, but another whole file
            for found, wanted in zip(all_that_can_be_read(run), right, strict=True):
                assert found in (None, wanted)

    check()


def test_damage_to_a_run_without_checksums_never_gives_a_traceback(cli, tmp_path):
    sample, run = SAMPLES / "run-v1", tmp_path / "run"
    resume = ("train", "backgammon", "hill-climb", "--seed", 1, "--hidden", 2, "--workers", 1)

    @settings(with_fixtures, max_examples=60)
    @given(st.sampled_from(FILES[:4]), st.data())
    def check(name, data):
        shutil.copytree(sample, run, dirs_exist_ok=True)
        (run / name).write_bytes(data.draw(damaged((sample / name).read_bytes())))
        assert cli(*resume, "--generations", 100, "--out", run).status in (0, 2)

    check()


def test_checksums_that_were_stored_earlier_still_match(cli, tmp_path):
    run = shutil.copytree(SAMPLES / "checksummed-run", tmp_path / "run")
    assert sparring.load_model(run).provenance["steps"] == 10
    command = ("train", "numbers", "hill-climb", "--rate-games", 2, "--generations", 20, "--json")
    assert cli(*command, "--out", run).json["resumed_from"] == 10
