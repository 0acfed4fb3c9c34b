"""Every built-in game and example passes the checker that users run on their own."""

import dataclasses

import numpy as np
import pytest
from support.game_files import EXAMPLES

import sparring
from sparring import check
from sparring.catalog.games import builtin_games

GAME_FILES = [
    str(path)
    for path in sorted(EXAMPLES.glob("*.py"))
    if "\ndef outcome(" in path.read_text() or "\ndef contest(" in path.read_text()
]
NOTES = {
    "minichess.py": ["2 of 4 games were cut short at MAX_PLIES, as draws."],
    "rook_ending.py": [
        "1 of 4 games were cut short at MAX_PLIES, as draws.",
        "The second seat never won in 1,600 random games. Unless the game is so uneven, check the "
        "outcome.",
    ],
}


@pytest.mark.parametrize("game", builtin_games() + GAME_FILES, ids=lambda game: game[-15:])
def test_no_fault_is_found(cli, game):
    result = cli("check", game, "--games", 4, "--seed", 1, "--workers", 1, "--json").json
    assert result["notes"] == NOTES.get(game.removeprefix(f"{EXAMPLES}/"), [])
    assert result["first_seat_wins"] + result["draws"] + result["second_seat_wins"] == 1600


def test_the_seed_decides_the_result():
    first, again, other = (
        dataclasses.replace(check("tic-tac-toe", games=2, seed=s, workers=w), games_per_second=0)
        for s, w in ((1, 1), (1, 2), (2, 1))
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "broken", "cause"),
    [
        ("parse_position", lambda game: lambda text: game.start(), "read back as another position"),
        ("chances", lambda game: lambda position: np.full(21, 0.04), "do not sum to 1"),
        ("rules", lambda game: dataclasses.replace(game.rules, max_plies=5), "never ends"),
        ("name_moves", lambda game: lambda *given: ["x"] * len(given[2]), "name of its own"),
    ],
)
def test_a_fault_in_a_built_in_game_would_be_found(name, broken, cause):
    game = sparring.load_game("backgammon")
    setattr(game, name, broken(game))
    with pytest.raises(sparring.InputError, match=cause):
        check(game, games=1)
