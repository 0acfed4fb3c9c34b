"""Files as Edax, NTest, GGS and Windows write them, and folders as people keep them."""

import shutil

import numpy as np
import pytest
from support.recorded_games import assert_same_games

import sparring
from sparring.errors import SparringWarning
from sparring.records import single_game, text
from sparring.records.text import format_records, parse_records

OTHELLO = sparring.load_game("othello")
START = "-" * 27 + "OX------XO" + "-" * 27
ENDING = "O--OOOOX-OOOOOOXOOXXOOOXOOXOOOXXOOOOOOXX---OOOOX----O--X--------"
NTEST = ENDING.replace("O", "w").replace("X", "b").replace("-", ".")
MAT = " Game 1\n Zoë : 0      Bob : 0\n  1) 31: 8/5 6/5      42: 8/4 6/4\n"


def parse(text):
    return parse_records(OTHELLO, text, "a.txt")


def test_boards_in_b_and_w_are_those_in_x_and_o():
    assert_same_games(parse(f"{NTEST} b"), parse(f"{ENDING} X"))
    assert_same_games(parse(f"{NTEST} b a2 b1"), parse(f"{ENDING} X;A2B1"))
    assert parse(f"{ENDING} X;A2B1C1").moves == 3


@pytest.mark.parametrize(("notes", "score"), [("; +38;", 38), (" -4", -4), ("; 0; % FFO 40", 0)])
@pytest.mark.parametrize(("side", "sign"), [("X", 1), ("O", -1)])
def test_a_lone_score_is_that_of_the_side_to_move(notes, score, side, sign):
    assert parse(f"{ENDING} {side}{notes}").theoretical.tolist() == [sign * score]


@pytest.mark.parametrize("where", ["{}\nf5", "f5\n{}", '{}\n[Event "?"]\nf5', "{}\n(;B[f5];)"])
@pytest.mark.parametrize(
    "line",
    [
        NTEST.replace(".", "e") + " b",
        NTEST.replace(".", "_").replace("b", "k") + " k",
        " ".join(ENDING.translate(str.maketrans("-XO", "012"))),
        "56 64 33 34 43 46 66 36 65 75",
        "Tiger f5d6c3",
        "XXXOOO--",
        "-XXXXXX---; B2:+0; A3:-6",
        "4HPwATDgc/ABMA",
    ],
)
def test_no_line_like_data_is_taken_for_a_heading(where, line):
    records = parse(where.format(line))
    assert (len(records), records.rejected) == (1, 1)


@pytest.mark.parametrize(
    "title",
    [
        "=" * 30 + " Round 2 " + "=" * 30,
        "-" * 12 + " Club games " + "-" * 12,
        "_" * 70,
        "Exported 2024-01-25 12:30:45 from https://www.example.com/games/list",
        "WorldOthelloChampionship2023",
        "第四十五回世界オセロ選手権大会の棋譜をここにまとめて記録したものです",
    ],
)
def test_a_title_is_passed_over(title):
    assert_same_games(parse(f"{title}\nf5d6\n{title}\nd3"), parse("f5d6\nd3"))


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ("; A2:+38; H8 +2", "h8 has a score, but is not a legal move"),
        ("; A2:+38; +2", "two scores that differ"),
        ("; A2 Z9", "cannot read 'z9'"),
        ("; +38; Lazard's problem", 'line 1: "lazard\'s problem" is not read'),
        (";A2B1; +38", "line 1: '+38' is not read"),
    ],
)
def test_no_part_of_a_line_is_dropped_without_a_word(notes, message):
    records = parse(f"{ENDING} X{notes}")
    (said,) = records.rejections + records.warnings
    assert message in str(said)


def test_a_repeated_date_does_not_split_a_game_but_a_repeated_event_does():
    tags = '[Event "?"]\n[Date "2026.??.??"]\n[Date "0.0.0"]\n[Black "?"]\n\n'
    records = parse(f"{tags}{tags}1. d3 e3")
    assert (records.lengths.tolist(), records.years.tolist()) == ([0, 2], [2026, 2026])


def test_ggf_gives_its_year_in_any_form_and_how_a_game_ended():
    dates = ("1000000000", "2001.09.09_01:46:40.MST", "20010909")
    records = parse("".join(f"(;GM[Othello]DT[{date}]RE[-64.000:r]B[f5];)" for date in dates))
    assert records.years.tolist() == [2001] * 3
    assert (set(records.endings), set(records.awarded)) == ({"resignation"}, {-64})


def test_a_ggf_game_without_its_brackets_is_not_lost_in_silence():
    assert parse("GM[Othello]B[f5]W[d6]\n(;GM[Othello]B[d3];)").rejected == 1


def test_a_file_that_is_not_utf_8_is_read_with_a_warning(cli, tmp_path):
    (file := tmp_path / "a.mat").write_text(MAT, encoding="cp1252")
    with pytest.warns(SparringWarning, match=r"a.mat, line 2: .* not UTF-8"):
        assert sparring.load_records("backgammon", file).moves == 2
    assert "not UTF-8" in cli("records", "backgammon", file, "--json").json["warnings"][0]
    file.write_text(MAT, encoding="utf-8-sig")
    assert cli("records", "backgammon", file, "--json").json["top_players"] == {"Zoë": 1, "Bob": 1}


@pytest.mark.parametrize(("content", "encoding"), [("f5–d6", "cp1252"), ("f5d6", "utf-16")])
def test_openings_and_league_files_name_a_wrong_encoding(cli, tmp_path, content, encoding):
    (openings := tmp_path / "a.txt").write_text(content, encoding=encoding)
    (player := tmp_path / "a.player").write_text("1 1 1 0 –1 0 1", encoding=encoding)
    assert "not UTF-8" in cli("match", "othello", "discs", "discs", "--openings", openings).refusal
    assert "not UTF-8" in cli("match", "othello", player, "discs").refusal


def test_what_a_folder_holds_besides_games_is_counted(cli, tmp_path):
    (tmp_path / "2023").mkdir()
    files = {"a.mat": MAT, "b.xg": "", "results.csv": "id,score\n1,2\n", ".DS_Store": ""}
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    outcome = cli("records", "backgammon", tmp_path, "--strict", "--json")
    assert (outcome.json["games"], outcome.json["skipped"]) == (1, 3)
    assert "skipped 3 files" in outcome.err and "Jellyfish .mat" in outcome.err
    summary = cli("records", "backgammon", tmp_path).out.splitlines()[0]
    assert summary == "1 game, 2 moves, 1 unfinished, 0 rejected, 3 files skipped"


def test_an_xg_file_is_told_how_to_become_a_mat(cli, tmp_path):
    (file := tmp_path / "match.XG").write_bytes(b"RGMH\0\1")
    for command in (
        ("records", "backgammon", file),
        ("records", "backgammon", tmp_path),
        ("match", "backgammon", "random", "random", "--openings", file),
    ):
        assert "Export to save it as a Jellyfish .mat file" in cli(*command).refusal


def test_wthor_names_may_be_in_wth_jou_and_wth_trn(shared, tmp_path):
    wthor = shared / "othello/wthor"
    for file in wthor.iterdir():
        if file.name == "WTH_1977.wtb" or file.suffix.upper() in (".JOU", ".TRN"):
            shutil.copy(file, tmp_path / file.name.replace("WTHOR", "WTH"))
    assert (tmp_path / "WTH.JOU").exists()
    found = sparring.load_records("othello", tmp_path)
    expected = sparring.load_records("othello", wthor / "WTH_1977.wtb")
    assert_same_games(found, expected, "players", "tournaments")
    assert found.players.all() and found.skipped == ()


def test_batches_and_blocks_make_no_difference(tmp_path, monkeypatch):
    """Games that are spread over lines, and faults, fall across both."""
    (file := tmp_path / "a.txt").write_text("f5d6c3\nz9\n1. d3 c3\n2. b3 d2\n\n" * 100)
    whole = sparring.load_records("othello", file)
    monkeypatch.setattr(single_game, "BATCH", 7)
    monkeypatch.setattr(text, "BLOCK", 50)
    parts = sparring.load_records("othello", file)
    assert parts.rejections == whole.rejections and parts.rejections[-1].game == 299
    assert format_records(parts, "transcript") == "f5d6c3\nd3c3b3d2\n" * 100
    np.testing.assert_array_equal(parts.numbers, [n for n in range(1, 301) if n % 3 != 2])


def test_a_long_file_is_not_read_before_it_is_needed(monkeypatch):
    monkeypatch.setattr(single_game, "BATCH", 200)
    blocks = iter(["f5d6\n" * 100] * 100)
    assert len(next(text.stream_text(OTHELLO, blocks, "a.txt"))) > 0
    assert len(list(blocks)) > 90


def test_a_file_of_nothing_but_faults_is_given_up(monkeypatch):
    monkeypatch.setattr(single_game, "BATCH", 200)
    monkeypatch.setattr(text, "MAX_FAULTS", 50)
    records = parse("z9\n" * 1000)
    assert records.rejected < 1000 and "read no further" in records.rejections[-1].reason
