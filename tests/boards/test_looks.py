"""What a game file declares about its looks, and what is seen without that."""

import base64
from xml.etree import ElementTree

import numpy as np
import pytest
from support.game_files import DRAFTS, STRIP
from support.looks import game_file

import sparring
from sparring.catalog.boards import board_for, side_names
from sparring.games.random_play import random_turns


def strip(tmp_path, lines):
    (path := tmp_path / "strip.py").write_text(f"{STRIP}\n\n{lines}\n", encoding="utf-8")
    return sparring.load_game(path)


def texts(board, position):
    picture = ElementTree.fromstring(base64.b64decode(board.image(position).split(",")[1]))
    return [each.text for each in picture.findall(".//{*}text")]


@pytest.mark.parametrize("name", ["go", "minichess", "pig", "quoridor"])
def test_declarations_change_no_rules_version(tmp_path, name):
    plain, declared = (sparring.load_game(game_file(name, folder)) for folder in (tmp_path, None))
    assert plain.version == declared.version and side_names(plain) != side_names(declared)


def test_a_report_shows_declared_text_as_text(tmp_path):
    game = strip(tmp_path, 'PIECES = {1: "<b>", -1: "&"}\nLABELS = {3: "</text>"}')
    assert texts(board_for(game), game.parse_position("XO.X O"))[-4:] == ["2", "<b>", "&", "1"]
    assert "</text>" in texts(board_for(game), game.start())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('PIECES = {7: "K"}', "line 19: PIECES .* a cell holds -1 to 1, and never 7"),
        ("PIECES = {1: 2}", "2 is not text"),
        ('PIECES = ["a", "b"]', "it is not a dict"),
        ('LABELS = {(0, 1): "a"}', r'written as \{3: "in hand"\}, but \(0, 1\) is no cell'),
        ('LABELS = {-1: "a"}', "-1 is no cell of this board of 4"),
        ('SIDES = ("Ann", "Ann")', "a name of its own"),
        ("def move_cells(move): return [move]", r"must be move_cells\(board, player, move\)"),
        ("def move_cells(board, player, move): return [move + 1]", "4 is no cell.*\n.*\n.*move 3"),
        ("def move_cells(board, player, move): return [1 // move]", "ZeroDivisionError"),
    ],
)
def test_a_faulty_declaration_is_named_by_check_and_stops_no_match(tmp_path, line, cause):
    game = strip(tmp_path, line)
    with pytest.raises(sparring.InputError, match=cause):
        sparring.check(game, games=1)
    assert sparring.match(game, "random", "random", games=2, workers=1).games == 2


def test_a_name_that_the_file_uses_for_something_else_declares_nothing(tmp_path):
    game = strip(tmp_path, "SIDES = 6\nPIECES = [1, -1]\nCOUNT = len(PIECES)")
    assert board_for(game).sides == ("X", "O") and not game.looks.pieces


def test_declared_clicks_may_start_on_a_counter_or_make_a_button(tmp_path):
    cells = "def move_cells(board, player, move): return [3, move] if move < 3 else None"
    game = strip(tmp_path, f'LABELS = {{3: "spare"}}\n{cells}')
    board, start = board_for(game), game.start()
    assert board.clicks(start, 0, game.children(start)) == [["3", "0"], ["3", "1"], ["3", "2"], []]
    assert board.buttons == ("3",)


@pytest.mark.parametrize(
    ("name", "counters"), [("pentago", []), ("dots_and_boxes", []), ("morris", ["24", "25"])]
)
def test_a_placement_is_one_click_whatever_else_it_changes(name, counters):
    game = sparring.load_game(DRAFTS / f"{name}.py")
    board = board_for(game)
    *_, turn, _ = random_turns(game, game.start(), 4 if counters else 14, np.random.default_rng(1))
    clicks = board.clicks(turn.position, 0, turn.children)
    assert all(len(places) == 1 and not turn.position[int(places[0])] for places in clicks)
    assert list(board.numbers(turn.position)) == counters


AMAZONS = """
VALUES = range(-1, 3)

def start():
    return [[0, -1, 0, -1], [0] * 4, [0] * 4, [1, 0, 1, 0]]

def near(board, r, c):
    empty = [(y, x) for y in range(4) for x in range(4) if not board[y, x]]
    return [(y, x) for y, x in empty if max(abs(y - r), abs(x - c)) == 1]

def moves(board, player):
    own = [(r, c) for r in range(4) for c in range(4) if board[r, c] == player]
    return [(a, b, c) for a in own for b in near(board, *a) for c in near(board, *b) + [a]]

def play(board, player, move):
    board[move[0]], board[move[1]], board[move[2]] = 0, player, 2

def outcome(board, player):
    return None if moves(board, player) else -player
"""


def test_an_arrow_of_amazons_is_a_third_click_even_where_the_piece_stood(tmp_path):
    (path := tmp_path / "amazons.py").write_text(AMAZONS)
    game = sparring.load_game(path)
    start = game.start()
    cells = [[str(4 * r + c) for r, c in move] for move, _ in game.own_moves(start, 0)]
    assert board_for(game).clicks(start, 0, game.children(start)) == cells
