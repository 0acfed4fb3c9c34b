"""The search for tactical games: what it sees past its depth, and that its proofs are true."""

import dataclasses

import numpy as np
import pytest
from support.game_files import EXAMPLES
from support.search_reference import Thicket, minimax

import sparring
from sparring.games.encoding import Viewpoint
from sparring.games.random_play import random_turns
from sparring.models.architecture import make_architecture
from sparring.players.player import MAX_ESTIMATE
from sparring.search.mcts import Calibration, tree_agent
from sparring.search.player import SearchingPlayer
from sparring.search.selective import selective_agent
from sparring.search.tactics import find_tactics

MINICHESS = EXAMPLES / "minichess.py"
WORTH = {1: 0.1, 2: 0.3, 3: 0.3, 4: 0.5, 5: 0.9, 6: 0.0}


class Searching(SearchingPlayer):
    def __init__(self, game, agent, **changes):
        super().__init__("searching", game)
        self._agent = dataclasses.replace(agent, **changes)

    def compile_agent(self):
        return self._agent


@pytest.fixture(scope="module")
def material():
    """Counts the pieces of minichess."""
    game = sparring.load_game(MINICHESS)
    architecture = make_architecture("linear", game, {"encoding": "absolute"})
    steps = np.diff([0, *WORTH.values()])
    weights = np.append(np.tile([*steps, *-steps], 25), 0)
    return sparring.load_player(game, sparring.Model(game, architecture, weights))


@pytest.mark.bounds
@pytest.mark.parametrize("nodes", [5, 40, 100_000])
def test_whatever_it_proves_is_true(nodes):
    game = Thicket(dice=False)
    agent = selective_agent(game.guesser(Viewpoint.WAITING).agent.scorer, unit=4)
    player, after, proofs = Searching(game, agent, max_nodes=nodes), minimax(game), 0
    for key in range(1, 150):
        if game.outcome(position := game.parse_position(str(key))) is not None:
            continue
        children = game.children(position)
        for child, value in zip(children, player.values(position, children), strict=True):
            if abs(value) > MAX_ESTIMATE:
                proofs += 1
                assert np.sign(value) == np.sign(after(position, child))
    assert proofs > (200 if nodes > 40 else 20)


def test_at_one_ply_it_sees_the_recapture(material):
    game = material.game
    # The queen may take a pawn that a pawn guards, and the knight one that nothing does.
    board = np.zeros((5, 5), int)
    board[0, 4], board[1, 0], board[2, 1], board[2, 3] = -6, -1, -1, -1
    board[4, 0], board[4, 1], board[4, 4] = 6, 5, 2
    position = game.layout.position(board, 1)
    names, children = game.named_moves(position, 0)
    plain = dict(zip(names, material.values(position, children), strict=True))
    player = Searching(game, selective_agent(material.agent.scorer, depth=1))
    found = dict(zip(names, player.values(position, children), strict=True))
    assert plain["b1b3"] == pytest.approx(plain["e1d3"])
    # After the queen is lost, the knight still takes its pawn.
    assert found["b1b3"] == pytest.approx(plain["b1b3"] - WORTH[5] + WORTH[1], abs=1e-4)
    assert found["e1d3"] == pytest.approx(plain["e1d3"], abs=1e-4)


def test_it_looks_further_than_plain_alpha_beta_with_the_same_nodes(material):
    game, start = material.game, material.game.start()
    plain = sparring.load_player(game, material, depth=8).judge(start, game.children(start), 1)
    player = Searching(game, selective_agent(material.agent.scorer), max_nodes=plain.nodes)
    assert player.judge(start, game.children(start), 1).depth > 8


@pytest.mark.parametrize(
    ("file", "captures", "circles"),
    [("minichess.py", True, True), ("connect_four.py", False, False), ("pig.py", False, False)],
)
def test_random_games_show_which_games_are_tactical(file, captures, circles):
    assert find_tactics(sparring.load_game(EXAMPLES / file)) == (captures, circles)


@pytest.mark.bounds
def test_the_children_that_a_tree_keeps_change_nothing_in_its_search(material):
    game = material.game
    tree = tree_agent(game, material.agent.scorer, Calibration(moves=10, trust=1.0))
    row = len(game.start()) * game.rules.max_moves
    players = [Searching(game, tree, max_nodes=400, listed_bytes=n * row) for n in (0, 2, 9, 999)]
    for turn in list(random_turns(game, game.start(), 12, np.random.default_rng(0)))[:-1]:
        first, *others = (player.values(turn.position, turn.children) for player in players)
        assert all(np.array_equal(first, each) for each in others)
