"""Finds the picture of a game's board."""

import html

from sparring import plugins
from sparring.catalog.games import builtin_games
from sparring.games.interface.game import Game
from sparring.kernel.types import Position
from sparring.report.boards.board import Board
from sparring.report.boards.grid import Grid

_BOARDS = "sparring.report.boards"


def board_for(game: Game) -> Board | None:
    """The game's own picture, or a grid of discs if that fits. Otherwise `game.draw` must do."""
    from sparring.compiler.game import FileGame

    if not isinstance(game, FileGame):
        is_drawn = game.name in builtin_games() and game.name in plugins.names_in(_BOARDS)
        return plugins.module_named(_BOARDS, game.name).create() if is_drawn else None
    layout = game.layout
    has_discs = len(layout.shape) == 2 and (layout.low, layout.high) == (-1, 1)
    return Grid(*layout.shape) if has_discs and "draw" not in game.file.names else None


def board_html(game: Game, position: Position) -> str:
    """The position and the side to move, for a notebook."""
    board = board_for(game)
    if board is None:
        return f"<pre>{html.escape(game.draw(position))}</pre>"
    turn = "The game is over"
    if game.outcome(position) is None:
        turn = f"{board.sides[position[-1]]} to move"
    return f"{board.html(position)}<p>{turn}.</p>"
