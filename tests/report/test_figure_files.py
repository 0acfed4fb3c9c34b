"""Each figure is also saved as SVG, with its numbers as CSV."""

import csv
from xml.etree import ElementTree

import pytest

from sparring.errors import InputError
from sparring.report.document import Plot, Report, Section, write_report
from sparring.report.plots import draw_band, draw_level, new_figure


def write(folder, top):
    figure, (axes,) = new_figure("games", "score")
    draw_band(axes, [1, 2], [0.25, top], [0.125, 0.5], [0.5, 1], "=a$b$")
    draw_level(axes, 0.5)
    axes.barh([7], [3])
    write_report(Report("", "", [Section("", [Plot("curve", figure, "")])]), folder, "report")
    return folder / "figures" / "curve.csv"


def test_the_table_holds_what_is_drawn_and_names_stay_text(tmp_path):
    table = write(tmp_path, 0.75)
    rows = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    points = {
        kind: [(float(row["x"]), float(row["y"])) for row in rows if row["kind"] == kind]
        for kind in ("line", "band", "bar")
    }
    assert (points["line"], points["bar"]) == ([(1, 0.25), (2, 0.75)], [(3, 7)])
    assert set(points["band"]) == {(1, 0.125), (1, 0.5), (2, 0.5), (2, 1)}
    assert rows[0]["series"] == "'=a$b$"
    assert "games" in "".join(ElementTree.parse(table.with_suffix(".svg")).getroot().itertext())


def test_a_report_replaces_its_own_table_but_not_an_edited_one(tmp_path):
    write(tmp_path, 0.75)
    table = write(tmp_path, 0.625)
    assert "0.625" in table.read_text()
    table.write_text("mine")
    with pytest.raises(InputError, match=r"curve-2\.csv"):
        write(tmp_path, 0.75)
    assert table.read_text() == "mine"
