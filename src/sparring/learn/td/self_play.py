"""Plays a batch of games, and learns from each by its λ-returns (Sutton 1988)."""

import numpy as np

from sparring.arena.ring import BoardRing, dice_key
from sparring.errors import InputError
from sparring.games.interface.encoding import Viewpoint
from sparring.games.interface.rules import UNFINISHED, copy_position, roll_dice, seat_to_move
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below, draw, uniform
from sparring.kernel.structs import Struct
from sparring.kernel.types import Cells, Doubles, Floats, Ints, Position, Positions, Scratch
from sparring.learn.td.student import Student
from sparring.players.player import Mover

MAX_BATCH_BYTES = 4 << 30
GAMES, PLIES, SQUARED_ERROR = range(3)
"""The entries of a tally."""
_START, _OPENING, _CHOICES, _SLIPS, _BURSTS, _DICE = range(6)  # the streams under a game's key
_WAITING = int(Viewpoint.WAITING)


class Batch(Struct):
    """A slot for each game. The arrays of positions hold the slots end to end."""

    positions: Positions
    """The position before each ply, and after the last."""
    explored: Cells
    """Shape (slots, room): whether the move at a ply was not the player's own choice."""
    preferred: Positions
    """Where it was not, the position that the player chose."""
    plies: Ints


class SelfPlay(Struct):
    ring: BoardRing
    agent: Mover
    batch: Batch
    key: int
    random_opening: int
    burst: int


class Targets(Struct):
    """How results and estimates are turned into targets."""

    viewpoint: int
    outcomes: Floats
    """The points that each output stands for, or nothing if there is one output."""
    margin: float


def new_batch(ring: BoardRing, slots: int) -> Batch:
    room, width = ring.rules.max_plies + 1, len(ring.rules.start)
    most = max(1, MAX_BATCH_BYTES // (2 * room * width))
    if slots > most:
        raise InputError(f"batch must be at most {most:,} in a game that can last so long")
    return Batch(
        positions=np.zeros((slots * room, width), np.int8),
        explored=np.zeros((slots, room), np.uint8),
        preferred=np.zeros((slots * room, width), np.int8),
        plies=np.zeros(slots, np.int64),
    )


@kernel
def play_games(play: SelfPlay, first_game: int, first: int, last: int, scratch: Scratch) -> None:
    """Fill the slots from `first` to `last`. Slot 0 is the run's game number `first_game`."""
    ring, rules, agent, batch = play.ring, play.ring.rules, play.agent, play.batch
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    random_until, scratch = carve(scratch, (2,), np.int64)  # a ply for each seat
    for slot in range(first, last):
        key, base = draw(play.key, first_game + slot), slot * batch.explored.shape[1]
        line, ply = batch.positions[base:], 0
        copy_position(ring.starts[below(key, _START, len(ring.starts))], line[0])
        dice = dice_key(ring, draw(key, _DICE))
        choices, slips, bursts = draw(key, _CHOICES), draw(key, _SLIPS), draw(key, _BURSTS)
        random_until[:] = ring.random_plies + below(key, _OPENING, play.random_opening + 1)
        while not rules.outcomes(line[ply : ply + 1], points) and ply < rules.max_plies:
            position, luck = line[ply], draw(choices, ply)
            roll, seat = roll_dice(rules, position, dice, ply, scratch), seat_to_move(position)
            count, chosen, played = rules.moves(position, roll, children), 0, 0
            if ply >= random_until[seat] and uniform(slips, ply) < ring.epsilon:
                random_until[seat] = ply + 1 + 2 * below(bursts, ply, play.burst)
            if count > 1:
                chosen = agent.choose(agent, rules, position, roll, children[:count], luck, scratch)
                played = below(luck, 1, count) if ply < random_until[seat] else chosen
            batch.explored[slot, ply] = played != chosen
            if played != chosen:
                copy_position(children[chosen], batch.preferred[base + ply])
            ply += 1
            copy_position(children[played], line[ply])
        batch.plies[slot] = ply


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
    batch, rules, outputs = play.batch, play.ring.rules, max(1, len(targets.outcomes))
    target, scratch = carve(scratch, (outputs,), np.float32)
    estimate, scratch = carve(scratch, (outputs,), np.float32)
    points, scratch = carve(scratch, (1,), np.float32)
    target[:], estimate[:] = 0, 0
    for slot in range(games):
        base, plies, side = slot * batch.explored.shape[1], batch.plies[slot], 0
        for ply in range(plies - 1, -1, -1):
            at, explored = base + ply, batch.explored[slot, ply]
            if explored or ply == plies - 1:
                after = (
                    batch.preferred[at : at + 1] if explored else batch.positions[at + 1 : at + 2]
                )
                side = _favoured(targets, after[0])
                if rules.outcomes(after, points) or ply + 1 == rules.max_plies:
                    _write_result(targets, student.is_squashed, after[0], points[0], target)
                else:
                    student.study(student, after, estimate, 0.0, target, scratch)
            if side != _favoured(targets, batch.positions[at]):
                side = 1 - side
                _change_sides(target)
            student.study(student, batch.positions[at : at + 1], target, rate, estimate, scratch)
            error = 0.0
            for index in range(outputs):
                gap = target[index] - estimate[index]
                error += gap * targets.outcomes[index] if outputs > 1 else gap
                target[index] = estimate[index] + trace_decay * gap
            tally[SQUARED_ERROR] += error * error
        tally[GAMES] += 1
        tally[PLIES] += plies
