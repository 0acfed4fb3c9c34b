"""The main path on Windows: through cmd.exe, in a folder with spaces and accents."""

import json
import shutil
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest

from sparring import load_game
from sparring.games.random_play import random_turns
from sparring.io.command_lines import join_command, shell_command, split_command
from sparring.io.files import write_whole
from sparring.models.file import read_header
from sparring.runs.folder import CHECKPOINT, FORMAT_VERSION, LATEST_MODEL, METRICS

pytestmark = [
    pytest.mark.skipif(sys.platform != "win32", reason="`make test-windows` runs it"),
    pytest.mark.timeout(1800),  # it compiles most kernels
]
EXAMPLES = Path(__file__).parents[2] / "examples"
SPARRING = str(Path(sys.executable).with_name("sparring.exe"))
CHECKPOINTING_OFTEN = (
    "import sparring.learn.training as t; t.CHECKPOINT_SECONDS = 0.1; import sparring.__main__"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("user") / "Zoë's jeux (été)").mkdir()
    shutil.copy(EXAMPLES / "connect_four.py", folder / "puissance quatre.py")
    return folder


@pytest.fixture(scope="module")
def game(folder):
    return str(folder / "puissance quatre.py")


def in_cmd(line):
    """The output of a `sparring` command that is pasted into cmd.exe."""
    line = shell_command([SPARRING]) + line.strip().removeprefix("sparring")
    ended = subprocess.run(line, shell=True, capture_output=True, text=True, input="")
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def sparring(*words):
    return in_cmd(shell_command(["sparring", *map(str, words)]))


@pytest.fixture(scope="module")
def trained(folder, game):
    """The run, and what `train` printed."""
    assert "puissance quatre.py" in sparring("check", game)
    return folder / "ma partie", sparring(
        "train", game, "--minutes", 0.05, "--out", folder / "ma partie"
    )


def suggested(printed, command):
    return next(line for line in printed.splitlines() if f"  sparring {command} " in line)


def test_the_suggested_command_repeats_the_run(trained):
    run, printed = trained
    again = json.loads(in_cmd(suggested(printed, "train") + " --json"))
    assert again["weights_sha256"] in printed and Path(f"{run}-again").is_dir()


def test_the_player_beats_random_on_two_workers_and_its_games_are_saved(trained, game, folder):
    options = "--games", 100, "--workers", 2, "--save", folder / "parties jouées.jsonl", "--json"
    assert json.loads(sparring("match", game, f"{trained[0]}@2", "random", *options))["score"] > 0.8
    assert len((folder / "parties jouées.jsonl").read_bytes().splitlines()) == 101


def test_an_outside_engine_plays_from_a_path_with_backslashes(trained, game):
    engine = "ugi:" + join_command([SPARRING, "engine", game, f"{trained[0]}@2"])
    options = "--games", 6, "--workers", 2, "--json"
    ours, outside = (
        json.loads(sparring("match", game, player, "mcts:20", *options))
        for player in (f"{trained[0]}@2", engine)
    )
    assert ours["as_first"] == outside["as_first"] and ours["as_second"] == outside["as_second"]


def test_play_serves_the_board(trained):
    words = split_command(suggested(trained[1], "play"))[1:]
    command = [SPARRING, *words, "--no-browser", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())["url"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<html" in direct.open(address).read()
            assert json.load(direct.open(f"{address.rstrip('/')}/api/setup"))["players"]
        finally:
            server.kill()


def test_a_run_that_is_read_and_killed_ends_as_an_unbroken_one(folder, game):
    broken, whole = folder / "tuée", folder / "entière"
    train = "train", game, "td", "--rate-games", "2", "--json"
    command = [sys.executable, "-c", CHECKPOINTING_OFTEN, *train, "--games", "99999999"]
    with subprocess.Popen([*command, "--out", broken], stdin=subprocess.PIPE) as process:
        try:
            while not (broken / METRICS).exists() or not (broken / CHECKPOINT).exists():
                assert process.poll() is None
                time.sleep(0.05)
            with (broken / LATEST_MODEL).open("rb"), (broken / CHECKPOINT).open("rb"):
                time.sleep(1)
            time.sleep(0.5)
            assert process.poll() is None
        finally:
            process.kill()
    time.sleep(1)  # a virtual environment's python.exe only starts the real one, which follows it
    games = read_header(broken / CHECKPOINT, "checkpoint", FORMAT_VERSION)["step"] + 200
    resumed, unbroken = (
        json.loads(sparring(*train, "--games", games, "--out", run)) for run in (broken, whole)
    )
    assert resumed["resumed_from"] == games - 200 > 0
    assert resumed["weights_sha256"] == unbroken["weights_sha256"]


@pytest.mark.parametrize("name", ["checkers", "go", "hex", "kalah", "minichess", "pig", "ur"])
def test_each_example_compiles_and_agrees_with_python(name):
    game = load_game(EXAMPLES / f"{name}.py")
    for turn in random_turns(game, game.start(), 30, np.random.default_rng(0)):
        assert not len(turn.children) or np.array_equal(
            turn.children, game.interpreted.children(turn.position, turn.roll)
        )
    assert not game.is_interpreted


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    (path := tmp_path / "model").write_bytes(b"old")
    threading.Timer(0.3, path.open("rb").close).start()
    write_whole(path, b"new")
    monkeypatch.setattr("sparring.io.files.PATIENCE_SECONDS", 0.1)
    with path.open("rb"), pytest.raises(OSError, match="another program has it open"):
        write_whole(path, b"newer")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize(
    "word",
    ["", "a b", "C:\\a b\\", "--hidden=128,32", "hex(board_size=3)", "it's", 'a "b"', "a&b", "é ü"],
)
def test_a_word_survives_cmd(word):
    echo = [sys.executable, "-S", "-c", "import sys; print(ascii(sys.argv[1:]))", word]
    printed = subprocess.run(shell_command(echo), shell=True, capture_output=True, input=b"").stdout
    assert printed.decode().strip() == ascii([word])
    assert split_command(join_command(echo)) == echo
