"""A game that ended off the board keeps that ending, and its winner, when it is written again."""

import re

import numpy as np
import pytest
from support.gnubg_files import needs_gnubg, run_gnubg
from support.recorded_games import assert_same_games

import sparring
from sparring.records.text import format_records, parse_records, text_formats

BACKGAMMON, OTHELLO = sparring.load_game("backgammon"), sparring.load_game("othello")
KEPT = ("endings", "awarded", "doubles", "pending_rolls", "players")
HEAD = "(;FF[4]GM[6]PW[Ann]PB[Bo]RE[{}];B[65aggl];W[31hefe]"
CUBED = {
    # The rest of the game; then its ending, the first seat's points, and its doubles.
    ("B+1", ";B[double];W[drop]"): ("dropped cube", 1, (2,)),
    ("W+2", ";B[double];W[take];B[21lnab];W[double];B[drop]"): ("dropped cube", -2, (2, 3)),
    ("W+2", ";B[double];W[double];B[drop]"): ("dropped cube", -2, (2, 2)),
    ("B+8R", ";B[double];W[double];B[take];B[21lnab]"): ("resignation", 8, (2, 2)),
    ("W+4R", ";B[double];W[take];B[21]"): ("resignation", -4, (2,)),
    ("W+1R", ";B[double]"): ("resignation", -1, ()),
    ("B+1", ""): ("stopped", 1, ()),
    ("W+1", ";B[21lnab];W[double];B[drop]"): ("dropped cube", -1, (3,)),
}


def cubed_games():
    return parse_records(BACKGAMMON, "".join(f"{HEAD.format(won)}{rest})" for won, rest in CUBED))


def assert_kept_by_every_format(records, *names):
    for form in text_formats(records.game):
        again = parse_records(records.game, format_records(records, form))
        assert_same_games(again, records, *names)


def scores_in_gnubg(folder, files):
    """All that it says; and for each file the final score, and each game's winner and points."""
    commands = ["set confirm new off", "set confirm save off", "set jacoby off"]
    for number, file in enumerate(files):
        commands += [f"import mat {file}", "show score", f"save match {number}.sgf"]
    said = run_gnubg(folder, *commands)
    totals = re.findall(r"The score \(after .*?\) is: (\w+ \d+), (\w+ \d+)", said)
    scores = []
    for number, total in zip(range(len(files)), totals, strict=True):
        text = (folder / f"{number}.sgf").read_text()
        names = dict(re.findall(r"P([WB])\[(\w+)\]", text))
        games = [(names[colour], int(n)) for colour, n in re.findall(r"RE\[(\w)\+(\d+)", text)]
        scores.append((sorted(total), games))
    return said, scores


def assert_no_complaint(said):
    assert not re.search("(?i)warning|unrecognised|doesn't follow", said), said


def test_the_cube_and_each_kind_of_ending_are_kept():
    records = cubed_games()
    found = zip(records.endings, records.awarded, records.doubles, strict=True)
    assert list(found) == list(CUBED.values())
    assert_kept_by_every_format(records, *KEPT)


def test_long_names_do_not_hide_who_won_a_short_game():
    records = cubed_games()
    records.players[:] = "B" * 31, "A" * 31
    assert_kept_by_every_format(records, *KEPT)


def test_an_ending_without_its_points_or_its_doubles_is_kept():
    records = cubed_games()
    records.doubles.fill(())
    records.awarded[records.endings != "stopped"] = np.nan
    assert_kept_by_every_format(records, "endings", "awarded")


@needs_gnubg
def test_gnubg_counts_the_cube_as_the_record_does(tmp_path):
    sparring.save_records(cubed_games(), tmp_path / "a.mat")
    said, ((total, games),) = scores_in_gnubg(tmp_path, ["a.mat"])
    assert_no_complaint(said)
    assert games == [
        ("Bo" if points > 0 else "Ann", abs(points)) for _, points, _ in CUBED.values()
    ]
    assert total == ["Ann 10", "Bo 10"]


def test_all_the_real_games_keep_their_endings(shared):
    records = sparring.load_records("backgammon", shared / "backgammon/matches")
    assert (len(records), np.count_nonzero(records.endings)) == (4008, 2032)
    assert_kept_by_every_format(records, *KEPT)


@needs_gnubg
def test_gnubg_gives_twenty_real_matches_the_same_score_once_written_again(shared, tmp_path):
    files = sorted((shared / "backgammon/matches").iterdir())[::71]
    for file in files:
        sparring.save_records(sparring.load_records("backgammon", file), tmp_path / file.name)
    said, scores = scores_in_gnubg(tmp_path, [file.name for file in files])
    assert_no_complaint(said)
    assert scores == scores_in_gnubg(tmp_path, files)[1]
    assert len(scores) == 20 and sum(len(games) for _, games in scores) > 40


@pytest.mark.parametrize(
    ("text", "ending", "awarded"),
    [
        ("(;GM[Othello]RE[-64.000:r]B[f5]W[d6];)", "resignation", -64),
        ("(;GM[Othello]RE[+64.000:t]B[f5]W[d6];)", "stopped", 64),
        ("(;GM[Othello]RE[+3.000]B[f5]W[d6];)", "stopped", 3),
        ("(;GM[Othello]RE[0.000:s]B[f5]W[d6];)", "stopped", 0),
        ("(;GM[2]RE[W+Resign];B[f5];W[d6])", "resignation", -64),
        ('[Result "20-44"]\n1. f5 d6 20-44', "stopped", -24),
        ('[Result "0-1"]\n[Termination "Bo won by resignation"]\n1. f5 d6', "resignation", -1),
        ('[Result "?"]\n1. f5 d6 1/2-1/2', "stopped", 0),
        ('[Result "*"]\n1. f5 d6 *', "", np.nan),
        ("f5d6 33-31", "stopped", 2),
        ("f5d6\nc3d3 64-0 # White resigned", "resignation", 64),
        (f"{'-' * 27}OX------XO{'-' * 27} O 0-64", "stopped", -64),
        ("f5d6 +2", "", np.nan),  # an evaluation
    ],
)
def test_othello_keeps_a_recorded_result(text, ending, awarded):
    records = parse_records(OTHELLO, text)
    np.testing.assert_equal((list(records.endings), list(records.awarded)), ([ending], [awarded]))
    assert_kept_by_every_format(records, "endings", "awarded")


def test_so_do_the_games_of_wthor_that_stop_early(shared):
    records = sparring.load_records("othello", shared / "othello/wthor", years="-1990")
    stopped = records.where(~records.finished)
    assert len(stopped) > 10 and set(stopped.endings) == {"stopped"}
    assert not records.endings[records.finished].any()
    assert_kept_by_every_format(stopped, "endings", "awarded")
