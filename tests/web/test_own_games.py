"""Whole games of users' files in Chromium, with and without declarations."""

import pytest
from playwright.sync_api import expect
from support.looks import game_file
from support.page import LAPTOP, PHONE, click, drag, history, marks, paste, seat

MATE = ["e2e3", "b5c3", "d2c3", "b4b3", "a2b3", "a4a3", "b3c4", "d4e3", "c4d5q"]


def two_people(visit, game, device=LAPTOP):
    page = visit(game, device=device)
    page.click("summary")  # folds the evaluation away
    seat(page, "You", "You")
    page.evaluate("scrollTo(0, 0)")
    return page


@pytest.fixture(params=["plain", "declared"])
def sit(request, visit, tmp_path):
    """A plain file is played on a laptop, and a declared one on a phone."""

    def open_game(name, parameters=""):
        is_declared = request.param == "declared"
        path = game_file(name, None if is_declared else tmp_path)
        return two_people(
            visit, f"{path}{parameters}", PHONE if is_declared else LAPTOP
        ), is_declared

    return open_game


def make(page, *clicks):
    """One whole move."""
    made = len(history(page))
    click(page, *clicks)
    expect(page.locator("#history .name")).to_have_count(made + 1)


def counters(page):
    captions, numbers = (page.locator(f"#board {s}") for s in (".panel text", ".number"))
    return dict(zip(captions.all_text_contents(), numbers.all_text_contents(), strict=True))


def result(page):
    expect(page.locator("#new.primary")).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    return page.text_content("#status"), page.text_content("#detail")


def test_go_takes_clicks_after_a_capture_a_ko_and_a_pass(sit):
    page, is_declared = sit("go")
    button = marks(page)["pass"]
    for move in ["B7", "C7", "A6", "D6", "B5", "C5", "C6", "B6"]:
        make(page, move)
    assert page.locator(".piece").count() == 7 and page.locator(".taken").count() == 1
    assert len(marks(page)) == 49 - 7 - 1 + 1 and "C6" not in marks(page)
    make(page, "pass")
    assert page.locator(".piece").count() == 7 and marks(page)["pass"] == button
    ko = {"board[7, 0]": "0", "board[7, 1]": "0", "board[7, 2]": "1"}
    assert counters(page) == ({"passes in a row": "1"} if is_declared else ko)
    for move in ["G1", "C6", "pass", "pass"]:
        make(page, move)
    first, second = ("Black", "White") if is_declared else "XO"
    assert result(page) == (f"{second} wins", f"{first} played pass.")


def test_pig_keeps_its_buttons_in_their_places(sit):
    page, is_declared = sit("pig", ":goal=20")
    captions = ["Yellow's score", "Red's score", "this turn so far"]
    captions = captions if is_declared else ["board[0]", "board[1]", "board[2]"]
    places, sums, mover = {}, [0, 0, 0], 0
    while offered := marks(page):
        *shown, (_, roll) = counters(page).items()
        assert shown == list(zip(captions, map(str, sums), strict=True))
        assert all(places.setdefault(name, at) == at for name, at in offered.items())
        move = "again" if "again" in offered and sums[2] < 6 else list(offered)[-1]
        make(page, move)
        sums[2] += int(roll)
        if move != "again":
            sums[mover] += sums[2] * (move == "hold")
            sums[2], mover = 0, 1 - mover
    assert max(sums) >= 20 and {"again", "hold"} <= set(history(page))
    assert result(page)[0] == f"{(('Yellow', 'Red') if is_declared else 'XO')[1 - mover]} wins"


def step(page, move):
    """Clicks the piece of a chess move, and then its target."""
    for count in (2, 4):
        labels = {label.removeprefix("begin ")[:count]: at for label, at in marks(page).items()}
        page.mouse.click(*labels[move[:count]])


def test_minichess_asks_what_a_pawn_becomes(sit):
    page, is_declared = sit("minichess")
    for number, move in enumerate(MATE[:-1], 1):
        step(page, move)
        expect(page.locator("#history .name")).to_have_count(number)
    step(page, MATE[-1])
    choices = page.locator(".prompt button")
    pieces = [text[-6] for text in choices.all_text_contents()]
    assert pieces == list("♕♖♗♘" if is_declared else "5432")
    page.click(f".prompt button:has-text('{MATE[-1]}')")
    first, second = ("White", "Black") if is_declared else "XO"
    reason = f"{first} played {MATE[-1]}. That leaves {second} with no legal move."
    assert result(page) == (f"{first} wins", reason) and history(page) == MATE


def test_quoridor_has_walls_that_are_clicked_and_pawns_that_are_dragged(sit):
    page, is_declared = sit("quoridor")
    assert page.locator("#options button, .choices button").count() == 0
    for wall in ("h,3,1", "v,5,7"):
        make(page, *[f"begin {wall}"] * is_declared, wall)
    assert page.locator(".piece rect").count() == 6
    assert list(counters(page).values()) == ["2", "2"]
    for move in ["6,4", "0,2", "4,4", "0,0", "2,4", "2,0"]:
        make(page, f"move,{move}")
    offered = marks(page)
    drag(page, next(offered[m] for m in offered if "begin move" in m), offered["move,0,4"])
    assert result(page)[0] == f"{'White' if is_declared else 'X'} wins"


def test_a_multiple_jump_is_made_hop_by_hop_or_at_once(visit):
    page = two_people(visit, game_file("checkers"))
    board = [[0] * 8 for _ in range(8)]
    board[7][2], board[6][3], board[4][3], board[4][5], board[0][1] = 1, -1, -1, -1, -2
    paste(page, "/".join(",".join(map(str, row)) for row in board) + " X")
    expect(page.locator(".piece")).to_have_count(5)
    start = page.locator(".mark.source").bounding_box()
    page.click(".mark.source")
    page.click(".mark.target:not(.far)")
    assert set(marks(page)) == {"c1-e3-c5", "c1-e3-g5", "picked"} and not history(page)
    ends = marks(page)
    drag(page, ends["picked"], ends["c1-e3-g5"])
    expect(page.locator("#history .name")).to_have_text(["c1-e3-g5"])
    page.click("#undo")
    expect(page.locator(".piece")).to_have_count(5)
    drag(page, (start["x"] + 20, start["y"] + 20), ends["c1-e3-c5"])
    expect(page.locator("#history .name")).to_have_text(["c1-e3-c5"])


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ("0,0,0,0,0,1,21,1,2,3,1,1,0,18", ("O wins", "26 seeds to 22 seeds.")),
        ("0,0,0,0,0,1,23,1,2,3,0,0,0,18", ("A draw", "24 seeds each.")),
    ],
)
def test_kalah_counts_the_seeds_that_are_left(visit, cells, words):
    page = two_people(visit, game_file("kalah"))
    paste(page, f"{cells} X")
    expect(page.locator(".mark")).to_have_count(1)
    make(page, "5")
    status, detail = result(page)
    assert status == words[0] and detail.startswith(words[1])


def test_a_draw_says_that_the_turns_ran_out_or_that_a_position_came_again(visit, tmp_path):
    page = two_people(visit, game_file("minichess"))
    for number, move in enumerate(["b1a3", "b5c3", "a3b1", "c3b5"] * 2, 1):
        step(page, move)
        expect(page.locator("#history .name")).to_have_count(number)
    assert result(page) == ("A draw", "The same position has come up 3 times.")
    (short := tmp_path / "kalah.py").write_text(game_file("kalah").read_text() + "MAX_PLIES = 2")
    page = two_people(visit, short)
    make(page, "0")
    make(page, "7")
    assert result(page) == ("A draw", "The game reached its limit of 2 turns.")
