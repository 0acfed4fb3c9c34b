import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.gnubg_files import needs_gnubg, run_gnubg
from support.recorded_games import assert_same_games

import sparring
from sparring.records.pasted import pasted_position
from sparring.records.text import parse_records

BACKGAMMON = sparring.load_game("backgammon")
CASES = Path(__file__).parents[2] / "cases/records"
HEAD = "(;FF[4]GM[6]CA[UTF-8]MI[length:3][game:0][ws:0][bs:0]PW[Ann]PB[Bo]DT[2024-01-25]"
CLEAN = f"{HEAD}\n;B[65aggl]\n;W[31hefe]\n;B[21lnab])\n"
MAT = "Game 1\nBo : 0  Ann : 0\n1) 65: 24/13  31: 8/5 6/5\n2) 21: 13/11 24/23\n"


def parse(text):
    return parse_records(BACKGAMMON, text, "a.sgf")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffClub final\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "").replace("aggl", "AGGL"),
        CLEAN.replace("[31hefe]", r"[13fehe] C[not ;B[11ab\] (nor this] A[0][hefe E ver 3][xu]"),
        CLEAN.replace(";B[21", ";B[double];W[take];DI[21];B[21"),
        CLEAN.replace(";W[31", "(;W[31").replace(")", ")(;W[42hdfd];B[11ab]))"),
    ],
)
def test_sgf_reads_like_the_same_game_in_mat(text):
    records = parse(text)
    assert_same_games(records, parse(MAT), "players", "pending_rolls")
    assert records.years.tolist() == [2024]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("31hefe", "31hefd", ", move 2: '8/5 6/4' is not a legal move with 31"),
        ("31hefe", "31hef", ", move 2: cannot read '31hef'"),
        ("31hefe", "71hefe", ", move 2: impossible roll"),
        (";W[31hefe]", "", ", move 2: one side moves twice"),
        (";W[31hefe]", ";W31hefe", ", move 2: one side moves twice"),
        (";W[31hefe]", ";AE[a:y]AW[a]", ", move 2: the position is changed by hand"),
        (";W[31hefe]", ";W[double];B[drop]", ", move 2: it comes after the cube was dropped"),
        (")", "", ", move 4: the game is cut off"),
        (")", " 8/5)", ", move 4: cannot read '8/5"),
        ("GM[6]", "PL[6]", ", move 1: the player on roll is W or B"),
        ("GM[6]", "GM[1]", ": it is SGF for game '1'"),
        ("GM[6]", "GM[6]RU[Crawford:Nackgammon]", ": it is a game of 'Nackgammon'"),
        (HEAD, "", ", move 1: ';B[65aggl]"),
    ],
)
def test_a_fault_names_its_file_game_and_move_and_costs_one_game(right, wrong, message):
    records = parse(CLEAN + CLEAN.replace(right, wrong) + CLEAN)
    assert (len(records), records.rejected) == (2, 1)
    assert str(records.rejections[0]).startswith(f"a.sgf, game 2{message}")


def test_a_name_may_hold_brackets():
    assert parse(CLEAN.replace("Ann", r"[A\] \\ (;é")).players.tolist() == [["Bo", r"[A] \ (;é"]]


@needs_gnubg
def test_twenty_matches_that_gnubg_saves_both_ways_are_the_same_games(tmp_path):
    def play(first):
        commands = ["set rng mersenne", "set defaultnames Zoë Bob", "set player both gnubg"]
        commands += [f"set player both {kind} evaluation plies 0" for kind in ("chequer", "cube")]
        for number in (first, first + 10):
            commands += [f"set seed {number}", f"new match {1 + number % 4 * 2}"]
            commands += [f"save match {number}.sgf", f"export match mat {number}.mat"]
        # Each has a home of its own, since two that make their settings' folder at once can fail.
        run_gnubg(tmp_path, "set confirm new off", *commands, home=tmp_path / f"home{first}")

    with ThreadPoolExecutor(10) as pool:  # GNU Backgammon mostly sleeps between its moves
        list(pool.map(play, range(10)))
    sgf, mat = (
        sparring.load_records("backgammon", [tmp_path / f"{n}.{suffix}" for n in range(20)])
        for suffix in ("sgf", "mat")
    )
    assert mat.rejections == ()
    assert_same_games(sgf, mat, "players", "years", "endings", "awarded", "numbers")
    assert set(sgf.endings) == {"", "dropped cube", "resignation"}
    assert len(set(sgf.files)) == 20 and len(set(sgf.courses())) == len(sgf) > 40
    assert set(sgf.players.ravel()) == {"Zoë", "Bob"} and not np.isnan(sgf.awarded).any()


@needs_gnubg
@pytest.mark.parametrize("player", [0, 1])
def test_a_position_that_gnubg_saves_or_shows_keeps_its_side_and_dice(tmp_path, player):
    position = "4HPwAyDgc/ABUA"  # the sides differ, and one is on the bar
    commands = ["set player 0 human", "new game", f"set turn {player}", f"set board {position}"]
    said = run_gnubg(tmp_path, *commands, "set dice 5 2", "save position a.sgf", "show board")
    shown = said[[match.start() for match in re.finditer(" GNU Backgammon  Position", said)][-1] :]
    for text in ((tmp_path / "a.sgf").read_text(), shown):
        found, roll = pasted_position(BACKGAMMON, text)
        assert (BACKGAMMON.format_position(found), BACKGAMMON.format_roll(roll)) == (position, "52")


@pytest.mark.parametrize(
    ("name", "plies", "roll"), [("hint-not-played.sgf", 0, "42"), ("set-turn.sgf", 1, "65")]
)
def test_a_hint_is_a_roll_still_to_play_and_set_turn_is_followed(name, plies, roll):
    records = sparring.load_records("backgammon", CASES / name, strict=True)
    assert (records.lengths.tolist(), records.players.tolist()) == ([plies], [["Ann", "gnubg"]])
    assert BACKGAMMON.format_roll(records.pending_rolls[0]) == roll


@needs_gnubg
def test_whenever_gnubg_saves_we_read_the_position_that_it_shows(tmp_path):
    commands = ["set confirm new off", "set player both human", "set automatic roll off"]
    commands += ["new game", "set turn 0", "set turn 1"]
    steps = ["set dice 3 1", "hint", "8/5 6/5", "set dice 6 5", "hint", "analyse game", "24/13"]
    steps += ["analyse game", "hint"]
    for number, step in enumerate(steps):
        commands += [step, f"save game game{number}.sgf", f"save position position{number}.sgf"]
    run_gnubg(tmp_path, *commands)
    start, first, second = (
        pasted_position(BACKGAMMON, text)[0]
        for text in ("4HPwATDgc/ABMA", "1) 31: 8/5 6/5", "1) 31: 8/5 6/5  65: 24/13")
    )
    shown = [(start, "31")] * 2 + [(first, None)] + [(first, "65")] * 3 + [(second, None)] * 3
    for number, (position, dice) in enumerate(shown):
        for kind in ("game", "position"):
            found, roll = pasted_position(
                BACKGAMMON, (tmp_path / f"{kind}{number}.sgf").read_text()
            )
            assert BACKGAMMON.format_position(found) == BACKGAMMON.format_position(position), (
                kind,
                number,
            )
            assert roll == (dice and BACKGAMMON.parse_roll(dice)), (kind, number)
