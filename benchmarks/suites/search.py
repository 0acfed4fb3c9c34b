"""Tree search beside OpenSpiel's `MCTSBot`, and what the other searches cost."""

from collections.abc import Iterator

import pyspiel

import sparring
from benchmarks.solved import EXAMPLE
from benchmarks.timing import Row, Work, compare, rates
from benchmarks.twins import against_bot, new_bot

PEER, SIMULATIONS, GAMES = "OpenSpiel", 1000, 200
_MIDDLE_GAME = "f5d6c3d3c4f4f6f3e6e7d7g6d8c5c6c7c8f7"


def _simulations(game: str, rounds: int) -> Work:
    """Searches from the opening position, where neither side can stop early for a proof."""
    player = sparring.load_player(game, f"mcts:{SIMULATIONS}")
    start = player.game.start()
    children = player.game.children(start)
    return lambda: sum(player.judge(start, children).nodes for _ in range(rounds))


def _their_simulations(name: str, rounds: int) -> Work:
    twin = pyspiel.load_game(name)
    bot, start = new_bot(twin, SIMULATIONS, 0), twin.new_initial_state()
    return lambda: sum(bot.mcts_search(start).explore_count for _ in range(rounds))


def _nodes(player: str) -> Work:
    loaded = sparring.load_player("othello", player)
    return lambda: sparring.moves(loaded.game, _MIDDLE_GAME, player=loaded, top=1).nodes or 0


def measure() -> Iterator[Row]:
    for label, game, rounds, twin, their_rounds in (
        ("the Connect Four file", str(EXAMPLE), 100, "connect_four", 25),
        ("Othello", "othello", 60, "othello", 2),
    ):
        ours, theirs = _simulations(game, rounds), _their_simulations(twin, their_rounds)
        yield compare(f"mcts:{SIMULATIONS} in {label}", ours, PEER, theirs, "playouts/s")
    result = against_bot(EXAMPLE, f"mcts:{SIMULATIONS}", GAMES, SIMULATIONS)
    low, high = result.interval
    name = f"{GAMES} games against MCTSBot ({low:.0%} to {high:.0%})"
    yield Row(name, 100 * result.score, "%")
    for player in ("discs@12", "best@8", "best@50000n"):
        yield Row(f"Othello, {player}", *rates(_nodes(player)), "nodes/s")
