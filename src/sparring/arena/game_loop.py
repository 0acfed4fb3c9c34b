"""The one loop that plays a game, for matches, learning, records and diagnosis alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sparring.arena.trajectory import Trajectories
from sparring.errors import InputError, check_count, check_probability
from sparring.games.contest import Contest
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.games.one_move import OneMoveRules, no_one_move
from sparring.games.past import Ending, need_keys, occurrences, position_key
from sparring.games.rules import (
    PASSED,
    UNFINISHED,
    Rules,
    copy_position,
    roll_dice,
    seat_to_move,
)
from sparring.kernel.bits import popcount
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.random import below, draw, draws, normal, uniform
from sparring.kernel.structs import Holder, Struct, downcast
from sparring.kernel.types import Floats, IntRows, Ints, Position, Positions, Scratch
from sparring.kernel.vectors import word_at
from sparring.players.contestant import Contestant
from sparring.players.player import CompiledPlayer, HistoryMover, Mover
from sparring.players.reporting import ReportingMover

ANY_OPENING = -1
NOISE = 0.1
"""The `Variant.epsilon` for a measurement in which repeated games would hide the answer."""
# The random streams under a game's key. `_FRESH` takes two numbers, one for each seat of player A.
_DICE, _CHOICES, _SLIPS, _OPENING, _FRESH, _, _OPENING_LENGTH, _BURSTS, _UNPAIRED = range(9)
_FROZEN_DICE, _PLY_WEIGHTS, _CELL_WEIGHTS = 0x5EED, 0x5EEE, 0x5EEF
_BY_RULES, _CUT_OFF, _REPEATED = map(int, (Ending.BY_RULES, Ending.CUT_OFF, Ending.REPEATED))


class GameLoop(Struct):
    """A game or a contest under one `Variant`."""

    play: Callable[
        [Holder, CompiledPlayer, CompiledPlayer, int, int, int, Trajectories, int, Scratch], None
    ]
    """`(loop, a, b, a_seat, key, opening, played, row, scratch)`: fills a row of `played`.

    The two games of a pair share `key` and swap seats. `opening` numbers the start, modulo their
    count, or is `ANY_OPENING`.
    """
    is_self_play: bool = False
    """Whether the games of a pair get different luck and openings, so that self-play varies."""


@dataclass(frozen=True, eq=False)
class Variant:
    """Changes to how any board game is played."""

    epsilon: float = 0.0
    """How often either side moves at random."""
    openings: Positions | None = None
    """The positions that games start from, in place of the game's own start."""
    random_plies: int = 0
    """The number of random moves at the start of each game."""
    frozen_dice: int | None = None
    """The number of the one dice sequence that every game uses."""
    random_opening: int = 0
    """The most further random moves after `random_plies`. Each game picks its number at random."""
    burst: int = 1
    """The most random moves that a side makes in a row, once `epsilon` has started it."""
    shows_past: bool = True
    """Whether the players are told the game's earlier positions."""
    spares_b: bool = False
    """Whether `epsilon` applies to player A alone, so that B is met as it really plays."""

    def __post_init__(self) -> None:
        check_probability("epsilon", self.epsilon)
        check_count("random_plies", self.random_plies, least=0, most=10**6)
        check_count("frozen_dice", self.frozen_dice or 0, least=0, most=10**9)
        if self.openings is not None and not len(self.openings):
            raise InputError("there are no openings to play from")


def _lacks_dice(game: Domain, variant: Variant) -> bool:
    return isinstance(game, Game) and (game.rules.max_rolls == 1 or variant.frozen_dice is not None)


def with_noise(game: Domain, variant: Variant) -> Variant:
    """`variant`, with random moves if two players would otherwise repeat one game."""
    if not _lacks_dice(game, variant):
        return variant
    return replace(variant, epsilon=variant.epsilon or NOISE)


def would_repeat(game: Domain, variant: Variant, *players: CompiledPlayer) -> bool:
    """Whether nothing but ties would vary the games of these players from any one opening."""
    is_noisy = variant.epsilon or variant.random_plies or variant.random_opening
    draws_lots = any(player.fresh_luck for player in players)
    return _lacks_dice(game, variant) and not is_noisy and not draws_lots


class BoardLoop(GameLoop):
    rules: Rules
    starts: Positions
    epsilon: float
    random_plies: int
    random_opening: int
    burst: int
    shows_past: bool
    spares_b: bool
    frozen_dice: int
    """-1 if the dice are free."""
    has_one_move: bool
    one_move: Callable[[Position, int, float, Positions], None]
    """As in `OneMoveRules`."""
    image_weights: IntRows
    """A row for each symmetry that `_hash_images` allows for, or no rows."""


class ContestLoop(GameLoop):
    contest: Callable[[Floats, Floats, int, Scratch], float]
    random_scale: float
    can_repeat: bool = False
    """Whether the same weights in the same seats count as the same contest."""


_as_mover, _as_history_mover, _as_contestant = (
    downcast(Mover),
    downcast(HistoryMover),
    downcast(Contestant),
)
_as_reporting = downcast(ReportingMover)


@inline
def _hash_position(fingerprint: int, position: Position, by_counts: bool) -> int:
    mixed = np.uint64(fingerprint)
    for index in range(len(position) >> 3):
        word = word_at(position, index)
        word = np.uint64(popcount(word)) if by_counts else word
        mixed = (mixed ^ mixed >> np.uint64(29) ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed))


@inline
def _add_to_histories(histories: Ints, position: Position, ply: int) -> None:
    """A byte's history is the sum of its values, each times a random number for the ply."""
    weight = np.int64(np.int32(draw(_PLY_WEIGHTS, ply)))
    for byte in range(len(position)):
        histories[byte] += weight * position[byte]


@inline
def _hash_images(histories: Ints, image_weights: IntRows, plies: int) -> int:
    """The least hash of any image of a game. A symmetry only reorders the bytes' histories."""
    least = ~np.uint64(0)
    for image in range(len(image_weights)):
        total = np.uint64(plies)
        for byte in range(len(histories)):
            total += np.uint64(histories[byte]) * np.uint64(image_weights[image, byte])
        least = min(least, total)
    return int(np.int64(least))


@inline
def _shared_key(loop: GameLoop, key: int, a_seat: int) -> int:
    """The stream of the luck that the games of a pair usually share."""
    return draw(key, _UNPAIRED) if loop.is_self_play and a_seat else key


@inline
def _show(player: CompiledPlayer, position: Position, roll: int, ply: int, fresh: int) -> None:
    if _as_mover(player).watches:
        _as_history_mover(player).watch(player, position, roll, ply, draw(fresh, ply))


@kernel
def _play_board(
    loop: BoardLoop, a: CompiledPlayer, b: CompiledPlayer, a_seat: int, key: int, opening: int,
    played: Trajectories, row: int, scratch: Scratch,
) -> None:  # fmt: skip
    rules, fresh = loop.rules, draw(key, _FRESH + a_seat)
    key, has_images = _shared_key(loop, key, a_seat), len(loop.image_weights) > 0
    histories, scratch = carve(scratch, (len(rules.start) * has_images,), np.int64)
    histories[:] = 0
    current, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    # Two lists of moves take turns, so that the chosen position need not be copied out.
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    spare, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    line, scratch = carve(scratch, (rules.max_plies + 1,), np.int64)
    random_until, scratch = carve(scratch, (2,), np.int64)  # a ply for each seat
    random_until[:] = loop.random_plies + below(key, _OPENING_LENGTH, loop.random_opening + 1)
    position = current[0]
    if opening == ANY_OPENING:
        opening = below(key, _OPENING, len(loop.starts))
    copy_position(loop.starts[opening % len(loop.starts)], position)
    dice = draw(key, _DICE) if loop.frozen_dice < 0 else draw(_FROZEN_DICE, loop.frozen_dice)
    choices, slips = draw(key, _CHOICES), draw(key, _SLIPS)
    keeps_moves, keeps_preferred = played.rolls.shape[1] > 0, played.preferred.shape[1] > 0
    is_watched = _as_mover(a).watches or _as_mover(b).watches
    is_heeded = loop.shows_past and not (_as_mover(a).is_blind and _as_mover(b).is_blind)
    keeps_keys = rules.repeats > 0 or (is_heeded and need_keys(rules))
    fingerprint, ply = 1, 0
    while True:
        if has_images:
            _add_to_histories(histories, position, ply)
        else:
            fingerprint = _hash_position(fingerprint, position, rules.counts_tell_games_apart)
        if keeps_moves:
            copy_position(position, played.positions[row, ply])
        line[ply] = position_key(position) if keeps_keys else 0
        is_repeated = rules.repeats and occurrences(line[: ply + 1], line[ply]) >= rules.repeats
        if rules.outcomes(current, points) or is_repeated or ply == rules.max_plies:
            break
        roll, seat = roll_dice(rules, position, dice, ply, scratch), seat_to_move(position)
        if is_watched:
            _show(a, position, roll, ply, fresh)
            _show(b, position, roll, ply, fresh)
        agent, choice = _as_mover(a if seat == a_seat else b), 0
        luck = draw(fresh if agent.fresh_luck else choices, ply)
        may_slip = loop.epsilon > 0 and (seat == a_seat or not loop.spares_b)
        if may_slip and ply >= random_until[seat] and uniform(slips, ply) < loop.epsilon:
            random_until[seat] = ply + 1 + 2 * below(draw(key, _BURSTS), ply, loop.burst)
        slip = ply < random_until[seat]
        if loop.has_one_move and not keeps_moves and (slip or agent.is_blind):
            share = uniform(draw(choices, ply), 1) if slip else uniform(luck, 0)
            loop.one_move(position, roll, share, children)
        else:
            count, known = rules.moves(position, roll, children), line[: (ply + 1) * is_heeded]
            if count > 1 and len(played.findings):
                found = played.findings[row * played.rolls.shape[1] + ply]
                choice = _as_reporting(agent).choose_and_report(
                    agent, rules, known, position, children[:count], luck, found, scratch
                )
            elif count > 1 and (keeps_preferred or not slip):
                choice = agent.choose(
                    agent, rules, known, position, roll, children[:count], luck, scratch
                )
            if count > 1 and slip:
                if keeps_preferred:
                    copy_position(children[choice], played.preferred[row, ply])
                choice = below(draw(choices, ply), 1, count)
            if keeps_moves:
                played.rolls[row, ply], played.was_random[row, ply] = roll, count > 1 and slip
                played.choices[row, ply] = choice if count else PASSED
        current, position = children[choice : choice + 1], children[choice]
        children, spare = spare, children
        ply += 1
    won = points[0] if seat_to_move(position) == a_seat else -points[0]
    played.points[row] = 0.0 if points[0] == UNFINISHED else won
    early = _REPEATED if is_repeated else _CUT_OFF
    played.endings[row] = early if points[0] == UNFINISHED else _BY_RULES
    if has_images:
        fingerprint = _hash_images(histories, loop.image_weights, ply)
    played.fingerprints[row], played.plies[row], played.a_seats[row] = fingerprint, ply, a_seat


@kernel
def _play_contest(
    loop: ContestLoop, a: CompiledPlayer, b: CompiledPlayer, a_seat: int, key: int, opening: int,
    played: Trajectories, row: int, scratch: Scratch,
) -> None:  # fmt: skip
    seated, scratch = carve(scratch, (2, len(_as_contestant(a).weights)), np.float32)
    fingerprint = 0 if loop.can_repeat else draw(key, _FRESH + a_seat)
    for seat in range(2):
        agent = _as_contestant(a if seat == a_seat else b)
        luck = draw(draw(key, _FRESH + a_seat), seat)
        for index in range(len(agent.weights)):
            noise = loop.random_scale * normal(luck, index) if agent.fresh_luck else 0.0
            seated[seat, index] = agent.weights[index] + noise
            if loop.can_repeat:
                bits = np.float32(seated[seat, index]).view(np.uint32)
                fingerprint = draw(fingerprint, int(bits))
    dice = draw(_shared_key(loop, key, a_seat), _DICE)
    points = loop.contest(seated[0], seated[1], dice, scratch)
    played.points[row], played.endings[row] = points if a_seat == 0 else -points, _BY_RULES
    played.fingerprints[row], played.plies[row] = fingerprint, 0


def make_loop(game: Domain, variant: Variant | None = None) -> GameLoop:
    variant = variant or Variant()
    frozen = variant.frozen_dice is not None
    if isinstance(game, Contest):
        if variant.epsilon or variant.random_plies or frozen or variant.openings is not None:
            raise InputError(f"{game.name} has no moves, so no openings, dice or random moves")
        return ContestLoop(play=_play_contest, contest=game.play, random_scale=game.random_scale)
    assert isinstance(game, Game)
    if frozen and game.rules.max_rolls == 1:
        raise InputError(f"{game.name} has no dice to freeze")
    starts = [game.start()] if variant.openings is None else variant.openings
    return BoardLoop(
        play=_play_board,
        rules=game.rules,
        starts=game.check_positions(starts),
        epsilon=variant.epsilon,
        random_plies=variant.random_plies,
        random_opening=variant.random_opening,
        burst=variant.burst,
        shows_past=variant.shows_past,
        spares_b=variant.spares_b,
        frozen_dice=-1 if variant.frozen_dice is None else variant.frozen_dice,
        has_one_move=isinstance(game.rules, OneMoveRules),
        one_move=game.rules.one_move if isinstance(game.rules, OneMoveRules) else no_one_move,
        image_weights=np.zeros((0, 0), np.int64),
    )


def match_loop(game: Domain, variant: Variant | None = None) -> GameLoop:
    """A loop for games that are counted as evidence.

    A game and its mirror image get one fingerprint, as do the repeats of a contest without luck.
    """
    loop = make_loop(game, variant)
    if isinstance(game, Contest):
        assert isinstance(loop, ContestLoop)
        return replace(loop, can_repeat=not game.has_luck)
    assert isinstance(game, Game) and isinstance(loop, BoardLoop)
    if len(orders := game.byte_symmetries()) == 1:
        return loop
    return replace(loop, image_weights=draws(_CELL_WEIGHTS, range(orders.shape[1]))[orders])


def benchmark_variant(game: Domain, random_plies: int = 0) -> Variant:
    """Where a run's strength is measured, whatever variant it trains on."""
    return Variant(epsilon=game.benchmark_epsilon, random_plies=random_plies)


def benchmark_loop(game: Domain, random_plies: int = 0) -> GameLoop:
    return match_loop(game, benchmark_variant(game, random_plies))
