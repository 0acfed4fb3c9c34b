"""Records, `moves`, `analyse` and the page end a game where the arena does, and know its past."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support.page import judged, paste

import sparring
from sparring.analysis.analyst import Analyst
from sparring.records.single_game import game_positions, record_game
from sparring.records.text import format_records, parse_records

# Each side steps round a ring, and wins by landing on the other.
RING = """
REPEATS = 3
MAX_PLIES = 30

def start():
    return [1, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0]

def moves(board, player):
    return ["left", "right"]

def play(board, player, step):
    here = list(board).index(player)
    board[here], board[(here + (1 if step == "right" else -1)) % 13] = 0, player

def outcome(board, player):
    return None if player in board else -player
"""
TO_AND_FRO = ["right", "right", "left", "left"] * 2


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    (path := tmp_path_factory.mktemp("ring") / "ring.py").write_text(RING)
    return sparring.load_game(path)


def table(moves):
    return "moves\n" + " ".join(moves)


def test_saved_games_read_back_with_the_arena_s_endings(ring, tmp_path):
    saved = tmp_path / "games.jsonl"
    played = sparring.match(ring, "random", "random", games=60, workers=1, save=saved)
    records = sparring.load_records(ring, saved, strict=True)
    assert records.finished.all() and played.repetitions
    assert (records.endings == "repetition").sum() == played.repetitions
    assert (records.endings == "cut off").sum() == played.cut_off


def test_a_record_ends_at_the_third_occurrence(ring):
    drawn = parse_records(ring, table(TO_AND_FRO))
    assert (drawn.results[0], drawn.endings[0]) == (0, "repetition")
    assert '"repetition"' in format_records(record_game(ring, game_positions(drawn)), "jsonl")
    assert not parse_records(ring, table(TO_AND_FRO[:-1])).finished[0]
    (rejection,) = parse_records(ring, table([*TO_AND_FRO, "left"])).rejections
    assert rejection.move == 9 and "after the end" in rejection.reason


def test_moves_and_analyse_see_the_draw(ring):
    assert sparring.moves(ring, table(TO_AND_FRO)).points == 0
    ranked = sparring.moves(ring, table(TO_AND_FRO[:-1]), player="mcts:2").moves
    assert {move.move for move in ranked if move.exact} == {"left"}
    analysis = sparring.analyse(ring, parse_records(ring, table(TO_AND_FRO)), workers=1)
    assert analysis.games[0].moves[-1].value == 0


def test_a_return_that_draws_nothing_is_no_error(tmp_path):
    (path := tmp_path / "ring.py").write_text(RING.replace("REPEATS = 3", ""))
    game = sparring.load_game(path)
    *past, position = game_positions(parse_records(game, table(TO_AND_FRO[:3])))
    player = sparring.load_player(game, lambda board, player: -0.9)
    children = game.children(position)
    assert np.ptp(player.values(position, children, past)) > 0.8
    review = Analyst(game, player).review(position, children, past)
    assert review.ranking == [1, 0] and review.assess(0)[1].loss == 0


def test_the_page_draws_by_repetition_also_after_a_reload(visit, ring):
    paste(page := visit(ring), table(TO_AND_FRO[:-1]))
    expect(page.locator("#options.ranked button")).to_have_count(2)
    page.click("#options button:has-text('left')")
    expect(page.locator("#status")).to_have_text("A draw")
    page.reload()
    expect(page.locator("#status")).to_have_text("A draw")
    judged(page)
    page.click("#first")
    expect(page.locator("#status")).to_have_text("Move 1 of 8")
