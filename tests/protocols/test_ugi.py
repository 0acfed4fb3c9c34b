"""`sparring engine` over UGI."""

import io
import time

import pytest

import sparring
from sparring.protocols.clock import seconds_for_move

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
