"""`ugi:COMMAND` and `nboard:COMMAND`, against a scripted engine and against our own."""

import gc
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from support.engines import SCRIPTED, scripted

import sparring
from sparring.outside.engines.player import engines_running
from sparring.outside.engines.process import EngineProcess

FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"
UNREACHABLE = "XO" + "-" * 8 + "O" + "-" * 7 + "XO" + "-" * 44 + " X"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.mark.parametrize(
    ("protocol", "game", "player"),
    [
        ("ugi", "othello", "discs@3"),
        ("ugi", FOUR, "mcts:30"),
        ("nboard", "othello", "discs@300n"),
        ("nboard", "othello", "heuristic"),
    ],
)
def test_our_engine_plays_the_very_games_of_its_player(protocol, game, player, tmp_path):
    command = shlex.join([sys.executable, "-m", "sparring", "engine", str(game), player])
    options = {"games": 8, "openings": 2, "epsilon": 0.1, "workers": 1, "overwrite": True}
    played = []
    for side in (player, f"{protocol}:{command}"):
        sparring.match(game, side, "random", save=tmp_path / "games.jsonl", **options)
        played.append(sparring.load_records(game, tmp_path / "games.jsonl").choices)
    assert np.array_equal(*played) and len(played[0]) > 50


@pytest.mark.parametrize(
    ("limit", "go"),
    [("", "movetime 100"), ("@4", "depth 4"), ("@500n", "nodes 500"), ("@2s", "movetime 2000")],
)
def test_a_ugi_engine_is_told_the_moves_from_the_start(log, limit, go):
    engine = scripted("ugi", log, "bestmove C4 ponder c3") + limit
    assert sparring.moves("othello", "f5d6c3d3", player=engine).moves[0].move == "c4"
    told = log.read_text().splitlines()
    assert told[:4] == ["ugi", "isready", "uginewgame", "isready"]
    assert told[4:] == ["position startpos moves f5 d6 c3 d3", f"go {go}", "quit"]


def test_a_ugi_engine_is_given_a_fen_if_no_moves_lead_there(log):
    position = "XX./X../... O"
    with pytest.raises(sparring.PlayerError, match="illegal move 'z9': the moves are"):
        sparring.moves("tic-tac-toe", position, player=scripted("ugi", log, "bestmove z9"))
    assert f"position fen {position}\n" in log.read_text()


@pytest.mark.parametrize("answer", ["=== C1/-1.00/0.1", "=== c1 -1.00 0.0", "===  c1"])
def test_an_nboard_engine_is_given_any_board(log, answer):
    engine = scripted("nboard", log, answer) + "@9"
    assert sparring.moves("othello", UNREACHABLE, player=engine).moves[0].move == "c1"
    first, _, depth, game, go, _ = log.read_text().splitlines()
    assert (first, depth, go) == ("nboard 2", "set depth 9", "go")
    assert f"BO[8 {UNREACHABLE.replace('X', '*')}]" in game


@pytest.mark.parametrize(
    ("game", "player", "cause"),
    [
        ("backgammon", "ugi:sh", "UGI has no dice"),
        ("tic-tac-toe", "nboard:sh", "plays othello"),
        ("numbers", "ugi:sh", "plays board games"),
        ("othello", "ugi:", "needs a command"),
        ("othello", "ugi:sh@0", "at least 1"),
        ("othello", "nboard:no-such-engine", "not found"),
    ],
)
def test_an_engine_that_cannot_play_is_refused(cli, game, player, cause):
    assert cause in cli("match", game, player, "random").refusal


def test_processes_neither_multiply_nor_outlive_their_player(monkeypatch, tmp_path):
    started, start = [], EngineProcess.__init__

    def note(self, *arguments, **options):
        start(self, *arguments, **options)
        started.append(self._process)

    monkeypatch.setattr(EngineProcess, "__init__", note)
    fake = SCRIPTED.with_name("fake_engine.py")
    command = shlex.join([sys.executable, "-S", str(fake), str(tmp_path / "lock"), "none", "0"])
    engine = sparring.load_player("othello", f"gtp:{command}")
    with engines_running(engine):
        for workers in (3, 2, 3, 3):
            sparring.match("othello", engine, "random", games=12, workers=workers)
        assert 1 <= len(started) <= 3
    assert all(process.poll() is not None for process in started)
    game = engine.game
    engine.choose(game.start(), 0, game.children(game.start()), 0)
    assert started[-1].poll() is None
    del engine
    gc.collect()
    assert started[-1].poll() is not None
