"""The manual's Connect Four page, opened from a folder."""

import re

import numpy as np
from playwright.sync_api import expect

import sparring
from sparring.models.architecture import make_architecture


def test_the_manuals_page_plays_a_whole_game(browser, request, tmp_path):
    root, faults = request.config.rootpath, []
    manual = (root / "docs/reference/web-page.md").read_text(encoding="utf-8")
    (html := tmp_path / "four.html").write_text(
        re.search(r"<<'EOF'\n(.*?)EOF\n", manual, re.DOTALL)[1], encoding="utf-8"
    )
    game = sparring.load_game(root / "examples/connect_four.py")
    architecture = make_architecture("linear", game, {})
    model = sparring.Model(game, architecture, np.zeros(architecture.n_weights))
    sparring.export(model, tmp_path / "bot.js")
    page = browser.new_page()
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.goto(html.as_uri())
    page.select_option("#level", "medium")
    while page.text_content("#news") == "Your move.":
        page.locator("#board button:enabled").first.click()
        expect(page.locator("#news")).not_to_have_text("Thinking…")
    assert page.text_content("#news") in ("You lose.", "You win!", "A draw.") and not faults
    assert page.evaluate("board.flat().filter(Boolean).length") >= 7
    page.close()
