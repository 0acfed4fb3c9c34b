"""GTP and NBoard honour their clocks. The budgets are read off, since a timed test could flake."""

import io
from dataclasses import replace

import pytest

import sparring
from sparring.builtin.othello.protocols._engine_game import EngineGame
from sparring.protocols.clock import Clock
from sparring.search.budget import Budget

BOARD = "BO[8 " + "-" * 27 + "O*------*O" + "-" * 27 + " *]"


@pytest.fixture
def budgets(monkeypatch):
    """Gives the budget with which an engine would answer the last command."""
    seen, real = [], EngineGame.player_on_clock

    def spy(table, position):
        seen.append(getattr(real(table, position), "budget", None))
        return sparring.load_player("othello", "discs")

    monkeypatch.setattr(EngineGame, "player_on_clock", spy)

    def run(player, *commands):
        sparring.serve_engine("othello", player, commands, replies := io.StringIO())
        assert "?" not in replies.getvalue() and "Error" not in replies.getvalue()
        return seen[-1]

    return run


@pytest.mark.parametrize(
    ("commands", "seconds"),
    [
        (["time_settings 62 0 0"], 2),  # black has up to 31 moves to make
        (["time_settings 62 0 0", "time_left b 31 0", "time_left w 5 0"], 1),
        (["time_settings 62 0 0", "time_left b 3 0", "clear_board"], 2),
        (["time_settings 0 10 5"], 2),
        (["time_settings 60 10 5", "time_left b 9 3"], 3),
        (["time_left black 3.1 0"], 0.1),
        (["time_settings 0 1 0"], None),
        ([], None),
    ],
)
def test_gtp_shares_its_time_among_the_moves_to_come(budgets, commands, seconds):
    budget = budgets("discs", *commands, "genmove b")
    assert (budget and round(budget.seconds, 1)) == seconds


@pytest.mark.parametrize(
    ("player", "limits"),
    [
        ("discs@30", {"depth": 30, "seconds": 2}),
        ("discs@500n", {"nodes": 500, "seconds": 2}),
        ("discs@5s", {"seconds": 2}),
        ("discs@20ms", {"seconds": 0.02}),
        ("mcts:500", {"nodes": 500, "seconds": 2, "tree": True}),
    ],
)
def test_a_clock_only_shortens_a_players_own_search(budgets, player, limits):
    budget = budgets(player, "time_settings 62 0 0", "genmove b")
    assert replace(budget, seconds=round(budget.seconds, 2)) == Budget(**limits)


def test_nboard_reads_its_clock_from_the_game_and_the_moves(budgets):
    game = f"set game (;GM[Othello]TI[1:00//2:00]TY[8]{BOARD}B[F5//10.5]W[D6/1.0/0:50];)"
    assert budgets("discs", game, "go").seconds == pytest.approx(49.5 / 30, rel=0.01)
    later = budgets("discs", "set depth 40", game, "move C3//1", "go")
    assert (later.depth, later.seconds) == (40, pytest.approx(10 / 29, rel=0.01))
    assert budgets("discs", game.replace("1:00//2:00", "0"), "go") is None
    assert budgets("discs@500n", "set depth 40", "go") == Budget(nodes=500)


@pytest.mark.parametrize(
    "commands",
    [
        ["time_settings 1 0 0", "genmove b", "genmove w", "time_left b 0 0", "genmove b"],
        [f"set game (;GM[Othello]TI[0:01]TY[8]{BOARD};)", "go"],
    ],
)
def test_a_clock_ends_a_search_that_would_take_years(commands):
    sparring.serve_engine("othello", "discs@60", commands, replies := io.StringIO())
    assert replies.getvalue().split("/")[0].split()[-1][0] in "ABCDEFGH"


def test_overtime_starts_when_the_main_time_is_gone_and_renews_itself():
    clock, states = Clock(5, period=10, stones=2), []
    for seconds in (3, 4, 1, 6):
        clock.charge(seconds)
        states.append((clock.left, clock.stones_left))
    assert states == [(2, 0), (8, 1), (10, 2), (4, 1)]
