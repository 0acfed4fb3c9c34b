"""Reviewing in Chromium: no game is lost, no player misnamed and no good move blamed."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.page import (
    PHONE,
    WIPE_OUT,
    click,
    download,
    history,
    judged,
    marks,
    paste,
    plates,
    seat,
)

import sparring
from sparring.web.server import serving

T = "f5d6c3d3c4f4f6f3e6e7d7g6f8f7g5h6h4g4h3h5h7"
WON_BY_54 = (
    "e6f4e3f6f5d2e2d6f3g4h5h4h3e1d3c2c3f2g3b2b3c4f1a2d1g1h1h2g2h6"
    "b5b4h7b6c5c6g5a3a4c1b1a6a5a1g7g6e7d7c8e8c7g8h8b7f7a8a7f8d8b8"
)


def squares(transcript):
    return re.findall("..", transcript)


def go_to(page, move):
    page.locator("#history button").nth(move - 1).click()


def lose_as_white(page):
    """White walks into the shortest wipe-out, whose last move the computer finds."""
    seat(page, "You", "You")
    for plies, square in enumerate(squares(WIPE_OUT)[:-1], 1):
        if plies == 8:
            page.select_option("#seat0", label="best")
        click(page, square)
        expect(page.locator("#history li").nth(plies - 1)).to_be_attached()
    expect(page.locator("#status")).to_have_text("best wins")


def open_match(visit, shared, name, **options):
    page = visit("backgammon", **options)
    paste(page, (shared / "backgammon/matches" / name).read_text())
    first_game = history(page)
    page.select_option("#pasted-games", index=1)
    expect(page.locator("#history .name")).not_to_have_text(first_game)
    return page


def test_another_move_or_undo_in_a_finished_game_makes_a_variation(visit):
    page = visit("othello")
    lose_as_white(page)
    go_to(page, 2)
    click(page, "e3")
    expect(page.locator("#history .variation")).to_have_count(2)
    page.click("#restore")
    expect(page.locator("#history .name")).to_have_text(squares(WIPE_OUT))
    go_to(page, 6)
    page.click("#undo")
    expect(page.locator("#history li")).to_have_count(3)
    page.reload()
    page.click("#restore")
    expect(page.locator("#history .name")).to_have_text(squares(WIPE_OUT))
    page.select_option("#lines", index=1)
    expect(page.locator("#history .name").nth(1)).to_have_text("e3")


def test_the_recorded_move_gets_a_reply(visit):
    page = visit("othello")
    paste(page, T)
    go_to(page, 11)
    seat(page, "You", "heuristic")
    click(page, "d7")
    expect(page.locator("#detail")).to_contain_text(re.compile("played (?!d7)"))
    expect(page.locator("#status")).to_have_text("Your move")


def test_back_to_the_pasted_game_leaves_it_at_rest(visit):
    page = visit("othello")
    paste(page, T)
    page.click("#go")
    expect(page.locator("#history li")).to_have_count(22)
    page.click("#restore")
    judged(page)
    page.wait_for_timeout(300)
    assert history(page) == squares(T) and page.text_content("#go") == "Play from here"


def test_a_game_keeps_its_players_and_so_does_a_pasted_one(visit, tmp_path):
    page = visit("othello")
    lose_as_white(page)
    page.click("#swap")
    assert page.text_content("#status") == "best wins" and plates(page) == ("You", "best")
    saved = sparring.load_records("othello", download(page, ".pgn", tmp_path))
    assert saved.players.tolist() == [["Black + best", "You"]]
    paste(page, f'[Black "Ann"]\n[White "Bo"]\n{WIPE_OUT}')
    page.click("#swap")
    page.click("#last")
    assert page.text_content("#status") == "Ann wins" and plates(page) == ("Ann", "Bo")


def test_the_computer_answers_in_a_pasted_position(visit):
    page = visit("othello")
    page.click("#swap")
    expect(page.locator("#history li")).to_have_count(1)
    paste(page, sparring.moves("othello", T).position)
    expect(page.locator("#history li")).to_have_count(0)
    click(page, "c5")
    expect(page.locator("#history li")).to_have_count(2)
    assert page.input_value("#seat1") == "person" and plates(page) == ("You", "best")


def test_both_sides_errors_and_every_loss_are_those_of_analyse(visit, shared):
    page = open_match(visit, shared, "0140.txt")
    expect(page.locator("#history li")).to_have_count(56)
    judged(page)
    game = sparring.analyse(
        "backgammon", shared / "backgammon/matches/0140.txt", player="best"
    ).games[1]
    losses = [f"{move.loss:.3f}" for move in game.moves if move.loss]
    assert [
        text.rstrip("?!") for text in page.locator("#history .gap").all_text_contents()
    ] == losses
    assert "0.000" not in losses and "in points" in page.text_content("#units")
    for side in (0, 1):
        worst = max((move for move in game.moves if move.seat == side), key=lambda move: move.loss)
        first = page.locator(f"#errors [data-seat='{side}'] button").first
        expect(first).to_have_text(f"{worst.number}.{worst.verdict} {worst.loss:.3f}")
    assert not re.search(r"\d", page.text_content("#graph"))

    first.click()
    expect(page.locator("#verdict")).to_have_text(
        f"Blunder. {worst.better} is better by {worst.loss:.3f} points."
    )
    expect(page.locator("#options .played")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#columns")).to_have_text("MoveWin %Gam. %ValueLoss")
    expect(page.locator("#chances")).to_contain_text(re.compile(r"wins .*gammon .*backgammon"))
    expect(page.locator("#luck")).to_contain_text(f"Luck: {worst.luck:+.3f}".replace("-", "−"))
    # Red's points have Red's numbers.
    point = worst.move.split("/")[0]
    number = page.locator(".labels text").get_by_text(point, exact=True).bounding_box()
    assert abs(marks(page)[f"from point {point}"][0] - number["x"]) < 15


def test_a_dropped_cube_ends_the_game_and_a_reload_keeps_the_match(visit, shared):
    page = open_match(visit, shared, "0003.txt")
    page.click("#last")
    page.reload()
    expect(page.locator("#status")).to_have_text("second wins 1 point")
    assert page.text_content("#detail") == "first dropped the cube."
    assert not page.locator(".die, .mark").count()
    page.click("#go")
    expect(page.locator(".die").first).to_be_attached()
    page.select_option("#pasted-games", index=0)
    expect(page.locator("#history .name").first).to_have_text("24/20 13/8")


@pytest.mark.parametrize("form", [".mat", ".jsonl"])
def test_a_download_keeps_the_pending_roll(visit, tmp_path, form):
    page = visit("backgammon")
    position, text = page.input_value("#position"), download(page, form, tmp_path).read_text()
    for _ in range(3):  # other dice could agree once by chance
        paste(page, "4HPwATDgc/ABMA 66")
        expect(page.locator("#position")).to_have_value("4HPwATDgc/ABMA 66")
        paste(page, text)
        expect(page.locator("#position")).to_have_value(position)


def test_a_winning_move_that_is_merely_unproven_is_no_error(visit):
    page = visit("othello")
    paste(page, "d3c3b3d2d1b2c4c5a1e3f3c2b6g3h3a2a3a4c1b5e6b7a5b4c6")
    go_to(page, 25)
    expect(page.locator("#verdict")).to_have_text("b8 wins by force, and c6 may win too.")
    judged(page)
    assert not page.locator("#history [aria-current] .gap").count()


def test_a_solved_win_by_less_is_no_error(visit):
    page = visit("othello")
    paste(page, WON_BY_54)
    go_to(page, 57)
    expect(page.locator("#verdict")).to_have_text(re.compile(r"^\w\d is better by 2 points\.$"))
    judged(page)
    blamed = page.locator("#errors [data-seat='0'] .number").all_text_contents()
    assert all(float(number) < 40 for number in blamed)


def test_a_gammon_thrown_away_is_a_blunder(visit):
    page = visit("backgammon")
    page.select_option("#coach-search", "2")
    paste(page, "XGID=-N-----A----------------a-:0:0:1:21:0:0:0:0:10")
    click(page, "from point 7", "to point 4")
    page.click("#errors [data-seat='0'] button")
    expect(page.locator("#verdict")).to_have_text(
        "Blunder: gives away a gammon. 7/5 1/off is better by 1 point."
    )


@pytest.mark.parametrize("game", ["othello", "backgammon"])
def test_the_step_button_stays_put_and_in_view_of_the_board_on_a_phone(visit, shared, game):
    if game == "othello":
        paste(page := visit(game, device=PHONE), T)
    else:
        page = open_match(visit, shared, "0003.txt", device=PHONE)
    page.keyboard.press("Home")
    page.evaluate("scrollTo(0, 0)")
    box = page.locator("#forward").bounding_box()
    for move in range(2, 9):
        page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
        expect(page.locator("#status")).to_contain_text(f"Move {move} of")
        assert page.locator("#forward").bounding_box() == box
    for part in ("#board", "#forward", "#status"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_step_button_stays_put_on_a_laptop_and_keys_leave_menus_alone(visit):
    page = visit("othello")
    paste(page, T)
    page.click("#first")
    box = page.locator("#forward").bounding_box()
    for move in range(2, 9):
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        expect(page.locator("#options .played .name")).to_have_text(squares(T)[move - 1])
    page.focus("#seat1")
    before = page.input_value("#seat1")
    for key in ("h", "ArrowRight", "End"):
        page.keyboard.press(key)
    assert page.input_value("#seat1") == before and page.is_disabled("#forward")


def test_the_page_notices_a_server_with_other_players(visit):
    with serving("othello", ["discs@2"]) as address:
        page = visit("othello", address=address)
        click(page, "f5")
        expect(page.locator("#history li")).to_have_count(2)
        judged(page)
        played = history(page)
    with serving("othello", ["heuristic@3"], port=urlsplit(address).port):
        page.locator(".mark").first.click()
        expect(page.locator("#problem")).to_contain_text("no longer offers discs@2")
        assert history(page) == played and plates(page) == ("You", "discs@2")
        judged(page)


def test_an_unfinished_game_is_replaced_only_on_request(visit):
    page = visit("othello")
    click(page, "f5")
    expect(page.locator("#history li")).to_have_count(2)
    page.keyboard.press("n")
    page.click("#keep")
    paste(page, T)
    page.keyboard.press("Escape")
    assert len(history(page)) == 2
    paste(page, T)
    page.click("#replace")
    expect(page.locator("#history li")).to_have_count(21)
    page.click("#new")
    expect(page.locator("#history li")).to_have_count(0)


def test_a_long_analysis_shows_its_progress(visit):
    page, answers = visit("othello"), iter(range(4))  # the hint and three moves; the next one waits
    page.route("**/api/review", lambda route: next(answers, None) is None or route.continue_())
    paste(page, T)
    expect(page.locator("#progress")).to_have_text("Judged 3 of 21 moves")
    expect(page.locator("#progress")).to_be_visible()
