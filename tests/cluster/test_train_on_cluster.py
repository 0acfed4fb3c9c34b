"""`train --scheduler`, with a real scheduler and its workers on loopback."""

import shlex
import signal
import socket
import subprocess
import sys

import pytest
from support.cluster import running_cluster
from support.game_files import EXAMPLES

import sparring
from sparring.cluster import connection, self_play
from sparring.runs.folder import read_checkpoint

FOUR = EXAMPLES / "connect_four.py"
QUIET = {"rate_games": 2, "benchmark": "random", "workers": 1}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def players(monkeypatch):
    """For each part of a round so far: the worker that played it, or None for this process."""
    names, collect = [], self_play.ClusterPlayers._collect

    def noted(self, name, games, future):
        games, packed = collect(self, name, games, future)
        names.append(packed and name)
        return games, packed

    monkeypatch.setattr(self_play.ClusterPlayers, "_collect", noted)
    return names


@pytest.mark.parametrize(
    ("game", "method", "settings"),
    [
        (FOUR, "td", {"replay": 500, "batch": 30}),
        ("tic-tac-toe", "alphazero", {"hidden": 8, "batch": 20}),
    ],
)
def test_a_cluster_gives_the_weights_of_one_machine(
    cluster, players, game, method, settings, tmp_path
):
    (openings := tmp_path / "openings.txt").write_text("4\n43\n")
    options = QUIET | settings | ({"openings": openings} if game == FOUR else {})
    here = sparring.train(game, method, out=tmp_path / "here", games=610, **options)
    sparring.train(game, method, out=tmp_path / "far", games=205, **options)
    far = sparring.train(
        game, method, out=tmp_path / "far", games=610, scheduler=cluster.address, **options
    )
    assert far.weights_sha256 == here.weights_sha256
    assert len(players) > 10 and None not in players


def test_an_automatic_run_takes_a_cluster_for_its_further_minutes(cli, cluster, players, tmp_path):
    command = "train", "tic-tac-toe", "--out", tmp_path / "run", "--workers", 1
    assert cli(*command, "--minutes", 0.005).status == 0
    far = cli(*command, "--minutes", 0.015, "--scheduler", cluster.address)
    assert far.status == 0 and any(players)
    for line in far.out.splitlines():
        if line.startswith("  sparring train"):
            again = cli(*shlex.split(line)[1:], "--json").json
    assert again["weights_sha256"] == cli(*command, "--json").json["weights_sha256"]


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="a process cannot be paused here")
def test_workers_may_stall_die_and_join(players, tmp_path, monkeypatch):
    monkeypatch.setattr(self_play, "_GRACE_SECONDS", 1)
    monkeypatch.setattr(self_play, "_LOOK_SECONDS", 0.05)
    options = QUIET | {"out": tmp_path / "far", "sample_every": 5000}
    with running_cluster(tmp_path) as own:
        stalling, dying = own.workers
        script = [
            (lambda: len(set(players) - {None}) == 2, lambda: stalling.send_signal(signal.SIGSTOP)),
            (lambda: None in players, dying.kill),
            (lambda: True, own.add_worker),
            (lambda: len(set(players) - {None}) == 3, lambda: signal.raise_signal(signal.SIGINT)),
        ]

        def direct(*progress):
            if script[0][0]():
                script.pop(0)[1]()

        with pytest.raises(KeyboardInterrupt):
            sparring.train(
                "backgammon", "td", games=10**7, scheduler=own.address, progress=direct, **options
            )
    assert not script
    steps = read_checkpoint(tmp_path / "far").step + 10
    resumed = sparring.train("backgammon", "td", games=steps, **options)
    here = sparring.train("backgammon", "td", games=steps, **options | {"out": tmp_path / "here"})
    assert resumed.resumed_from and resumed.weights_sha256 == here.weights_sha256


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("hill-climb",), "hill-climb cannot share a run with a cluster"),
        (("td", "--lag", 0), "this run's lag is 0"),
    ],
)
def test_a_run_that_cannot_be_shared_is_refused(cli, cluster, words, cause, tmp_path):
    options = "--out", tmp_path / "run", "--scheduler", cluster.address
    assert cause in cli("train", "tic-tac-toe", *words, *options).refusal
    assert not (tmp_path / "run").exists()


def test_workers_of_another_release_are_refused(cli, cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "VERSION", "0.0.1")
    options = "--out", tmp_path / "run", "--scheduler", cluster.address
    (line,) = cli("train", "tic-tac-toe", *options).refusal.splitlines()
    assert f"a worker has Sparring {sparring.__version__}, but this command needs 0.0.1" in line


def test_a_client_without_certificates_says_no_more_at_exit(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        words = "train", FOUR, "--out", tmp_path, "--scheduler"
        command = sys.executable, "-m", "sparring", *words
        address = f"tls://127.0.0.1:{deaf.getsockname()[1]}"
        ended = subprocess.run([*command, address], capture_output=True, text=True)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("scheme", ["tcp", "tls", "ftp"])
def test_a_scheduler_out_of_reach_is_refused_in_one_line(cli, scheme, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{deaf.getsockname()[1]}"
        refusal = cli("train", FOUR, "--out", tmp_path / "run", "--scheduler", address).refusal
    (line,) = refusal.splitlines()
    assert f"cannot reach a Dask scheduler at '{address}'" in line and "certificates" in line
    assert not (tmp_path / "run").exists()
