import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.recorded_games import assert_same_games, random_records

import sparring
from sparring.catalog.openings import load_openings
from sparring.records import text as text_module
from sparring.records.single_game import final_positions
from sparring.records.text import format_records, parse_records

OTHELLO = sparring.load_game("othello")
MOVES = "f5d6c3d3c4f4"
BOARD = "-" * 27 + "OX------XO" + "-" * 27
GGF = f"(;GM[Othello]TY[8]BO[8 {BOARD.replace('X', '*')} *]"
WIPE_OUT = "d3c3b3d2e1d6d7e3f4"
BEFORE_A_PASS = "f5d6c5f4d3e3f2c6g5b5a5b4b3c4c3a6a7a3f3e6c7b6d7d8b8e7f7e8c8a8a4f8a2b7"


def parse(text):
    return parse_records(OTHELLO, text, "games.txt")


def ends(text):
    records = parse(text)
    assert records.rejections == ()
    return [OTHELLO.format_position(position) for position in final_positions(records)]


def after(*transcripts):
    return [OTHELLO.format_position(OTHELLO.parse_position(moves)) for moves in transcripts]


@pytest.mark.parametrize(
    "text",
    [
        "F5 D6 C3 D3 C4 F4",
        "\ufeffMy best game, 1999\r\n----------\r\n\r\n  f5d6c3d3c4f4  # a comment\r\n",
        "1. f5 d6 2. c3 d3 3. c4 f4",
        "1.f5 2.d6 3.c3 4.d3 5.c4 6.f4 33-31",
        "1) f5-d6\r2) c3-d3\r3) c4-f4",
        "f5\n\nd6\n\nc3\n\nd3\n\nc4\n\nf4\n",
        "f5d6c3\nd3c4f4",
        'Game 1: "f5,d6,c3,d3,c4,f4"',
        f"{BOARD} X {MOVES}",
        '[Event "x"]\n1. F5 D6\n2. C3 D3\n3. C4 F4\n',
        'Title\n[black "a"] [WHITE "b"]\n\n1. f5! {best;\n(so far)} d6 (1... f6 (f4)) 3. c3 $1 d3\n'
        "5. c4 ; rest\nf4 0-1\nThe end",
        '[FEN "8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1"]\n1. f5 d6 2. c3 d3 3. c4 f4 *',
        f"1 {GGF}B[f5//0.01]W[D6/-2.5/3]B[c3]\nW[d3] B[c4]W[f4];)",
        "(;gm[othello]pb[a[b]b[f5]w[d6]b[c3]w[d3]b[c4]w[f4];)",
    ],
)
def test_a_game_as_people_write_it_reads_like_a_clean_one(text):
    assert ends(text) == after(MOVES)


def test_a_heading_between_games_is_passed_over():
    assert ends("f5d6\nSecond round\nd3c3") == after("f5d6", "d3c3")


def test_lines_that_are_games_by_themselves_stay_apart():
    assert ends("1. f5d6\n2. d3c3\n3. e6") == after("f5d6", "d3c3", "e6")
    assert ends("f5d6c3\nd3c4f4\nd3c3b3\nd2e1d6d7e3f4") == after(MOVES, WIPE_OUT)


@pytest.mark.parametrize("written", ["", " pass ", " -- ", "PA"])
def test_a_pass_may_be_written_or_left_out(written):
    assert ends(f"{BEFORE_A_PASS}{written}a1") == after(f"{BEFORE_A_PASS}a1")


def test_a_game_may_stop_just_after_a_pass():
    assert ends(f"{BEFORE_A_PASS} pass") == after(f"{BEFORE_A_PASS} pass") != after(BEFORE_A_PASS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f5d6\nf5d6a1\nf5", "game 2, move 3: a1 is not a legal move: Black can play c3, c4"),
        ("f5d6\n1. f5 d6\n2. c3 d3\n3. f5 f4\n4. f6 f3\nd3c3", "game 2, move 5: f5 is not a legal"),
        ("f5d6\nf5 z9\nf5", "game 2, move 2: cannot read 'z9'"),
        ("f5d6\nrubbish c3\nf5", "game 2, move 1: cannot read 'rubbish'"),
        ("f5d6\nf5 -- d6\nf5", "game 2, move 2: a pass is not a legal move: White can play"),
        (f"f5\n{WIPE_OUT}a1\nf5", "game 2, move 10: a1 comes after the end of the game"),
        (f"f5\n{BOARD[1:]} X\nf5", "game 2: this Othello board has 63 squares"),
        (f"f5\n{BOARD} X; A1:+2;\nf5", "game 2: a1 has a score, but is not a legal move"),
        ('[A "1"]\nf5\n[A "2"]\nf5 f5\n[A "3"]\nf5', "game 2, move 2: f5 is not a legal move"),
        (f"{GGF};){GGF}B[f5]B[d6];){GGF};)", "game 2, move 2: a pass is not a legal move"),
        (f"{GGF};){GGF}B[f5]W[d6{GGF};){GGF};)", "game 2, move 3: cannot read"),
        (f"{GGF};){GGF};){GGF}B[f5]", "game 3, move 2: the game is cut off"),
        (f"{GGF};)(;GM[Othello]TY[10]BO[10 -- *];){GGF};)", "game 2: its board has size 10"),
        (f"{GGF};)(;GM[Othello]TY[s8a]B[f5];){GGF};)", "game 2: it is a game of anti-Othello"),
        (f"{GGF};)(;GM[Go]B[dd];){GGF};)", "game 2: it is a game of 'Go'"),
    ],
)
def test_a_fault_names_its_file_game_and_move_and_costs_one_game(text, message):
    records = parse(text)
    assert (len(records), records.rejected) == (2, 1)
    assert str(records.rejections[0]).startswith(f"games.txt, {message}")


def test_files_without_games_and_past_the_limit_are_refused(cli, tmp_path, monkeypatch):
    file = tmp_path / "games.txt"
    file.write_text("Only a title")
    assert "it has no othello games" in cli("records", "othello", file).refusal
    file.write_text(MOVES, encoding="utf-16")
    assert "save it as UTF-8" in cli("records", "othello", file).refusal
    monkeypatch.setattr(text_module, "MAX_CHARACTERS", 10)
    assert "over the limit" in cli("records", "othello", file).refusal


def test_a_solved_position_keeps_blacks_score_and_can_be_fitted(cli, tmp_path):
    file, white_to_move = tmp_path / "solved.obf", after("f5")[0]
    file.write_text(f"{BOARD} X; F5:-2; D3:+4;\n{white_to_move}; D6:+6; F6:-8;\n")
    assert sparring.load_records("othello", file).theoretical.tolist() == [4, -6]
    out = tmp_path / "model"
    result = sparring.fit("othello", file, model="linear", symmetry=False, test_share=0, out=out)
    assert (result.label, result.positions) == ("theoretical", 2)
    positions = np.array([OTHELLO.start(), OTHELLO.parse_position("f5")])
    # A value is for the side that is not to move.
    assert sparring.load_model(out).predict(positions) == pytest.approx([-4, -6], abs=1e-3)


@pytest.mark.parametrize("form", ["transcript", "pgn", "ggf", "jsonl"])
@given(
    seed=st.integers(0, 2**32),
    skipped=st.sampled_from([0, 0, 1, 30, 58]),
    plies=st.sampled_from([0, 1, 7, 56, 58, 200, 200]),
)
def test_writing_and_then_reading_gives_the_same_games(form, seed, skipped, plies):
    records = random_records(OTHELLO, seed, skipped=skipped, plies=plies, games=2)
    names = () if form == "transcript" else ("players",)
    assert_same_games(parse(format_records(records, form)), records, *names)


@pytest.mark.parametrize("form", ["pgn", "ggf", "jsonl"])
@pytest.mark.parametrize("name", ['a"b\\', '"]\n[Black "x', "(;B[a1];)", '{"k": 1} % é', "\x1b[2J"])
def test_a_name_stays_text(form, name):
    records = random_records(OTHELLO, 0, plies=4, players=(name, "Bo"))
    found = parse(format_records(records, form))
    assert_same_games(found, records)
    expected = name.replace("\n", " ").replace("\x1b", "")
    if form == "ggf":
        expected = expected.replace("[", "(").replace("]", ")")
    assert found.players.tolist() == [[expected, "Bo"]]


@given(st.text('fd56c3[]"(;){}BW -.\n*XO1:', max_size=60))
def test_no_text_raises_anything(text):
    records = parse(text)
    assert len(records) or records.rejections


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pgn", f'[Event "?"]\n{MOVES} *\n\n[Event "?"]\n1. d3 *'),
        ("a.txt", f'[Event "?"]\n{MOVES} *\n\n[Event "?"]\n1. d3 *'),
        ("a.ggf", f"{GGF}B[f5]W[d6]B[c3]W[d3]B[c4]W[f4];)\n{GGF}B[d3];)"),
        ("a.txt", "1. f5 d6\n2. c3 d3\n3. c4 f4\n\n1. d3"),
    ],
)
def test_openings_are_where_recorded_games_stop(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = load_openings(OTHELLO, tmp_path / name)
    assert list(map(OTHELLO.format_position, found)) == after(MOVES, "d3")


def test_a_finished_or_illegal_game_is_no_opening(cli, tmp_path):
    file = tmp_path / "a.pgn"
    for moves, cause in ((WIPE_OUT, "game 1: this game is already over"), ("f5a1", "1, move 2")):
        file.write_text(f'[Event "?"]\n{moves}')
        assert cause in cli("match", "othello", "random", "random", "--openings", file).refusal


@pytest.mark.parametrize(
    ("name", "games", "moves", "unfinished"),
    [
        ("fforum-1-19.obf", 19, 0, 19),
        ("fforum-20-39.obf", 20, 0, 20),
        ("flyordie_2025.pgn", 1, 54, 1),
        ("nboard-test.WTB", 1, 60, 0),
        ("nboard-test.ggf", 1, 60, 0),
        ("playok_normal.pgn", 1, 60, 0),
        ("xot-small.txt", 3623, 8 * 3623, 3623),
    ],
)
def test_real_files_read(cli, shared, name, games, moves, unfinished):
    found = cli("records", "othello", shared / "othello/formats" / name, "--json").json
    counts = [found[key] for key in ("games", "moves", "unfinished", "rejected")]
    assert counts == [games, moves, unfinished, 0]


@pytest.mark.parametrize(
    ("name", "year", "also"),
    [
        ("wthor-1977-python.pgn", 1977, ("players", "years")),
        ("transcripts-wthor-1981.txt", 1981, ()),
    ],
)
def test_text_gives_the_same_games_as_wthor(shared, name, year, also):
    found = sparring.load_records("othello", shared / "othello/formats" / name)
    wthor = sparring.load_records("othello", shared / f"othello/wthor/WTH_{year}.wtb")
    assert_same_games(found, wthor, *also)
