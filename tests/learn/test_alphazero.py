"""AlphaZero: its search's findings, its targets, and its runs."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax

import sparring
from sparring.arena.workers import TeamSize
from sparring.catalog.tasks import plan_task
from sparring.games.past import line_of
from sparring.kernel.memory import with_scratch
from sparring.learn.methods.alphazero import AlphaZero

UR = Path(__file__).parents[2] / "examples" / "ur.py"
QUIET = {"workers": 1, "rate_games": 2, "benchmark": "random"}


def learner(game, **settings):
    game = sparring.load_game(game)
    task, chosen, _ = plan_task(game, AlphaZero, settings, 3, 1)
    weights = np.random.default_rng(0).normal(0, 0.2, task.architecture.n_weights)
    start = sparring.Model(game, task.architecture, weights)
    return AlphaZero(dataclasses.replace(task, start=start), chosen)


def slow_objective(model, played, decay):
    """The log-likelihood of the first game's targets: results under tanh, and searched policies."""
    game, total, one = model.game, 0.0, played.game(0)
    target = np.sign(one.points)  # for seat 0
    for ply in reversed(range(len(one.rolls))):
        position, found = one.positions[ply], played.findings[ply].astype(float)
        children, mover = game.children(position, int(one.rolls[ply])), 1 - 2 * int(position[-1])
        if len(children) > 1:
            is_own = not played.was_random[0, ply] or np.array_equal(
                played.preferred[0, ply], one.positions[ply + 1]
            )
            target = mover * found[0] + decay * is_own * (target - mover * found[0])
            signs = np.where(children[:, -1] == position[-1], -1, 1)
            logits = signs * model.outputs(children)[:, 1].astype(float)
            total += found[1 : 1 + len(children)] @ log_softmax(logits)
        value = float(model.outputs(position[None])[0, 0])
        total += -mover * target * value - np.log(np.cosh(value))
    return total


@pytest.mark.bounds
@pytest.mark.parametrize("game", ["tic-tac-toe", f"{UR}:pieces=2"])
def test_the_gradient_is_the_slope_of_the_targets_likelihood(game):
    fast = learner(game, batch=1, hidden=8, activation="tanh", learning_rate=0, epsilon=0.3)
    fast.advance(state := fast.start(), range(1))
    trainer, work, played = fast._trainer, fast.self_play.work, fast.self_play.played
    for step in range(work.targets.steps):
        with_scratch(work.targets.learn, work.targets, trainer, 0, played, 0, step, 1.0, 0.7)
    gradient = trainer.gradients[0, trainer.model.places]
    direction = gradient * np.random.default_rng(1).random(len(gradient))
    direction /= np.linalg.norm(direction)
    up, down = (
        slow_objective(
            dataclasses.replace(fast.task.start, weights=state["weights"] + step * direction),
            played,
            0.7,
        )
        for step in (0.005, -0.005)
    )
    assert gradient @ direction == pytest.approx((up - down) / 0.01, rel=0.01)


@pytest.mark.bounds
def test_even_an_untrained_search_prefers_the_win_and_the_block():
    fast = learner("tic-tac-toe", simulations=32)
    game, agent = fast.task.game, fast.self_play.copies[0].player
    for text, move, value in (("XX./OO./... X", "c3", 1), ("XX./.O./... O", "c3", None)):
        position, findings = game.parse_position(text), np.zeros(10, np.float32)
        names, children = game.named_moves(position)
        line = line_of(position[None])
        choice = with_scratch(
            agent.choose_and_report, agent, game.rules, line, position, children, 0, findings
        )
        assert names[choice] == move and findings[1 + choice] > 0.9
        assert findings[1:].sum() == pytest.approx(1)
        assert value is None or findings[0] == pytest.approx(value, abs=0.05)


def test_neither_workers_nor_stops_change_a_run(tmp_path, monkeypatch):
    monkeypatch.setattr(TeamSize, "choose", lambda team: max(team._jobs_and_seconds))
    whole = sparring.train("tic-tac-toe", "alphazero", out=tmp_path / "a", games=100, **QUIET)
    for games, workers in ((40, 3), (100, 2)):
        options = QUIET | {"workers": workers}
        parts = sparring.train(
            "tic-tac-toe", "alphazero", out=tmp_path / "b", games=games, **options
        )
    assert parts.weights_sha256 == whole.weights_sha256


def test_with_its_search_it_hardly_ever_loses_at_tic_tac_toe(tmp_path):
    sparring.train("tic-tac-toe", "alphazero", out=tmp_path, games=10_000, **QUIET)
    guided, plain = (
        sparring.match("tic-tac-toe", player, "perfect", games=2000, seed=1).losses
        for player in (f"{tmp_path}@mcts:100", "mcts:100")
    )
    assert guided <= 10 < plain / 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--model", "ntuple"), "cannot have a policy"),
        (("--simulations", 1), "simulations"),
        (("--start", "best"), "has none"),
    ],
)
def test_bad_settings_are_refused(cli, tmp_path, options, cause):
    assert cause in cli("train", "othello", "alphazero", "--out", tmp_path, *options).refusal
