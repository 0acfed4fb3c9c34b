from collections import Counter

import numpy as np
import pytest

import sparring
from sparring.models.kinds.genome import Genome
from sparring.studies.recipes import meta_game
from sparring.studies.recipes.meta_game.equilibria import collusion_limit, equilibria, payoff
from sparring.studies.recipes.meta_game.experiment import Plan, SettingRuns
from sparring.studies.recipes.meta_game.findings import compare
from sparring.studies.recipes.meta_game.game import BOTH, Case, Regions, X, Y, par_range, trait


def test_payoffs_worked_out_by_hand():
    assert payoff(Case.FIXED, 0, (X, X, X, X)) == pytest.approx(1 + 0.3)
    assert payoff(Case.FIXED, 0, (BOTH, BOTH, X, X)) == pytest.approx(0.7 + 0.7)
    assert payoff(Case.FIXED, 0.5, (X, BOTH, X, X)) == pytest.approx(0.7 * (1.3 + 2) / 2)
    assert payoff(Case.ONE_CHOOSES, 0, (Y, BOTH, X, X)) == pytest.approx(1.3 * 0.7 * 0.9)
    # B keeps both rounds in X, where it is the better.
    assert payoff(Case.BOTH_CHOOSE, 0, (Y, BOTH, X, X)) == pytest.approx(1.3 * (0.7 - 1))
    assert payoff(Case.COIN, 0, (Y, Y, X, X)) == pytest.approx(0)


@pytest.mark.parametrize("case", Case)
def test_the_compiled_game_pays_what_the_table_says(case):
    game, (low, high) = Regions(case, 0.4), par_range(case)
    a, b = (BOTH, X, Y, BOTH), (Y, Y, X, X)
    models = [sparring.Model(game, Genome(4), np.array(genome)) for genome in (a, b)]
    as_a, as_b = payoff(case, 0.4, a[:2] + b[2:]), payoff(case, 0.4, b[:2] + a[2:])
    expected = 0.5 + (as_a - as_b) / (high - low) / 2
    assert sparring.match(game, *models, games=100_000).score == pytest.approx(expected, abs=0.006)


def test_a_trait_turns_back_at_each_end():
    assert [trait(gene) for gene in (-0.5, 0, 1, 2, 2.5, 4)] == [0.5, X, BOTH, Y, 1.5, X]


def test_the_equilibria_follow_the_papers_three_figures():
    def kinds(case):
        return {found.strategies: found.kind for found in equilibria(case, 0)}

    broad = {(BOTH,) * 4: "broad"}
    pacts = {(X, X, BOTH, BOTH): "collusive", (Y, Y, BOTH, BOTH): "collusive"}
    assert kinds(Case.FIXED) == broad | pacts
    assert kinds(Case.ONE_CHOOSES) == broad
    assert kinds(Case.BOTH_CHOOSE).items() >= (broad | {(X,) * 4: "collusive"}).items()
    assert [collusion_limit(case) for case in list(Case)[:3]] == [0.29, None, 0.29]


def test_a_change_is_called_only_when_it_is_significant():
    def cells(collusive):
        return [
            SettingRuns(Case.FIXED, "cma", 0, Counter(collusive=collusive, broad=50 - collusive))
        ]

    assert compare(cells(30), cells(5)) == "falls (60% to 10% with cma)"
    assert compare(cells(5), cells(30)).startswith("rises")
    assert compare(cells(5), cells(0)).startswith("does not clearly change")


def test_real_runs_collude_when_both_choose_until_crossing_stops_them(cli, tmp_path, monkeypatch):
    plan = Plan(8, (0.0, 0.4), {"hill-climb": 40_000, "coevolve": 2})
    monkeypatch.setattr(meta_game, "QUICK", plan)
    table = cli("reproduce", "meta-game", "--quick", "--out", tmp_path, "--json").json["table"]

    assert len(table) == 16
    climbs = {(r["case"], r["crossing"]): r for r in table if r["method"] == "hill-climb"}
    assert climbs["both choose", 0]["collusive"] >= 3
    assert climbs["both choose", 0.4]["collusive"] == 0
    assert climbs["one side chooses", 0]["collusive"] == 0
    assert "Every pure equilibrium" in (tmp_path / "report.html").read_text(encoding="utf-8")
