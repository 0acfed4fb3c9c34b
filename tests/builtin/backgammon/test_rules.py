from collections import Counter
from itertools import chain, islice

import numpy as np
import pytest
from support import backgammon_reference as reference
from support.backgammon_reference import board, played_turns, scattered_turns, sides

from sparring.builtin.backgammon.board import ROLLS


def names(game, position, dice):
    position = game.parse_position(position) if isinstance(position, str) else position
    return sorted(game.named_moves(position, game.parse_roll(dice))[0])


def turns(game, count, seed):
    rng = np.random.default_rng(seed)
    return chain(
        islice(played_turns(game, rng), count // 2), islice(scattered_turns(rng), count // 2)
    )


def results(game, position, roll):
    """As `reference.results`, but in a list, which shows up repeats."""
    found = [sides(child)[::-1] for child in game.children(position, roll)]
    return [] if found == [sides(position)] else found


def test_the_larger_die_is_played_when_only_one_can_be(backgammon):
    assert names(backgammon, "8P8BAwD/PwAAIA", "65") == ["24/18"]


def test_both_dice_are_played_where_they_can_be(backgammon):
    assert names(backgammon, "4L8NABj/HxAAIA", "61") == ["8/1"]


def test_a_step_that_kills_the_other_die_is_illegal(backgammon):
    assert names(backgammon, "8N4ZAAbg/xMAIA", "62") == ["24/22 8/2"]


def test_the_last_checker_must_use_both_dice_too(backgammon):
    assert names(backgammon, "BACAQAAAAAAAAA", "42") == ["4/2*/off"]


def test_a_checker_on_the_bar_enters_first(backgammon):
    assert names(backgammon, board({25: 2, 13: 2}, {6: 2}), "63") == ["bar/22"]


def test_a_closed_board_leaves_only_a_pass(backgammon):
    position = board({25: 1, 13: 2}, dict.fromkeys(range(1, 7), 2))
    moves, (child,) = backgammon.named_moves(position, backgammon.parse_roll("66"))
    assert (moves, sides(child), child[-1]) == (["pass"], sides(position)[::-1], 1)


def test_a_high_die_bears_off_only_the_rearmost_checker(backgammon):
    assert names(backgammon, board({4: 1, 2: 2}, {6: 1}), "65") == ["4/off 2/off"]


@pytest.mark.parametrize(
    ("loser", "points"),
    [
        ({6: 14}, 1),
        ({25: 14}, 1),
        ({6: 15}, 2),
        ({6: 14, 18: 1}, 2),
        ({6: 14, 19: 1}, 3),
        ({6: 14, 25: 1}, 3),
    ],
)
def test_gammons_and_backgammons_are_counted(backgammon, loser, points):
    assert backgammon.outcome(board(loser, {})) == -points
    assert backgammon.outcome(board({}, loser)) == points
    assert len(backgammon.children(board(loser, {}))) == 0


def test_the_first_roll_is_never_a_double(backgammon):
    first = backgammon.chances(backgammon.start())
    assert {ROLLS[roll] for roll in range(len(first))} == {(h, l) for h, l in ROLLS if h != l}  # noqa: E741
    assert first == pytest.approx(1 / 15)
    later = backgammon.chances(backgammon.children(backgammon.start(), 0)[0])
    assert later == pytest.approx([(1 if high == low else 2) / 36 for high, low in ROLLS])


@pytest.mark.bounds
def test_the_move_buffer_holds_a_double_with_every_checker_apart(backgammon):
    position = board(
        dict.fromkeys((24, 22, 20, 18, 16, 14, 12, 10, 9, 8, 7, 6, 5, 4, 3), 1), {25: 1}
    )
    found = results(backgammon, position, backgammon.parse_roll("11"))
    assert len(found) == len(reference.results(*sides(position), 1, 1)) > 2000


@pytest.mark.bounds
def test_moves_equal_a_slow_reference(backgammon):
    for position, roll in turns(backgammon, 2000, seed=1):
        expected = reference.results(*sides(position), *ROLLS[roll])
        assert sorted(results(backgammon, position, roll)) == sorted(expected)


def test_moves_equal_gnubg_nn_on_20_000_turns(backgammon):
    gnubg = pytest.importorskip("gnubg_nn")
    seen = Counter()
    for position, roll in turns(backgammon, 20_000, seed=2):
        mover, waiting = sides(position)
        theirs = gnubg.moves([list(waiting[1:]), list(mover[1:])], *ROLLS[roll])
        ours = results(backgammon, position, roll)
        keys = [gnubg.key_of_board([list(other[1:]), list(own[1:])]) for own, other in ours]
        assert sorted(keys) == sorted(theirs), (backgammon.format_position(position), ROLLS[roll])
        seen.update(bar=mover[25] > 0, blocked=not ours, bear_off=not any(mover[7:]))
    assert min(seen.values()) > 400, seen


@pytest.mark.bounds
def test_the_197_inputs_equal_a_slow_reference(backgammon):
    positions = np.array([position for position, _ in turns(backgammon, 1000, seed=3)])
    expected = np.array([reference.network_inputs(position) for position in positions])
    assert expected.shape[1] == 197 and 0.1 < expected[:, -1].mean() < 0.9
    np.testing.assert_allclose(backgammon.encoding().inputs(positions), expected, rtol=1e-6)
