import pytest

import sparring


@pytest.mark.parametrize(
    ("game", "player", "wins", "points"),
    [("backgammon", "pubeval", 197, 2.36), ("othello", "heuristic", 156, 12.29)],
)
def test_a_seed_still_gives_the_same_match(game, player, wins, points):
    result = sparring.match(game, player, "random", games=200, seed=7, epsilon=0.3, random_plies=2)
    assert (result.wins, result.points_per_game) == (wins, pytest.approx(points))
