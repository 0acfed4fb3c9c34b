"""The solver of Othello endings gives just what the general search does, and the known scores."""

import re

import numpy as np
import pytest

import sparring
from sparring.builtin.othello.endings import OthelloSearch
from sparring.search.alpha_beta import alpha_beta_agent

GAME = sparring.load_game("othello")


def endings(count, empties, seed):
    """From lopsided games too, in which passes and early ends are common."""
    rng, greedy = np.random.default_rng(seed), sparring.load_player(GAME, "discs")
    while count:
        position, grabs = GAME.start(), rng.integers(2)
        while len(children := GAME.children(position)):
            if GAME.format_position(position).count("-") == empties:
                count -= 1
                yield position, children
                break
            is_grabbing = grabs and position[-1] == 0
            choice = (
                greedy.choose(position, 0, children, 0)
                if is_grabbing
                else rng.integers(len(children))
            )
            position = children[choice]


@pytest.mark.parametrize(
    ("name", "empties", "count"),
    [("discs", 3, 60), ("discs", 8, 150), ("best", 11, 40), ("best", 13, 6)],
)
def test_values_and_plies_equal_those_of_the_general_search(name, empties, count):
    solver, general = (sparring.load_player(GAME, f"{name}@{empties + 8}") for _ in range(2))
    general.agent = alpha_beta_agent(general.new_scorer(), general.depth, general.depth)
    assert isinstance(solver.agent, OthelloSearch)
    for position, children in endings(count, empties, seed=empties):
        found, expected = (player.judge(position, children) for player in (solver, general))
        np.testing.assert_equal([found.values, found.plies], [expected.values, expected.plies])
        assert found.exact.all()
        assert solver.judge(position, children, top=1).ranking() == expected.ranking()[:1]


def test_a_budget_turns_to_the_solver_and_is_never_overrun():
    roomy, tight = (sparring.load_player(GAME, f"best@{nodes}n") for nodes in (400_000, 3000))
    for position, children in endings(4, 13, seed=1):
        solved, cut = (player.judge(position, children, top=1) for player in (roomy, tight))
        assert solved.exact[solved.ranking()[0]] and solved.nodes < 100_000
        assert cut.nodes <= 3000


def test_ffo_40_gets_its_exact_score(shared):
    line = (shared / "othello/formats/fforum-40-59.obf").read_text().splitlines()[0]
    (best,) = sparring.moves(GAME, line, player="best@60", top=1).moves
    move, score = re.search(r"(\w\d):([-+]?\d+)", line).groups()
    assert (best.move, best.value, best.exact) == (move.lower(), int(score), True)
