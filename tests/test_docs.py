"""The examples in the README and the docs run as typed, and their links lead somewhere.

`sh` and `python` blocks are run, page by page. Slow commands stand in `console` blocks, of which
only the command, study and option names are checked, and fragments in `py` blocks.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sparring import plugins

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The tutorial builds a file step by step, and has a test of its own.
RUN_PAGES = [page for page in PAGES if page.name != "tutorial.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in found if language in languages]


@pytest.mark.parametrize(
    "page", [page for page in RUN_PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    # One Python process runs a page, so that a block can use the names of the one before.
    steps = [
        f"exec({code!r})"
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-euc', {code!r}], check=True)"
        for language, code in blocks(page, "sh", "python")
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ended = subprocess.run(
        [sys.executable, "-c", "\n".join(steps)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_slow_commands_have_real_names_and_options(page, cli):
    for _, code in blocks(page, "console"):
        for line in re.findall(
            r"^\$ (?:\S*/)?sparring (.*)", code.replace("\\\n", ""), re.MULTILINE
        ):
            words = shlex.split(line, comments=True)
            named = words[: 3 if words[0] == "train" else 1]
            usage = cli(*(word for word in named if word[0] != "-"), "--help")
            assert usage.status == 0, line
            options = {word.partition("=")[0] for word in words if re.match("--[a-z]", word)}
            assert options <= set(re.findall(r"--[\w-]+", usage.out)), line
            if words[0] == "reproduce":
                assert words[1] in plugins.names_in("sparring.studies.recipes"), line


def anchors(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8")))
    assert listed == {page.name for page in PAGES[1:]}
