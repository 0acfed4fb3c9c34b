"""How a player that runs outside the kernels fails."""

from typing import Any

from sparring.errors import SparringError, check_positive
from sparring.games.game import Game
from sparring.kernel.types import Position

DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 1_000_000


class PlayerError(SparringError):
    """An outside engine or a Python function failed in play. The message shows the position."""

    result: Any = None
    """What the match or tournament had finished by then, if anything."""
    played: tuple[Any, ...] = ()
    """The arena's own record of the games in the match that was cut short."""


def failure_at(game: Game, position: Position, cause: str, roll: int | None = None) -> PlayerError:
    has_dice = roll is not None and game.rules.max_rolls > 1
    dice = f", dice {game.format_roll(roll or 0)}" if has_dice else ""
    place = f"Position: {game.format_position(position)}{dice}"
    return PlayerError(f"{cause}\n{place}\n{game.draw(position)}")


def check_timeout(seconds: float) -> float:
    return check_positive("the engine timeout", seconds, MAX_TIMEOUT, f"{MAX_TIMEOUT:,} seconds")
