"""Games written as a Python programmer first would run unedited."""

import random
import warnings

import numpy as np
import pyspiel
import pytest
from support.game_files import DRAFTS, EXAMPLES

import sparring
from sparring.errors import SparringWarning
from sparring.games.random_play import random_turns

pytestmark = pytest.mark.filterwarnings("error::sparring.errors.SparringWarning")


def hex_cells(state):
    marks = dict.fromkeys("xyzX", 1) | dict.fromkeys("opqO", -1)
    return [marks.get(mark, 0) for mark in str(state).split()]


def checkers_cells(state):
    marks = {"o": 1, "8": 2, "+": -1, "*": -2, ".": 0}
    return [marks[mark] for row in str(state).splitlines()[:8] for mark in row[1:]]


def kalah_cells(state):
    pits = [int(count) for count in state.observation_tensor(0)[:14]]
    return pits[1:] + pits[:1]


def whole_turns(state, joins_steps):
    """The states after each move. In OpenSpiel's checkers each jump is an action of its own."""
    for action in state.legal_actions():
        child = state.child(action)
        if joins_steps and child.current_player() == state.current_player():
            yield from whole_turns(child, joins_steps)
        else:
            yield child


TWINS = {
    "hex": ("hex(board_size=7)", hex_cells),
    "checkers": ("checkers", checkers_cells),
    "kalah": ("mancala", kalah_cells),
}


@pytest.mark.parametrize("name", TWINS)
def test_an_example_compiles_and_has_the_moves_of_openspiel(name):
    game, (twin, cells_of) = sparring.load_game(EXAMPLES / f"{name}.py"), TWINS[name]
    assert game.obstacle is None
    choose, size, results = random.Random(0).choice, game.layout.n_cells, []
    for _ in range(60):
        state, position = pyspiel.load_game(twin).new_initial_state(), game.start()
        while not state.is_terminal():
            assert position[-1] == state.current_player()
            ours = {tuple(child[:size].tolist()): child for child in game.children(position)}
            theirs = {tuple(cells_of(s)): s for s in whole_turns(state, name == "checkers")}
            assert ours.keys() == theirs.keys()
            cells = choose(list(ours))
            position, state = ours[cells], theirs[cells]
        # OpenSpiel's checkers is also drawn after 40 moves without a capture.
        if name != "checkers" or state.returns()[0]:
            results.append(state.returns()[0])
            assert np.sign(game.outcome(position)) == state.returns()[position[-1]]
    assert {-1, 1} <= set(results)


@pytest.mark.parametrize("name", TWINS)
def test_an_example_is_its_first_draft(shared, name):
    draft, example = (folder / f"{name}.py" for folder in (shared / "games", EXAMPLES))
    assert sparring.load_game(example).version == sparring.load_game(draft).version


@pytest.mark.parametrize("name", ["atari_go", "dots_and_boxes", "morris", "pentago"])
def test_a_draft_compiles_and_plays_as_its_python_does(name):
    assert sparring.check(DRAFTS / f"{name}.py", games=2, workers=1).obstacle is None


def test_a_draft_that_cannot_be_compiled_plays_as_python():
    with warnings.catch_warnings(action="ignore", category=SparringWarning):
        result = sparring.check(DRAFTS / "shut_the_box.py", games=1, workers=1)
    assert "`try`" in result.obstacle
    assert result.mean_plies > 10


def test_every_shared_draft_compiles_and_agrees_with_its_python(shared):
    for path in sorted((shared / "games").glob("*.py")):
        game = sparring.load_game(path)
        for turn in random_turns(game, game.start(), 60, np.random.default_rng(0)):
            game.comparison(turn.position)
        assert game.comparison.native.repeats == 0, path
