import numpy as np
import pytest

import sparring
from sparring.api.knowledge import match_conditions
from sparring.measure.knowledge import crossing, equivalent_depth
from sparring.models.architecture import make_architecture

OTHELLO = sparring.load_game("othello")
SMALL = ("--yardstick-depth", 3, "--depth", 2, "--workers", 1)


def counting(sign):
    """A model that wants the most discs, or the fewest."""
    return sparring.Model(OTHELLO, make_architecture("linear", OTHELLO, {}), np.full(64, sign))


@pytest.mark.parametrize(
    ("scores", "depth"),
    [
        ([0.9, 0.7, 0.3], 1.5),
        ([0.9, 0.5, 0.1], 1),
        ([0.4, 0.3], 0),
        ([0.9, 0.8, 0.6], None),
        ([0.9, 0.48, 0.62, 0.35], 2.25),  # the zigzag counts as 0.55 twice
    ],
)
def test_the_crossing_is_read_from_a_line_that_never_rises(scores, depth):
    assert crossing(scores) == pytest.approx(depth)


def test_a_search_is_found_to_be_worth_its_own_depth():
    bench = match_conditions(OTHELLO, None, 4, seed=0, workers=1)
    searcher, discs = (sparring.load_player(OTHELLO, name) for name in ("discs@2", "discs"))
    found = equivalent_depth(bench, [searcher], discs, 8, key=0)
    assert found.depth == 2  # a player draws each pair with itself
    assert 1.7 < found.interval[0] < 2 < found.interval[1] < 2.5
    assert len(found.matches) == 5  # it stops after two clear defeats


def test_a_team_shares_the_pairs_of_a_match():
    bench = match_conditions(OTHELLO, None, 4, seed=0, workers=1)
    weak, strong = (sparring.load_player(OTHELLO, name) for name in ("discs", "heuristic@2"))
    alone, together = (bench.play(team, weak, key=0) for team in ([strong], [weak, strong]))
    assert together.games == 488
    assert together.score == pytest.approx((0.5 + alone.score) / 2, abs=0.02)


def test_the_command_reports_depth_time_and_figures(cli, tmp_path):
    sparring.save_model(counting(1), model := tmp_path / "$count$ <b>")
    result = cli("knowledge", "othello", model, "heuristic@1", *SMALL, "--json").json
    counter, heuristic = result["players"]
    assert counter["equivalent"]["depth"] == 1 and result["opponent"] == "discs@3"
    assert heuristic["equivalent"]["depth"] is None
    assert [step["depth"] for step in heuristic["search"]] == [1, 2]
    assert all(step["seconds_per_move"] > 0 for step in heuristic["search"])
    assert result["yardstick_search"][-1]["result"]["score"] == 0.5

    shown = cli("knowledge", "othello", model, "heuristic", *SMALL, "--out", tmp_path / "out").out
    assert "1.0 (" in shown and "over 3" in shown
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert page.count("<picture>") == 3 and "$count$ &lt;b&gt;" in page


def test_players_of_one_name_keep_their_own_rows():
    models = [counting(1), counting(-1)]
    result = sparring.knowledge(OTHELLO, models, yardstick_depth=1, depth=1, workers=1)
    most, fewest = result.to_rows()
    assert (most["player"], fewest["player"]) == ("model (1)", "model (2)")
    assert (most["equivalent_depth"], fewest["equivalent_depth"]) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("othello", "heuristic", "--yardstick", "random"), "must score positions"),
        (("othello", "random", "--seconds", 0), "above 0"),
        (("othello", "heuristic", "--yardstick", "discs@6"), "without a depth"),
        (("othello", "heuristic", "--depth", 0), "at least 1"),
        (("othello", "heuristic", "--yardstick-depth", 1000), "at most"),
        (("numbers", "random"), "positions"),
    ],
)
def test_what_cannot_be_measured_is_refused(cli, arguments, cause):
    assert cause in cli("knowledge", *arguments).refusal
