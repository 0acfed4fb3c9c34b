"""The `expert` encodings, against counts made the slow way."""

import itertools
import math

import numpy as np
import pytest
from support import backgammon_reference as slow

import sparring

pytestmark = pytest.mark.bounds
DICE = list(itertools.product(range(1, 7), repeat=2))


def random_positions(game, games):
    generator, positions = np.random.default_rng(1), []
    for _ in range(games):
        position = game.start()
        while game.outcome(position) is None:
            children = game.children(position, int(generator.integers(len(game.chances(position)))))
            position = children[generator.integers(len(children))]
            positions.append(position)
    return np.array(positions)


def landings(own, other, a, b):
    """The points that a roll can reach, and whether all its dice can be played, checkers apart."""
    reached, in_full = set(), False
    for dice in [(a,) * 4] if a == b else [(a, b), (b, a)]:
        landed = set()
        for used, die in enumerate(dice):
            sources = {25} if own[25] > used else landed | {p for p in range(1, 25) if own[p]}
            landed = {p - die for p in sources if p > die and other[25 - p + die] < 2}
            reached |= landed
            if not landed:
                break
        in_full |= bool(landed)
    return reached, in_full


def escapes(point, other):
    blocks = [d for d in range(1, min(13, point)) if other[25 - point + d] > 1]
    return sum(
        a + b not in blocks and not {a, b} <= set(blocks) and a + b > min(blocks, default=0)
        for a, b in DICE
    )


def pips_to(own, point):
    return sum(own[p] * (p - point) for p in range(point, 26))


def contact_counts(own, other):
    held = [p for p in range(1, 25) if own[p] > 1]
    rearmost = max(p for p in range(26) if own[p])
    last_enemy = 25 - max(p for p in range(26) if other[p])
    rolls = [landings(own, other, *dice) for dice in DICE]
    hits = [[p for p in reached if other[25 - p] == 1] for reached, _ in rolls]
    wanted = [p for p in range(3, 8) if own[p] < 2 and other[25 - p] < 2 and not own[25]]
    spare = [p for p in range(1, 25) if own[p] and (own[p] != 2 or p >= 8)]
    closed = [die for die in range(1, 7) if other[die] > 1]
    return [
        sum(map(bool, hits)),
        min(63, sum((max(points, default=0) + 1) // 3 for points in hits) // 3),
        sum(len(points) > 1 for points in hits),
        sum(
            any(own[p + a] if a == b else {p + a, p + b} <= set(spare) for p in wanted)
            for a, b in DICE
        ),
        sum(not in_full for _, in_full in rolls) if rearmost > 6 else 0,
        36 - escapes(rearmost, other),
        36 - min(escapes(point, other) for point in range(16, 26)),
        max(n for n in range(7) for p in range(25) if set(range(p, p + n)) <= set(held)),
        sum(p <= 6 for p in held),
        sum((a in closed) + (b in closed) > 2 - min(own[25], 2) for a, b in DICE),
        rearmost,
        max(held, default=0),
        25 - min((p for p in held if p >= 18), default=25),
        min(6, sum(own[p] == 1 for p in range(max(last_enemy, 1), 25))),
        min(63, pips_to(own, last_enemy) // 3),
        min(63, sum(own[p] * (p - 5) for p in range(6, 18)) // 2),
        min(63, pips_to(own, 6) // 2),
    ]


def wasteful_pips(own):
    return int(pips_to(own, 0) + 2 * own[1] + 1.25 * own[2] + 0.625 * own[3] + 0.25 * own[4])


def race_counts(own):
    crossovers = sum(own[p] * ((p - 1) // 6) for p in range(1, 26))
    saving_gammon = [0, 0] if own[0] else [min(63, pips_to(own, 6)), min(31, crossovers)]
    return [min(126, wasteful_pips(own)), *saving_gammon, math.ceil((15 - own[0]) / 2)]


def lead(waiting, mover, resolution):
    steps = resolution * (mover - waiting - 4) / math.sqrt(mover + waiting + 1)
    return 64 + max(-63, min(63, math.floor(steps + 0.5)))


def test_backgammon_counts_equal_those_made_roll_by_roll(backgammon):
    positions, encoding = (
        random_positions(backgammon, 12)[::3].copy(),
        backgammon.encoding("expert"),
    )
    races = 0
    for position, cells in zip(positions, encoding.cell_values(positions), strict=True):
        mover, waiting = slow.sides(position)
        board = [*waiting[1:], waiting[0], *mover[1:], mover[0]]
        if slow.is_race(mover, waiting):
            races += 1
            expected = [n + 16 if n else 0 for n in board]
            expected += [0] * 17 + race_counts(waiting) + [0] * 17 + race_counts(mover)
            expected += [0, lead(wasteful_pips(waiting), wasteful_pips(mover), 16)]
        else:
            expected = board + contact_counts(waiting, mover) + [0] * 4
            expected += contact_counts(mover, waiting) + [0] * 4
            expected += [lead(pips_to(waiting, 0), pips_to(mover, 0), 6), 0]
        assert [cells[cell.byte] for cell in encoding.cells] == expected
    assert 10 < races < len(positions) - 100


@pytest.mark.parametrize(
    ("distance", "shots"), [(1, 11), (6, 17), (7, 6), (8, 6), (11, 2), (12, 3)]
)
def test_shots_at_a_lone_blot_are_the_textbook_ones(backgammon, distance, shots):
    position = slow.board({20: 1}, {5 + distance: 1})
    encoding = backgammon.encoding("expert")
    movers_shots = encoding.cells[52 + 21].byte
    assert encoding.cell_values(np.array([position]))[0, movers_shots] == shots


def test_no_board_gives_a_cell_a_value_beyond_its_table(backgammon):
    stacks = [({a: 15}, {b: 15}) for a in range(1, 26) for b in range(1, 26) if a + b != 25]
    stacks += [({}, {point: 15}) for point in range(1, 26)]
    positions = np.array([slow.board(*order) for two in stacks for order in (two, two[::-1])])
    assert np.isfinite(backgammon.encoding("expert").inputs(positions)).all()


def test_othello_peril_counts_the_discs_that_no_move_turns():
    othello = sparring.load_game("othello")
    positions, encoding = random_positions(othello, 6), othello.encoding("expert")
    cells = encoding.cell_values(positions)
    assert (cells[:, :81] == othello.encoding("features").cell_values(positions)[:, :81]).all()
    for position, row in zip(positions, cells, strict=True):
        swapped = position.view(np.uint64)[[1, 0, 2]].view(np.int8)
        for board, cell in ((position, row[81]), (swapped, row[82])):
            discs = safe = int(board.view(np.uint64)[1])
            for child in othello.children(board):
                safe &= int(child.view(np.uint64)[0])
            few = discs.bit_count() <= 8
            assert cell == (1 + 4 * discs.bit_count() + min(safe.bit_count(), 3) if few else 0)
