"""One reader serves `moves`, `--openings` and the browser."""

import json

import numpy as np
import pytest
from support.recorded_games import random_records

import sparring
from sparring.catalog.openings import load_openings
from sparring.errors import SparringWarning
from sparring.records.pasted import parse_pasted, pasted_position
from sparring.records.single_game import final_positions, record_game
from sparring.records.text import format_records, parse_records

OTHELLO, BACKGAMMON = sparring.load_game("othello"), sparring.load_game("backgammon")
BOARD = "-" * 27 + "OX------XO" + "-" * 27
GGF_BOARD = "8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *"
START, XGID = "4HPwATDgc/ABMA", "XGID=-b----E-C---eE---c-e----B-:0:0:1:51:0:0:0:0:10"
XG_DIAGRAM = """
X:Player 1   O:Player 2
Score is X:0 O:0. Unlimited Game
 +13-14-15-16-17-18------19-20-21-22-23-24-+
 | X           O    |   | O              X |
 |                  |BAR|                  |
 | O           X    |   | X              O |
 +12-11-10--9--8--7-------6--5--4--3--2--1-+
Pip count  X: 167  O: 167 X-O: 0-0
Cube: 1
X to play 51

    1. Book  24/23 13/8  eq:+0.006
"""
GNUBG_DIAGRAM = f"""\
 GNU Backgammon  Position ID: {START}
                 Match ID   : cIgUAAAAAAAA
 +13-14-15-16-17-18------19-20-21-22-23-24-+     O: gnubg
 | X           O    |   | O              X |     0 points
v|                  |BAR|                  |     (Cube: 1)
 | O           X    |   | X              O |     Rolled 51
 +12-11-10--9--8--7-------6--5--4--3--2--1-+     X: Ann
"""
AFTER_31 = "sGfwATDgc/ABMA"

OTHELLO_PASTES = [
    (GGF_BOARD, ""),
    (f"{BOARD} X f5d6", "f5d6"),
    (f"{BOARD} X;F5D6", "f5d6"),
    (f"{BOARD} X; +0;", ""),
    (BOARD.replace("X", "b").replace("O", "w").replace("-", ".") + " b", ""),
    ("\n".join([*GGF_BOARD.split()[1:]]), ""),
    ("f5d6c3 33-31", "f5d6c3"),
    ("My best game\n1. f5 d6\n2. c3 d3\n", "f5d6c3d3"),
    ('[Event "Open"]\n[Black "Ann"]\n\n1. F5 D6 {so far} 2. C3 *\n', "f5d6c3"),
    (f"(;GM[Othello]BO[{GGF_BOARD}]B[f5//0.1]W[d6];)", "f5d6"),
    ("game_id,winner,moves\n7,1,f5d6c3\n", "f5d6c3"),
]
BACKGAMMON_PASTES = [
    (f"{START}:cIgUAAAAAAAA", START, "51"),
    (f"cIgUAAAAAAAA:{START}", START, "51"),
    (f"GNUbg ID: {START}:cIgUAAAAAAAA", START, "51"),
    (f"Position ID: {START}\nMatch ID: cIgUAAAAAAAA\n", START, "51"),
    (f"Position ID: {START} Match ID: cIgUAAAAAAAA", START, "51"),
    (f"{START} 51", START, "51"),
    (GNUBG_DIAGRAM, START, "51"),
    (f"{XGID}\n{XG_DIAGRAM}", START, "51"),
    (f"{XGID}\n{XG_DIAGRAM}".replace("\n", "\r\n"), START, "51"),
    (" 1 point match\n\n Game 1\n Ann : 0   Bo : 0\n  1) 31: 8/5 6/5   42:\n", AFTER_31, "42"),
    ("(;FF[4]GM[6]PW[Ann]PB[Bo]\n;W[31hefe]\n;DI[42])", AFTER_31, "42"),
    ("id;moves\n1;31: 8/5 6/5 42:\n", AFTER_31, "42"),
]


def through_every_door(cli, tmp_path, game, text):
    """The position and dice that `moves` takes from `text`, which all the others must agree on."""
    typed = cli("moves", game.name, "--json", "--", text).json
    assert cli("moves", game.name, "--", text).status == 0
    (file := tmp_path / "openings.txt").write_bytes(text.encode())
    pasted = parse_pasted(game, text)
    for (position,) in (load_openings(game, file), final_positions(pasted)):
        assert game.format_position(position) == typed["position"]
    if typed["dice"]:
        assert game.format_roll(pasted.pending_rolls[0]) == typed["dice"]
    if "\n--------\n" not in text:
        assert cli("moves", game.name, "-", "--json", stdin=text.encode()).json == typed
    return typed["position"], typed["dice"]


@pytest.mark.parametrize(("text", "moves"), OTHELLO_PASTES)
def test_an_othello_paste_reads_alike_everywhere(cli, tmp_path, text, moves):
    expected = OTHELLO.format_position(OTHELLO.parse_position(moves))
    assert through_every_door(cli, tmp_path, OTHELLO, text) == (expected, None)


@pytest.mark.parametrize(("text", "position", "dice"), BACKGAMMON_PASTES)
def test_a_backgammon_paste_reads_alike_everywhere(cli, tmp_path, text, position, dice):
    with pytest.warns(SparringWarning, match=r"dice in .* are not used"):
        assert through_every_door(cli, tmp_path, BACKGAMMON, text) == (position, dice)


def test_any_game_pastes_as_a_saved_game_or_a_table(cli, tmp_path):
    game = sparring.load_game("tic-tac-toe")
    records = random_records(game, 0, plies=3)
    saved, expected = format_records(records, "jsonl"), final_positions(records)[0]
    moves = " ".join(json.loads(saved.splitlines()[1])["moves"])
    for text in (saved, f"id,moves\n1,{moves}\n", game.format_position(expected)):
        assert through_every_door(cli, tmp_path, game, text)[0] == game.format_position(expected)


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (OTHELLO, BOARD, "the side to move is missing"),
        (OTHELLO, f"X {BOARD[:-1]}O", "goes after the 64 squares"),
        (OTHELLO, f"{BOARD} X; f5 z9", "'z9' at move 2"),
        (OTHELLO, f"{BOARD} X; F5:+0;\n{BOARD} O; E3:+0;", "2 games or positions: give one"),
        (OTHELLO, '[Event "?"]\n1. f5 a1', "game 1, move 2: a1 is not a legal move"),
        (OTHELLO, "f5\ufffdd6", "not UTF-8"),
        (BACKGAMMON, f"{START}:cIgfAAAAAAAA", "impossible roll"),
        (BACKGAMMON, f"{XGID}\n{XG_DIAGRAM}{XGID}\n{XG_DIAGRAM}", "line 3"),
        (BACKGAMMON, f"{START} 31\n{AFTER_31} 42", "2 games or positions: give one"),
        (BACKGAMMON, "1) 31: 8/5 6/4", "'8/5 6/4' is not a legal move with 31"),
        (BACKGAMMON, START[:-1], "neither a Position ID"),
    ],
)
def test_a_bad_paste_is_refused_with_its_cause(cli, game, text, cause):
    assert cause in cli("moves", game.name, "--", text).refusal


def test_dice_after_a_position_outrank_the_option_which_outranks_an_id(cli):
    dice = [
        cli("moves", "backgammon", text, "--dice", 62, "--json") for text in (f"{START} 43", XGID)
    ]
    assert [outcome.json["dice"] for outcome in dice] == ["43", "62"]


def test_dice_may_stand_below_a_position():
    assert parse_pasted(BACKGAMMON, f"{START}\n51").pending_rolls == BACKGAMMON.parse_roll("51")


def test_standard_input_keeps_an_answer_for_each_line(cli):
    outcome = cli("moves", "othello", "-", "--json", stdin=b"f5\nsecond round\nf5d6\n")
    assert (outcome.status, len(outcome.out.splitlines())) == (2, 1)
    assert "line 2" in outcome.err
    assert "not UTF-8" in cli("moves", "othello", "-", stdin="f5\n".encode("utf-16")).refusal


def test_a_list_may_give_each_position_its_match_id_below_it():
    text = "".join(f"Position ID: {each}\nMatch ID: cIgUAAAAAAAA\n\n" for each in (START, AFTER_31))
    records = parse_pasted(BACKGAMMON, f"Problems of the week\n====\n{text}")
    assert list(map(BACKGAMMON.format_position, records.starts)) == [START, AFTER_31]
    assert list(map(BACKGAMMON.format_roll, records.pending_rolls)) == ["51", "51"]


def test_a_mistyped_first_opening_is_no_title(tmp_path):
    (file := tmp_path / "openings.txt").write_text(f"{AFTER_31[:-1]}\n{START}\n")
    with pytest.raises(sparring.InputError, match=r"line 1: .* is neither a Position ID"):
        load_openings(BACKGAMMON, file)


def test_too_many_games_or_faults_are_refused():
    with pytest.raises(sparring.InputError, match="over 3 games"):
        parse_pasted(OTHELLO, "f5\n" * 4, most=3)
    with pytest.raises(sparring.InputError, match="over 3 games"):
        parse_pasted(BACKGAMMON, f"{START}\n" * 4, most=3)
    assert parse_pasted(OTHELLO, "f5\nz9\n").rejected == 1
    with pytest.raises(sparring.InputError, match="z9"):
        parse_pasted(OTHELLO, "f5\n" + "z9\n" * 1001)


def test_a_paste_of_open_tags_is_refused():
    """`python -m benchmarks record-text` times it."""
    with pytest.raises(sparring.InputError, match="no othello games"):
        parse_pasted(OTHELLO, '[Event "' * 100_000)


@pytest.mark.parametrize("form", ["mat", "jsonl"])
@pytest.mark.parametrize("plies", [0, 1, 2])
def test_a_saved_game_keeps_its_pending_roll(form, plies):
    roll, positions = BACKGAMMON.parse_roll("52"), [BACKGAMMON.start()]
    for _ in range(plies):
        positions.append(BACKGAMMON.children(positions[-1], 0)[0])
    saved = record_game(BACKGAMMON, positions, [0] * plies, players=("A", "B"), pending_roll=roll)
    text = format_records(saved, form)
    position, found = pasted_position(BACKGAMMON, text)
    assert np.array_equal(position, positions[-1]) and found == roll
    assert parse_records(BACKGAMMON, text).players.tolist() == [["A", "B"]]
