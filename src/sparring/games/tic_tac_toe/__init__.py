"""Tic-tac-toe, written as any user's game file is."""

from pathlib import Path

from sparring.games.interface.authored.load import load_file
from sparring.games.interface.domain import Domain


def create() -> Domain:
    game = load_file(Path(__file__).with_name("rules.py"), {}, name="tic-tac-toe")
    game.version = "1"  # so that tidying the file does not orphan stored models
    return game
