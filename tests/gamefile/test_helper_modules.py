"""The modules beside a game file are its own."""

import pickle
import runpy
import shutil
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest
from support.game_files import CASES, changed, write

import sparring
from sparring.errors import SparringWarning
from sparring.models.architecture import make_architecture

GAME = "COMPILE = False\n" + (CASES / "helpers/game.py").read_text()
pytestmark = pytest.mark.filterwarnings("ignore:.*runs as plain Python")


def step(game):
    """What the file's own `play` writes."""
    game.file.names["play"](board := [0], 1, 0)
    return board[0]


def exported(game, out):
    architecture = make_architecture("linear", game, {})
    sparring.export(sparring.Model(game, architecture, np.ones(architecture.n_weights)), out)
    return out


def test_a_script_has_its_modules_and_the_game_its_own():
    printed = subprocess.check_output(
        [sys.executable, "study.py"], cwd=CASES / "helpers", text=True
    )
    assert printed.startswith("v2/game.py: 2 O")


@pytest.mark.parametrize(
    ("top", "within"),
    [
        ("import settings", ""),
        ("", "import settings"),
        ("import importlib\nsettings = importlib.import_module('settings')", ""),
        ("", "from kit import settings"),
        ("", "import plain.settings as settings"),
        ("from kit.late import find", "settings = find()"),
    ],
)
def test_each_way_to_import_finds_the_games_own(tmp_path, monkeypatch, top, within):
    others = {name: ModuleType(name) for name in ("settings", "kit", "plain")}
    for name, module in others.items():
        monkeypatch.setitem(sys.modules, name, module)
    text = changed(GAME, ("import settings", top), (": board[0] =", f":\n {within}\n board[0] ="))

    def load(folder, value):
        for package in ("kit", "plain", ""):
            (tmp_path / folder / package).mkdir(parents=True, exist_ok=True)
            write(tmp_path / folder / package, f"STEP = {value}", "settings.py")
        write(tmp_path / folder, "", "kit/__init__.py")
        write(
            tmp_path / folder,
            "def find():\n from . import settings\n return settings",
            "kit/late.py",
        )
        return sparring.load_game(write(tmp_path / folder, text))

    games = [load("one", 1), load("two", 2), load("one", 3)]
    assert list(map(step, games)) == [1, 2, 3]
    assert len({game.version for game in games}) == 3
    assert step(pickle.loads(pickle.dumps(games[1]))) == 2
    assert all(sys.modules[name] is module for name, module in others.items())


def test_a_file_named_as_the_library_that_it_imports_gets_the_library(tmp_path):
    write(tmp_path, "raise SystemExit", "json.py")
    text = changed(GAME, ("import settings", "import json, rich"), ("settings.STEP", "1"))
    names = sparring.load_game(write(tmp_path, text, "rich.py")).file.names
    assert (names["json"], names["rich"]) == (sys.modules["json"], sys.modules["rich"])


def test_an_export_neither_gives_nor_takes_a_module(tmp_path, monkeypatch):
    write(tmp_path, "STEP = 1", "settings.py")
    path = write(tmp_path, changed(GAME, (": board[0] =", ":\n import settings\n board[0] =")))
    out = exported(sparring.load_game(path), tmp_path / "player.py")
    monkeypatch.setitem(sys.modules, "settings", own := ModuleType("settings"))
    write(tmp_path, "STEP = 2", "settings.py")
    runpy.run_path(str(out))["rules"].play(board := [0], 1, 0)
    assert board == [1] and sys.modules["settings"] is own
    assert step(sparring.load_game(path)) == 2


@pytest.mark.parametrize("read", ["STEP", "read()"])
def test_an_export_says_which_data_files_it_needs(tmp_path, read):
    top = "def read(): return int(open(__file__.rpartition('/')[0] + '/step.txt').read())\n"
    top += "STEP = read()" * (read == "STEP")
    write(tmp_path, "1", "step.txt")
    path = write(tmp_path, changed(GAME, ("import settings", top), ("settings.STEP", read)))
    with pytest.warns(SparringWarning, match=r"does not stand alone: its rules read step\.txt,"):
        out = exported(sparring.load_game(path), tmp_path / "player.py")
    assert runpy.run_path(str(out))["DATA_FILES_NEEDED"] == ["step.txt"]


def test_an_export_without_data_files_gets_no_warning(tmp_path, recwarn):
    shutil.copy(CASES / "helpers/settings.py", tmp_path)
    exported(sparring.load_game(write(tmp_path, GAME)), tmp_path / "player.py")
    assert all("plain Python" in str(warning.message) for warning in recwarn)
