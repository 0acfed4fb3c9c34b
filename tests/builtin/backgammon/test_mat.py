import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gnubg_files import needs_gnubg, run_gnubg
from support.recorded_games import assert_same_games, random_records

import sparring
from sparring.builtin.backgammon.board import make_position
from sparring.builtin.backgammon.move_text import find_move
from sparring.records.single_game import each_game, named_games
from sparring.records.text import format_records, parse_records

BACKGAMMON = sparring.load_game("backgammon")
CLEAN = """\
 3 point match

 Game 1
 Ann : 0                         Bo : 0
  1)                             65: 24/18 18/13
  2) 66: 24/18 24/18 13/7 13/7   52: 13/8 8/6
  3) 55: 8/3 8/3 6/1* 6/1        66:
  4) 21: 13/11 11/10             41: 25/21 6/5
"""
MOVES = ["24/13", "24/18(2) 13/7(2)", "13/6", "8/3(2) 6/1*(2)", "pass", "13/10", "bar/21 6/5"]


def parse(text):
    return parse_records(BACKGAMMON, text, "a.mat")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffClub final: 2 May\r\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.upper().replace("ANN", "Ann").replace("BO", "Bo"),
        re.sub(" +", " ", CLEAN),
        re.sub("  +", "\t", CLEAN),
        CLEAN.replace("24/18 24/18 13/7 13/7", "24/18(2), 13/7 (2)").replace(
            "65: 24/18 18/", "56: 24/"
        ),
        CLEAN.replace("25/", "bar/").replace("*", "").replace("66:\n", "66: Cannot Move\n"),
        CLEAN.replace("Ann :", "Ann,1770 :").replace("3 point", "0 point"),
        CLEAN.replace("  4) 21", "  4)  Doubles => 2   Takes\n  5) 21"),
        CLEAN + "  5)  Doubles => 2                Drops\n      Wins 1 point and the match\n",
        CLEAN + "  5) 31:                          Wins 2 point\n",
        CLEAN + "  5) 31: ????    5)  Losses 3 point     Wins 3 point\n  6)",
    ],
)
def test_a_match_as_programs_write_it_reads_like_a_clean_one(text):
    records = parse(text)
    assert records.rejections == ()
    ((heading, course, moves),) = named_games(records)
    assert moves == MOVES
    assert (heading.players, np.isnan(course.result)) == (("Bo", "Ann"), True)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("13/8 8/6", "13/8 8/5", "move 3: '13/8 8/5' is not a legal move with 52 (line 14)"),
        ("13/8 8/6", "13/8", "move 3: '13/8' is not a legal move"),
        ("13/8 8/6", "", "move 3: 'pass' is not a legal move"),
        ("13/8 8/6", "13/8 8/x", "move 3: cannot read the move"),
        ("13/8 8/6", "8/13 8/6", "move 3: 8/13 does not move forwards"),
        ("66:\n", "66: 25/19\n", "move 5: '25/19' is not a legal move"),
        ("21: 13", "71: 13", "move 5: 71 is not a roll (line 16)"),
        ("21: 13", "2l: 13", "move 5: cannot read '2l: 13/11 11/10'"),
        ("21: 13/11", "Takes 13/11", "move 5: cannot read '13/11 11/10' after 'takes'"),
        ("  4)", "sGfwATDgc/ABMA\n4)", "move 5: cannot read 'sgfwatdgc/abma'"),
        ("65: 24/18 18/13", "11: 8/7(2) 6/5(2)", "move 1: that roll is impossible here"),
    ],
)
def test_a_fault_names_its_file_game_and_move_and_costs_one_game(right, wrong, message):
    records = parse(CLEAN + CLEAN.replace(right, wrong) + CLEAN)
    assert (len(records), records.rejected) == (2, 1)
    assert str(records.rejections[0]).startswith(f"a.mat, game 2, {message}")


@pytest.mark.parametrize(
    ("rows", "ending", "awarded", "pending"),
    [
        ("", "", None, None),
        ("  5) 31:\n", "", None, "31"),
        ("  5)  Doubles => 2                Drops\n      Wins 1 point\n", "dropped cube", -1, None),
        ("5) Doubles => 2 Drops\nWins 1 point\n", "dropped cube", -1, None),
        ("  5) 31: ????                     Wins 2 point\n", "resignation", 2, "31"),
        ("5) Losses 3 point Wins 3 point and the match\n", "resignation", 3, None),
        ("      Wins 2 points\n", "resignation", -2, None),
        (f"{'':34}Wins 2 points\n", "resignation", 2, None),
        (f"{'':34}\x1b[1;32mWins\x1b[0m 2 points\x1b[K\n", "resignation", 2, None),
        ("\x1b[32m      Wins 2 points\x1b(B\x1b[m\n", "resignation", -2, None),
        ("Wins 2 points\n", "resignation", None, None),  # without its spacing, who can say?
    ],
)
def test_a_game_that_stops_early_says_how(rows, ending, awarded, pending):
    """Bo, in the second column, has the first seat."""
    records = parse(CLEAN + rows)
    for found in (records, parse(format_records(records, "jsonl"))):
        ((_, course),) = each_game(found)
        assert (course.ending, len(course.choices), np.isnan(course.result)) == (ending, 7, True)
        assert course.awarded == awarded or (awarded is None and np.isnan(course.awarded))
        assert course.pending_roll == (BACKGAMMON.parse_roll(pending) if pending else -1)


def test_the_first_column_starts_if_its_row_is_full():
    for row in ("31: 8/5 6/5  42: 8/4 6/4", "31: 8/5 6/5  Doubles => 2\n2) Takes  42: 8/4 6/4"):
        assert parse(f"Game 1\nAnn : 0  Bo : 0\n1) {row}").players.tolist() == [["Ann", "Bo"]]


def test_tags_give_the_event_and_year_and_rule_out_variants():
    tags = '; [Event "Open"]\n; [EventDate "2024.01.25"]\n'
    records = parse(tags + CLEAN + '; [Variation "NackGammon"]\n' + CLEAN)
    assert (records.tournaments.tolist(), records.years.tolist()) == (["Open"], [2024])
    assert "game 2: it is a game of 'NackGammon'" in str(records.rejections[0])
    assert parse(tags.replace(" ", "\xa0\t") + CLEAN).years.tolist() == [2024]


@pytest.mark.parametrize(
    ("blots", "text", "name"),
    [
        ([8], "13/4", "13/4"),
        ([8], "13/8 8/4", "13/8*/4"),
        ([8], "13/8*/4", "13/8*/4"),
        ([8, 9], "13/9/4", "13/9*/4"),
        ([8, 4], "13/4", "13/4*"),
        ([8, 9], "13/4", None),
    ],
)
def test_a_checker_hits_where_the_text_has_it_land(blots, text, name):
    waiting = [int(25 - point in blots) for point in range(1, 26)]
    position = make_position([int(point == 13) for point in range(1, 26)], waiting)
    names, children = BACKGAMMON.named_moves(position, BACKGAMMON.parse_roll("54"))
    if name is None:
        with pytest.raises(sparring.InputError, match="can hit in several ways"):
            find_move(position, children, text)
    else:
        assert names[find_move(position, children, text)] == name


@pytest.mark.parametrize("form", ["mat", "jsonl"])
@settings(max_examples=30)
@given(seed=st.integers(0, 2**32), plies=st.sampled_from([0, 1, 2, 41, 10_000, 10_000]))
def test_writing_and_then_reading_gives_the_same_games(form, seed, plies):
    skipped = seed % 3 * (form == "jsonl")
    records = random_records(BACKGAMMON, seed, skipped=skipped, plies=plies, games=2)
    if plies:
        records.players[1] = "Bo", "Ann"
    assert_same_games(parse(format_records(records, form)), records, "players")


@given(st.text("Game 12356/)(:*\n?baroff;", max_size=40))
def test_no_text_raises_anything(text):
    records = parse(CLEAN + text)
    assert len(records) or records.rejections


def test_real_matches_read_and_end_as_they_say(shared):
    files = sorted((shared / "backgammon/matches").iterdir())
    records = sparring.load_records("backgammon", files)
    assert (len(files), len(records), records.rejected) == (1420, 4008, 0)
    matches = [re.split(r"Game \d+\n", file.read_text()) for file in files]
    texts = [(head, game) for head, *games in matches for game in games]
    other_scores = []
    for (head, text), (heading, course) in zip(texts, each_game(records), strict=True):
        assert np.isnan(course.result) == bool(re.search(r"Drops|Losses|\?\?\?\?", text))
        ending = "resignation" if re.search(r"Losses|\?\?\?\?", text) else ""
        assert course.ending == ("dropped cube" if "Drops" in text else ending)
        indent, points = re.search(r"(.*)Wins (\d+)", text).groups()
        assert abs(course.awarded) == int(points)
        assert heading.players[course.awarded < 0] == ("first", "second")[len(indent) > 20]
        if not np.isnan(course.result):
            assert course.result * course.awarded > 0
            won = abs(course.result) * int([1, *re.findall(r"=> (\d+)", text)][-1])
            # One site caps a win at the length of the match.
            length = int(re.search(r"(\d+) point match", head)[1])
            if int(points) not in (won, min(won, length)):
                other_scores.append((won, int(points), "Doubles" in text))
    # Three undoubled gammons count singly, as under the Jacoby rule.
    assert other_scores == [(2, 1, False)] * 3


def through_gnubg(folder, name):
    """What GNU Backgammon says while importing the file, which it then exports as `again.mat`."""
    said = run_gnubg(folder, f"import mat {name}", "export match mat again.mat")
    usual = r"GNU Backgammon|Copyright|WARRANTY|free software|Match ID|display|[|+]|^\s*$"
    return [line for line in said.splitlines() if not re.search(usual, line)]


@needs_gnubg
def test_gnubg_imports_100_saved_games_without_a_warning(tmp_path):
    saved = tmp_path / "saved.mat"
    sparring.match("backgammon", "pubeval", "pubeval", games=100, epsilon=0.2, save=saved)
    assert through_gnubg(tmp_path, "saved.mat") == []
    records = sparring.load_records("backgammon", saved)
    assert len(records) == 100
    again = sparring.load_records("backgammon", tmp_path / "again.mat")
    assert_same_games(again, records, "players")
    # It does warn of a move that is wrong.
    saved.write_text(CLEAN.replace("13/8 8/6", "13/8 9/7"))
    (tmp_path / "again.mat").unlink()
    assert any("invalid move" in line.lower() for line in through_gnubg(tmp_path, "saved.mat"))


@needs_gnubg
def test_gnubg_takes_a_pending_roll(tmp_path):
    records = parse(CLEAN + "  5) 31:\n")
    sparring.save_records(records, tmp_path / "saved.mat")
    said = run_gnubg(tmp_path, "import mat saved.mat", "show board")
    assert "Rolled 31" in said and "invalid" not in said.lower()
