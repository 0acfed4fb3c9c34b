"""Cubeless backgammon, with gammons and backgammons."""

from sparring.games.backgammon.game import Backgammon as create

__all__ = ["create"]
