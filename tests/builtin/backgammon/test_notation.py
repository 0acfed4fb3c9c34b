import re
from itertools import chain, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import backgammon_reference as reference
from support.backgammon_reference import board, played_turns, scattered_turns, sides

import sparring
from sparring import InputError
from sparring.builtin.backgammon.board import ROLLS
from sparring.builtin.backgammon.notation import find_steps

START = "4HPwATDgc/ABMA"
START_BOARD = "-b----E-C---eE---c-e----B-"


def words(letters, length):
    return st.lists(st.sampled_from(letters), min_size=length, max_size=length).map("".join)


@pytest.fixture(scope="module")
def turns(backgammon):
    rng = np.random.default_rng(4)
    return list(
        chain(islice(played_turns(backgammon, rng), 200), islice(scattered_turns(rng), 400))
    )


@pytest.mark.parametrize(
    "text",
    [
        START,
        f"  {START}\r\n",
        f"{START}==",
        f"Position ID: {START}",
        f"{START}:cAkAAAAAAAAA",
        f"XGID={START_BOARD}:0:0:1:00:0:0:0:0:10",
        f"xgid={START_BOARD}:1:-1:-1:D:2:3:0:7:10",
        f"{START_BOARD}:0:0:1:52:0:0:0:0:10",
        START_BOARD,
    ],
)
def test_the_start_reads_as_people_paste_it(backgammon, text):
    assert backgammon.format_position(backgammon.parse_position(text)) == START


def test_an_xgid_says_who_moves_and_may_hold_the_dice(backgammon):
    text = "XGID=ab----C-----------------BA:0:0:{}:52:0:0:0:0:10"
    upper, lower = {25: 1, 24: 2, 6: 3}, {25: 1, 24: 2}
    assert sides(backgammon.parse_position(text.format(1))) == sides(board(upper, lower))
    assert sides(backgammon.parse_position(text.format(-1))) == sides(board(lower, upper))
    assert ROLLS[backgammon.roll_within(text.format(1))] == (5, 2)


def test_position_ids_equal_gnubg_nns_and_read_back(backgammon, turns):
    gnubg = pytest.importorskip("gnubg_nn")
    for position, _ in turns:
        mover, waiting = sides(position)
        text = backgammon.format_position(position)
        assert text == gnubg.position_id([list(waiting[1:]), list(mover[1:])])
        assert sides(backgammon.parse_position(text)) == (mover, waiting)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", "neither a Position ID"),
        ("//////////////", "too many checkers"),
        ("AAAAAAAAAAAAAA", "both sides have borne off"),
        ("//8AAAAAAgAAAA", "16 checkers"),
        ("AQAAAAAAAgAAAA", "both sides stand on"),
        ("XGID=-b----F-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10", "16 checkers"),
        ("XGID=Ab----D-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10", "other side's bar"),
        ("XGID=aBBBBBB------------bbbbbbA:0:0:1:00:0:0:0:0:10", "closed boards"),
    ],
)
def test_an_impossible_position_names_its_fault(backgammon, text, cause):
    with pytest.raises(InputError, match=cause):
        backgammon.parse_position(text)


@pytest.mark.bounds
@given(words("AAAAAABCEIQgw/4", 14) | words("-------ABCabc", 26), st.integers(0, 20))
def test_any_identifier_is_refused_or_played_correctly(backgammon, text, roll):
    try:
        position = backgammon.parse_position(text)
    except InputError as error:
        assert "impossible position" in str(error)
        return
    if backgammon.outcome(position) is None:
        expected = reference.results(*sides(position), *ROLLS[roll])
        assert len(backgammon.children(position, roll)) == max(1, len(expected))


@pytest.mark.parametrize("text", ["62", "26", "6-2", "2 6", " 6,2 "])
def test_dice_read_in_either_order(backgammon, text):
    assert backgammon.format_roll(backgammon.parse_roll(text)) == "62"


@pytest.mark.parametrize("text", ["", "6", "07", "72", "621", "ab"])
def test_an_impossible_roll_is_refused(backgammon, text):
    with pytest.raises(InputError, match="impossible roll"):
        backgammon.parse_roll(text)


def replay(name, mover, other):
    """Both sides after the move that `name` writes."""
    mover, other = list(mover), list(other)
    for path, times in re.findall(r"([^ (]+)(?:\((\d)\))?", name):
        stops = path.replace("bar", "25").replace("off", "0").split("/")
        mover[int(stops[0])] -= int(times or 1)
        mover[int(stops[-1].rstrip("*"))] += int(times or 1)
        for stop in stops[1:]:
            if stop.endswith("*"):
                other[25 - int(stop[:-1])] -= 1
                other[25] += 1
    return tuple(mover), tuple(other)


def test_a_moves_name_and_steps_both_lead_to_its_position(backgammon, turns):
    for position, roll in turns:
        names, children = backgammon.named_moves(position, roll)
        for name, child in (
            list(zip(names, children, strict=True))[:30] if names != ["pass"] else ()
        ):
            assert replay(name, *sides(position)) == sides(child)[::-1], name
            now = sides(position)
            for start, end, _ in find_steps(position, roll, child):
                now = reference.step(*now, start, start - end)
            assert now == sides(child)[::-1], name


def test_moves_are_written_as_players_write_them(backgammon):
    position = board({25: 1, 13: 2}, {2: 1, 14: 1, 4: 2})
    names = backgammon.named_moves(position, backgammon.parse_roll("22"))[0]
    assert sorted(names) == ["bar/23* 13/11* 13/9", "bar/23* 13/11*/7"]
    assert "24/20(2) 13/9(2)" in backgammon.named_moves(backgammon.parse_position(START), 18)[0]


def test_the_drawing_shows_stacks_bar_and_pips(backgammon):
    lines = backgammon.draw(board({25: 1, 6: 7}, {1: 2})).splitlines()
    assert lines[1].endswith("O: bar 0, off 13, 2 pips")
    assert lines[-2].endswith("X to move: bar 1, off 7, 67 pips")
    assert [line[23] for line in lines[8:13]] == ["7", "X", "X", "X", "X"]
    assert [line[38] for line in lines[2:5]] == ["O", "O", " "]


def test_the_opening_position_takes_a_double_whether_it_is_typed_or_left_out():
    typed = sparring.moves("backgammon", "4HPwATDgc/ABMA", dice=33)
    assert sparring.moves("backgammon", dice=33) == typed
    assert len(typed.moves) == 73
