"""An optional fast path for the random playouts of a tree search."""

from sparring.games.rules import Rules

ONLY_MOVE = 1 << 16
"""Larger than any roll, so that one integer can hold both a roll and a move's index."""


class PlayoutRules(Rules):
    """Rules whose `moves` can list every move and yet play only one.

    Given `roll + (n + 1) * ONLY_MOVE` in place of the roll, it returns how many moves it lists,
    repeats included. If move number n is among them, its result is the first of `children`; with
    none, the pass is. One kernel does both jobs, since a game file takes seconds to compile each.
    """
