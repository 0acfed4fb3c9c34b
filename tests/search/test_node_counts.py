"""A search's count of nodes tells whether a change altered it at all.

Change a number here only with a match that shows the new search to be no weaker.
"""

import pytest

import sparring

OPENING = "f5d6c3d3c4f4f6f3e6e7"
ENDING = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"


@pytest.mark.parametrize(
    ("game", "position", "dice", "player", "top", "nodes", "move", "value"),
    [
        ("othello", OPENING, None, "discs@6", None, 7887, "c2", -4),
        ("othello", OPENING, None, "discs@8", 1, 22_561, "c2", -4),
        ("othello", OPENING, None, "best@5", 1, 450, "c6", -0.031100),
        ("othello", OPENING, None, "best@3000n", 2, 3000, "d7", -0.029535),
        ("othello", ENDING, None, "discs@20", 3, 274_186, "g8", 18),
        ("othello", ENDING, None, "best@1000000n", 1, 58_447, "g8", 18),
        ("backgammon", None, 62, "pubeval@3", 1, 24_529, "13/5", 8.680837),
        ("backgammon", None, 62, "best@2", 2, 190, "24/18 13/11", 0.008601),
        ("tic-tac-toe", "X../.O./... X", None, "mcts:20000", None, 4337, "b3", 0),
        ("tic-tac-toe", "XO./.../... X", None, "mcts:20000", 1, 492, "a2", 1),
    ],
)
def test_a_search_is_unchanged(game, position, dice, player, top, nodes, move, value):
    found = sparring.moves(game, position, dice=dice, player=player, top=top)
    best = found.moves[0]
    assert (found.nodes, best.move, best.value) == (nodes, move, pytest.approx(value, abs=1e-5))
