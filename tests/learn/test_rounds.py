"""Self-play that runs ahead of learning, and the SGD that threads share."""

import itertools

import numpy as np
import pytest
from support.td_learner import last_games, learner
from support.td_reference import SlowTD, ntuple

import sparring
from sparring.arena.trajectory import new_trajectories
from sparring.learn.self_play.rounds import Rounds
from sparring.learn.split_sgd import part_bounds

QUIET = {"rate_games": 2, "benchmark": "random"}


def test_rounds_grow_with_experience_up_to_the_lag():
    rounds, batches = Rounds(batch=3, lag=31), np.arange(2000)
    games = [rounds.games(number) for number in range(300)]
    assert games[0] == range(3) and len(games[-1]) == 30
    for number, (before, after) in enumerate(itertools.pairwise(games)):
        assert before.stop == after.start and len(before) <= len(after) <= max(3, after.start / 32)
        assert (rounds.number_of(np.array(before) // 3) == number).all()
    rows, numbers = rounds.first_row(batches), rounds.number_of(batches)
    for number in range(200):  # two rounds are kept at once
        kept = rows[(numbers == number) | (numbers == number + 1)]
        assert len(set(kept)) == len(kept) and kept.max() + 3 <= 60


@pytest.mark.bounds
@pytest.mark.parametrize("settings", [{"model": "mlp"}, {"model": "linear"}, {"model": "ntuple"}])
def test_a_round_is_played_by_the_weights_that_the_last_but_one_left(settings):
    fast = learner("tic-tac-toe", batch=2, lag=6, workers=2, learning_rate=0.2, **settings)
    game, state, rounds = fast.task.game, fast.start(), fast.self_play.rounds
    late = int(rounds.number_of(200))
    fast.advance(state, range(rounds.games(late - 1).start))
    model = sparring.Model(game, fast.task.architecture, state["weights"].copy())
    fast.advance(state, range(rounds.games(late - 1).start, rounds.games(late).stop))
    assert not np.allclose(state["weights"], model.weights, atol=1e-3)
    player, row = sparring.load_player(game, model), rounds.first_row(rounds.first_batch(late))
    for position, chosen, _ in itertools.chain(*last_games(fast, slice(row, row + 6))):
        children = game.children(position)
        values = dict(zip(map(bytes, children), player.values(position, children), strict=True))
        assert values[bytes(chosen)] == pytest.approx(max(values.values()), abs=1e-5)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("td", {"replay": 500}),
        ("td", {"model": "ntuple", "optimizer": "split-sgd"}),
        ("alphazero", {"hidden": 8, "simulations": 4}),
    ],
)
def test_neither_workers_nor_stops_within_a_round_change_a_run(method, settings, tmp_path):
    options = {**QUIET, "batch": 3, "lag": 20, **settings}
    whole = sparring.train("tic-tac-toe", method, out=tmp_path / "a", games=900, **options)
    for games, workers in ((301, 1), (606, 5), (607, 2), (900, 3)):
        parts = sparring.train(
            "tic-tac-toe", method, out=tmp_path / "b", games=games, workers=workers, **options
        )
    assert parts.weights_sha256 == whole.weights_sha256


class SlowSplit(SlowTD):
    """Notes each step on frozen weights, and then lets each part of the tables follow the notes."""

    def estimate(self, position):
        self.position = position
        return super().estimate(position)

    def gather(self, change, rate):
        self.notes.append((self.position, change))
        return 0

    def learn(self, games, rate, trace_decay):
        self.notes, frozen, tuples = [], self.weights.copy(), self.architecture
        super().learn(games, rate, trace_decay)
        tables = np.repeat(range(len(tuples.patterns)), list(map(len, tuples.placements)))
        table_of = np.repeat(range(len(tuples.patterns)), tuples.table_sizes)
        for first, last in itertools.pairwise(part_bounds(tuples)):
            own = np.isin(np.tile(table_of, len(tuples.phases)), tables[first:last])
            for position, change in self.notes:
                (output,), step = ntuple(tuples, frozen, position)
                counts = step(len(tables)) * own
                moved = counts @ (self.weights - frozen) * len(tables) / (last - first)
                removed = np.tanh(output + moved) - np.tanh(output)
                self.weights += rate * own * (change - step(removed)) / np.maximum(counts, 1)


@pytest.mark.bounds
def test_split_sgd_equals_a_slow_implementation():
    settings = {"patterns": "pairs", "phases": 2, "optimizer": "split-sgd", "learning_rate": 0.1}
    fast = learner("othello", batch=2, **settings)
    before = (state := fast.start())["weights"].copy()
    slow = SlowSplit(fast.task.game, fast.task.architecture, before, fast.settings)
    fast.advance(state, range(2))
    slow.learn(last_games(fast), 0.1, 0.7)
    # The kernel's tanh is an approximation.
    gap, change = state["weights"] - slow.weights, slow.weights - before
    assert np.linalg.norm(gap) < 0.03 * np.linalg.norm(change)


def test_split_sgd_does_not_learn_one_position_many_times_over():
    settings = {"model": "ntuple", "optimizer": "split-sgd", "learning_rate": 0.3, "epsilon": 0}
    fast = learner("tic-tac-toe", batch=500, **settings)
    fast.advance(state := fast.start(), range(5000))
    model = sparring.Model(fast.task.game, fast.task.architecture, state["weights"])
    assert abs(model.predict(fast.task.game.start()[None])) < 2  # not the sum of 500 steps


def test_games_are_the_same_after_packing():
    fast = learner("othello", batch=5, epsilon=0.3)
    fast.advance(fast.start(), range(5))
    played, sent = fast.self_play.played, last_games(fast, slice(1, 4))
    packed = played.packed(slice(1, 4))
    assert len(packed["positions"]) == played.plies[1:4].sum() + 3
    fast.self_play.played = new_trajectories(4, fast.task.game.rules, preferred=True)
    fast.self_play.played.unpack(packed, slice(0, 3))
    for before, after in zip(sent, last_games(fast, slice(0, 3)), strict=True):
        assert np.array_equal(before, after)
