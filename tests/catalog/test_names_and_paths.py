"""A name that is both built in and a path means the built-in one, and says so."""

from pathlib import Path

import pytest

import sparring

SMALL = {"model": "linear", "generations": 1, "rate_games": 2}
ADVICE = "'best' is taken to mean the built-in player, but is also a folder: for that, write ./best"


@pytest.fixture(autouse=True)
def own_best(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return sparring.train("othello", "hill-climb", out="best", **SMALL)


@pytest.mark.parametrize(
    "command",
    [
        "match othello NAME random --games 2",
        "moves othello --player NAME@2",
        "train othello hill-climb --model linear --generations 1 --opponent NAME --out OUT",
        "export NAME --out OUT.onnx --game othello",
    ],
)
def test_a_command_warns_once_and_the_advice_works(cli, command):
    ambiguous = cli(*command.replace("NAME", "best").split())
    assert ambiguous.err.count(f"Warning: {ADVICE}") == 1
    clear = cli(*command.replace("NAME", "./best").replace("OUT", "other").split())
    assert (clear.status, clear.err) == (0, "")


def test_a_number_of_plies_that_is_also_a_file(cli):
    Path("2").write_text("f5d6c3\n")
    assert "write ./2" in cli("match", "othello", "discs", "discs", "--openings", 2).err


@pytest.mark.filterwarnings("error::sparring.errors.SparringWarning")
def test_a_path_object_is_never_the_built_in_player(own_best):
    started = sparring.train("othello", "hill-climb", out="next", start=Path("best"), **SMALL)
    first = sparring.open_run(started.run).champion(sparring.load_game("othello"), 0)
    assert first.weights_sha256 == own_best.weights_sha256
    sparring.load_player("othello", Path("best@2"))


@pytest.mark.filterwarnings("error::sparring.errors.SparringWarning")
def test_a_sweep_keeps_the_dot_of_a_path():
    settings = '[settings]\ngenerations = 1\nstart = "./best"\nmodel = "linear"'
    Path("s.toml").write_text(f'game = "othello"\nmethod = "hill-climb"\n{settings}')
    assert len(sparring.sweep("s.toml", out="out", dry_run=True).runs) == 1
