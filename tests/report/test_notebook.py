import base64
import dataclasses
import pickle
import re
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

import sparring
from sparring.report.document import Table
from sparring.tabular import html_table

MARKUP = "<script>alert(1)</script>"


def pieces(result):
    """The drawing, x and y of each piece on the board that `result` shows."""
    svg = base64.b64decode(re.search(r'base64,([^"]+)"', result._repr_html_())[1])
    placed = ElementTree.fromstring(svg).findall("{*}g[@transform]")
    spots = (map(float, re.findall(r"[\d.]+", group.get("transform"))) for group in placed)
    return [(group[0].get("href"), *spot) for group, spot in zip(placed, spots, strict=True)]


def test_a_match_is_one_row_with_its_interval_in_two_columns():
    result = sparring.match("othello", "heuristic", "random", games=20, workers=1)
    (row,) = result.to_frame().itertuples()
    assert (row.wins, row.score) == (result.wins, result.score)
    assert (row.interval_low, row.interval_high) == result.interval


def test_a_tournament_has_a_row_a_player_even_if_names_repeat():
    names = ["random", "heuristic", "random"]
    result = sparring.tournament("othello", names, games=10, workers=1)
    frame = result.to_frame()
    assert list(frame.player) == ["random (1)", "heuristic (2)", "random (3)"]
    assert tuple(frame.rating) == result.ratings
    assert frame.filter(like="against_").to_numpy().tolist() == list(map(list, result.scores))
    page = dataclasses.replace(result, players=(MARKUP, "b", "c"))._repr_html_()
    assert "<script" not in page and page.count("&lt;script&gt;") == 2


def test_runs_diagnoses_and_sweeps_have_a_row_for_each_entry(request):
    samples = request.config.rootpath / "tests/samples"
    run = sparring.open_run(samples / "run-v1")
    assert list(run.to_frame().step) == [0, 100]
    assert list(run.to_frame().games) == list(run.metrics["games"])
    diagnosis = sparring.diagnose_run(samples / "run-v1", workers=1)
    assert list(diagnosis.to_frame().name) == [finding.name for finding in diagnosis.findings]
    sweep = sparring.open_sweep(samples / "sweep-v1")
    assert list(sweep.to_frame().seed) == [one.seed for one in sweep.runs]


def test_a_study_shows_its_conclusion_and_table_as_text(tmp_path):
    table = [{"model": MARKUP, "wins": {"score": 0.25, "interval": [0.2, 0.3]}}]
    study = sparring.StudyResult("s", True, "a < b", table, Table((), ()), tmp_path, ())
    assert study.to_rows() == [
        {"model": MARKUP, "wins_score": 0.25, "wins_interval_low": 0.2, "wins_interval_high": 0.3}
    ]
    assert "<p>a &lt; b</p>" in study._repr_html_() and "<script" not in study._repr_html_()


def test_moves_show_the_board_and_still_pickle():
    result = sparring.moves("othello", "f5", player="discs")
    assert sorted(result.to_frame().move) == ["d6", "f4", "f6"]
    squares = {(shape, (x - 30) // 80, (y - 30) // 80) for shape, x, y in pieces(result)}
    black = {("#piece0", *square) for square in [(4, 3), (3, 4), (4, 4), (5, 4)]}
    assert squares == black | {("#piece1", 3, 3)}
    assert "White to move" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_backgammon_board_shows_checkers_in_play_and_borne_off():
    result = sparring.moves("backgammon", "XGID=aBC---------------------cA:0:0:1:21")
    shapes = Counter(shape for shape, _, _ in pieces(result))
    assert shapes == {"#piece0": 6, "#slab0": 9, "#piece1": 4, "#slab1": 11}


def test_a_game_that_draws_itself_is_laid_out_as_it_draws(request):
    position = "{0}/{0} X".format(",".join("6100000000000000"))
    result = sparring.moves(request.config.rootpath / "examples/ur.py", position, dice=2)
    (first, x, top), (second, same_x, bottom) = pieces(result)
    assert (first, second, x, bottom - top) == ("#piece0", "#piece1", same_x, 160)


def test_a_long_table_shows_its_ends():
    page = html_table([{"step": step} for step in range(1000)])
    assert "<td>29</td>" in page and "940 more" in page and "<td>999</td>" in page
    assert "<td>30</td>" not in page


def test_rows_need_no_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    result = sparring.moves("othello")
    assert len(result.to_rows()) == 4
    with pytest.raises(sparring.SparringError, match="pip install pandas"):
        result.to_frame()
