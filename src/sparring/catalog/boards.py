"""Finds the picture of a game's board."""

import functools
import html
from typing import cast

from sparring import plugins
from sparring.boards.board import Board
from sparring.games.game import Game
from sparring.kernel.types import Position


@functools.lru_cache(maxsize=16)
def board_for(game: Game) -> Board | None:
    """The game's own picture, or one made from a game file's rules. Else `game.draw` must do."""
    from sparring.boards.inferred.board import infer_board
    from sparring.gamefile.game import FileGame

    if game.package and "picture" in plugins.names_in(game.package):
        return cast(Board, plugins.module_named(game.package, "picture").create())
    return infer_board(game) if isinstance(game, FileGame) else None


def side_names(game: Game) -> tuple[str, str]:
    """What each seat is called."""
    from sparring.gamefile.game import FileGame

    if isinstance(game, FileGame):
        return game.looks.sides or ("X", "O")
    return board.sides if (board := board_for(game)) else ("X", "O")


def board_html(game: Game, position: Position) -> str:
    """The position and the side to move, for a notebook."""
    board = board_for(game)
    if board is None:
        return f"<pre>{html.escape(game.draw(position))}</pre>"
    turn = "The game is over"
    if game.outcome(position) is None:
        turn = f"{board.sides[position[-1]]} to move"
    return f"{board.html(position)}<p>{turn}.</p>"
