"""No command replaces what it did not write."""

import errno
import json
import shutil
from pathlib import Path

import matplotlib.image
import pytest

import sparring
from sparring.errors import InputError, SparringWarning
from sparring.io.outputs import Output, building_folder
from sparring.report.document import Plot, Report, Section, Table, write_report
from sparring.report.plots import new_figure
from sparring.studies.recipes import meta_game
from sparring.studies.reproduce import Findings

SAMPLES = Path(__file__).parents[1] / "samples"
CASES = Path(__file__).parents[1] / "cases/records"
MINE = b"my own work"


def files_in(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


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
    with pytest.raises(InputError, match=f"left alone, and the result is in .*{Path(beside).name}"):
        write_report(small_report(), tmp_path, "report")
    assert files_in(tmp_path) == written | {name: mine, beside: written[name]}


def test_a_rerun_replaces_its_own_files_which_stay_valid(tmp_path, instant_study):
    write_report(small_report("Earlier"), tmp_path / "first", "reproduce meta-game")
    out = (tmp_path / "first").rename(tmp_path / "moved")
    for seed in (1, 2):
        sparring.reproduce("meta-game", out=out, seed=seed)
    figures = {f"figures/meta-game.{form}" for form in ("png", "svg", "csv")}
    assert set(files_in(out)) == {"report.html", "table.json", *figures}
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
    with pytest.raises(InputError, match=r"the result is in .*games-2\.pgn") as failure:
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
    assert failure.value.result.games == 6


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


QUICK = {
    "match": ["match", "othello", "random", "random", "--games", 4, "--save"],
    "fit": ["fit", "othello", "--model", "linear", "--games", 20, "--out"],
    "analyse": ["analyse", "othello", CASES / "othello.sgf", "--player", "discs", "--out"],
    "knowledge": ["knowledge", "tic-tac-toe", "random", "--games", 4, "--seconds", 0.1, "--out"],
    "reversibility": ["reversibility", "tic-tac-toe", "random", "--positions", 4, "--out"],
    "report": ["report", SAMPLES / "run-v1", "--games", 4, "--out"],
    "reproduce": ["reproduce", "meta-game", "--out"],
    "sweep": ["sweep", SAMPLES / "sweep-v1/sweep.toml", "--out"],
}
OTHERS = {
    "train": ["train", "tic-tac-toe", "--out"],
    "export": ["export", "best", "--game", "backgammon", "--out"],
    "carry-over": ["carry-over", SAMPLES / "td-run", "othello", "othello", "--out"],
    "download": ["download", "wthor", "--out"],
}
SUFFIXES = {"match": ".pgn", "export": ".onnx"}


def fill_the_disk(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("name", QUICK | OTHERS)
@pytest.mark.parametrize("is_full", [False, True])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(
    cli, tmp_path, monkeypatch, name, is_full
):
    if is_full:
        monkeypatch.setattr("tempfile.NamedTemporaryFile", fill_the_disk)
    else:
        (tmp_path / "place").write_bytes(MINE)
    began = lambda *_: pytest.fail("the work began")  # noqa: E731
    monkeypatch.setattr("sparring.cli.output._progress_log", lambda *_: began)
    out = tmp_path / "place" / f"out{SUFFIXES.get(name, '')}"
    assert f"cannot write {out}" in cli(*(QUICK | OTHERS)[name], out).refusal


def test_so_is_a_report_whose_figures_have_no_place(cli, tmp_path):
    (tmp_path / "figures").write_bytes(MINE)
    assert "figures: Not a directory" in cli(*QUICK["reversibility"], tmp_path).refusal


@pytest.mark.parametrize("name", QUICK)
def test_the_result_is_printed_though_its_file_fails(cli, tmp_path, monkeypatch, name):
    found = Findings(small_report(), [{"a": 1}], Table(["a"], [["1"]]))
    monkeypatch.setattr(meta_game, "run", lambda _: found)
    monkeypatch.setattr("sparring.io.outputs.write_whole", fill_the_disk)
    command = [*QUICK[name], tmp_path / f"out{SUFFIXES.get(name, '')}"]
    in_words, as_json = cli(*command), cli(*command, "--json")
    assert in_words.status == as_json.status == 1 and "No space left" in in_words.err
    assert in_words.out.strip() and "report.html" not in in_words.out
    assert "No space left" in (result := json.loads(as_json.out))["error"] and len(result) > 3


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_is_built_whole_or_not_at_all(tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        out.mkdir()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(KeyboardInterrupt), building_folder(out) as draft:
        (draft / "a").write_bytes(MINE)
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == before
    killed = building_folder(out)  # its draft stays, as after a kill
    (killed.__enter__() / "a").write_bytes(b"half")
    inode = exists and out.stat().st_ino
    with building_folder(out) as draft:
        (draft / "a").write_bytes(MINE)
    assert (out / "a").read_bytes() == MINE and (not exists or out.stat().st_ino == inode)
    with pytest.raises(InputError, match="is taken"):
        killed.__exit__(None, None, None)
