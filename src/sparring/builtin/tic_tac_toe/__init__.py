"""Tic-tac-toe, written as any user's game file is."""

from pathlib import Path

from sparring.games.domain import RulesFile


def create() -> RulesFile:
    return RulesFile(Path(__file__).with_name("rules.py"), version="1")
