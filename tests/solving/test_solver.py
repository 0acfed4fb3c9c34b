"""Both methods of the solver, against a plain search of hundreds of small random games."""

import dataclasses
import functools
import math

import numpy as np
import pytest
from support.game_files import EXAMPLES, write

import sparring
from sparring.games.past import ending_at, line_of
from sparring.models.architecture import make_architecture
from sparring.solving import solver
from sparring.solving.graph import Graph
from sparring.solving.keys import new_packing
from sparring.solving.searching import Bounds, Claim, Searches

# The board holds the number of a game, and a place in it. The places form a random graph, with
# cycles, passes, extra turns and several results.
MAZE = """\
PARAMETERS = ["MAX_PLIES"]
MAX_PLIES = 12
VALUES = range(100)
PLACES = 14

def lot(board, place, salt):
    mixed = (board[0] * 100 + board[1]) * 7919 + place * 104729 + salt * 1299709
    for _ in range(3):
        mixed = (mixed * mixed + 12345 + salt) % 1000003
    return mixed

def start():
    return [0, 17, 0]

def moves(board, player, roll=0):
    return list(range((lot(board, board[2], roll + 70 + 5 * player) % 7 + 1) // 2))

def play(board, player, move, roll=0):
    choice = lot(board, board[2], 10 + 4 * roll + move + 20 * (player + 1))
    board[2] = choice % PLACES
    return player if choice // PLACES % 5 == 0 else -player

def outcome(board, player):
    if board[2] < PLACES - 3:
        return None
    points = lot(board, board[2], 99) % 7 - 3
    return points if board[1] % 2 else (points > 0) * 1 - (points < 0) * 1
"""
PLAIN = MAZE.replace(", roll=0", "").replace("roll", "0")
DICE = MAZE.replace("move, roll=0", "roll, move").replace("roll=0", "roll")
DICE += "\ndef dice(board, player):\n    return [0.25, 0, 0.75] if board[2] % 2 else [1.0]\n"
TEXTS = {"plain": PLAIN, "dice": DICE, "twice": "REPEATS = 2\n" + PLAIN}
TEXTS["thrice"] = "REPEATS = 3\n" + PLAIN


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    @functools.cache
    def loaded(kind, plies):
        return sparring.load_game(
            write(tmp_path_factory.mktemp(kind), TEXTS[kind]), max_plies=plies
        )

    return loaded


class PlainSolver:
    """Every line of play, with its whole past where the rules count repetitions."""

    def __init__(self, game):
        self.game, self.value = game, functools.cache(self.value)
        self.turn = functools.cache(self.turn)

    def turn(self, row):
        position = np.frombuffer(row, np.int8).copy()
        if (points := self.game.outcome(position)) is not None:
            return points, []
        chances = enumerate(self.game.chances(position))
        return None, [(p, [*map(bytes, self.game.children(position, n))]) for n, p in chances if p]

    def after(self, row, child, left, past):
        past = tuple(sorted([*past, row])) if self.game.rules.repeats else ()
        return self.value(child, left - 1, past) * (1 if child[-1] == row[-1] else -1)

    def value(self, row, left, past):
        points, rolls = self.turn(row)
        if points is not None:
            return points
        if not left or past.count(row) + 1 == self.game.rules.repeats:
            return 0
        return sum(p * max(self.after(row, c, left, past) for c in cs) for p, cs in rolls)


def cases(game, numbers=range(100)):
    """An unfinished position of each of these games, with the random play that led to it."""
    random = np.random.default_rng(0)
    for number in numbers:
        line = [game.parse_position(f"{number // 100},{number % 100},0 X")]
        for _ in range(random.integers(6)):
            roll = random.choice(len(chances := game.chances(line[-1])), p=chances)
            child = random.choice(game.children(line[-1], int(roll)))
            if ending_at(game.rules, line, child) is None:
                line.append(child)
        yield line[:-1], line[-1]


def expected_moves(plain, past, position):
    left, row = plain.game.rules.max_plies - len(past), bytes(position)
    before = tuple(map(bytes, past))
    return [[plain.after(row, c, left, before) for c in cs] for _, cs in plain.turn(row)[1]]


KINDS = [("plain", 60), ("plain", 7), ("dice", 60), ("dice", 7), ("twice", 10), ("thrice", 9)]


@pytest.mark.bounds
@pytest.mark.parametrize(("kind", "plies"), KINDS)
def test_the_graph_agrees_with_a_plain_search(load, kind, plies):
    game, values, cycles = load(kind, plies), set(), 0
    plain = PlainSolver(game)
    for past, position in cases(game):
        attempt = solver.Attempt(game, position, line_of(np.array([*past, position])))
        list(attempt.spells())
        for found, expected in zip(
            attempt.moves.values(), expected_moves(plain, past, position), strict=True
        ):
            assert [move.least for move in found] == pytest.approx(expected, abs=1e-8)
        assert attempt.is_complete and attempt.value.is_exact
        values.add(attempt.value.least)
        cycles += attempt.has_cycles
    assert len(values) >= 5 and cycles > 20


@pytest.mark.bounds
@pytest.mark.parametrize(("kind", "plies"), [each for each in KINDS if each[0] != "dice"])
def test_search_agrees_too_with_a_tiny_table_short_spells_and_any_guide(load, kind, plies):
    game, random = load(kind, min(plies, 12)), np.random.default_rng(1)
    plain, linear = PlainSolver(game), make_architecture("linear", game, {})
    guide = sparring.Model(game, linear, random.normal(size=linear.n_weights)).new_scorer()
    for number, (past, position) in enumerate(cases(game)):
        drawn = solver.drawing_part(game, line_of(np.array([*past, position])))
        searches = Searches(game.rules, solver.packing_for(game), drawn, memory=4000)
        searches.guide = guide if number % 3 == 0 else None
        left = game.rules.max_plies - len(past)
        claim = Claim(position, left, int(position[-1]), Bounds())
        expected = max(expected_moves(plain, past, position)[0])
        while not claim.bounds.is_exact:
            searches.pursue(claim, bool(random.integers(2)), nodes=20, seconds=10)
            assert claim.bounds.least <= expected <= claim.bounds.most
        if expected:
            before = tuple(map(bytes, past)) * bool(game.rules.repeats)
            assert plain.value(bytes(position), claim.bounds.plies, before) == expected


@pytest.mark.bounds
@pytest.mark.parametrize(("kind", "plies"), [KINDS[1], KINDS[3], KINDS[5]])
def test_perfect_picks_a_best_move_in_the_light_of_the_past(load, kind, plies):
    game = load(kind, plies)
    plain, perfect = PlainSolver(game), sparring.load_player(game, "perfect")
    # Its graph holds game 17 alone, so the others are solved as they are met.
    for key, (past, position) in enumerate([*cases(game, [17] * 30), *cases(game, range(20))]):
        expected, children = expected_moves(plain, past, position)[0], game.children(position)
        judged = perfect.judge(position, children, past=past)
        assert [*map(judged.points, range(len(children)))] == pytest.approx(expected, abs=1e-6)
        choice = perfect.choose(position, 0, children, key, past)
        assert expected[choice] == pytest.approx(max(expected), abs=1e-8)


@pytest.mark.bounds
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 0), (-1, 2), (-9, 6), (0, 16), (-128, 127)])
def test_a_key_gives_back_its_position(low, high):
    rows = np.random.default_rng(0).integers(low, high + 1, (3000, 72)).astype(np.int8)
    rows[:, -1] = np.arange(len(rows)) % 2
    rules = dataclasses.replace(sparring.load_game("tic-tac-toe").rules, start=rows[0])
    graph = Graph(rules, new_packing(72, low, high), rows, solver.NO_LINE, 1 << 20)
    assert np.array_equal(graph.positions(graph.roots), rows)


def test_with_dice_and_repetitions_nothing_is_claimed(tmp_path):
    game = sparring.load_game(write(tmp_path, (EXAMPLES / "pig.py").read_text() + "REPEATS = 3\n"))
    result = sparring.solve(game)
    assert (result.solved, result.value) == (False, None)
    assert "depends on its past" in result.conclusion


def test_a_value_that_is_still_moving_has_true_bounds(load):
    game = load("dice", 60)
    graph = solver.whole_graph(game)
    final, backward = solver.Backward(graph, 60).advance().values, solver.Backward(graph, 60)
    while not backward.advance(-math.inf).is_done:
        assert np.abs(backward.values - final).max() <= backward.error
    assert backward.sweeps > 10
