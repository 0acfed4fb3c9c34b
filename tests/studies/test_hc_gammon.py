import json

import pytest
from support.intervals import assert_interval_over_seeds

from sparring.studies.jobs import run_jobs
from sparring.studies.recipes import hc_gammon
from sparring.studies.recipes.hc_gammon.experiment import Plan
from sparring.studies.recipes.hc_gammon.findings import _beside_the_paper, _change

TINY = Plan(
    seeds=2,
    generations=1000,
    unannealed_steps=(200, 1000),
    challenged_steps=(100, 1000),
    rating_games=100,
    landmark_games=4,
    challengers=20,
)


def test_the_study_writes_its_report_and_repeats_its_table(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(hc_gammon, "QUICK", TINY)
    command = ("reproduce", "hc-gammon", "--quick", "--out", tmp_path, "--json")
    result = cli(*command, "--workers", 2).json

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    figures = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert figures == {"figure-5a", "figure-5b", "schedules", "success-rate", "challengers"}
    assert page.count("<picture>") == len(figures)
    rated = {row["schedule"] for row in result["table"] if "PUBEVAL" in row["measure"]}
    assert rated == {"adaptive", "fixed", "none"}
    for row in result["table"]:
        assert_interval_over_seeds(row["interval"], row["by_seed"])
    assert json.loads((tmp_path / "table.json").read_text())["table"] == result["table"]
    assert cli(*command, "--workers", 1).json["table"] == result["table"]


def test_an_unknown_study_lists_the_valid_ones(cli, tmp_path):
    assert "hc-gammon" in cli("reproduce", "chess", "--out", tmp_path).refusal


def test_a_change_is_called_only_when_the_seeds_agree():
    assert _change([0.1, 0.2, 0.3], [0.2, 0.31, 0.39]).startswith("rises (+10.0 points")
    assert _change([0.2, 0.31, 0.39], [0.1, 0.2, 0.3]).startswith("falls")
    assert _change([0.1, 0.2, 0.3], [0.4, 0.1, 0.35]).startswith("shows no significant change")


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [((0.36, 0.44), "we agree"), ((0.0, 0.6), "differ too much"), ((0.25, 0.35), "we get less")],
)
def test_only_a_narrow_interval_around_the_papers_figure_agrees_with_it(interval, verdict):
    assert verdict in _beside_the_paper(100_000, interval)


def test_a_failing_job_stops_the_others():
    def endless(progress):
        while True:
            progress(0, 1, "")

    def failing(progress):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_jobs([endless, failing], 2, lambda *_: None)
