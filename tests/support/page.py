"""Reads and works the board's page, in Playwright."""

from playwright.sync_api import expect

LAPTOP = {"viewport": {"width": 1200, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
PATIENCE = 180_000  # in milliseconds; the first question of a game may compile its kernels
WIPE_OUT = "d3c3b3d2e1d6d7e3f4"
# Waits until the page needs a person, and gives the middle of each mark; none if the game is over.
MARKS = """async (patience) => {
  for (const started = Date.now(); Date.now() - started < patience; ) {
    const marks = [...document.querySelectorAll(
      ".mark, .choices button:enabled, #options:not(.ranked) button",
    )];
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
    page.wait_for_selector("#paste-dialog:not([open]), #paste-problem:visible", state="attached")


def seat(page, first, second):
    page.select_option("#seat0", label=first)
    page.select_option("#seat1", label=second)


def judged(page):
    expect(page.locator("#evaluation")).to_have_attribute("aria-busy", "false")


def click(page, *labels):
    for label in labels:
        page.mouse.click(*marks(page)[label])


def plates(page):
    """The names below and above the board."""
    return page.text_content("#near b"), page.text_content("#far b")


def download(page, label, folder):
    page.click("#download")
    with page.expect_download() as started:
        page.click(f"#formats button:has-text('{label}')")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
