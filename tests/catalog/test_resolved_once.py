"""A public function resolves its game once, and hands the loaded game down."""

import sys

import pytest

import sparring

GAME = "tic-tac-toe"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sparring.train(GAME, "td", out=tmp_path_factory.mktemp("run"), games=20, workers=1).run


CALLS = {
    "td": lambda run, out: sparring.train(
        GAME, "td", out=out, games=10, start=run, teacher=run, benchmark=f"{run}@2", openings=1
    ),
    "hill-climb": lambda run, out: sparring.train(
        GAME, "hill-climb", out=out, generations=2, opponent=run
    ),
    "automatic": lambda run, out: sparring.train(GAME, out=out, minutes=0.005, workers=1).strength,
    "match": lambda run, out: sparring.match(GAME, run, "random", openings=1),
    "tournament": lambda run, out: sparring.tournament(GAME, [run, "random", "mcts:2"], games=2),
    "knowledge": lambda run, out: sparring.knowledge(GAME, [run], games=2, depth=1),
}


@pytest.mark.parametrize("name", CALLS)
def test_load_game_is_reached_once(name, run, tmp_path, monkeypatch):
    # All are imported first, or one would keep the stand-in for good.
    _ = sparring.train, sparring.match, sparring.tournament, sparring.knowledge
    load_game, reached = sparring.load_game, []

    def counting(game, **parameters):
        reached.append(game)
        return load_game(game, **parameters)

    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("sparring.") and vars(module).get("load_game") is load_game:
            monkeypatch.setattr(module, "load_game", counting)
    CALLS[name](run, tmp_path)
    assert reached == [GAME]
