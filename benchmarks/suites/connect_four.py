"""Random games of the Connect Four example, beside OpenSpiel's driven from Python."""

import random
from collections.abc import Iterator
from pathlib import Path

import pyspiel

import sparring
from benchmarks.timing import Row, compare

EXAMPLE = Path(__file__).parents[2] / "examples" / "connect_four.py"


def measure() -> Iterator[Row]:
    game, peer = sparring.load_game(EXAMPLE), pyspiel.load_game("connect_four")
    choose = random.Random(0).choice

    def ours() -> int:
        return sparring.match(game, "random", "random", games=150_000, workers=1).games

    def theirs(games: int = 15_000) -> int:
        for _ in range(games):
            state = peer.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choose(state.legal_actions()))
        return games

    yield compare("Connect Four from a game file, random moves", ours, "OpenSpiel", theirs)
