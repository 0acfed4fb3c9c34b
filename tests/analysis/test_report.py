"""The report of `analyse` says who won and who played better, and shows the moves."""

import base64
import re
from xml.etree import ElementTree

import pytest

import sparring
from sparring.analysis.sentences import result_in_words
from sparring.boards.marks import BETTER, PLAYED
from sparring.catalog.boards import board_for
from sparring.records.text import parse_records

MATCH = """ Game 1
 <Ann : 0                       Bo : 0
  1) 31: 24/23 24/21            66: 24/18(2) 13/7(2)
  2) 42: 8/4 6/4                 Doubles => 2
  3)  Drops                      Wins 1 point
 Game 2
 <Ann : 0                       Bo : 1
  1) 21: 24/21                  31: 8/5 6/5
"""


def boards(page):
    """Each picture's marks by colour, and the picture."""
    for encoded in re.findall(r"data:image/svg\+xml;base64,([^\"]+)", page):
        picture = ElementTree.fromstring(base64.b64decode(encoded))
        yield {g.get("stroke"): list(g) for g in picture.findall(".//{*}g[@stroke]")}, picture


def test_each_game_has_its_winner_its_better_player_and_a_board(backgammon, tmp_path):
    page = sparring.analyse(backgammon, parse_records(backgammon, MATCH), out=tmp_path)
    page = page.report.read_text()
    assert ">Bo won 1 game, and &lt;Ann won 0. Bo played better, and was luckier." in page
    assert "<p>Bo won 1 point: &lt;Ann dropped the cube. Bo played better" in page
    assert "<p>Unfinished. Bo played better" in page
    (marks, picture), *_, (_, last) = boards(page)
    assert len(marks[PLAYED]) == len(marks[BETTER]) == len(picture.findall(".//*[@class='die']"))
    assert len(marks[PLAYED]) == 2 and "Better: 8/5 6/5" in picture.itertext()
    assert "Played: 24/21" in last.itertext()  # a game without errors shows its largest loss


def test_a_placement_is_ringed_where_it_was_played(tmp_path):
    game = sparring.load_game("othello")
    analysis = sparring.analyse(game, parse_records(game, "d3c3b3d2e1d6d7e3f4"), out=tmp_path)
    assert analysis.conclusion.startswith("Black won by 64 points. Black played better.")
    (_, worst), (marks, _) = analysis.worst(1)[0], next(boards(analysis.report.read_text()))
    labels = {label.text: label for label in board_for(game).labels}
    for colour, (column, row) in ((PLAYED, worst.move), (BETTER, worst.better)):
        (ring,) = marks[colour]
        assert (float(ring.get("cx")), float(ring.get("cy"))) == (labels[column].x, labels[row].y)


@pytest.mark.parametrize(
    ("moves", "words"),
    [("a1 b1 a2 b2 c3 b3", "O won."), ("b2 a1 c3 a3 a2 c2 b1 b3 c1", "A draw.")],
)
def test_results_in_words(moves, words):
    game = sparring.load_game("tic-tac-toe")
    (analysed,) = sparring.analyse(game, parse_records(game, f"moves\n{moves}")).games
    assert result_in_words(analysed) == words
