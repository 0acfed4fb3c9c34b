"""What the second release stored must still open. Never regenerate these samples."""

import json
import shutil
from pathlib import Path

import pytest

import sparring
from sparring.report.document import Report, write_report

SAMPLES = Path(__file__).parents[1] / "samples/release-2"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the samples as the working folder, since runs name their teachers by path."""
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "stored"))


@pytest.mark.parametrize(
    ("name", "game", "digest", "move", "value"),
    [
        ("automatic", "nim.py", "b25e4e02bee1", "1,1", 4.9788489),
        ("fitted.safetensors", "nim.py", "e054715f336b", "1,4", -0.0106137),
        ("carried-over.safetensors", "nim_rewritten.py", "e054715f336b", "1,4", -0.0106137),
        ("alphazero", "connect_four.py", "bc00a51f1eb4", "3", -0.0154435),
        ("distil", "connect_four.py", "33b2cb8fe1b8", "6", 0.0169221),
        ("taught", "connect_four.py", "53e543fcd93c", "4", -0.0065993),
    ],
)
def test_a_model_scores_as_it_did(name, game, digest, move, value):
    game = sparring.load_game(SAMPLES / game)
    assert sparring.load_model(SAMPLES / name, game).weights_sha256.startswith(digest)
    best = sparring.moves(game, player=SAMPLES / name).moves[0]
    assert (best.move, best.value) == (move, pytest.approx(value, abs=1e-6))


@pytest.mark.parametrize(
    ("name", "options", "done"),
    [
        ("alphazero", "alphazero --simulations 4", 40),
        ("distil", "distil --teacher alphazero@2", 25),
        ("taught", "td --model mlp --teacher alphazero@2 --screen distil", 25),
    ],
)
def test_a_run_resumes_under_its_settings(cli, stored, name, options, done):
    before = sparring.open_run(name)
    settings, rows = before.settings, before.to_rows()
    options += f" --hidden 2 --seed 1 --rate-games 2 --games 70 --out {name}"
    result = cli("train", "connect_four.py", *options.split(), "--json").json
    assert (result["resumed_from"], result["steps"]) == (done, 70)
    after = sparring.open_run(name)
    assert settings.items() <= after.settings.items()
    assert after.champion_steps == [0, done, 70]
    assert after.to_rows()[1] == rows[1]


def test_an_automatic_run_that_was_stopped_finishes_its_plan(cli, stored):
    game, run = sparring.load_game("nim.py"), sparring.open_run("automatic")
    settings, steps = run.settings, run.champion_steps
    assert steps == list(range(0, 27_501, 5500))
    assert len({run.champion(game, step).weights_sha256 for step in steps}) == len(steps)
    command = "train nim.py --minutes 0.02 --seed 1 --workers 1 --out automatic --json"
    result = cli(*command.split()).json
    assert (result["resumed_from"], result["steps"]) == (27_500, 220_000)
    assert settings.items() <= sparring.open_run("automatic").settings.items()


@pytest.mark.parametrize(
    ("game", "name", "count"),
    [(SAMPLES / "nim.py", "nim.jsonl", 40), ("backgammon", "stopped-early.jsonl", 2)],
    ids=["nim", "backgammon"],
)
def test_saved_games_open_with_every_key(tmp_path, game, name, count):
    records = sparring.load_records(game, SAMPLES / name)
    assert (len(records), records.rejected) == (count, 0)
    sparring.save_records(records, tmp_path / name)
    before, after = ((folder / name).read_text().splitlines() for folder in (SAMPLES, tmp_path))
    for old, new in zip(before, after, strict=True):
        assert json.loads(old).items() <= json.loads(new).items()


@pytest.mark.usefixtures("undrawn_figures")
def test_a_sweep_opens_and_is_not_played_again(stored):
    (run,) = sparring.open_sweep("sweep").runs
    assert (run.weights_sha256[:12], run.ratings["random"].wins) == ("91385c539ca6", 10)
    # The rating holds its CPU time, which a second match would not repeat.
    (again,) = sparring.sweep("sweep/sweep.toml", out="sweep", workers=1).runs
    assert (again.weights_sha256, again.ratings) == (run.weights_sha256, run.ratings)


def test_a_sealed_page_gives_way_to_its_command(stored):
    page = write_report(Report("Later", "So.", []), Path("page"), "report").report
    assert page.name == "report.html" and "Later" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("breakthrough", "4873a0fbedc2"),
        ("checkers", "fc3c4752b71f"),
        ("hex", "7b5d5f7f81f9"),
        ("kalah", "65003a565f60"),
        ("atari_go", "42ac14edb50c"),
        ("dots_and_boxes", "92f9f44b856d"),
        ("morris", "1bf1df86c835"),
        ("pentago", "c4361916b52e"),
        ("shut_the_box", "446aab355690"),
    ],
)
def test_an_unchanged_game_file_keeps_its_rules_version(name, version):
    game = sparring.load_game(SAMPLES / f"games/{name}.py")
    assert game.former_version == version
    # That release left out the order and defaults of the fields of morris's named tuple.
    assert (game.version == version) == (name != "morris")


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("breakthrough8", "8f9d8085ba44"),
        ("checkers", "fc3c4752b71f"),
        ("checkers_packed", "15394c938ba6"),
        ("go", "a72ebeb1aaa2"),
        ("hex", "7b5d5f7f81f9"),
        ("hex_packed", "4f12b3a7f24c"),
        ("kalah", "65003a565f60"),
        ("minichess", "172894f9d698"),
        ("pig", "1cc0497dcee3"),
        ("pig_choose_first", "976a527c2436"),
        ("quoridor", "34fb74f340c7"),
        ("rook_ending", "59fb454e8d06"),
    ],
)
def test_so_does_each_outside_draft(shared, name, version):
    assert sparring.load_game(shared / f"games/{name}.py").version == version
