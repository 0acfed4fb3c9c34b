"""In Chromium: the page keeps what was played, and tells the truth about it."""

import re

import pytest
from playwright.sync_api import expect
from support.page import PHONE, WIPE_OUT, click, download, history, judged, paste, plates, seat

import sparring
from sparring.web.roster import Roster

MATCH = """ Game 1
 Ann : 0                        Bo : 0
  1) 31: 24/10                  66: 24/18(2) 13/7(2)
 Game 2
 Ann : 0                        Bo : 0
  1) 31: 8/5 6/5                66: 24/18(2) 13/7(2)
  2) 42: 8/4 6/4                55: 13/3(2)
  3)  Doubles => 2               Drops
      Wins 1 point
 Game 3
 Ann : 1                        Bo : 0
  1) 21: 13/10                  43: 24/21 13/9
"""
# Whether the chosen entry of each menu fits in its box, beside the arrow.
CUT_MENUS = """() => [...document.querySelectorAll("select")].filter((menu) => {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = getComputedStyle(menu).font || `${getComputedStyle(menu).fontSize} system-ui`;
  const needed = pen.measureText(menu.selectedOptions[0]?.text ?? "").width + 20;
  return menu.checkVisibility() && needed > menu.clientWidth;
}).map((menu) => menu.id)"""


def test_a_match_keeps_its_numbers_its_dice_and_its_variations(visit):
    page = visit("backgammon")
    paste(page, MATCH)
    expect(page.locator("#pasted-games option")).to_have_text(
        ["Game 2: Ann – Bo", "Game 3: Ann – Bo"]
    )
    expect(page.locator("#problem")).to_contain_text("game 1, move 1")
    seat(page, "You", "You")
    for plies in (1, 2, 3):
        page.locator("#options li:not(.played) button").first.click()
        expect(page.locator("#history .variation")).to_have_count(plies)
        expect(page.locator("#position")).to_have_value(ending_in(["66", "42", "55"][plies - 1]))
        page.keyboard.press("h")
    page.click("#restore")
    page.select_option("#pasted-games", index=1)
    expect(page.locator("#history li")).to_have_count(2)
    page.click("#new")
    expect(page.locator("#replace-title")).to_have_text("Replace the games and their variations?")
    page.click("#keep")
    paste(page, "4HPwATDgc/ABMA 31")
    page.click("#keep")
    page.select_option("#pasted-games", index=0)
    expect(page.locator("#lines option")).to_have_count(2)


def ending_in(text):
    return re.compile(f" {text}$")


def test_a_download_names_all_who_played_each_side(visit, tmp_path):
    page = visit("othello")
    page.select_option("#seat1", label="heuristic")
    click(page, "f5")
    expect(page.locator("#history li")).to_have_count(2)
    page.select_option("#seat1", label="discs")
    saved = sparring.load_records("othello", download(page, ".pgn", tmp_path))
    assert saved.players.tolist() == [["You", "heuristic"]]
    page.click("#swap")
    expect(page.locator("#history li")).to_have_count(3)
    saved = sparring.load_records("othello", download(page, ".pgn", tmp_path))
    assert saved.players.tolist() == [["You + discs", "heuristic"]]
    page.click("#first")
    assert plates(page) == ("heuristic", "You")


@pytest.mark.parametrize("form", [".mat", ".jsonl"])
def test_a_dropped_cube_survives_a_download(visit, shared, tmp_path, form):
    page = visit("backgammon")
    page.click("summary")
    text = (shared / "backgammon/matches/0002.txt").read_text()
    for _ in range(2):
        paste(page, text)
        expect(page.locator("#status")).to_have_text("Move 1 of 38")
        page.click("#last")
        expect(page.locator("#status")).to_have_text("first wins 2 points")
        assert page.text_content("#detail") == "second dropped the cube."
        assert not page.locator(".die").count()
        text = download(page, form, tmp_path).read_text()


def test_small_losses_are_listed_with_their_size(visit, tmp_path):
    (path := tmp_path / "game.mat").write_text("1) 21: 24/21")
    (move,) = sparring.analyse("backgammon", path).games[0].moves
    assert move.loss and not move.verdict
    paste(page := visit("backgammon"), path.read_text())
    expect(page.locator("#errors button")).to_have_text([f"1.{move.loss:.3f}"])
    expect(page.locator("#errors .mean")).to_contain_text("no errors seen")


def test_on_a_phone_a_tap_in_a_list_shows_the_board_and_menus_can_be_read(visit, request):
    page = visit("backgammon", request.config.rootpath / "tests/samples/run-v1", device=PHONE)
    seat(page, "run-v1 after 100 generations", "run-v1 after 0 generations")
    page.select_option("#coach", label="run-v1 after 100 generations")
    paste(page, MATCH)
    if page.is_visible("#replace"):
        page.click("#replace")
    judged(page)
    assert page.evaluate(CUT_MENUS) == []
    for part in ("#errors button", "#history button", "#graph"):
        page.evaluate("scrollTo(0, 9999)")
        expect(page.locator("#board")).not_to_be_in_viewport(ratio=1)
        page.locator(part).first.tap()
        expect(page.locator("#board")).to_be_in_viewport(ratio=1)
        expect(page.locator("#status")).to_be_in_viewport(ratio=1)


def test_after_a_reload_it_says_that_it_is_still_judging(visit):
    paste(page := visit("othello"), WIPE_OUT)
    expect(page.locator("#history li")).to_have_count(9)
    judged(page)
    answers = iter(range(3))
    page.route("**/api/review", lambda route: next(answers, None) is None or route.continue_())
    page.reload()
    expect(page.locator("#progress")).to_have_text("Judged 3 of 9 moves")
    expect(page.locator("#errors .mean")).to_contain_text(["still judging"] * 2)
    assert "no errors" not in page.text_content("#errors") and len(history(page)) == 9


def test_the_menu_leads_with_the_levels(visit, request):
    game = sparring.load_game(request.config.rootpath / "examples/connect_four.py")
    roster = Roster(game, ["mcts@beginner"])
    assert roster.opponent == 0 != roster.coach
    page = visit(game)
    offered = page.locator("#seat1 option").all_text_contents()
    assert offered[:6] == ["You", "beginner", "easy", "medium", "hard", "expert"]
    assert plates(page) == ("You", "medium")
    page = visit("othello")
    page.select_option("#seat1-search", "easy")
    click(page, "f5")
    expect(page.locator("#detail")).to_contain_text("best@easy played")
