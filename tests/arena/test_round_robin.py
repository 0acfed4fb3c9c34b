"""The one round robin, and the one choice of a rung, on figures that can be checked by hand."""

import numpy as np
import pytest

from sparring.arena.ladder import highest_rung
from sparring.arena.match import Pairs
from sparring.arena.round_robin import round_robin


def later_wins(meetings):
    return [Pairs(np.full((1, 2), a - b, np.float32), np.array([[0, 1]]), 0) for a, b in meetings]


@pytest.mark.parametrize(
    ("from_later", "meetings"),
    [(False, [(0, 1), (0, 2), (1, 2)]), (True, [(1, 0), (2, 0), (2, 1)])],
)
def test_the_table_is_the_same_from_either_side(from_later, meetings):
    table = round_robin(3, later_wins, from_later=from_later)
    assert list(table.results) == meetings
    assert table.scores.tolist() == [[0.5, 0, 0], [1, 0.5, 0], [1, 1, 0.5]]
    assert table.mean_scores.tolist() == [0, 0.5, 1]


def test_a_gauntlet_leaves_the_other_matches_out_of_the_means():
    table = round_robin(3, later_wins, gauntlet=True)
    assert np.isnan(table.scores[1, 2]) and table.mean_scores.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("work", "chosen"), [(20_000, (1000, 20)), (5000, (100, 50)), (50, (10, 5))]
)
def test_the_rung_is_the_highest_with_enough_games_or_else_the_lowest(work, chosen):
    assert highest_rung((10, 100, 1000), lambda playouts: work / playouts, 20) == chosen
