import shlex
import sys

import pytest

import sparring

BLACK_PASSES = "F5D6C5F4D3E3F2C6G5B5A5B4B3C4C3A6A7A3F3E6C7B6D7D8B8E7F7E8C8A8A4F8A2B7"


def plays(transcript):
    return [f"play {'bw'[n % 2]} {transcript[2 * n :][:2]}" for n in range(len(transcript) // 2)]


@pytest.fixture
def gtp(cli):
    def talk(*commands, player="heuristic", seed=0):
        outcome = cli(
            "engine", "othello", player, "--seed", seed, stdin="\n".join(commands).encode()
        )
        assert outcome.status == 0 and outcome.out.endswith("\n\n")
        return [answer.rstrip() for answer in outcome.out.split("\n\n")[:-1]]

    return talk


def test_as_an_outside_engine_it_plays_the_same_games(tmp_path):
    # Disc counts often tie, so this needs the same tie-breaks too.
    outside = f"gtp:{shlex.quote(sys.executable)} -m sparring engine othello discs@3"
    options = {"games": 40, "openings": 4, "epsilon": 0.05, "workers": 1, "engine_timeout": 300}
    direct, remote = tmp_path / "direct.txt", tmp_path / "remote.txt"
    sparring.match("othello", "discs@3", "discs", save=direct, **options)
    sparring.match("othello", outside, "discs", save=remote, **options)
    assert len(set(direct.read_text().splitlines())) == 40
    assert remote.read_text() == direct.read_text()


def test_ids_comments_case_and_line_ends(gtp):
    answers = gtp(
        "\ufeff# hello\r", "\r", "7 protocol_version # two\r", " 8\tPLAY Black F5", "9 fly"
    )
    assert answers == ["=7 2", "=8", "?9 unknown command"]


def test_every_command_that_the_protocol_requires_is_known(gtp):
    required = "protocol_version name version known_command list_commands quit boardsize "
    required += "clear_board komi play genmove"
    listed, known, unknown = gtp("list_commands", "known_command undo", "known_command fly")
    assert set(required.split()) <= set(listed.split())
    assert (known, unknown) == ("= true", "= false")


def test_genmove_plays_and_reg_genmove_does_not(gtp):
    best = sparring.moves("othello", "f5d6c3", player="heuristic@2").moves[0].move.upper()
    commands = ("showboard", "reg_genmove w", "showboard", "genmove w", "showboard", "undo")
    answers = gtp(*plays("f5d6c3"), *commands, "showboard", player="heuristic@2")[3:]
    assert answers[1] == answers[3] == f"= {best}"
    assert answers[0] == answers[2] == answers[6] != answers[4]


@pytest.mark.parametrize(
    ("commands", "answers"),
    [(["genmove b"], ["= pass"]), (["play b pass"], ["="]), ([], [])],
    ids=["generated", "played", "left out"],
)
def test_a_pass(gtp, commands, answers):
    assert gtp(*plays(BLACK_PASSES), *commands, "genmove w")[34:] == [*answers, "= A1"]


def test_the_end_of_a_game(gtp):
    commands = ("final_score", "genmove w", "play b pass", "play b a1", "quit", "name")
    answers = gtp(*plays("d3c3b3d2e1d6d7e3f4"), *commands)[9:]
    assert answers == ["= B+64", "= pass", "=", "? illegal move", "="]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play red f5", "syntax error"),
        ("play b", "syntax error: the form is play COLOUR MOVE"),
        ("boardsize 10", "unacceptable size"),
        ("boardsize x", "syntax error"),
        ("sparring-luck 9999999999999999999", "syntax error"),
        ("set_game Go", "unsupported game"),
        ("undo", "cannot undo"),
        ("final_score", "cannot score"),
        ("12", "unknown command"),
    ],
)
def test_a_refusal_leaves_the_board_as_it_was(gtp, command, cause):
    refusal, answer = gtp(command, "play b f5")
    assert refusal.startswith("?") and cause in refusal and answer == "="


@pytest.mark.parametrize("command", ["play b a1", "play b pass", "play w e3", "genmove w"])
def test_an_illegal_move_gets_the_protocols_own_words(gtp, command):
    assert gtp(command, "play b f5") == ["? illegal move", "="]


def test_ties_follow_the_seed_and_vary_between_games(gtp):
    games = ["clear_board", "genmove b"] * 20
    assert gtp(*games) == gtp(*games) != gtp(*games, seed=1)
    assert set(gtp(*games)[1::2]) == {"= D3", "= C4", "= F5", "= E6"}


def test_only_othello_has_an_engine(cli):
    assert "othello only" in cli("engine", "backgammon", "pubeval").refusal
