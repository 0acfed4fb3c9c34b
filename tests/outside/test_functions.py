import dataclasses

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from support.othello_play import random_game

import sparring
from sparring.models.architecture import make_architecture


def twins(game, encoding):
    """A compiled model, and a function that gives the same whole numbers."""
    architecture = make_architecture("linear", game, {"encoding": encoding})
    weights = 30 * np.random.default_rng(0).integers(-3, 4, architecture.n_weights)
    return sparring.Model(game, architecture, weights), lambda inputs: np.round(inputs @ weights)


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("name", "encoding", "depth"),
    [("othello", "raw", 1), ("othello", "absolute", 3), ("backgammon", "raw", 1)],
)
def test_a_function_plays_as_the_same_model_compiled(name, encoding, depth):
    game = sparring.load_game(name)
    model, function = twins(game, encoding)
    players = (
        sparring.load_player(game, model, depth=depth),
        sparring.load_player(game, function, depth=depth, encoding=encoding),
    )
    # Double twos give more moves than one batch holds.
    start, dice = game.format_position(game.start()), {"backgammon": "22"}.get(name)
    compiled, called = (sparring.moves(game, start, dice=dice, player=p) for p in players)
    assert {m.move: m.value for m in called.moves} == pytest.approx(
        {m.move: m.value for m in compiled.moves}, abs=1e-3
    )
    if name == "othello":
        compiled, called = (sparring.match(game, p, "random", games=10, workers=2) for p in players)
        assert called == dataclasses.replace(compiled, cpu_seconds=called.cpu_seconds)


def test_a_function_is_given_the_encodings_inputs():
    game, seen = sparring.load_game("othello"), []
    player = sparring.load_player(game, lambda x: seen.append(x) or x[:, :1], encoding="features")
    position = random_game(game, 0)[30]
    player.values(position, children := game.children(position))
    assert seen[0].dtype == np.float32
    assert np.array_equal(seen[0], game.encoding("features").inputs(children))


def test_a_scikit_learn_model_enters_a_tournament():
    inputs = np.random.default_rng(0).normal(size=(200, 64))
    corners = Ridge().fit(inputs, inputs[:, [0, 7, 56, 63]].sum(axis=1))
    result = sparring.tournament("othello", [corners.predict, "random"], games=100, workers=1)
    assert result.players == ("Ridge", "random")
    assert result.intervals[0][0] > 0
    with pytest.raises(sparring.InputError, match="predict"):
        sparring.match("othello", corners, "random")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda inputs: inputs, r"one score for each of 4 positions, not shape \(4, 64\)"),
        (lambda inputs: None, "not None"),
        (lambda inputs: ["a"] * len(inputs), "could not convert"),
        (lambda inputs: inputs[:, 0] * np.nan, "NaN or infinite"),
        (lambda inputs: inputs.sum(axis=1) * 1e12, "over 5e.08: scale it"),
        (lambda inputs: inputs[:, 99], r"shape \(4, 64\): IndexError"),
    ],
)
def test_a_faulty_function_is_reported_with_the_position(function, cause):
    with pytest.raises(sparring.PlayerError, match=f"{cause}.*\nPosition: -{{27}}OX"):
        sparring.match("othello", function, "random", workers=1)


def test_a_late_failure_keeps_its_cause_and_the_games():
    calls = iter(range(200))
    with pytest.raises(sparring.PlayerError) as failure:
        sparring.match("othello", lambda inputs: inputs[:, 0] + next(calls), "random", workers=1)
    assert isinstance(failure.value.__cause__, StopIteration)
    assert failure.value.result.games == 6


def test_only_functions_take_an_encoding_and_only_board_games_take_functions():
    with pytest.raises(sparring.InputError, match="only a function"):
        sparring.load_player("othello", "discs", encoding="raw")
    with pytest.raises(sparring.InputError, match="no positions"):
        sparring.load_player("numbers", len)
