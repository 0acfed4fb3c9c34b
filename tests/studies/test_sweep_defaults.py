"""A sweep's settings, where a method's default depends on the game."""

import pytest
from support.game_files import EXAMPLES

import sparring
from sparring.catalog.tasks import begun_with
from sparring.learn.settings import EvolutionSettings


@pytest.fixture
def swept(tmp_path):
    def folders(settings, method="hill-climb", seeds=(1,), game="tic-tac-toe"):
        unit = "games" if method == "td" else "generations"
        (tmp_path / "sweep.toml").write_text(
            f"game = '{game}'\nmethod = '{method}'\nseeds = {list(seeds)}\nopponents = ['random']\n"
            f"[rating]\ngames = 2\n[settings]\n{unit} = 20\n{settings}\n"
        )
        runs = sparring.sweep(tmp_path / "sweep.toml", out=tmp_path / "out", workers=1).runs
        assert [run.error for run in runs] == [None] * len(runs)
        return [tmp_path / "out" / run.run for run in runs]

    return folders


def stored(folders, name):
    return [begun_with(folder)[name] for folder in folders]


def test_a_given_zero_is_not_taken_for_the_default(swept):
    folders = swept("random_opening = [0, 2]", "td", game=EXAMPLES / "connect_four.py")
    assert stored(folders, "random_opening") == [0, 2]


def test_turning_a_default_off_makes_a_new_run(swept):
    assert stored(swept("") + swept("epsilon = 0"), "epsilon") == [0.1, 0]


@pytest.mark.parametrize("settings", ["", "epsilon = 0"])
def test_a_sweep_goes_on_with_the_defaults_that_it_began_with(swept, monkeypatch, settings):
    with monkeypatch.context() as patch:
        patch.setattr(EvolutionSettings, "completed", sparring.Settings.completed)
        (first,) = swept(settings)
    folders = swept(settings, seeds=(2, 1))
    assert folders[1] == first
    assert stored(folders, "epsilon") == [0, 0]
