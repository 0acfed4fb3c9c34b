from pathlib import Path

import pytest
from support.recorded_games import assert_same_games

import sparring
from sparring.records.text import parse_records

OTHELLO = sparring.load_game("othello")
CASE = Path(__file__).parents[2] / "cases/records/othello.sgf"
CLEAN = "(;GM[2]FF[4]SZ[8];B[f5];W[d6];B[c3])"
WITH_A_PASS = "f5d6c5f4d3e3f2c6g5b5a5b4b3c4c3a6a7a3f3e6c7b6d7d8b8e7f7e8c8a8a4f8a2b7"


def parse(text):
    return parse_records(OTHELLO, text, "a.sgf")


def test_a_file_is_read_and_can_be_pasted(cli):
    assert_same_games(sparring.load_records("othello", CASE), parse("f5d6c3"))
    pasted = cli("moves", "othello", "-", "--json", stdin=CASE.read_bytes()).json
    assert pasted["moves"] == cli("moves", "othello", "f5d6c3", "--json").json["moves"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffClub final\r\n" + CLEAN.replace(";", "\r\n;"),
        CLEAN.upper(),
        "(;FF[4]EV[club]SZ[8];B[fe];W[df];B[cc])",
        "(;AP[Cassio:8]C[a (good) one]GM[2]AB[d4:e5]AW[d4][e5]PL[B];B[f5];W[d6];B[c3])",
        "(;GM[2];B[f5]C[not ;B[d3\\]](;W[d6]BL[12.5];B[c3])(;W[f6];B[e6]))",
    ],
)
def test_it_reads_like_the_transcript(text):
    assert_same_games(parse(text), parse("f5d6c3"))


@pytest.mark.parametrize("written", ["", ";B[]", ";B[tt]", ";B[pass]"])
def test_a_pass_may_be_written_or_left_out(written):
    moves = (f";{'BW'[n % 2]}[{WITH_A_PASS[2 * n : 2 * n + 2]}]" for n in range(34))
    assert_same_games(parse(f"(;GM[2]{''.join(moves)}{written};W[a1])"), parse(WITH_A_PASS + "a1"))


def test_a_position_may_be_set_up_and_the_heading_is_kept():
    records = parse("(;GM[2]PB[Ann]PW[B\\]o]DT[2019-03-01]EV[Open]AB[e4][d5:f5]AW[d4];W[d6])")
    board = OTHELLO.format_position(OTHELLO.parse_position("f5"))
    assert_same_games(records, parse(f"{board} d6"))
    assert (*records.players[0], *records.years, *records.tournaments) == (
        "Ann",
        "B]o",
        2019,
        "Open",
    )


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("W[d6]", "W[a1]", ", move 2: a1 is not a legal move"),
        ("W[d6]", "W[z9]", ", move 2: cannot read 'z9'"),
        (";W[d6]", "", ", move 2: "),
        (";W[d6]", ";AB[a1]", ": the position is changed by hand"),
        ("GM[2]", "GM[1]", ": it is SGF for game '1', and Othello is 2"),
        ("SZ[8]", "SZ[10]", ": its board has size 10"),
        ("SZ[8]", "AB[i9]", ": cannot read 'i9' as a square"),
        (")", "", ", move 4: the game is cut off"),
    ],
)
def test_a_fault_names_its_place_and_costs_one_game(right, wrong, message):
    records = parse(CLEAN + CLEAN.replace(right, wrong) + CLEAN)
    assert (len(records), records.rejected) == (2, 1)
    assert str(records.rejections[0]).startswith(f"a.sgf, game 2{message}")
