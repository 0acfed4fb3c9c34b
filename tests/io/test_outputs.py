"""No command replaces what it did not write."""

import errno
import json
import shutil
from pathlib import Path

import matplotlib.image
import pytest

import sparring
from sparring.errors import InputError, SparringWarning
from sparring.io.outputs import Output
from sparring.report.document import Plot, Report, Section, write_report
from sparring.report.plots import new_figure
from sparring.studies.recipes import meta_game
from sparring.studies.reproduce import Findings

SAMPLES = Path(__file__).parents[1] / "samples"
MINE = b"my own work"


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def small_report(title="A title"):
    figure, _ = new_figure(title, "y")
    return Report(title, "So.", [Section("One", [Plot("meta-game", figure, "")])])


@pytest.fixture
def instant_study(monkeypatch):
    monkeypatch.setattr(meta_game, "run", lambda _: Findings(small_report(), [{"a": 1}], None))


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["report", SAMPLES / "run-v1"], "report.html"),
        (["knowledge", "othello", "discs"], "report.html"),
        (["reversibility", "othello", "discs"], "report.html"),
        (["reproduce", "meta-game"], "report.html"),
        (["reproduce", "meta-game"], "table.json"),
        (["sweep", SAMPLES / "sweep-v1/sweep.toml"], "sweep.json"),
        (["sweep", SAMPLES / "sweep-v1/sweep.toml"], "results.csv"),
    ],
)
def test_a_users_file_is_refused_before_the_work(cli, tmp_path, command, name):
    (tmp_path / name).write_bytes(MINE)
    assert f"{name} exists" in cli(*command, "--out", tmp_path).refusal
    assert files_in(tmp_path) == {name: MINE}


@pytest.mark.parametrize("name", ["report.html", "figures/meta-game.png"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_file_found_at_the_moment_of_writing_is_kept_and_so_is_the_result(
    tmp_path, name, is_edited
):
    write_report(small_report(), tmp_path, "report")
    written, path = files_in(tmp_path), tmp_path / name
    path.write_bytes(mine := written[name] * is_edited + MINE)
    beside = name.replace(".", "-2.")
    with pytest.raises(InputError, match=f"left alone, and the result is in .*{beside}"):
        write_report(small_report(), tmp_path, "report")
    assert files_in(tmp_path) == written | {name: mine, beside: written[name]}


def test_a_rerun_replaces_its_own_files_which_stay_valid(tmp_path, instant_study):
    write_report(small_report("Earlier"), tmp_path / "first", "reproduce meta-game")
    out = (tmp_path / "first").rename(tmp_path / "moved")
    for seed in (1, 2):
        sparring.reproduce("meta-game", out=out, seed=seed)
    assert set(files_in(out)) == {"report.html", "table.json", "figures/meta-game.png"}
    assert json.loads((out / "table.json").read_text())["seed"] == 2
    assert "Earlier" not in (out / "report.html").read_text()
    assert matplotlib.image.imread(out / "figures/meta-game.png").shape[:2] == (494, 1105)


def test_a_study_gives_way_to_no_other_command(cli, tmp_path, instant_study):
    sparring.reproduce("meta-game", out=tmp_path)
    for other in (["knowledge", "othello", "discs"], ["reproduce", "hc-gammon"]):
        assert "did not write it" in cli(*other, "--out", tmp_path).refusal


def test_output_without_a_seal_is_left_alone(cli, tmp_path):
    out = shutil.copytree(SAMPLES / "release-1/study", tmp_path / "study")
    assert "move that file" in cli("reproduce", "meta-game", "--out", out).refusal
    assert files_in(out) == files_in(SAMPLES / "release-1/study")


def test_a_match_keeps_its_games_beside_a_file_that_appears(tmp_path):
    path = tmp_path / "games.pgn"
    with pytest.raises(InputError, match=r"the result is in .*games-2\.pgn"):
        sparring.match(
            "othello",
            "random",
            "random",
            games=6,
            save=path,
            progress=lambda *_: path.write_bytes(MINE),
        )
    assert path.read_bytes() == MINE
    assert len(sparring.load_records("othello", tmp_path / "games-2.pgn")) == 6


def test_so_does_a_match_that_is_interrupted(tmp_path):
    path = tmp_path / "games.pgn"

    def interrupt(done, total, status):
        if done:
            path.write_bytes(MINE)
            raise KeyboardInterrupt

    with pytest.warns(SparringWarning, match="games-2"), pytest.raises(KeyboardInterrupt):
        sparring.match("othello", "random", "random", games=6, save=path, progress=interrupt)
    assert path.read_bytes() == MINE
    assert len(sparring.load_records("othello", tmp_path / "games-2.pgn")) > 0


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_fit_keeps_its_model_beside_a_file_that_appears(tmp_path, overwrite):
    path = tmp_path / "fit.safetensors"
    options = {"model": "linear", "games": 20, "overwrite": overwrite, "workers": 1}
    with pytest.raises(InputError, match=r"fit-2\.safetensors"):
        sparring.fit("othello", out=path, progress=lambda *_: path.write_bytes(MINE), **options)
    assert path.read_bytes() == MINE
    assert sparring.load_model(tmp_path / "fit-2.safetensors").architecture.kind == "linear"


def test_the_rule_holds_on_a_disk_without_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    Output(tmp_path / "a.txt").write(b"first")
    with pytest.raises(InputError, match="left alone"):
        Output(tmp_path / "a.txt").write(b"second")
    assert files_in(tmp_path) == {"a.txt": b"first", "a-2.txt": b"second"}
