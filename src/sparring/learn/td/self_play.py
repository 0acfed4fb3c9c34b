"""Plays a batch of games, and learns from each by its λ-returns (Sutton 1988)."""

import numpy as np

from sparring.arena.game_loop import ANY_OPENING, BoardLoop
from sparring.arena.trajectory import Trajectories, new_trajectories
from sparring.errors import InputError
from sparring.games.interface.encoding import Viewpoint
from sparring.games.interface.rules import (
    UNFINISHED,
    same_position,
    seat_to_move,
)
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import draw
from sparring.kernel.structs import Struct
from sparring.kernel.types import Doubles, Floats, Position, Scratch
from sparring.learn.td.student import Student
from sparring.players.player import Mover

MAX_BATCH_BYTES = 4 << 30
GAMES, PLIES, SQUARED_ERROR = range(3)
"""The entries of a tally."""
_START, _OPENING, _CHOICES, _SLIPS, _BURSTS, _DICE = range(6)  # the streams under a game's key
_WAITING = int(Viewpoint.WAITING)


class SelfPlay(Struct):
    loop: BoardLoop
    agent: Mover
    batch: Trajectories
    key: int


class Targets(Struct):
    """How results and estimates are turned into targets."""

    viewpoint: int
    outcomes: Floats
    """The points that each output stands for, or nothing if there is one output."""
    margin: float


def new_batch(loop: BoardLoop, slots: int) -> Trajectories:
    most = max(1, MAX_BATCH_BYTES // (2 * (loop.rules.max_plies + 1) * len(loop.rules.start)))
    if slots > most:
        raise InputError(f"batch must be at most {most:,} in a game that can last so long")
    return new_trajectories(slots, loop.rules, preferred=True)


@kernel
def play_games(play: SelfPlay, first_game: int, first: int, last: int, scratch: Scratch) -> None:
    """Fill the slots from `first` to `last`. Slot 0 is the run's game number `first_game`."""
    for slot in range(first, last):
        key = draw(play.key, first_game + slot)
        play.loop.play(
            play.loop, play.agent, play.agent, 0, key, ANY_OPENING, play.batch, slot, scratch
        )


@inline
def _favoured(targets: Targets, position: Position) -> int:
    """The seat from which the estimate of `position` is seen."""
    return 1 - seat_to_move(position) if targets.viewpoint == _WAITING else targets.viewpoint


@inline
def _change_sides(values: Floats) -> None:
    if len(values) == 1:
        values[0] = -values[0]
    for low in range(len(values) // 2):
        high = len(values) - 1 - low
        values[low], values[high] = values[high], values[low]


@inline
def _write_result(
    targets: Targets, is_squashed: bool, position: Position, points: float, target: Floats
) -> None:
    """The target for a game that ends at `position` with `points` for its side to move."""
    points = 0.0 if points == UNFINISHED else points
    points = points if _favoured(targets, position) == seat_to_move(position) else -points
    if len(target) == 1:
        won = np.tanh(points / targets.margin) if targets.margin else np.sign(points)
        target[0] = won if is_squashed else points
        return
    # A game that is cut short is a draw, which the nearest outcomes share.
    nearest, ties = np.inf, 0
    for outcome in targets.outcomes:
        nearest = min(nearest, abs(outcome - points))
    for outcome in targets.outcomes:
        ties += abs(outcome - points) == nearest
    for index in range(len(target)):
        target[index] = (abs(targets.outcomes[index] - points) == nearest) / ties


@kernel
def learn_games(
    play: SelfPlay,
    student: Student,
    targets: Targets,
    games: int,
    rate: float,
    trace_decay: float,
    tally: Doubles,
    scratch: Scratch,
) -> None:
    """Step towards each position's λ-return: the games in order, and each from its end.

    A random move says nothing of the position before it, so there the return starts afresh from the
    move that the player chose (Watkins 1989).
    """
    batch, rules, outputs = play.batch, play.loop.rules, max(1, len(targets.outcomes))
    target, scratch = carve(scratch, (outputs,), np.float32)
    estimate, scratch = carve(scratch, (outputs,), np.float32)
    points, scratch = carve(scratch, (1,), np.float32)
    target[:], estimate[:] = 0, 0
    for slot in range(games):
        line, preferred, plies, side = (
            batch.positions[slot],
            batch.preferred[slot],
            batch.plies[slot],
            0,
        )
        for ply in range(plies - 1, -1, -1):
            at, explored = (
                ply,
                batch.was_random[slot, ply] and not same_position(preferred[ply], line[ply + 1]),
            )
            if explored or ply == plies - 1:
                after = preferred[at : at + 1] if explored else line[at + 1 : at + 2]
                side = _favoured(targets, after[0])
                if rules.outcomes(after, points) or ply + 1 == rules.max_plies:
                    _write_result(targets, student.is_squashed, after[0], points[0], target)
                else:
                    student.study(student, after, estimate, 0.0, target, scratch)
            if side != _favoured(targets, line[at]):
                side = 1 - side
                _change_sides(target)
            student.study(student, line[at : at + 1], target, rate, estimate, scratch)
            error = 0.0
            for index in range(outputs):
                gap = target[index] - estimate[index]
                error += gap * targets.outcomes[index] if outputs > 1 else gap
                target[index] = estimate[index] + trace_decay * gap
            tally[SQUARED_ERROR] += error * error
        tally[GAMES] += 1
        tally[PLIES] += plies
