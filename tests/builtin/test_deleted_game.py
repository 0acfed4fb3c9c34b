"""General code needs no built-in game."""

import shutil
import subprocess
import sys
from pathlib import Path

from support.game_files import EXAMPLES

import sparring

SCRIPT = """
import json, sys, urllib.request
import sparring
from sparring.catalog.games import builtin_games
from sparring.web.server import serving

game = sparring.load_game(sys.argv[1])
sparring.train(game, "td", out="run", games=10, rate_games=2, workers=1)
played = sparring.match(game, "run", "random", games=2, workers=1)
with serving(game, ["run"]) as address:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    first = json.load(opener.open(f"{address}api/setup"))["players"][0]["name"]
print(played.games, first, *builtin_games())
"""


def test_connect_four_is_trained_matched_and_served_without_othello(tmp_path):
    shutil.copytree(Path(sparring.__file__).parent, tmp_path / "sparring")
    shutil.rmtree(tmp_path / "sparring/builtin/othello")
    # The folder in which a script runs comes first on its path.
    command = [sys.executable, "-c", SCRIPT, EXAMPLES / "connect_four.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    games, first, *built_in = done.stdout.split()
    assert (games, first) == ("2", "run")
    assert "backgammon" in built_in and "othello" not in built_in
