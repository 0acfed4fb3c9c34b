"""Commands under a job scheduler's signals and limits, and with a narrow output encoding."""

import io
import json
import os
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import sparring
from sparring import plugins
from sparring.arena import workers
from sparring.cli import output
from sparring.cli.main import main


def terminate_twice(done, total, status):
    """As `timeout` does. The second signal comes while the first is being handled."""
    if done:
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)


def test_sigterm_keeps_the_games_of_a_match(tmp_path):
    path = tmp_path / "games.pgn"
    with pytest.raises(KeyboardInterrupt) as stop:
        sparring.match(
            "othello", "random", "random", games=10**5, save=path, progress=terminate_twice
        )
    assert stop.value.__context__ is None
    assert 0 < len(sparring.load_records("othello", path)) < 10**5
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_sigterm_ends_any_command_as_ctrl_c_does(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("sparring.cli.output._progress_log", lambda *_: terminate_twice)
    outcome = cli("train", "numbers", "hill-climb", "--out", tmp_path)
    assert outcome.status == 130 and "goes on from the last checkpoint" in outcome.err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_workers_that_do_not_fit_under_a_memory_cap_are_left_out():
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30));"
        "import sparring.__main__"
    )
    match = ["match", "othello", "random", "random", "--games", "4000", "--workers", "1024"]
    # BLAS reserves memory for each core, which would make the cap mean less on a large machine.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script, *match, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    assert done.stderr.startswith("Warning: the limit on memory leaves room for 6 workers")
    alone = sparring.match("othello", "random", "random", games=4000, workers=1)
    assert json.loads(done.stdout)["wins"] == alone.wins


def test_a_system_that_allows_no_more_threads_gets_a_message(cli, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(workers, "_idle", [])
    monkeypatch.setattr(threading.Thread, "start", refuse)
    outcome = cli("match", "othello", "random", "random", "--workers", 4)
    assert outcome.status == 1 and "lower --workers" in outcome.err


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_help_prints_in_any_encoding(monkeypatch, encoding):
    methods = [["train", "othello", name] for name in plugins.names_in("sparring.learn.methods")]
    for command in [[name] for name in plugins.names_in("sparring.cli.commands")] + methods:
        monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), encoding))
        with pytest.raises(SystemExit) as stop:
            main([*command, "--help"])
        assert stop.value.code == 0 and b"Usage" in out.detach().getvalue()


def test_a_log_times_each_stage_apart_and_shows_a_stage_that_has_no_count(capsys, monkeypatch):
    clock = iter([0, 0, 100, 200, 300, 310])
    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with output.showing_progress("games") as progress:
        for report in [(0, 1, "a"), (0, 1, "b"), (0, 1, "b"), (0, 30, ""), (10, 30, "")]:
            progress(*report)
    assert capsys.readouterr().err == "b\ngames: 10 of 30, 0:00:20 left.\n"
