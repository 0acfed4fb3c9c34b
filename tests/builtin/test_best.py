"""The shipped players, and backgammon's bear-off table."""

import functools
import itertools
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support import backgammon_reference as slow

import sparring
from sparring.builtin.backgammon.bear_off import bear_off_table, home_index
from sparring.builtin.backgammon.board import MOVER
from sparring.catalog.learners import find_learner

RECIPES = Path(__file__).parents[2] / "recipes"
BUILTIN = Path(sparring.__file__).parent / "builtin"
DICE = list(itertools.product(range(1, 7), repeat=2))
NOBODY = (15, *[0] * 25)


@functools.cache
def plays(side):
    return [[own for own, _ in slow.results(side, NOBODY, max(d), min(d))] for d in DICE]


@functools.cache
def mean_rolls(side):
    return 0 if side[0] == 15 else 1 + np.mean([min(map(mean_rolls, p)) for p in plays(side)])


@functools.cache
def perfect_equity(mover, waiting):
    """For the side to move, when both play to win and not merely to finish soon."""
    if waiting[0] == 15:
        return -1
    return np.mean([max(-perfect_equity(waiting, own) for own in p) for p in plays(mover)])


def test_the_table_equals_a_slow_recursion():
    needs, means = bear_off_table()
    assert len(means) == 54_264
    assert needs.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert needs @ np.arange(needs.shape[1]) == pytest.approx(means, abs=1e-4)
    for checkers in ({6: 1}, {6: 2, 1: 1}, {5: 1, 4: 1, 2: 2}, {1: 15}):
        position = slow.board(checkers, {1: 1})
        expected = mean_rolls(slow.sides(position)[0])
        assert means[home_index(position, MOVER)] == pytest.approx(expected)


@pytest.mark.bounds
def test_best_knows_the_odds_of_a_bear_off(backgammon):
    position = slow.board({6: 1, 4: 1, 2: 1}, {5: 1, 3: 1, 1: 1})
    children = backgammon.children(position, backgammon.parse_roll("21"))
    expected = [-perfect_equity(*slow.sides(child)) for child in children]
    values = sparring.load_player(backgammon, "best").values(position, children)
    assert values == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("other", "most"), [({6: 15}, 2), ({7: 1, 6: 3}, 1)])
def test_the_network_judges_when_a_gammon_is_possible_or_a_checker_is_not_home(
    backgammon, other, most
):
    position = slow.board({6: 3, 2: 2}, other)
    children = backgammon.children(position, 0)
    odds = np.exp(sparring.load_model("best", backgammon).outputs(children))
    expected = odds @ np.clip(backgammon.results, -1, most) / odds.sum(axis=1)
    values = sparring.load_player(backgammon, "best").values(position, children)
    assert values == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("dice", "move"), [(31, "8/5 6/5"), (42, "8/4 6/4"), (65, "24/13")])
def test_best_plays_the_known_openings(dice, move):
    assert sparring.moves("backgammon", dice=dice, player="best").moves[0].move == move


def test_best_beats_pubeval():
    # The standard error is 1 point, and `python -m benchmarks best` measures it in full.
    assert sparring.match("backgammon", "best", "pubeval", games=2000, workers=1).score > 0.63


def test_best_is_not_wiped_out_by_a_disc_counter():
    result = sparring.match("othello", "best", "discs@6", openings=5, games=200, workers=1)
    assert result.wins > 150


@pytest.mark.parametrize("game", ["backgammon", "othello"])
def test_shipped_models_come_from_self_play_and_can_be_trained_on(game, tmp_path):
    model = sparring.load_model("best", game)
    assert model.provenance["method"] == "td" and "/" not in str(model.provenance)
    options = {"games": 1, "rate_games": 2, "workers": 1}
    run = sparring.open_run(sparring.train(game, "td", out=tmp_path, start="best", **options).run)
    assert run.champion(model.game, 0).weights_sha256 == model.weights_sha256


@pytest.mark.parametrize("game", ["backgammon", "othello"])
def test_the_recipe_is_the_one_that_made_the_shipped_models(game):
    stages = tomllib.loads((RECIPES / f"{game}.toml").read_text())["stage"]
    shipping = {stage.pop("ship"): stage for stage in stages if "ship" in stage}
    shipped = BUILTIN / game / "players"
    assert set(shipping) == {file.name for file in shipped.glob("*.safetensors")}
    for file, stage in shipping.items():
        assert (shipped / file).stat().st_size < 10_000_000
        made, earlier = sparring.load_model(shipped / file).provenance, 0
        if picking := stage.pop("pick", None):
            earlier = (picking["champions"] - 1) * stage["sample_every"]
        assert 0 <= stage.pop("games") - made["steps"] <= earlier
        assert (stage.pop("method"), stage.pop("seed")) == (made["method"], made["seed"])
        del stage["out"]
        settings = find_learner(made["method"]).settings_class.checked(stage)
        asked = settings.model_dump(mode="json", exclude_unset=True)
        stored = settings.as_stored(made["settings"])
        assert asked == {name: stored[name] for name in asked}


def test_a_recipe_chains_its_stages_picks_a_champion_and_records_no_folder(tmp_path, monkeypatch):
    stage = '[[stage]]\nmethod = "td"\nrate_games = 2\nsample_every = 200\n'
    (tmp_path / "tiny.toml").write_text(
        f'game = "backgammon"\n{stage}out = "a"\ngames = 10\nhidden = 8\nencoding = "raw"\n'
        f'{stage}out = "b"\nstart = "a"\ngames = 2000\nship = "b.safetensors"\n'
        "pick = {champions = 11, games = 3, depth = 2}\n"
    )
    monkeypatch.syspath_prepend(RECIPES)
    retrain = runpy.run_path(str(RECIPES / "best.py"))["retrain"]
    (file,) = retrain(tmp_path / "tiny.toml", tmp_path / "out", workers=1)
    model = sparring.load_model(file)
    assert model.architecture.hidden == (8,) and model.provenance["steps"] > 1000
    assert model.provenance["settings"]["start"] == "a"
