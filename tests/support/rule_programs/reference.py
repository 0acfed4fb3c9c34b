"""A program's text, run by plain CPython on plain arrays. Nothing of Sparring is used here."""

import warnings

import numpy as np

SHAPE = 3, 4
VALUES = range(-3, 29)
"""What a cell may hold. The first cell says which probe runs."""


class Reference:
    def __init__(self, text):
        self._code = compile(text, "<program>", "exec", dont_inherit=True)
        self.names = {"__name__": __name__}
        self._reset()

    def _reset(self):
        exec(self._code, self.names)
        self._constants = self._state()

    def _state(self):
        held = [value for name, value in self.names.items() if name.isupper()]
        held = [
            v.tolist() if type(v) is np.ndarray else getattr(v, "__dict__", v) or v for v in held
        ]
        try:
            return repr(held)
        except RecursionError:  # a Counter has been put into itself
            return None

    def call(self, function, board, *arguments):
        """The result, or else the exception. Compiled code must not answer where there is one."""
        try:
            with np.errstate(divide="raise"), warnings.catch_warnings(action="ignore"):
                result = function(board, *arguments)
        except Exception as error:
            result = error
        if self._state() != self._constants:
            self._reset()
            return RuntimeError("the rules change a constant")
        return result

    def outcome(self, board, player):
        return self.call(self.names["outcome"], read_only(board), player)

    def children(self, board, player):
        """The cells after each move, but for repeats."""
        found = []
        for move in self.names["moves"](board, player):
            after = board.copy()
            if isinstance(error := self.call(self.names["play"], after, player, move), Exception):
                return error
            if after.min() < VALUES[0] or after.max() > VALUES[-1]:
                return ValueError("a cell is out of range")
            found += [] if (cells := after.ravel().tolist()) in found else [cells]
        return found


def read_only(board):
    board = board.copy()
    board.flags.writeable = False
    return board


def turns(probe):
    """A dozen of `(board, player)` that run one probe. Small numbers make many cells equal."""
    random = np.random.default_rng(0)
    for number in range(12):
        low, high = [(0, 3), (-1, 4), (-3, 10)][number % 3]
        board = random.integers(low, high, SHAPE, np.int64)
        board[0, 0] = probe
        yield board, 1 - 2 * (number % 2)
