import time

import pytest

import sparring
from sparring.builtin.othello.protocols import nboard as protocol
from sparring.builtin.othello.protocols._engine_game import EngineGame
from sparring.kernel.interrupt import check_interrupt

START = "-" * 27 + "O*------*O" + "-" * 27
BLACK_PASSES = "F5D6C5F4D3E3F2C6G5B5A5B4B3C4C3A6A7A3F3E6C7B6D7D8B8E7F7E8C8A8A4F8A2B7"


def set_game(transcript="", board=f"{START} *"):
    moves = [f"{'BW'[n % 2]}[{transcript[2 * n :][:2]}//0.1]" for n in range(len(transcript) // 2)]
    return f"set game (;GM[Othello]PC[NBoard]PB[a]PW[b]RE[?]TY[8]BO[8 {board}]{''.join(moves)};)"


@pytest.fixture
def nboard(cli):
    def talk(*commands, player="heuristic"):
        outcome = cli("engine", "othello", player, stdin="\r\n".join(commands).encode())
        assert outcome.status == 0, outcome.err
        return outcome.out.splitlines()

    return talk


def test_a_session(nboard):
    ranked = sparring.moves("othello", "f5d6c3", player="heuristic@2").moves
    commands = ("nboard 2", "set depth 2", "set contempt 0", set_game("F5D6"), "move C3/1.5/0.2")
    lines = nboard(*commands, "ping 1", "hint 2", "go", "go", "learn", "quit", "ping 2")
    assert lines[1:3] == ["set myname Sparring:heuristic@2", "pong 1"]
    assert lines[3:5] == [f"search {m.move.upper()} {m.value:.2f} 0 2" for m in ranked[:2]]
    # `go` leaves the move unplayed.
    best = f"=== {ranked[0].move.upper()}/{ranked[0].value:.2f}"
    assert [line.rpartition("/")[0] for line in lines[6:8]] == [best, best]
    assert lines[8:] == ["learned"]


def test_a_game_with_no_moves_yet(nboard):
    assert nboard(set_game(), "go")[0][:6] in ("=== D3", "=== C4", "=== F5", "=== E6")


@pytest.mark.parametrize("passing", [[set_game(BLACK_PASSES + "PA")], ["move PA"], ["move pa//1"]])
def test_a_pass_is_pa(nboard, passing):
    first, second = nboard(set_game(BLACK_PASSES), "go", *passing, "go")
    assert (first[:7], second[:7]) == ("=== PA/", "=== A1/")


def test_a_set_up_board_is_solved_for_the_side_to_move(nboard):
    lines = nboard(set_game(board="O*" + "-" * 62 + " O"), "hint 5")
    assert lines[0] == "search C1 64.00 0 100%"


def test_a_player_without_values_still_hints_and_moves(nboard):
    hint, _, move = nboard("set depth 4", set_game("F5"), "hint 3", "go", player="random")
    assert hint.split()[1] == move[4:6] in ("F4", "D6", "F6")
    assert move[6:8] == "//"


@pytest.mark.parametrize("bad", ["move A1", "move", set_game("F5F5"), "set game (;GM[", "set game"])
def test_no_move_is_given_for_a_board_that_is_out_of_step(nboard, bad):
    refusal, lost, move = nboard(bad, "go", set_game(), "go")
    assert refusal.startswith("status Error") and "position is unknown" in lost
    assert move.startswith("=== ")


def test_ping_ends_a_search_that_would_take_years(nboard, monkeypatch):
    nboard("set depth 2", "go")  # compiles
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.1)
    lines = nboard("set depth 50", "hint 1", "move F5", "ping 3", "set depth 1", "hint 9")
    assert lines[1] == "pong 3"
    assert sorted(line.split()[1] for line in lines[3:6]) == ["D6", "F4", "F6"]


def test_ping_does_not_end_a_set_game_that_is_slow(nboard, monkeypatch):
    """As the first one is, while it compiles."""
    set_clocks = EngineGame.set_clocks

    def slowly(table, clocks):
        time.sleep(0.2)
        check_interrupt()
        set_clocks(table, clocks)

    monkeypatch.setattr(EngineGame, "set_clocks", slowly)
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.01)
    *_, pong, move = nboard("nboard 2", set_game(), "set depth 4", "ping 1", "go")
    assert pong == "pong 1" and move[:6] in ("=== D3", "=== C4", "=== F5", "=== E6")
