import csv
from itertools import chain, islice

import numpy as np
import pytest
from support import backgammon_reference as reference
from support.backgammon_reference import board, played_turns, scattered_turns, sides

import sparring
from sparring.builtin.backgammon.board import ROLLS
from sparring.builtin.backgammon.players.pubeval import CONTACT, RACE
from sparring.players.player import MAX_ESTIMATE


@pytest.fixture(scope="module")
def pubeval(backgammon):
    return sparring.load_player(backgammon, "pubeval")


def test_the_weights_have_their_published_sums():
    assert (sum(RACE), sum(CONTACT)) == pytest.approx((-31.29905, -6.72565), abs=1e-9)


def test_the_weights_equal_the_published_list(shared):
    with (shared / "backgammon" / "pubeval-weights.csv").open() as file:
        rows = [(float(row["race"]), float(row["contact"])) for row in csv.DictReader(file)]
    assert rows == list(zip(RACE, CONTACT, strict=True))


def test_the_opening_position_scores_6_84055(backgammon, pubeval):
    after_a_pass = backgammon.start()[None]
    after_a_pass[0, -1] = 1
    assert pubeval.values(backgammon.start(), after_a_pass) == pytest.approx([6.84055], abs=1e-5)


@pytest.mark.bounds
def test_values_equal_the_dot_product_with_the_weights_of_the_position_before(backgammon, pubeval):
    for position, roll in islice(scattered_turns(np.random.default_rng(5)), 300):
        children = backgammon.children(position, roll)
        weights = RACE if reference.is_race(*sides(position)) else CONTACT
        for child, value in zip(children, pubeval.values(position, children), strict=True):
            if backgammon.outcome(child) is None:
                assert value == pytest.approx(reference.pubeval_inputs(child) @ weights, abs=1e-4)
            else:
                assert value > MAX_ESTIMATE


def test_bearing_off_the_last_checker_beats_every_other_move(backgammon):
    position = backgammon.format_position(board({6: 1, 1: 1}, {6: 15}))
    best, other = sparring.moves(backgammon, position, dice=61, player="pubeval").moves
    assert (best.move, best.value, best.exact, other.exact) == ("6/off 1/off", 2, True, False)


def test_choices_agree_with_gnubg_nn_but_for_ties(backgammon, pubeval):
    gnubg = pytest.importorskip("gnubg_nn")
    rng, compared = np.random.default_rng(6), 0
    turns = chain(islice(played_turns(backgammon, rng), 15_000), islice(scattered_turns(rng), 5000))
    for position, roll in turns:
        children = backgammon.children(position, roll)
        if len(children) == 1:
            continue
        mover, waiting = now = sides(position)
        points = gnubg.pub_best_move([list(waiting[1:]), list(mover[1:])], *ROLLS[roll])
        for start, end in zip(points[::2], points[1::2], strict=True):
            now = reference.step(*now, start + 1, start - max(end, -1))
        values = pubeval.values(position, children)
        theirs = [sides(child)[::-1] for child in children].index(now)
        assert values[theirs] == pytest.approx(values.max(), abs=2e-5, rel=0)
        compared += 1
    assert compared > 14_000
