"""Small game files for tests to vary."""

from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = Path(__file__).parents[1] / "cases"
DRAFTS = Path(__file__).parents[1] / "drafts"

# Players fill a strip, and whoever holds more of its first three cells wins.
STRIP = """\
def start():
    return [0, 0, 0, 0]


def moves(board, player):
    return [cell for cell in range(4) if board[cell] == 0]


def play(board, player, cell):
    board[cell] = player


def outcome(board, player):
    if not board.all():
        return None
    return board[0] + board[1] + board[2]
"""

CONTEST = """\
WEIGHTS = 2
LUCK = 1


def contest(first, second, luck):
    which = int(luck[0] * WEIGHTS)
    return first[which] - second[which]
"""


def changed(text, *replacements):
    """`text` with each (old, new) replaced."""
    for old, new in replacements:
        assert old in text, old
        text = text.replace(old, new)
    return text


def in_play(code, top=""):
    """STRIP with `code` as the body of `play`."""
    return top + changed(STRIP, ("board[cell] = player", code.replace("\n", "\n    ")))


def course(game, seed):
    """Every child and outcome along one random game."""
    random, position, seen = np.random.default_rng(seed), game.start(), []
    while (points := game.outcome(position)) is None:
        children = game.children(position)
        seen.append(children.tolist())
        position = children[random.integers(len(children))]
    return seen, points


def write(folder, text, name="game.py"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
