"""Boards for game files, which come from what the rules do."""

import numpy as np
import pytest

import sparring
from sparring.catalog.boards import board_for


def load(request, path):
    game = sparring.load_game(request.config.rootpath / path)
    return game, board_for(game)


def random_turns(game, count):
    random, position = np.random.default_rng(1), game.start()
    for _ in range(count):
        chances = game.chances(position)
        roll = int(random.choice(len(chances), p=chances))
        names, children = game.named_moves(position, roll)
        if names != ["pass"]:
            yield position, roll, names, children
        position = children[random.integers(len(children))]
        position = position if game.outcome(position) is None else game.start()


def nearest_label(board, place, texts):
    left, _, width, _ = board.places[place].box
    spot = complex(left + width / 2, board.places[place].y)
    labels = [label for label in board.labels if label.text in texts]
    return min(labels, key=lambda label: abs(complex(label.x, label.y) - spot)).text


@pytest.mark.parametrize("name", ["connect_four", "ur", "hex", "checkers", "kalah"])
def test_every_move_of_an_example_has_clicks_of_its_own(request, name):
    game, board = load(request, f"examples/{name}.py")
    for position, roll, _, children in random_turns(game, 250):
        clicks = board.clicks(position, roll, children)
        assert all(clicks) and len(set(map(tuple, clicks))) == len(children)


@pytest.mark.parametrize(
    ("path", "columns", "rows"),
    [("examples/checkers.py", "abcdefgh", "12345678"), ("examples/connect_four.py", "1234567", "")],
)
def test_coordinates_match_the_names_of_the_moves(request, path, columns, rows):
    game, board = load(request, path)
    for position, roll, names, children in random_turns(game, 30):
        for name, clicks in zip(names, board.clicks(position, roll, children), strict=True):
            found = [
                nearest_label(board, clicks[0], set(texts)) for texts in (columns, rows) if texts
            ]
            assert name.startswith("".join(found))


def test_hex_is_a_rhombus_of_hexagons_whose_neighbours_touch(request):
    _, board = load(request, "examples/hex.py")
    spots = np.array([complex(place.box[0], place.y) for place in board.places.values()])
    touching = np.flatnonzero(np.isclose(abs(spots - spots[24]), 80))
    assert touching.tolist() == [17, 18, 23, 25, 30, 31]


def test_kalah_has_numbered_pits_that_run_anticlockwise(request):
    game, board = load(request, "examples/kalah.py")
    assert sorted(board.numbers(game.start()).values()) == ["0"] * 2 + ["4"] * 12
    spots = np.array([complex(p.box[0] + 40, -p.y) for p in board.places.values()])
    assert (np.diff(np.unwrap(np.angle(spots - spots.mean()))) > 0).all() and board.bottom == 0


SOWING = """
import numpy as np

VALUES = range(25)
CIRCUIT = {circuit}  # player 1's three pits and store, and then the opponent's

def start():
    cells = np.full(8, 4)
    cells[[CIRCUIT[3], CIRCUIT[7]]] = 0
    return cells.reshape({shape}).tolist()

def moves(board, player):
    return [pit for pit in range(3) if board.ravel()[CIRCUIT[pit + 2 - 2 * player]] > 0]

def play(board, player, pit):
    cells, at = board.ravel(), pit + 2 - 2 * player
    seeds, cells[CIRCUIT[at]] = cells[CIRCUIT[at]], 0
    for _ in range(seeds):
        at = (at + 1 + (at == 4 + 2 * player)) % 8
        cells[CIRCUIT[at]] += 1

def outcome(board, player):
    cells = board.ravel()
    return None if moves(board, player) else int(cells[CIRCUIT[3]]) - int(cells[CIRCUIT[7]])
"""


@pytest.mark.parametrize(
    ("shape", "circuit"),
    [
        ((2, 4), (0, 1, 2, 3, 4, 5, 6, 7)),
        ((2, 4), (4, 5, 6, 7, 3, 2, 1, 0)),
        ((4, 2), (0, 2, 4, 6, 7, 5, 3, 1)),
        ((8,), (2, 1, 0, 6, 5, 4, 3, 7)),
    ],
    ids=["a row each", "as on the table", "a column each", "backwards, with the stores last"],
)
def test_seeds_go_round_anticlockwise_however_the_pits_are_stored(tmp_path, shape, circuit):
    file = tmp_path / "sowing.py"
    file.write_text(SOWING.format(shape=shape, circuit=circuit))
    board = board_for(sparring.load_game(file))
    places = [board.places[str(cell)] for cell in circuit]
    spots = np.array([complex(place.box[0], -place.y) for place in places])
    assert (np.diff(np.unwrap(np.angle(spots - spots.mean()))) > 0).all() and board.bottom == 0
    assert (spots[:3].real == spots[6:3:-1].real).all()
    assert [nearest_label(board, str(cell), "012") for cell in circuit[:3]] == ["0", "1", "2"]


def test_ur_shares_its_middle_row_and_shows_its_rosettes(request):
    _, board = load(request, "examples/ur.py")
    assert len(board.places) == 20 + 4 + 1 and board.backdrop.count("✿") == 5 and board.bottom == 1


def test_a_king_is_crowned(request):
    game, board = load(request, "examples/checkers.py")
    position = game.start()
    position[1] = 2
    assert "♛" in board.faces(position)["1"] and board.stacks(position)["1"] == (0, 1)
