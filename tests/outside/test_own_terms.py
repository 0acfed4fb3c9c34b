"""Functions that see the board and the moves as the game's author wrote them."""

import copy
import dataclasses
import json
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.players.failure import DEFAULT_TIMEOUT

EXAMPLES = Path(__file__).parents[2] / "examples"
BOT = """
from helper import LAST

def choose(board, player, moves):
    print("thinking")
    return moves[LAST]

def score(board, player):
    return player * board[1, 1]

def broken(board, player, moves):
    return moves[99]
"""


@pytest.fixture(scope="module")
def four():
    return sparring.load_game(EXAMPLES / "connect_four.py")


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)
    Path("helper.py").write_text("LAST = -1")


def untimed(result):
    return dataclasses.replace(result, cpu_seconds=0)


def test_a_function_sees_the_files_board_player_and_moves(four):
    seen = []

    def choose(board, player, moves):
        seen.append((board.copy(), player, list(moves)))
        board[:] = 0
        return np.int32(moves.pop())

    position = "X....../O....../X....../O....../X....../O.X.... O"
    assert sparring.moves(four, position, player=choose).moves[0].move == "7"
    ((board, player, moves),) = seen
    assert board[5].tolist() == [-1, 0, 1, 0, 0, 0, 0] and player == -1
    assert moves == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("workers", [1, 3])
def test_the_history_leads_to_the_board_through_openings_and_random_moves(four, workers):
    lengths = []

    def choose(board, player, moves, history, rng):
        replayed = np.zeros((6, 7), int)
        for ply, column in enumerate(history):
            replayed[5 - np.count_nonzero(replayed[:, column]), column] = (-1) ** ply
        assert np.array_equal(replayed, board)
        lengths.append(len(history))
        return rng.choice(moves)

    options = {"games": 12, "openings": 3, "random_plies": 4, "epsilon": 0.2, "seed": 1}
    result = sparring.match(four, choose, choose, workers=workers, **options)
    assert min(lengths) == 7
    assert untimed(result) == untimed(sparring.match(four, choose, choose, workers=2, **options))


def test_backgammon_is_shown_from_the_movers_side_with_its_dice():
    def choose(board, player, roll, moves, history):
        assert roll == 31 and history == [] and board[:, 6].tolist() == [5, 5]
        return "6/5 8/5"  # not as it is listed

    assert sparring.moves("backgammon", dice=31, player=choose).moves[0].move == "8/5 6/5"


@pytest.mark.parametrize("depth", [1, 3])
def test_a_board_is_scored_for_the_side_to_move(depth):
    mine = sparring.load_player("othello", lambda board, player: player * board.sum(), depth=depth)
    values = [
        {move.move: move.value for move in sparring.moves("othello", "f5d6c3", player=p).moves}
        for p in (mine, f"discs@{depth}")
    ]
    assert values[0] == values[1] and len(set(values[0].values())) > 1


def test_players_can_be_named():
    discs = sparring.load_player("othello", "discs")
    players = [
        sparring.load_player("othello", lambda board, player, moves: moves[0], name="first"),
        sparring.load_player("othello", lambda x: x[:, 0], name="corner", depth=2),
        sparring.load_player("othello", discs, name="greedy"),
    ]
    result = sparring.tournament("othello", players, games=2, workers=1)
    assert result.players == ("first", "corner", "greedy") and discs.name == "discs"
    with pytest.raises(sparring.InputError, match="one line"):
        sparring.load_player("othello", discs, name="a\nb")


def test_a_file_plays_from_the_command_line(bot, cli):
    def best(player):
        return cli("moves", "tic-tac-toe", "--player", player, "--json").json["moves"][0][
            "position"
        ]

    assert best("bot.py") == best("bot.py:choose") == ".../.../..X O"
    assert best("bot.py:score") == best("bot.py:score@2") == ".../.X./... O"
    failed = cli("match", "tic-tac-toe", "bot.py:broken", "random")
    assert failed.status == 1 and "bot.py, line 12: return moves[99]" in failed.err
    player = copy.deepcopy(sparring.load_player("tic-tac-toe", "bot.py"))
    assert sparring.moves("tic-tac-toe", player=player).moves[0].position == ".../.../..X O"


@pytest.mark.parametrize(
    ("player", "text", "cause"),
    [
        ("absent.py", "", "no file absent.py"),
        ("bot.py:chose", BOT, "did you mean 'choose'"),
        ("bot.py:LAST", BOT, "is not a function"),
        ("bot.py@2", BOT, "does not score positions"),
        ("bot.py", "def a(x): pass\ndef b(x): pass", "say which function"),
        ("bot.py", "def choose(:", "line 1: syntax error"),
        ("bot.py", "\nimport absent", "line 2: ModuleNotFoundError"),
        ("bot.py", "def choose(board, player): return 0", "f(board, player, moves)"),
        ("bot.py", "def play(board, moves): return 0", "takes (board, moves)"),
    ],
)
def test_a_file_that_cannot_play_is_refused(bot, cli, player, text, cause):
    Path("bot.py").write_text(text)
    assert cause in cli("match", "tic-tac-toe", player, "random").refusal


def test_a_name_stored_in_a_run_is_never_run(bot, cli):
    Path("bot.py").write_text(f"open('ran', 'w').close()\n{BOT}")
    sparring.train("tic-tac-toe", "hill-climb", out="run", generations=2, benchmark="bot.py:score")
    assert "bot.py:score" in json.dumps(sparring.open_run("run").settings)
    Path("ran").unlink()
    for command in (["diagnose", "run"], ["report", "run"], ["match", "tic-tac-toe", "run", "run"]):
        assert cli(*command, "--games", 4).status == 0
    assert not Path("ran").exists()


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 7, "illegal move 7: it must return one of 0, 1, 2, 3, 4, 5, 6"),
        (lambda: None, "illegal move None"),
        (lambda: True, "illegal move 'True'"),
        (lambda: "1", "illegal move '1'"),
        (lambda: 1 / 0, "failed to pick a move: ZeroDivisionError"),
        (lambda: __import__("sys").exit(3), "SystemExit"),
        (lambda: time.sleep(3), "no answer within 0.5 s"),
        (spin, "no answer within 0.5 s"),
    ],
)
def test_a_fault_is_reported_and_the_finished_games_kept(four, tmp_path, fault, cause):
    starts, threads = [], set()

    def choose(board, player, moves):
        threads.add(threading.current_thread())
        starts.append(np.count_nonzero(board) < 2)
        return fault() if sum(starts) == 6 else moves[0]

    with pytest.raises(sparring.PlayerError, match=f"^choose .*{cause}.*\nPosition: ") as failure:
        saved = tmp_path / "games.jsonl"
        sparring.match(four, choose, "random", engine_timeout=0.5, workers=1, save=saved)
    assert failure.value.result.games == len(sparring.load_records(four, saved)) == 4
    if fault is spin:
        (thread,) = threads
        thread.join(10)
        assert not thread.is_alive()


def test_a_function_of_inputs_stays_on_the_users_thread_unless_it_is_timed():
    threads = set()

    def score(inputs):
        threads.add(threading.current_thread())
        return inputs[:, 0]

    for timeout, stays in ((DEFAULT_TIMEOUT, True), (5, False)):
        threads.clear()
        sparring.match("othello", score, "random", games=2, workers=1, engine_timeout=timeout)
        assert (threads == {threading.main_thread()}) is stays


def test_a_functions_time_counts_as_play():
    def choose(board, player, moves):
        started = time.thread_time()
        while time.thread_time() < started + 0.01:
            pass
        return moves[0]

    assert sparring.match("tic-tac-toe", choose, choose, games=2).cpu_seconds > 0.1
