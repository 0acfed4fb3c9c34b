"""One browser for all tests, and one server for each game."""

import contextlib
import functools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.page import LAPTOP, PATIENCE, marks

from sparring.web.server import serving

_CHEAP_DRAWING = ["--disable-gpu", "--force-device-scale-factor=0.5"]
_REFUSALS = ("status of 400", "status of 409")


@pytest.fixture(scope="module")
def browser():
    # The shell is the same browser without its windows, and opens a page far sooner.
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH, as Debian's package of that name installs it")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_CHEAP_DRAWING)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def address_of():
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda game, *players: stack.enter_context(serving(game, players, seed=1))
        )


@pytest.fixture
def visit(browser, address_of):
    """Opens a game's page, which must raise no error and fetch nothing from elsewhere."""
    faults = []

    def open_page(game, *players, device=LAPTOP, address=None):
        address = address or address_of(game, *players)
        page = stack.enter_context(browser.new_context(**device)).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on(
            "console",
            lambda note: any(r in note.text for r in _REFUSALS) or faults.append(note.text),
        )
        page.on("request", lambda sent: address[:-1] in sent.url or faults.append(sent.url))
        page.goto(address)
        marks(page)
        page.select_option("#pace", "instant", force=True)
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert not faults
