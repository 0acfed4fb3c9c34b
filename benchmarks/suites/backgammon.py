"""Backgammon play beside OpenSpiel and bgsage, and the cost of a run and of starting up."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import bgsage  # noqa: F401 (it puts bgbot_cpp on the path)
import pyspiel

import sparring
from benchmarks.commands import run_command
from benchmarks.timing import Row, Work, compare, rates


def _open_spiel(games: int = 100) -> int:
    game, chance = pyspiel.load_game("backgammon"), random.Random(0)
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            # Rolls are drawn evenly too, which flatters OpenSpiel: doubles shorten a game.
            state.apply_action(chance.choice(state.legal_actions()))
    return games


def _bgsage(games: int = 500) -> int:
    import bgbot_cpp

    bgbot_cpp.play_games_pubeval(games, n_threads=1)
    return games


def _self_play(player: str | Path, games: int, workers: int = 1) -> Work:
    game = sparring.load_game("backgammon")
    a, b = sparring.load_player(game, player), sparring.load_player(game, player)
    return lambda: sparring.match(game, a, b, games=games, workers=workers).games


def measure() -> Iterator[Row]:
    starts = [
        run_command("match", "backgammon", "pubeval", "random", "--games=2") for _ in range(6)
    ]
    yield Row(
        "warm `sparring match` of 2 games",
        statistics.median(cost.seconds for cost in starts[1:]),
        "s",
    )
    with tempfile.TemporaryDirectory() as folder:
        run, train = Path(folder, "run"), ("train", "backgammon", "hill-climb", "--workers=1")
        run_command(*train, "--generations=1", f"--out={folder}/warm-up")
        cost = run_command(*train, f"--out={run}")
        yield Row("hill-climbing, 100,000 generations", cost.seconds, "s")
        yield Row("hill-climbing, peak memory", cost.megabytes, "MB")
        network = _self_play(run, 6000)
        yield compare("that 197-20-1 against itself", network, "OpenSpiel, random", _open_spiel)
        one, two = rates(*(_self_play(run, 12_000, n) for n in (1, 2)), clock=time.perf_counter)
        yield Row("the same on two workers", two, "games/s", "one worker", one)
    yield compare("PUBEVAL against itself", _self_play("pubeval", 15_000), "bgsage", _bgsage)
