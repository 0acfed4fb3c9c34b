"""Whole games in Chromium, by mouse, touch and keyboard."""

import itertools
import re
import shlex
import sys

import numpy as np
import pytest
from playwright.sync_api import expect
from support import fake_engine
from support.page import (
    PHONE,
    WIPE_OUT,
    click,
    download,
    drag,
    history,
    judged,
    marks,
    paste,
    plates,
    seat,
)

import sparring
from sparring.records.single_game import game_positions
from sparring.web.server import serving


def test_a_game_of_backgammon_by_mouse(visit, backgammon, tmp_path):
    page = visit("backgammon")
    page.select_option("#seat1", label="pubeval")
    page.click("summary")  # folds the evaluation away
    while sources := marks(page, "from"):
        page.mouse.click(*next(iter(sources.values())))
        page.mouse.click(*list(marks(page, "to").values())[-1])
    records = sparring.load_records(backgammon, download(page, ".mat", tmp_path), strict=True)
    assert records.finished.all() and records.players.tolist() == [["You", "pubeval"]]
    winner, points = "You win" if records.results[0] > 0 else "pubeval wins", records.results[0]
    assert page.text_content("#status").startswith(winner)
    assert page.text_content("#detail").startswith(f"{abs(points):.0f} point")
    assert page.locator(".piece").count() == 30
    positions, played = game_positions(records), history(page)
    assert page.input_value("#position") == backgammon.format_position(positions[-1])
    assert len(played) == len(records.rolls) > 30
    for ply in range(1, len(played), 2):
        text, dice = backgammon.format_position(positions[ply]), records.rolls[ply]
        best = sparring.moves(backgammon, text, dice=backgammon.format_roll(dice), player="pubeval")
        assert played[ply] in [m.move for m in best.moves if m.value == best.moves[0].value]


def test_checkers_are_dragged_keyed_and_taken_back(visit):
    page = visit("backgammon")
    seat(page, "You", "You")
    paste(page, "4HPwATDgc/ABMA 31")
    expect(page.locator("#status")).to_have_text("White to move: 3-1")
    start = marks(page)
    assert list(start) == ["from point 24", "from point 13", "from point 8", "from point 6"]
    drag(page, start["from point 8"], start["from point 24"])
    assert page.locator(".die.used").count() == 0
    targets = marks(page, "to")
    assert list(targets) == ["to point 5", "to point 7", "to point 4"]
    drag(page, start["from point 8"], targets["to point 5"])
    assert page.get_attribute(".die.used", "aria-label") == "die 3"
    assert "from point 13" not in marks(page)  # the 1 is blocked there
    page.keyboard.press("u")
    assert marks(page) == start
    page.mouse.dblclick(*start["from point 8"])
    for key in ("b", "ArrowLeft", "ArrowLeft", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#history .name")).to_have_text(["8/5 6/5"])
    page.click("#undo")
    expect(page.locator("#position")).to_have_value("4HPwATDgc/ABMA 31")


def test_red_enters_hits_and_bears_off_by_touch_on_a_phone(visit):
    page = visit("backgammon", device=PHONE)
    page.click("#swap")
    paste(page, "XGID=a--A---------------------N:0:0:-1:33")
    expect(page.locator("#status")).to_have_text("Your move: 3-3")
    page.touchscreen.tap(*marks(page)["from bar"])
    page.touchscreen.tap(*marks(page)["to point 13"])
    expect(page.locator("#history .name").first).to_have_text("bar/22*/13")
    paste(page, "XGID=-------------O---------aa-:0:0:-1:21")
    page.click("#replace")
    expect(page.locator("#status")).to_have_text("Your move: 2-1")
    for point in (2, 1):
        (x, y), board = marks(page)[f"from point {point}"], page.locator("#board").bounding_box()
        assert y > board["y"] + board["height"] / 2  # one's own home is at the bottom
        page.touchscreen.tap(x, y)
        page.touchscreen.tap(*marks(page)["to off"])
    expect(page.locator("#status")).to_have_text("You win a gammon")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_game_of_othello_by_keyboard(visit, tmp_path):
    page = visit("othello")
    page.select_option("#seat1", label="heuristic")
    assert set(marks(page)) == {"d3", "c4", "f5", "e6"}
    page.click("summary")
    page.keyboard.press("b")
    for turn in itertools.count():
        if not marks(page):
            break
        if turn % 3 == 0:
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(
            page.locator("#history .seat0 .name", has_not_text="pass").nth(turn)
        ).to_be_attached()
    records = sparring.load_records("othello", download(page, ".pgn", tmp_path), strict=True)
    final = sparring.moves("othello", " ".join(history(page)))
    assert final.finished and records.finished.all() and records.moves > 40
    discs = [page.locator(f".piece [href='#piece{seat}']").count() for seat in (0, 1)]
    assert discs == [final.position[:64].count(mark) for mark in "XO"]
    assert np.sign(records.results[0]) == np.sign(discs[0] - discs[1])
    winner = "You win" if discs[0] > discs[1] else "heuristic wins"
    assert page.text_content("#status") == winner
    assert page.locator("#history .gap").count() == 0


def test_hints_undo_and_reload(visit):
    page = visit("othello")
    page.select_option("#coach", "heuristic")
    page.select_option("#coach-search", "2")
    page.mouse.click(*marks(page)["f5"])
    expect(page.locator("#history li")).to_have_count(2)
    played = history(page)
    page.reload()
    expect(page.locator("#history .name")).to_have_text(played)
    page.keyboard.press("h")
    ranked = sparring.moves("othello", "".join(played), player="heuristic@2").moves
    expect(page.locator("#options .name")).to_have_text([move.move for move in ranked])
    values = page.locator("#options .value").all_text_contents()
    shown = [float(value.replace("−", "-")) for value in values]
    assert shown == pytest.approx([move.value for move in ranked], abs=0.005)
    page.locator("#options button").first.click()
    expect(page.locator("#history li")).to_have_count(4)
    assert history(page)[2] == ranked[0].move
    page.click("#undo")
    expect(page.locator("#history .name")).to_have_text(played)


def test_a_pasted_game_shows_its_largest_error_and_names_as_text(visit):
    page, name = visit("othello"), "<img src=x onerror=alert(1)>"
    page.select_option("#coach", "discs")
    page.select_option("#coach-search", "2")
    paste(page, "f5 d6 a1")
    expect(page.locator("#paste-problem")).to_contain_text("Move 3, a1, is illegal")
    page.keyboard.press("Escape")
    moves = re.findall("..", WIPE_OUT)
    paste(page, f'[Black "{name}"]\n[White "Bo"]\n{" ".join(moves)}\n')
    expect(page.locator("#history .name")).to_have_text(moves)
    judged(page)
    assert page.text_content("#near b") == name
    # White's fourth move lets Black take every disc.
    assert (
        page.locator("#errors [data-seat='1'] button")
        .first.get_attribute("title")
        .startswith("Move 8: e3. blunder")
    )
    heights = re.findall(r"L[\d.]+,([\d.]+)", page.get_attribute("#graph .curve", "d"))
    assert len(heights) == 9 and float(heights[-1]) == min(map(float, heights)) < 10
    page.locator("#errors [data-seat='1'] button").first.click()
    expect(page.locator("#options li:has(.tag)")).to_contain_text(re.compile("e3.*loses"))
    page.locator("#options button").first.click()
    expect(page.locator("#history li")).to_have_count(8)
    page.click("#restore")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_have_text("Move 9 of 9")
    page.keyboard.press("End")
    expect(page.locator("#status")).to_have_text(f"{name} wins")


def test_an_outside_engine_answers_moves_made_by_touch(visit, tmp_path):
    (lock := tmp_path / "lock").touch()
    command = shlex.join([sys.executable, "-I", "-S", fake_engine.__file__, str(lock), "none", "0"])
    with serving("othello", [f"gtp:{command}"]) as address:
        page = visit("othello", device=PHONE, address=address)
        for plies in (2, 4, 6):
            page.touchscreen.tap(*list(marks(page).values())[-1])
            expect(page.locator("#history li")).to_have_count(plies)
        judged(page)
        assert plates(page)[1].startswith("gtp:") and page.is_hidden("#seat1-search")
    assert "quit" in lock.read_text()


def test_two_players_meet_in_varied_games_that_can_be_paused(visit):
    page, games = visit("othello"), set()
    page.click("summary")
    page.select_option("#pace", "brisk", force=True)
    seat(page, "heuristic", "best")
    page.click("#go")
    expect(page.locator("#go")).to_have_text("Play from here")
    paused = history(page)
    page.wait_for_timeout(800)
    assert history(page) == paused and plates(page) == ("heuristic", "best")
    page.select_option("#pace", "instant", force=True)
    page.click("#go")
    for _ in range(3):
        expect(page.locator("#history li").nth(7)).to_be_attached()
        page.click("#go")
        games.add(tuple(history(page)[1:6]))
        page.click("#new")
        page.click("#replace")
        expect(page.locator("#go")).to_have_text("Pause")
    assert len(games) > 1


def test_ur_has_its_own_board_with_each_plate_on_its_side(visit, request, tmp_path):
    page = visit(game := request.config.rootpath / "examples/ur.py")
    page.select_option("#seat1", label="beginner")
    paste(page, "{0}/{0} X".format(",".join("1000000000000105")))
    expect(page.locator("#board .number")).to_contain_text(["1", "5", "1", "5"])
    own, other = (page.locator(f".piece [href='#piece{n}']").first.bounding_box() for n in (0, 1))
    assert own["y"] > other["y"] and page.text_content("#near .side") == "X"
    while sources := marks(page):
        page.mouse.click(*list(sources.values())[-1])
        if page.locator(".mark.selected").count():  # a piece enters, or goes home, with one click
            page.locator(".mark.target").click()
    records = sparring.load_records(game, download(page, "jsonl", tmp_path), strict=True)
    assert records.finished.all() and len(history(page)) == records.lengths[0]
    winner = "You win" if records.results[0] > 0 else "beginner wins"
    assert page.text_content("#status") == winner


def test_a_tap_anywhere_in_a_column_drops_a_disc(visit, request):
    page = visit(request.config.rootpath / "examples/connect_four.py", device=PHONE)
    seat(page, "You", "You")
    above = page.locator(".labels text", has_text="3").bounding_box()
    for height in (25, 250):
        page.touchscreen.tap(above["x"], above["y"] + height)
        expect(page.locator("#far .badge" if height == 25 else "#near .badge")).to_be_attached()
    assert history(page) == ["3", "3"]
    assert page.input_value("#position").endswith("..O..../..X.... X")


def test_a_piece_and_then_its_target_are_clicked_and_pointing_shows_a_move(visit, request):
    page = visit(request.config.rootpath / "tests/web/pawns.py")
    seat(page, "You", "You")
    click(page, "begin b1-b2")
    page.keyboard.press("Escape")
    assert not page.locator(".mark.target").count()
    click(page, "begin b1-b2", "b1-b2")
    expect(page.locator("#history .name")).to_have_text(["b1-b2"])
    page.keyboard.press("h")
    page.hover("#options button:has-text('c3-b2')")
    start = re.match(r"M([\d.]+) ([\d.]+)", page.get_attribute(".arrow.advised", "d"))
    assert start[1] == page.locator(".labels text", has_text="c").get_attribute("x")
    assert start[2] == page.locator(".labels text", has_text="3").get_attribute("y")


def test_the_computer_can_play_itself_on_a_board_of_marks(visit):
    page = visit("tic-tac-toe")
    assert set(marks(page)) == {f"{column}{row}" for column in "abc" for row in "123"}
    seat(page, "perfect", "perfect")
    expect(page.locator("#status")).to_have_text("A draw")
    assert page.locator(".piece").count() == 9
