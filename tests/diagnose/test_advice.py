import itertools
import re
import shlex

import pytest

import sparring
from sparring import plugins
from sparring.catalog.learners import find_learner
from sparring.diagnose.advice import PLATEAU, Remedy, Situation, remedies, typed
from sparring.diagnose.commands import Commands
from sparring.diagnose.detectors import DETECTORS

# Settings that bring out the remedies which the defaults do not.
VARIATIONS = [
    {},
    {"blend": 1, "gate": "majority", "paired": False, "schedule": "none", "pairs": 9},
    {"pairing": "champion", "populations": 2, "model": "linear"},
    {"opponent": "random", "epsilon": 0.4, "learning_rate": "0:0.003,2000:1.5e-05"},
]


@pytest.mark.parametrize("method", plugins.names_in("sparring.learn.methods"))
def test_advice_names_only_options_that_the_method_takes(cli, method):
    kind = find_learner(method).settings_class
    options = set(re.findall(r"--[\w-]+", cli("train", "othello", method, "--help").out))
    named = set()
    for variation, finding, has_luck in itertools.product(
        VARIATIONS, [*DETECTORS, PLATEAU], (0, 1)
    ):
        own = {name: value for name, value in variation.items() if name in kind.model_fields}
        settings = kind.checked(own).model_dump(mode="json")
        extras = {"defaults": {"learning_rate": "0.01"}, "larger": {"hidden": (99,)}}
        for remedy in remedies(finding, Situation(settings, 5000, has_luck=has_luck, **extras)):
            assert kind.checked(settings | remedy.settings) != kind.checked(settings)
            named |= set(re.findall(r"--[\w-]+", typed(remedy.settings)))
    assert "--epsilon" in named and named <= options


def first(finding, settings, **facts):
    return typed(remedies(finding, Situation(settings, 5000, **facts))[0].settings)


@pytest.mark.parametrize(
    ("finding", "rate", "advised"),
    [
        ("rate-too-high", "1", 0.003),
        ("rate-too-high", "0.003", 0.001),
        ("rate-too-low", "3e-07", 0.003),
        ("rate-too-low", "0:0.003,9:0.001", 0.009),
    ],
)
def test_a_wild_rate_goes_straight_to_the_usual_one(finding, rate, advised):
    words = first(finding, {"learning_rate": rate}, defaults={"learning_rate": "0:0.003,9:0"})
    assert words == f"--learning-rate 0:{advised},5000:{advised / 20:.3g}"


def test_more_games_are_not_advised_where_they_would_repeat():
    settings = {"pairs": 2, "epsilon": 0.0}
    assert first("drift", settings) == "--pairs 4"
    assert first("drift", settings, has_luck=False) == "--epsilon 0.1"


def test_a_contest_is_not_told_to_move_at_random():
    assert first("draws", {"epsilon": 0.0, "sigma": 0.05}, has_moves=False) == "--sigma 0.15"


@pytest.mark.parametrize(
    ("change", "varied"), [({"random_plies": 2}, (0.1, 2)), ({"epsilon": 0}, (0, 0))]
)
def test_an_advised_command_changes_only_what_was_advised(tmp_path, cli, change, varied):
    sparring.train("tic-tac-toe", "hill-climb", out=tmp_path / "run", generations=5, rate_games=2)
    run = sparring.open_run(tmp_path / "run")
    commands = Commands(
        run, "tic-tac-toe", False, Situation(run.settings, 5, defaults=run.settings)
    )
    assert cli(*shlex.split(commands.with_remedy(Remedy(change, "")))[1:]).status == 0
    settings = sparring.open_run(tmp_path / "run-next").settings
    assert (settings["epsilon"], settings["random_plies"]) == varied
