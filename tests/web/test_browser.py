"""Whole games in Chromium, by mouse, touch and keyboard."""

import contextlib
import itertools
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import sparring
from sparring.records.single_game import game_positions
from sparring.web.server import serving

LAPTOP = {"viewport": {"width": 1200, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
_CHEAP_DRAWING = ["--disable-gpu", "--force-device-scale-factor=0.5"]
PATIENCE = 180_000  # in milliseconds; the first question of a game may compile its kernels
WIPE_OUT = "d3c3b3d2e1d6d7e3f4"
# Waits until the page needs a person, and gives the middle of each mark; none if the game is over.
MARKS = """async (patience) => {
  for (const started = Date.now(); Date.now() - started < patience; ) {
    const marks = [...document.querySelectorAll(".mark, #options:not(.ranked) button")];
    if (marks.length || document.querySelector("#new.primary")) {
      return marks.map((mark) => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        const label = mark.getAttribute("aria-label") ?? mark.textContent;
        return { label, at: [x + width / 2, y + height / 2] };
      });
    }
    if (!document.querySelector("#problem").hidden) break;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(document.querySelector("aside").innerText);
}"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH, as Debian's package of that name installs it")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_CHEAP_DRAWING)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a game's page, which must raise no error and fetch nothing from elsewhere."""
    faults = []

    def open_page(game, *players, device=LAPTOP):
        address = stack.enter_context(serving(game, players, seed=1))
        page = stack.enter_context(browser.new_context(**device)).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda note: "status of 400" in note.text or faults.append(note.text))
        page.on("request", lambda sent: address[:-1] in sent.url or faults.append(sent.url))
        page.goto(address)
        marks(page)
        page.select_option("#pace", "instant", force=True)
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert not faults


def marks(page, kind=""):
    """Where each mark is, by its label."""
    found = page.evaluate(MARKS, PATIENCE)
    return {mark["label"]: mark["at"] for mark in found if mark["label"].startswith(kind)}


def history(page):
    return page.locator("#history .name").all_text_contents()


def paste(page, text):
    page.click("#paste")
    page.fill("#pasted", text)
    page.click("#open")


def download(page, game, label, folder):
    page.click("#download")
    with page.expect_download() as started:
        page.click(f"#formats button:has-text('{label}')")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return sparring.load_records(game, path, strict=True)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def test_a_game_of_backgammon_by_mouse(visit, backgammon, tmp_path):
    page = visit("backgammon", "pubeval")
    while sources := marks(page, "from"):
        page.mouse.click(*next(iter(sources.values())))
        page.mouse.click(*list(marks(page, "to").values())[-1])
    records = download(page, backgammon, ".mat", tmp_path)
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
    paste(page, "XGID=a--A---------------------N:0:0:-1:33")
    expect(page.locator("#status")).to_have_text("Red to move: 3-3")
    page.select_option("#side", "Red")
    page.touchscreen.tap(*marks(page)["from bar"])
    page.touchscreen.tap(*marks(page)["to point 13"])
    expect(page.locator("#history .name").first).to_have_text("bar/22*/13")
    paste(page, "XGID=-------------O---------aa-:0:0:-1:21")
    expect(page.locator("#status")).to_have_text("Red to move: 2-1")
    page.select_option("#side", "Red")
    for point in (2, 1):
        (x, y), board = marks(page)[f"from point {point}"], page.locator("#board").bounding_box()
        assert y > board["y"] + board["height"] / 2  # one's own home is at the bottom
        page.touchscreen.tap(x, y)
        page.touchscreen.tap(*marks(page)["to off"])
    expect(page.locator("#status")).to_have_text("You win a gammon")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_game_of_othello_by_keyboard(visit, tmp_path):
    page = visit("othello", "heuristic")
    assert set(marks(page)) == {"d3", "c4", "f5", "e6"}
    page.click("summary")  # folds the evaluation away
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
    records = download(page, "othello", ".pgn", tmp_path)
    final = sparring.moves("othello", " ".join(history(page)))
    assert final.finished and records.finished.all() and records.moves > 40
    discs = [page.locator(f".piece [href='#piece{seat}']").count() for seat in (0, 1)]
    assert discs == [final.position[:64].count(mark) for mark in "XO"]
    assert np.sign(records.results[0]) == np.sign(discs[0] - discs[1])
    winner = "You win" if discs[0] > discs[1] else "heuristic wins"
    assert page.text_content("#status") == winner
    assert page.locator("#history .flaw").count() == 0


def test_hints_undo_and_reload(visit):
    page = visit("othello", "discs")
    page.select_option("#coach", "heuristic")
    page.select_option("#coach-depth", "2")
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
    page.select_option("#coach-depth", "2")
    paste(page, "f5 d6 a1")
    expect(page.locator("#paste-problem")).to_contain_text("move 3")
    page.keyboard.press("Escape")
    moves = re.findall("..", WIPE_OUT)
    paste(page, f'[Black "{name}"]\n[White "Bo"]\n{" ".join(moves)}\n')
    expect(page.locator("#history .name")).to_have_text(moves)
    expect(page.locator("#evaluation")).to_have_attribute("aria-busy", "false")
    assert page.text_content("#near b") == name
    # White's fourth move lets Black take every disc.
    assert page.locator("#errors button").first.get_attribute("title") == "Move 8: e3"
    heights = re.findall(r"L[\d.]+,([\d.]+)", page.get_attribute("#graph .curve", "d"))
    assert len(heights) == 9 and float(heights[-1]) == min(map(float, heights)) < 10
    page.locator("#errors button").first.click()
    expect(page.locator("#options li:has(.tag)")).to_contain_text(re.compile("e3.*loss"))
    page.locator("#options button").first.click()
    expect(page.locator("#history li")).to_have_count(8)
    page.click("#restore")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_have_text("Move 9 of 9")
    page.keyboard.press("End")
    expect(page.locator("#status")).to_have_text(f"{name} wins")


def test_a_user_s_game_with_dice_is_played_from_a_list(visit, request, tmp_path):
    page = visit(game := request.config.rootpath / "examples/ur.py")
    paste(page, "{0}/{0} X".format(",".join("1000000000000105")))
    expect(page.locator("#board pre")).to_contain_text("1 waiting, 5 home")
    page.select_option("#side", "X")
    while options := marks(page):
        page.mouse.click(*list(options.values())[-1])
    records = download(page, game, "jsonl", tmp_path)
    assert records.finished.all() and len(history(page)) == records.lengths[0]
    assert page.text_content("#status") == (
        "You win" if records.results[0] > 0 else "lookahead wins"
    )


def test_a_game_of_marks_gets_squares_and_the_computer_can_play_itself(visit):
    page = visit("tic-tac-toe")
    assert len(marks(page)) == 9
    page.select_option("#side", "neither")
    expect(page.locator("#status")).to_have_text("A draw")
    assert page.locator(".piece").count() == 9
