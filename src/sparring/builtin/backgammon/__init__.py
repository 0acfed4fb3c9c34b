"""Cubeless backgammon, with gammons and backgammons."""

from sparring.builtin.backgammon.game import Backgammon as create

__all__ = ["create"]
