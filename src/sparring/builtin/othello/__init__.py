"""Othello on the 8×8 board. A game's points are the final disc difference."""

from sparring.builtin.othello.game import Othello as create

__all__ = ["create"]
