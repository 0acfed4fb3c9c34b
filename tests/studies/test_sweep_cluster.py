import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.cluster import running_cluster, wait_until

import sparring
from sparring.cluster import connection
from sparring.studies.cluster import open_runner

TWENTY_FOUR = """
game = "backgammon"
method = "hill-climb"
seeds = [1, 2, 3]
[settings]
generations = 200
rate_games = 2
sigma = [0.02, 0.05, 0.1, 0.2]
hidden = [4, 20]
[rating]
games = 20
"""
EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.usefixtures("undrawn_figures")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "sweep.toml"
    path.write_text(TWENTY_FOUR)
    return path


def outcome(result):
    assert not result.failures
    scores = [[match.score for match in run.ratings.values()] for run in result.runs]
    return [run.weights_sha256 for run in result.runs], scores


@pytest.fixture(scope="module")
def local(file):
    hashes, scores = outcome(sparring.sweep(file, out=file.parent / "local", workers=2))
    assert len(set(hashes)) == 24
    return hashes, scores


def rated(out):
    return len(list(out.glob("ratings/*.json")))


def start_driver(file, out, *options):
    command = [sys.executable, "-m", "sparring", "sweep", file, "--out", out, *options]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def test_dask_gives_the_same_runs_and_brings_them_back_whole(cluster, file, local, tmp_path):
    result = sparring.sweep(file, out=tmp_path, scheduler=cluster.address)
    assert outcome(result) == local
    run = sparring.open_run(tmp_path / result.runs[0].run)
    assert run.champion(sparring.load_game("backgammon"), 100).provenance["steps"] == 100


@pytest.mark.parametrize("on_dask", [False, True])
def test_a_killed_driver_repeats_no_finished_run(cluster, file, local, tmp_path, on_dask):
    scheduler = cluster.address if on_dask else None
    options = ["--scheduler", scheduler] if on_dask else []
    with start_driver(file, tmp_path, "--workers", "2", *options) as driver:
        wait_until(lambda: rated(tmp_path) >= 3)
        driver.kill()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("ratings/*.json")}
    for checkpoint in tmp_path.glob("runs/[!.]*/checkpoint.safetensors"):
        if sparring.open_run(checkpoint.parent).champion_steps[-1] == 200:
            kept[checkpoint] = checkpoint.stat().st_mtime_ns
    assert 6 <= len(kept) < 48
    assert outcome(sparring.sweep(file, out=tmp_path, scheduler=scheduler)) == local
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


def test_a_game_file_its_imports_and_an_opponent_go_to_the_workers(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "connect_four.py", "four.py")
    with Path("four.py").open("a") as source:
        source.write("\nfrom four_limits import MAX_MOVES\n")
    Path("four_limits.py").write_text("MAX_MOVES = 16\n")
    sparring.train("four.py:columns=5", "hill-climb", out="rival", generations=20)
    Path("sweep.toml").write_text(
        'game = "four.py:columns=5"\nmethod = "hill-climb"\nopponents = ["rival@2"]\n'
        '[settings]\ngenerations = 50\nopponent = "rival"\n[rating]\ngames = 10\nepsilon = 0.2\n'
    )
    far = sparring.sweep("sweep.toml", out="far", scheduler=cluster.address)
    assert outcome(far) == outcome(sparring.sweep("sweep.toml", out="near"))
    assert sparring.open_run(Path("far", far.runs[0].run)).settings["opponent"] == "rival"


def test_a_run_that_fails_on_a_worker_is_reported_and_the_others_go_on(cluster, tmp_path):
    (tmp_path / "rounds.txt").write_text("2")
    (tmp_path / "homebound.py").write_text(
        "from pathlib import Path\n"
        "WEIGHTS = int(Path(__file__).with_name('rounds.txt').read_text())\n"
        "def contest(first, second):\n    return first[0] - second[0]\n"
    )
    (tmp_path / "sweep.toml").write_text(
        'game = ["homebound.py", "backgammon"]\nmethod = "hill-climb"\n[settings]\ngenerations = 9'
    )
    result = sparring.sweep(
        tmp_path / "sweep.toml", out=tmp_path / "out", scheduler=cluster.address
    )
    failed, finished = result.runs
    assert "homebound.py, line 2" in failed.error
    assert (failed.weights_sha256, finished.error) == (None, None)


def test_a_study_trains_on_the_cluster(cluster, tmp_path):
    from sparring.progress import silent
    from sparring.studies.reproduce import Request

    with open_runner(cluster.address, 1) as runner:
        request = Request(tmp_path, True, 0, 1, None, silent, runner)
        far = request.train(
            "backgammon", "hill-climb", out=tmp_path / "far", generations=30, seed=4
        )
    near = sparring.train("backgammon", "hill-climb", out=tmp_path / "near", generations=30, seed=4)
    assert (far.weights_sha256, far.games) == (near.weights_sha256, near.games)


def test_a_lost_workers_runs_are_redone(cluster, file, local, tmp_path):
    with start_driver(file, tmp_path, "--scheduler", cluster.address) as driver:
        wait_until(lambda: rated(tmp_path) >= 2)
        cluster.workers[0].kill()
        assert rated(tmp_path) < 24
        assert driver.wait() == 0, driver.stderr.read()
    assert outcome(sparring.open_sweep(tmp_path)) == local


def test_runs_that_only_waited_behind_one_that_kills_its_worker_are_not_blamed(
    tmp_path, monkeypatch
):
    # Dask then gives up after one loss and not four, which spares the test nine workers.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    (tmp_path / "fatal.py").write_text(
        "import os, sys, time\n"
        "if 'worker' in sys.argv:\n    time.sleep(0.5)\n    os._exit(1)\n"
        "WEIGHTS = 2\ndef contest(first, second):\n    return first[0] - second[0]\n"
    )
    (tmp_path / "sweep.toml").write_text(
        'game = ["fatal.py", "numbers", "numbers:dimensions=3"]\nmethod = "hill-climb"\n'
        "[settings]\ngenerations = 9"
    )
    with running_cluster(tmp_path, workers=1) as fragile:

        def guard():
            while not finished.wait(0.1):
                if fragile.workers[-1].poll() is not None:
                    fragile.workers.append(fragile.add_worker())

        finished = threading.Event()
        guardian = threading.Thread(target=guard)
        guardian.start()
        try:
            result = sparring.sweep(
                tmp_path / "sweep.toml", out=tmp_path / "out", scheduler=fragile.address
            )
        finally:
            finished.set()
            guardian.join()
    assert [run.game for run in result.failures] == ["fatal.py"]
    assert "even with no other run" in result.failures[0].error
    assert (tmp_path / "log").read_text().count("marked as failed") > 1


def test_a_lost_scheduler_ends_the_sweep_with_the_cause(file, tmp_path):
    with (
        running_cluster(tmp_path, workers=0) as idle,
        start_driver(file, tmp_path / "out", "--scheduler", idle.address) as driver,
    ):
        wait_until(lambda: "Waiting for a Dask worker" in driver.stderr.readline())
        idle.scheduler.kill()
        assert "lost the scheduler" in driver.stderr.read()
        assert driver.wait() == 1


def test_an_unreachable_scheduler_is_refused(cli, file, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        message = cli("sweep", file, "--out", tmp_path / "out", "--scheduler", address).refusal
    assert f"cannot reach a Dask scheduler at '{address}'" in message
    assert not (tmp_path / "out").exists()
