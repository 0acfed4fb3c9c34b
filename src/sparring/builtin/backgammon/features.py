"""The `expert` inputs: the board, and what players count on it.

The ideas are those of Berliner's BKG, TD-Gammon and GNU Backgammon. A mask has bit p for point p of
the side in question, and bit 25 for its bar.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.builtin.backgammon.board import (
    BAR,
    CHECK,
    CHECKERS,
    COUNTS_ONLY,
    HOME_POINTS,
    IN_PLAY,
    MOVER,
    NON_DOUBLES,
    OFF,
    ROLLS,
    WAITING,
    WIDTH,
    is_race,
)
from sparring.builtin.backgammon.encodings import COUNTS, STACK
from sparring.builtin.backgammon.rules import POINTS, facing
from sparring.games.encoding import Cell, Encoding
from sparring.kernel.bits import highest_bit, lowest_bit, popcount
from sparring.kernel.compile import inline, kernel
from sparring.kernel.types import Cells, Positions
from sparring.kernel.vectors import convert, lane_sum, lanes_above, load, minimum, store

_RACING = CHECKERS + 1
"""Added in a race to each count above 0, which gives races first-layer weights of their own."""
_HOME = (1 << HOME_POINTS + 1) - 2
_WORTH_MAKING = 0b11111000  # points 3 to 7
_SIDE_LANES, _ROLL_LANES, _REACH = 32, 16, 12

# A lane for each roll that is not a double, then for each double. Idle lanes shift everything out.
_HIGH, _LOW, _DOUBLE = (
    np.array([*dice, *[BAR + 1] * (_ROLL_LANES - len(dice))], np.int32)
    for dice in (*zip(*ROLLS[:NON_DOUBLES], strict=True), range(1, 7))
)

_LANE = np.arange(_SIDE_LANES)
_PIPS = np.where(_LANE <= BAR, _LANE, 0).astype(np.float32)
_PIPS_ABOVE = np.maximum(_PIPS - _LANE[:, None], 0).astype(np.float32)
"""Row p: the pips that a checker on each point needs to reach point p."""
_SPARE_PIPS = (_PIPS_ABOVE[HOME_POINTS - 1] * (_LANE < 18)).astype(np.float32)
_CROSSOVERS = np.maximum((_PIPS - 1) // HOME_POINTS, 0).astype(np.float32)
# Low points waste pips in the bear-off, so a checker there counts for more than its distance.
_RACE_PIPS = (_PIPS + np.pad([0, 2, 1.25, 0.625, 0.25], (0, _SIDE_LANES - 5))).astype(np.float32)


def _escapes() -> NDArray[np.uint8]:
    """For each set of blocks on the 12 points ahead, how many rolls of 36 get past the nearest."""
    blocks = np.arange(1 << _REACH)
    is_open = {pips: blocks >> _REACH - pips & 1 == 0 for pips in range(1, _REACH + 1)}
    escapes = np.zeros(len(blocks), np.uint8)
    for high, low in ROLLS:
        passes_one = (blocks >> _REACH - high - low != 0) | (blocks == 0)
        lands = (is_open[high] | is_open[low]) & is_open[high + low]
        escapes[lands & passes_one] += 1 if high == low else 2
    return escapes


_ESCAPES = _escapes()


def _scaled(most: int, unit: float) -> NDArray[np.floating]:
    return np.arange(most + 1)[:, None] / unit


def _with_root(most: int, unit: float) -> NDArray[np.floating]:
    return np.hstack([_scaled(most, unit), np.sqrt(_scaled(most, unit))])


def _with_flags(most: int) -> NDArray[np.floating]:
    return np.hstack([_scaled(most, most), np.eye(most + 1)[:, 1:]])


_MOST = 63
# Each side's cells while there is contact, in the order that `_contact` writes them.
_CONTACT = (
    _with_root(36, 18),  # rolls that hit
    _with_root(_MOST, 24),  # pips that the other side can expect to lose by them, in quarters
    _scaled(36, 18),  # rolls that reach two blots
    _scaled(36, 18),  # rolls that make a new point from the 3 to the 7
    _scaled(36, 24),  # rolls that cannot be played in full
    _with_root(36, 24),  # rolls that fail to free the rearmost checker
    _with_root(36, 24),  # the same from the worst place in the other side's half, or the bar
    _with_flags(6),  # the longest prime
    _with_flags(HOME_POINTS),  # home points held
    _scaled(36, 24),  # rolls that leave a checker on the bar
    _with_flags(BAR),  # the rearmost checker's point
    _with_flags(BAR - 1),  # the rearmost point held
    _with_flags(7),  # the most advanced anchor: 1 for the 24-point, 7 for the 18-point
    _scaled(6, 4),  # blots that can still be hit
    _scaled(_MOST, 32),  # pips to break contact, in threes
    _with_root(_MOST, 32),  # timing: pips to play without moving the back checkers, in twos
    _scaled(_MOST, 32),  # pips to bring every checker home, in twos
)
# Each side's cells in a race, in the order of `_race`.
_RACE = (
    _with_root(2 * _MOST, 64),  # pips, with wastage
    _with_root(_MOST, 16),  # pips to bring every checker home, if none is off
    _with_root(31, 8),  # crossovers to do so
    np.eye(9)[:, 1:],  # rolls to bear off, with no miss and no double
)
_PER_SIDE = len(_CONTACT) + len(_RACE)
_LEAD = WIDTH + 2 * _PER_SIDE
_LEADS = np.arange(-_MOST, _MOST + 1)[:, None]


def _lead_inputs(unit: float) -> NDArray[np.floating]:
    """Value 0 stands for the other phase of the game."""
    inputs = np.hstack([np.ones(_LEADS.shape), _LEADS / unit / 2, np.tanh(_LEADS / unit)])
    return np.vstack([np.zeros(3), inputs])


@inline
def _total(counts: Any, table: Any, row: int) -> int:
    return int(lane_sum(counts * load(table, row * _SIDE_LANES, _SIDE_LANES)))


@inline
def _rolls_above(mixed: Any, doubles: Any, limit: int) -> int:
    """How many rolls of 36 have more than `limit` in their lane."""
    return int(2 * popcount(lanes_above(mixed, limit)) + popcount(lanes_above(doubles, limit)))


@inline
def _next_step(landed: Any, die: Any, on_board: int, open_points: int, must_enter: bool) -> Any:
    """Where a further step can land, for each roll whose last step could land on `landed`."""
    sources = (landed | on_board) & (0 if must_enter else -1) | must_enter << BAR
    return sources >> die & open_points & 0 - minimum(landed, 1)


@inline
def _tactics(
    occupied: int, spare: int, on_bar: int, wanted: int, blocks: int, blots: int, cells: Any
) -> None:
    """Count what a side's next roll can do, given the other side's `blocks` and `blots`."""
    high, low = load(_HIGH, 0, _ROLL_LANES), load(_LOW, 0, _ROLL_LANES)
    die, open_points = load(_DOUBLE, 0, _ROLL_LANES), POINTS & ~blocks
    on_board, first = occupied & POINTS, 1 << BAR if on_bar else occupied
    by_high, by_low = first >> high & open_points, first >> low & open_points
    by_both = _next_step(by_high, low, on_board, open_points, on_bar > 1)
    by_both |= _next_step(by_low, high, on_board, open_points, on_bar > 1)
    by_double = landed = first >> die & open_points
    for step in range(1, 4):
        landed = _next_step(landed, die, on_board, open_points, on_bar > step)
        by_double |= landed
    mixed, doubles = (by_high | by_low | by_both) & blots, by_double & blots
    cells[0] = _rolls_above(mixed, doubles, 0)
    # A blot hit on the hitter's point p loses p pips. They are counted in threes.
    threes = 0
    for point in range(2, BAR, 3):
        threes += _rolls_above(mixed, doubles, (1 << point) - 1)
    cells[1] = min(threes // 3, _MOST)
    cells[2] = _rolls_above(mixed & mixed - 1, doubles & doubles - 1, 0)
    wanted = 0 if on_bar else wanted & open_points
    cells[3] = _rolls_above(spare >> high & spare >> low & wanted, on_board >> die & wanted, 0)
    cells[4] = 36 - _rolls_above(by_both, landed, 0) if occupied > _HOME else 0


@inline
def _escapes_from(point: int, blocks: int) -> int:
    return int(_ESCAPES[blocks << _REACH >> point & (1 << _REACH) - 1])


@inline
def _contact(counts: Any, own: Any, other: Any, on_bar: int, cells: Any) -> None:
    """`own` and `other` are masks of the points with over 0, 1 and 2 checkers."""
    occupied, held = own[0] & IN_PLAY, own[1] & POINTS
    blocks, blots = facing(other[1]), facing(other[0] & ~other[1])
    spare = (occupied & ~held | own[2] | held >> 8 << 8) & POINTS
    _tactics(occupied, spare, on_bar, _WORTH_MAKING & ~held, blocks, blots, cells)
    rearmost, last_enemy = highest_bit(occupied), BAR - highest_bit(other[0] & IN_PLAY)
    cells[5] = 36 - _escapes_from(rearmost, blocks)
    fewest = 36
    for point in range(16, BAR + 1):
        fewest = min(fewest, _escapes_from(point, blocks))
    cells[6] = 36 - fewest
    run, prime = held, 0
    for _ in range(6):
        prime += run != 0
        run &= run >> 1
    cells[7] = prime
    cells[8] = popcount(held & _HOME)
    closed = popcount(other[1] & _HOME)
    cells[9] = 36 - (6 - closed) ** 2 if on_bar > 1 else on_bar * closed * closed
    cells[10] = rearmost
    cells[11] = highest_bit(held | 1)
    cells[12] = BAR - lowest_bit(held >> 18 << 18 | 1 << BAR)
    cells[13] = min(popcount((occupied & POINTS & ~held) >> last_enemy), 6)
    cells[14] = min(_total(counts, _PIPS_ABOVE, last_enemy) // 3, _MOST)
    cells[15] = min(_total(counts, _SPARE_PIPS, 0) // 2, _MOST)
    cells[16] = min(_total(counts, _PIPS_ABOVE, HOME_POINTS) // 2, _MOST)


@inline
def _race(counts: Any, off: int, cells: Any) -> int:
    """Returns the pips, with wastage."""
    pips = _total(counts, _RACE_PIPS, 0)
    cells[0] = min(pips, 2 * _MOST)
    cells[1] = 0 if off else min(_total(counts, _PIPS_ABOVE, HOME_POINTS), _MOST)
    cells[2] = 0 if off else min(_total(counts, _CROSSOVERS, 0), 31)
    cells[3] = (CHECKERS - off + 1) // 2
    return pips


@inline
def _lead(waiting: int, mover: int, resolution: float) -> int:
    """The waiting side's lead, less the 4 pips of the roll, over the root of the race's length."""
    lead = resolution * (mover - waiting - 4) / np.sqrt(mover + waiting + 1)
    return int(min(max(lead + _MOST + 1.5, 1.0), 2.0 * _MOST + 1))


@kernel
def _encode(positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        position, row = positions[index], cells[index]
        counts = load(position, 0, WIDTH) & load(COUNTS_ONLY, 0, WIDTH)
        masks = lanes_above(counts, 0), lanes_above(counts, 1), lanes_above(counts, 2)
        waiting = convert(load(position, WAITING, _SIDE_LANES), np.float32)
        mover = convert(load(position, MOVER, _SIDE_LANES), np.float32)
        store(row, WIDTH, counts & 0)
        first, second = row[WIDTH:], row[WIDTH + _PER_SIDE :]
        if is_race(masks[0]) or not masks[0] & IN_PLAY or not masks[0] >> WAITING & IN_PLAY:
            store(row, 0, counts + minimum(counts, 1) * _RACING)
            waiting_pips = _race(waiting, position[WAITING + OFF], first[len(_CONTACT) :])
            mover_pips = _race(mover, position[MOVER + OFF], second[len(_CONTACT) :])
            row[_LEAD + 1] = _lead(waiting_pips, mover_pips, 16.0)
        else:
            store(row, 0, counts)
            waiting_masks = masks[0] >> WAITING, masks[1] >> WAITING, masks[2] >> WAITING
            _contact(waiting, waiting_masks, masks, position[WAITING + BAR], first)
            _contact(mover, masks, waiting_masks, position[MOVER + BAR], second)
            row[_LEAD] = _lead(_total(waiting, _PIPS, 0), _total(mover, _PIPS, 0), 6.0)


def _by_phase(inputs: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.kron(np.eye(2), inputs)


def _board(first_byte: int) -> list[Cell]:
    off = np.column_stack([COUNTS >= 1, COUNTS / 8, np.maximum(COUNTS - 7, 0) / 4])
    return [
        *(Cell(first_byte + point, _by_phase(STACK)) for point in range(1, BAR + 1)),
        Cell(first_byte + OFF, _by_phase(off)),
    ]


# The side that has just moved comes first, on the board and then among the counts.
EXPERT = Encoding(
    name="expert",
    cells=(
        *_board(WAITING),
        *_board(MOVER),
        *(Cell(byte, inputs) for byte, inputs in enumerate((*_CONTACT, *_RACE) * 2, WIDTH)),
        Cell(_LEAD, _lead_inputs(12.0)),
        Cell(_LEAD + 1, _lead_inputs(24.0)),
    ),
    encode=_encode,
    check=CHECK,
)
