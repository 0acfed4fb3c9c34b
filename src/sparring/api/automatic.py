"""`train` without a method: what to run, chosen now or read from the run that it began."""

import numbers
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sparring.catalog.player_names import read_player
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.learn.automatic.plan import plan_training
from sparring.learn.methods.td import TD
from sparring.progress import Progress
from sparring.runs.folder import DESCRIPTION, read_description
from sparring.runs.writer import check_room

DEFAULT_MINUTES, MAX_MINUTES = 2.0, 100_000


def _stored_plan(out: Path, minutes: float | None) -> dict[str, Any]:
    stored = read_description(out)
    if not (plan := stored["automatic"]):
        raise InputError(
            f"{out} holds a run of {stored['method']}: name that method and repeat its options to "
            "go on with it, or choose another folder"
        )
    if minutes not in (None, plan["minutes"]):
        raise InputError(
            f"{out} holds a run that was planned for {plan['minutes']:g} minutes, and its learning "
            f"rate falls to suit that. Choose another folder for {minutes:g}"
        )
    players = (str(value) for value in plan["settings"].values())
    if any(read_player(player).runs_code for player in players):
        raise InputError(f"{out / DESCRIPTION} was edited: a stored plan may not start a program")
    return dict(plan)


def automatic_plan(
    game: Domain,
    out: Path,
    minutes: float | None,
    new_learner: Callable[[Mapping[str, Any]], TD],
    workers: int,
    progress: Progress,
) -> dict[str, Any]:
    """As `plan_training` gives it."""
    is_valid = isinstance(minutes, numbers.Real) and 0 < float(minutes) <= MAX_MINUTES
    if minutes is not None and not is_valid:
        raise InputError(f"minutes must be above 0 and at most {MAX_MINUTES:,}, not {minutes!r}")
    if not isinstance(game, Game):
        raise InputError(
            f"{game.name} is a direct contest, so name a method: hill-climb, coevolve or cma"
        )
    check_room(out)
    if (out / DESCRIPTION).exists():
        return _stored_plan(out, minutes)
    return plan_training(game, float(minutes or DEFAULT_MINUTES), new_learner, workers, progress)
