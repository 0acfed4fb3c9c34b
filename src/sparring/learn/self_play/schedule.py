"""A setting that changes as a run goes on."""

import math
import re
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from sparring.learn.settings import MAX_STEPS

FALL = 20
_FORM = "should be a number from 0 to 1, or rising GAMES:VALUE points such as 0:0.1,50000:0.01"


def _points(text: str) -> list[tuple[int, float]]:
    parts = re.sub(r"\s*:\s*", ":", text).replace(",", " ").split()
    if len(parts) == 1 and ":" not in parts[0]:
        return [(0, float(parts[0]))]
    return [(int(games), float(value)) for games, value in (part.split(":") for part in parts)]


def _canonical(given: Any) -> str:
    """One spelling for each schedule, so that a run resumes however it is typed."""
    try:
        points = _points(str(given))
    except ValueError:
        raise ValueError(_FORM) from None
    games = [mark for mark, _ in points]
    in_order = games and games == sorted(set(games)) and games[0] >= 0 and games[-1] <= MAX_STEPS
    if not in_order or not all(math.isfinite(value) and 0 <= value <= 1 for _, value in points):
        raise ValueError(_FORM)
    if len(points) == 1:
        return repr(points[0][1])
    return ",".join(f"{mark}:{value!r}" for mark, value in points)


Schedule = Annotated[str, BeforeValidator(_canonical)]
"""A number, or `GAMES:VALUE` points that straight lines join. It is level beyond both ends."""


class Curve:
    """The values of a `Schedule`."""

    def __init__(self, schedule: str) -> None:
        self._games, self._values = np.array(_points(schedule), float).T.copy()

    @property
    def end(self) -> int:
        """The number of games after which the value stays constant."""
        return int(self._games[-1])

    def at(self, games: ArrayLike) -> Any:
        return np.interp(np.asarray(games, float), self._games, self._values)


def extended(schedule: str | None, games: int, value: float) -> str:
    """`schedule`, with a further point. It stays the same up to its last one."""
    points = [] if schedule is None else _points(str(schedule))
    if len(points) > 1 and points[-2][1] == points[-1][1] == value:
        points.pop()
    return ",".join(f"{mark}:{each!r}" for mark, each in [*points, (games, value)])


def falling(rate: float, games: int) -> str:
    """The usual schedule of a learning rate: a line from `rate` to a twentieth of it."""
    return f"0:{rate:.3g},{games}:{rate / FALL:.3g}"
