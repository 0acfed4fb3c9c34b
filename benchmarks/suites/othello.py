"""Othello on one core, beside rust-reversi."""

from collections.abc import Iterator

import rust_reversi

import sparring
from benchmarks.timing import Row, compare

PEER = "rust-reversi"


def _ours(player: str, games: int) -> int:
    return sparring.match("othello", player, "random", games=games, workers=1).games


def _theirs(depth: int | None, games: int) -> int:
    """Games against random moves, by a disc count at `depth` or by more random moves."""
    # It searches one ply more than it is asked to.
    search = depth and rust_reversi.AlphaBetaSearch(rust_reversi.PieceEvaluator(), depth - 1, 1000)
    for game in range(games):
        board, side = (
            rust_reversi.Board(),
            (rust_reversi.Turn.BLACK, rust_reversi.Turn.WHITE)[game % 2],
        )
        while not board.is_game_over():
            if board.is_pass():
                board.do_pass()
            elif search and board.get_turn() == side:
                board.do_move(search.get_move(board))
            else:
                board.do_move(board.get_random_move())
    return games


def measure() -> Iterator[Row]:
    yield compare(
        "Othello, random games",
        lambda: _ours("random", 100_000),
        PEER,
        lambda: _theirs(None, 10_000),
    )
    yield compare(
        "Othello, discs@6 against random",
        lambda: _ours("discs@6", 150),
        PEER,
        lambda: _theirs(6, 40),
    )
