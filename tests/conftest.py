import gc
import io
import json
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import sparring
from sparring.cli.main import main

# Unless told before it loads, onnxruntime reports its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Each core has a test process already, and idle BLAS threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The compiler leaves millions of objects, which each full collection would walk again.
gc.set_threshold(50_000, 20, 100)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")

_FIRST = (
    "test_docs.py", "test_compiled_python.py", "test_drafts.py", "test_game_files.py",
    "test_broken_games.py", "test_checkpoints.py", "test_sweep_cluster.py", "test_detectors.py",
)  # fmt: skip


def pytest_collection_modifyitems(items):
    """The docs compile most kernels. Meanwhile other processes take long files that need few."""
    places = {name: place for place, name in enumerate(_FIRST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(scope="session", autouse=True)
def _hear_ctrl_c():
    """A script's background job ignores SIGINT, and so would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the outside data in ../shared")
    return folder


@pytest.fixture(scope="session")
def backgammon():
    return sparring.load_game("backgammon")


@pytest.fixture(scope="module")
def undrawn_figures():
    """For tests that write many reports and look at none of their figures."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sparring.report.document._drawn", lambda *figure: b"")
        yield


@pytest.fixture
def short_time_limits(monkeypatch):
    """For rules that never end."""
    monkeypatch.setattr("sparring.gamefile.guards.MAX_SECONDS", 0.5)
    monkeypatch.setattr("sparring.gamefile.source.MAX_SETUP_SECONDS", 2)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that refused its input."""
        assert (self.status, self.out) == (2, "")
        return self.err


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a `sparring` command in this process."""

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
