"""TD with a teacher, who values the best moves of each turn."""

from pathlib import Path

import numpy as np
import pytest
from support.td_learner import last_games, learner
from support.td_reference import SlowTD

import sparring
from sparring.arena.workers import TeamSize
from sparring.players.player import WIN

UR = Path(__file__).parents[2] / "examples" / "ur.py"
QUIET = {"workers": 1, "rate_games": 2, "benchmark": "random"}
SMALL = {"hidden": 9, "encoding": "raw", "teacher": "best"}
LEVEL_WEIGHT, TD_WEIGHT, MOST_TURNS = 0.05, 0.015, 256


def taught_values(fast, position, moves):
    values = fast.task.helpers["teacher"].values(position, moves)
    proven = np.abs(values) > WIN / 2
    values = np.where(proven, values - WIN * np.sign(values), values)
    if fast.settings.predict == "wins":
        return np.tanh(np.where(proven, values / fast.settings.margin, values))
    return values


def best_move(player, position, roll):
    children = player.game.children(position, roll)
    return children[player.values(position, children).argmax()]


def lessons(fast, weights, row):
    """For each turn of a game: the mover's seat, the moves to compare, and the teacher's values."""
    game, settings, played = fast.task.game, fast.settings, fast.self_play.played.game(row)
    student = sparring.load_player(game, sparring.Model(game, fast.task.architecture, weights))
    rolls = [*played.rolls.tolist(), None]
    turns = zip(played.positions, rolls, rolls[1:], strict=False)
    for position, roll, next_roll in list(turns)[-MOST_TURNS:]:
        children, seat = game.children(position, roll), position[-1]
        scores = student.values(position, children)
        best = np.argsort(-scores)[: settings.compare]
        moves = children[best[scores[best] >= scores.max() - (settings.compare_within or np.inf)]]
        if len(moves) < 2 or any(game.outcome(move) is not None for move in moves):
            continue
        yield seat, moves, taught_values(fast, position, moves)
        if settings.compare_replies and next_roll is not None:
            replies = [best_move(student, move, next_roll) for move in moves]
            if all(game.outcome(reply) is None for reply in replies):
                pairs = zip(moves, replies, strict=True)
                values = [taught_values(fast, move, reply[None])[0] for move, reply in pairs]
                yield seat, replies, np.where(moves[:, -1] == seat, 1, -1) * values


def compare(slow, seat, moves, wanted):
    """The step of each weight, which descends the squared errors about their mean."""
    values, steps = [], []
    for move in moves:
        estimate, step = slow.estimate(move)
        own, sign = slow.turn(estimate, move), slow.turn(np.ones(1), move)[0] * (1 - 2 * seat)
        if slow.settings.predict == "outcomes":
            points = np.array(slow.architecture.outcomes)
            value, slope = own @ points, own * (points - own @ points)
        else:
            value, slope = own[0], 1 - own**2 * (slow.settings.predict == "wins")
        values.append(sign * value)
        steps.append(sign * step(slope))
    gaps = wanted - values
    return (gaps - (1 - LEVEL_WEIGHT) * gaps.mean()) @ steps


def assert_updates_equal_slow_ones(game, settings):
    fast = learner(game, batch=2, minibatch=1, epochs=2, learning_rate=0.002, **settings)
    state = fast.start()
    before = state["weights"].copy()
    slow = SlowTD(fast.task.game, fast.task.architecture, before, fast.settings)
    fast.advance(state, range(2))
    for epoch, row in np.ndindex(2, 2):
        steps = [slow.gather(compare(slow, *turn), 0.002) for turn in lessons(fast, before, row)]
        assert len(steps) > 10
        if not epoch:
            steps.append(slow.returns(last_games(fast)[row], 0.002, 0.7, TD_WEIGHT))
        slow.step(sum(steps), 0.002)
    change = slow.weights - before
    assert np.linalg.norm(state["weights"] - slow.weights) < 5e-3 * np.linalg.norm(change)


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("backgammon", {**SMALL, "compare_within": 0.05}),
        ("backgammon", {**SMALL, "compare_within": 0.05, "compare_replies": True}),
        (
            "othello",
            {"patterns": "pairs", "margin": 16, "teacher": "best", "compare_replies": True},
        ),
        ("othello", {"patterns": "pairs", "margin": 16, "teacher": "best@3", "compare": 3}),
        (
            "othello",
            {"model": "linear", "encoding": "absolute", "predict": "points", "teacher": "discs@2"},
        ),
    ],
)
def test_updates_equal_a_slow_implementation(game, settings):
    assert_updates_equal_slow_ones(game, settings)


def test_a_reply_may_be_an_extra_turn(tmp_path):
    teacher = sparring.train(UR, "td", out=tmp_path / "teacher", games=200, **QUIET).run
    settings = {"hidden": 9, "margin": 0.1, "teacher": str(teacher), "compare_replies": True}
    assert_updates_equal_slow_ones(UR, settings)


def test_a_blank_model_learns_from_a_teacher_far_sooner_than_alone(tmp_path):
    options = {"games": 200, "patterns": "fours", "margin": 16, **QUIET}
    alone = sparring.train("othello", "td", out=tmp_path / "a", **options).run
    taught = sparring.train("othello", "td", out=tmp_path / "b", teacher="best", **options).run
    result = sparring.match("othello", taught, alone, games=400, random_plies=8, workers=1)
    assert result.interval[0] > 0.6


def test_neither_workers_nor_stops_change_a_run(tmp_path, monkeypatch):
    monkeypatch.setattr(TeamSize, "choose", lambda team: max(team._jobs_and_seconds))
    options = {**QUIET, "teacher": "best", "batch": 8, "minibatch": 3, "epochs": 2, "hidden": 8}
    whole = sparring.train("backgammon", "td", out=tmp_path / "whole", games=20, **options)
    for games, workers in ((11, 3), (20, 2)):
        options |= {"games": games, "workers": workers}
        parts = sparring.train("backgammon", "td", out=tmp_path / "parts", **options)
    assert parts.weights_sha256 == whole.weights_sha256


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--teacher", "random"), "must score positions"),
        (("--teacher", "best@5ms"), "needs a depth"),
        (("--teacher", "best", "--predict", "wins"), "values points"),
        (("--teacher", "best", "--compare", 1), "compare should be"),
    ],
)
def test_a_teacher_that_cannot_serve_is_refused(cli, tmp_path, options, cause):
    assert cause in cli("train", "backgammon", "td", "--out", tmp_path / "run", *options).refusal
    assert not (tmp_path / "run").exists()


def test_its_options_are_idle_without_a_teacher(cli, tmp_path):
    outcome = cli("train", "tic-tac-toe", "td", "--epochs", 3, "--games", 1, "--out", tmp_path)
    assert outcome.err.startswith("Warning: epochs has no effect without a teacher")
