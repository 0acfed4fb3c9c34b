import pytest

from sparring.studies.recipes import environments, reversibility
from sparring.studies.recipes.environments.findings import controlled
from sparring.studies.recipes.environments.plan import Environment, Plan


def test_each_profile_stands_beside_what_was_learnt_and_found(cli, tmp_path, monkeypatch):
    few = (
        Environment("plain", "tic-tac-toe"),
        Environment("noisy", "tic-tac-toe", {"epsilon": 0.3}, varies="plain"),
        Environment("cube", "cube"),
        Environment("grid", "cube:grid=8", varies="cube"),
    )
    monkeypatch.setattr(environments, "ENVIRONMENTS", few)
    monkeypatch.setattr(environments, "QUICK", Plan(2, 1500, 100, 10, 50))
    result = cli("reproduce", "environments", "--quick", "--out", tmp_path, "--json").json

    plain, noisy, cube, grid = result["table"]
    assert plain["stochasticity"] == 0 < noisy["stochasticity"]
    assert (plain["added_epsilon"], noisy["added_epsilon"]) == (0.1, 0)
    assert cube["continuity"] > grid["continuity"]
    assert cube["ergodicity"] is None
    assert (plain["against_base"], len(grid["against_base_by_seed"])) == (None, 2)
    assert "narrowing" not in noisy["found"] | cube["found"] | cube["cannot_tell"]
    assert "2 games that differ" in result["conclusion"]
    assert (tmp_path / "figures" / "environments.png").exists()


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [((0.55, 0.7), "stronger"), ((0.3, 0.45), "weaker"), ((0.45, 0.7), "not clearly different")],
)
def test_a_variant_is_called_better_only_when_the_seeds_agree(interval, verdict):
    row = {"environment": "noisy", "base": "plain", "against_base": sum(interval) / 2}
    assert f"'noisy' is {verdict}," in controlled([row | {"against_base_interval": interval}])


def test_each_seed_has_its_own_frozen_dice():
    frozen = environments.ENVIRONMENTS[1]
    for number in (0, 3):
        assert frozen.options_for(number) == {"epsilon": 0, "frozen_dice": number}


def test_the_reversibility_study_draws_the_papers_figures(cli, tmp_path, monkeypatch):
    plan = reversibility.Plan(1000, every=20, positions=12, playouts=20, games=200, rating=20)
    monkeypatch.setattr(reversibility, "QUICK", plan)
    result = cli("reproduce", "reversibility", "--quick", "--out", tmp_path, "--json").json

    contact, race = result["table"]
    assert (contact["name"], race["name"]) == ("contact", "race")
    assert contact["open_share"] > race["open_share"]
    assert contact["moves"][0]["share_of_games"] == 1
    assert f"{contact['open_share']:.1%}" in result["conclusion"]
    figures = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert figures == {"figure-7a", "figure-7b", "figure-8"}
