"""Plays one game between two agents. Everything that plays games goes through a `Ring`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError, check_count, check_probability
from sparring.games.interface.contest import Contest
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.games.interface.one_move import OneMoveRules, no_one_move
from sparring.games.interface.rules import (
    UNFINISHED,
    Rules,
    copy_position,
    roll_dice,
    seat_to_move,
)
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below, draw, normal, uniform
from sparring.kernel.structs import Holder, Struct, struct_reader
from sparring.kernel.types import Floats, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import word_at
from sparring.players.contestant import Contestant
from sparring.players.player import Agent, Mover

FINGERPRINT, PLIES = 0, 1
ANY_OPENING = -1
_DICE, _CHOICES, _SLIPS, _OPENING, _FRESH = range(5)  # the streams under a game's key
_FROZEN_DICE = 0x5EED


class Trace(Struct):
    """What a game leaves behind. It belongs to one thread."""

    summary: Ints
    """At `FINGERPRINT`, a hash of the game's course and of A's seat; at `PLIES`, its length."""
    positions: Positions
    """The position before each ply and after the last, as far as there is room."""
    rolls: Ints
    """The roll at each ply; as long as `positions`."""


class Ring(Struct):
    """A game or a contest under one `Variant`."""

    play: Callable[[Holder, int, int, int, int, int, Trace, Scratch], float]
    """`(ring, a, b, a_seat, key, opening, trace, scratch)`: A's points in one game.

    `a` and `b` are the addresses of agents made for this game. The two games of a pair share `key`
    and swap seats. `opening` numbers the start, modulo their count, or is `ANY_OPENING`.
    """


@dataclass(frozen=True, eq=False)
class Variant:
    """Changes to how any board game is played."""

    epsilon: float = 0.0
    """How often either side moves at random."""
    openings: Positions | None = None
    """The positions that games start from, in place of the game's own start."""
    random_plies: int = 0
    """So many moves at the start of each game are random."""
    frozen_dice: int | None = None
    """The number of the one dice sequence that every game uses."""

    def __post_init__(self) -> None:
        check_probability("epsilon", self.epsilon)
        check_count("random_plies", self.random_plies, least=0, most=10**6)
        check_count("frozen_dice", self.frozen_dice or 0, least=0, most=10**9)
        if self.openings is not None and not len(self.openings):
            raise InputError("there are no openings to play from")


class BoardRing(Ring):
    rules: Rules
    starts: Positions
    epsilon: float
    random_plies: int
    frozen_dice: int
    """-1 if the dice are free."""
    has_one_move: bool
    one_move: Callable[[Position, int, float, Positions], None]
    """As in `OneMoveRules`."""


class ContestRing(Ring):
    contest: Callable[[Floats, Floats, int, Scratch], float]
    random_scale: float


_mover_at = struct_reader(Mover)
_contestant_at = struct_reader(Contestant)


@inline
def _hash_position(fingerprint: int, position: Position) -> int:
    mixed = np.uint64(fingerprint)
    for index in range(len(position) >> 3):
        word = word_at(position, index)
        mixed = (mixed ^ mixed >> np.uint64(29) ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed))


@inline
def dice_key(ring: BoardRing, free: int) -> int:
    """The stream of a game's dice: `free`, unless they are frozen."""
    return free if ring.frozen_dice < 0 else draw(_FROZEN_DICE, ring.frozen_dice)


@kernel
def _play_board(
    ring: BoardRing,
    a: int,
    b: int,
    a_seat: int,
    key: int,
    opening: int,
    trace: Trace,
    scratch: Scratch,
) -> float:
    rules = ring.rules
    current, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    # Two lists of moves take turns, so that the chosen position need not be copied out.
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    spare, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    position = current[0]
    if opening == ANY_OPENING:
        opening = below(key, _OPENING, len(ring.starts))
    copy_position(ring.starts[opening % len(ring.starts)], position)
    dice = dice_key(ring, draw(key, _DICE))
    choices, slips, fresh = draw(key, _CHOICES), draw(key, _SLIPS), draw(key, _FRESH + a_seat)
    fingerprint, ply = a_seat, 0
    while True:
        fingerprint = _hash_position(fingerprint, position)
        if ply < len(trace.positions):
            copy_position(position, trace.positions[ply])
        if rules.outcomes(current, points) or ply == rules.max_plies:
            break
        roll = roll_dice(rules, position, dice, ply, scratch)
        if ply < len(trace.rolls):
            trace.rolls[ply] = roll
        agent, choice = _mover_at(a if seat_to_move(position) == a_seat else b), 0
        luck = draw(fresh if agent.fresh_luck else choices, ply)
        slip = ply < ring.random_plies or (ring.epsilon > 0 and uniform(slips, ply) < ring.epsilon)
        if ring.has_one_move and (slip or agent.is_blind):
            share = uniform(draw(choices, ply), 1) if slip else uniform(luck, 0)
            ring.one_move(position, roll, share, children)
        else:
            count = rules.moves(position, roll, children)
            if count > 1 and slip:
                choice = below(draw(choices, ply), 1, count)
            elif count > 1:
                choice = agent.choose(agent, rules, position, roll, children[:count], luck, scratch)
        current, position = children[choice : choice + 1], children[choice]
        children, spare = spare, children
        ply += 1
    trace.summary[FINGERPRINT], trace.summary[PLIES] = fingerprint, ply
    if points[0] == UNFINISHED:
        return 0.0
    return float(points[0] if seat_to_move(position) == a_seat else -points[0])


@kernel
def _play_contest(
    ring: ContestRing,
    a: int,
    b: int,
    a_seat: int,
    key: int,
    opening: int,
    trace: Trace,
    scratch: Scratch,
) -> float:
    seated, scratch = carve(scratch, (2, len(_contestant_at(a).weights)), np.float32)
    for seat in range(2):
        agent = _contestant_at(a if seat == a_seat else b)
        luck = draw(draw(key, _FRESH + a_seat), seat)
        for index in range(len(agent.weights)):
            noise = ring.random_scale * normal(luck, index) if agent.fresh_luck else 0.0
            seated[seat, index] = agent.weights[index] + noise
    points = ring.contest(seated[0], seated[1], draw(key, _DICE), scratch)
    # A contest has no course to compare, so each counts as distinct.
    trace.summary[FINGERPRINT], trace.summary[PLIES] = draw(key, _FRESH + a_seat), 0
    return points if a_seat == 0 else -points


def new_trace(game: Domain | None = None) -> Trace:
    """A trace with room for the longest `game`, or for the summary alone."""
    shape = (game.rules.max_plies + 1, len(game.rules.start)) if isinstance(game, Game) else (0, 8)
    return Trace(
        summary=np.zeros(2, np.int64),
        positions=np.zeros(shape, np.int8),
        rolls=np.zeros(shape[0], np.int64),
    )


def make_ring(game: Domain, variant: Variant | None = None) -> Ring:
    variant = variant or Variant()
    frozen = variant.frozen_dice is not None
    if isinstance(game, Contest):
        if variant.epsilon or variant.random_plies or frozen or variant.openings is not None:
            raise InputError(f"{game.name} has no moves, so no openings, dice or random moves")
        return ContestRing(play=_play_contest, contest=game.play, random_scale=game.random_scale)
    assert isinstance(game, Game)
    if frozen and game.rules.max_rolls == 1:
        raise InputError(f"{game.name} has no dice to freeze")
    starts = [game.start()] if variant.openings is None else variant.openings
    for start in starts:
        game.check_position(start)
    return BoardRing(
        play=_play_board,
        rules=game.rules,
        starts=np.array(starts),
        epsilon=variant.epsilon,
        random_plies=variant.random_plies,
        frozen_dice=-1 if variant.frozen_dice is None else variant.frozen_dice,
        has_one_move=isinstance(game.rules, OneMoveRules),
        one_move=game.rules.one_move if isinstance(game.rules, OneMoveRules) else no_one_move,
    )


def benchmark_ring(game: Domain) -> Ring:
    """Where a run's strength is measured, whatever variant it trains on."""
    return make_ring(game, Variant(epsilon=game.benchmark_epsilon))


def check_agents(ring: Ring, *agents: Agent) -> None:
    """A ring takes agents by address, so check their kind before they enter."""
    wanted = Contestant if isinstance(ring, ContestRing) else Mover
    if not all(isinstance(agent, wanted) for agent in agents):
        raise InputError("a player of a board game cannot meet a player of a direct contest")
