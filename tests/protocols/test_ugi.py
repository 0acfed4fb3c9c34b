"""`sparring engine` over UGI."""

import io
import time
from pathlib import Path

import pytest

import sparring
from sparring.protocols.clock import seconds_for_move
from sparring.search import player as search_player

MINICHESS = Path(__file__).parents[2] / "examples" / "minichess.py"
PASSING = (
    "f5 d6 c5 f4 d3 e3 f2 c6 g5 b5 a5 b4 b3 c4 c3 a6 a7 a3 f3 e6 c7 b6 d7 d8 b8 e7 f7 e8 c8 a8"
)
PASSING += " a4 f8 a2 b7"


def ugi(*lines, game="tic-tac-toe", player="mcts:500"):
    sparring.serve_engine(game, player, ["ugi", *lines], replies := io.StringIO())
    answers = replies.getvalue().splitlines()
    assert answers[0].startswith("id name Sparring")
    return answers[answers.index("ugiok") + 1 :]


def test_queries_follow_the_game():
    names = [move.move for move in sparring.moves("tic-tac-toe").moves]
    questions = ["query p1turn", "query gameover", "query result"]

    def after(*cells):
        moves = " ".join(names[cell] for cell in cells)
        return " ".join(a.split()[1] for a in ugi(f"position startpos moves {moves}", *questions))

    assert after() == "true false none"
    assert after(0, 3, 1, 4, 2) == "false true p1win"
    assert after(0, 3, 1, 4, 8, 5) == "true true p2win"
    assert after(0, 1, 2, 4, 3, 5, 7, 6, 8) == "false true draw"


@pytest.mark.parametrize(
    "go", ["go", "GO depth 2", "go nodes 300", "go movetime 20", "go p1time 900 p2time 1 p1inc 0"]
)
def test_each_form_of_go_takes_the_win(go):
    win = sparring.moves("tic-tac-toe", "XX./OO./... X").moves[0].move
    assert ugi("isready", "position fen XX./OO./... X\r\n", go) == ["readyok", f"bestmove {win}"]


def test_a_pass_may_be_written_or_left_out_and_moves_taken_back():
    lines = [
        f"position startpos moves {PASSING}{more}" for more in ("", " 0000", " pass a1", " a1")
    ]
    asked = [line for position in (*lines, lines[0]) for line in (position, "query p1turn")]
    answers = ugi(*asked, "go", game="othello", player="discs")
    assert answers[-1] == "bestmove 0000" and answers[2] == answers[3]
    assert [answers[n] for n in (0, 1, 4)] == ["response true", "response false", "response true"]


def test_after_a_refused_position_nobody_is_left_waiting():
    answers = ugi("position startpos moves z9", "go", "query result", "nonsense", "isready")
    assert "'z9' is illegal" in answers[0]
    assert [a for a in answers if "info" not in a] == ["bestmove 0000", "response none", "readyok"]


@pytest.mark.parametrize("go", ["go infinite", "go depth 60"])
def test_a_search_hears_isready_and_stop(go):
    def lines():
        yield from ("ugi", "isready", go)
        time.sleep(0.2)
        yield from ("isready", "stop")

    sparring.serve_engine("othello", "discs", lines(), replies := io.StringIO())
    *_, ready, best = replies.getvalue().splitlines()
    assert ready == "readyok" and best.split()[1] in ("d3", "c4", "f5", "e6")


def test_a_function_is_given_the_controllers_moves():
    seen = []

    def choose(board, player, moves, history):
        seen.append(history)
        return moves[0]

    answers = ugi(f"position startpos moves {PASSING} 0000", "go", game="othello", player=choose)
    assert answers == ["bestmove a1"] and seen == [[*PASSING.split(), None]]


def test_a_clock_is_never_spent():
    left = 1.0
    for _ in range(500):
        left -= seconds_for_move(left, 0.0, None)
    assert left > 0 and seconds_for_move(0.1, 5.0, 1) < 0.1 < seconds_for_move(60, 0.0, None)


def test_other_games_speak_only_ugi(cli):
    assert "speaks UGI" in cli("engine", "tic-tac-toe", "random", stdin=b"genmove b\n").refusal


@pytest.mark.parametrize(
    ("game", "fen", "p1turn", "best"),
    [
        ("othello", "8/8/8/3ox3/3xo3/8/8/8 x", "true", "d3 c4 f5 e6"),
        ("othello", "8/8/8/3OX3/3XXX2/8/8/8 w 0 1", "false", "f4 d6 f6"),
        ("tic-tac-toe", "xx1/oo1/x2 o", "false", "c2"),
    ],
)
def test_the_usual_form_of_fen_is_read(game, fen, p1turn, best):
    *answers, move = ugi(f"position fen {fen}", "query p1turn", "query gameover", "go", game=game)
    assert answers == [f"response {p1turn}", "response false"] and move.split()[1] in best.split()


def test_a_refused_position_ends_the_game_with_no_result():
    refused = "position fen 8/8/8/3ox3/3xo3/8/8/8 x moves 0000"
    answers = ugi(refused, "query p1turn", "query gameover", "query result", game="othello")
    assert answers[1:] == ["response true", "response true", "response none"]


def test_the_first_player_is_the_one_who_starts():
    pytest.importorskip("pyspiel")
    lines = "query p1turn", "position startpos moves f3 e5 g4 Qh4#", "query result"
    answers = ugi(*lines, game="openspiel:chess", player="random")
    assert answers == ["response true", "response p2win"]


def test_a_repetition_ends_the_game():
    there_and_back = "b1c3 b5a3 c3b1 a3b5 "
    asked = [(f"position startpos moves {there_and_back * n}", "query result") for n in (1, 2)]
    answers = ugi(*asked[0], *asked[1], game=MINICHESS, player="random")
    assert answers == ["response none", "response draw"]


@pytest.mark.parametrize("player", ["discs", "discs@4", "discs@500n", "mcts:100"])
def test_isready_prepares_every_search_that_may_follow(player, monkeypatch):
    """It counts the slow steps, since a timed test could flake. `benchmarks.referee` times it."""
    calibrate, calls, replies = search_player.calibrate, [], io.StringIO()

    def noting(*arguments):
        calls.append("readyok" in replies.getvalue())
        return calibrate(*arguments)

    monkeypatch.setattr(search_player, "calibrate", noting)
    goes = "go movetime 5", "go p1time 100 p2time 100", "go nodes 50", "go depth 2", "go"
    sparring.serve_engine("othello", player, ["ugi", "isready", *goes], replies)
    assert replies.getvalue().count("bestmove") == 5 and calls and not any(calls)
