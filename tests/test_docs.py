"""The examples in the README and the docs run, and their links lead somewhere.

`sh` and `python` blocks run as typed, page by page, but for a shorter `--seconds`. A `console`
block shows a slow command, which runs with less to do. If it needs what the page does not make,
only its names and options are checked. `py` blocks are fragments.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sparring import plugins

ROOT = Path(__file__).parents[1]
README, MANUAL = ROOT / "README.md", sorted(ROOT.glob("docs/*/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *MANUAL]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL_COMMAND = re.compile(r"^cat .*<<'(\w+)'\n(?:.*\n)*?\1$|^.+$", re.MULTILINE)
SHOWN_COMMAND = re.compile(r"^\$ sparring (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NEEDS_MORE = re.compile(
    r"^(play|download|reproduce|reversibility|carry-over) |^playtest .*--vary"
    r"|wthor|WTH_|human\.safetensors|FILE|gnubg|uci:|ugi:|nboard:|gtp:|--scheduler| four\.py|tests/"
)
"""A browser, outside data, an engine, a cluster or another file. Studies have their own tests."""
LESS = (
    (r"--minutes [\d.]+", "--minutes 0.02"),
    (r"^(train \S+ td)(?!.*--games)", r"\1 --games 1"),
    (r"^(train .*--games) \d+", r"\1 400"),
    (r"^((?:match|knowledge) .*--games) \d+", r"\1 4"),
    (r"^(diagnose|report|knowledge) ", r"\1 --seconds 1 "),
    (r"--try", "--try-seconds 0.1"),
    (r"^playtest ", "playtest --seeds 1 "),
)


def name(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def blocks(page, *languages):
    found = BLOCK.findall(page.read_text(encoding="utf-8").replace("\\\n", ""))
    return [(language, code) for language, code in found if language in languages]


def run_shell(code, cli):
    for command in (found[0] for found in SHELL_COMMAND.finditer(code)):
        if command.startswith("sparring "):
            sooner = re.sub(r"--seconds \d+", "--seconds 1", command)
            ended = cli(*shlex.split(sooner, comments=True)[1:])
            assert ended.status == 0, f"{command}\n{ended.err}"
        else:
            subprocess.run(["bash", "-euc", command], check=True)


def run_shown(code, cli):
    for typed, shown in SHOWN_COMMAND.findall(code):
        if NEEDS_MORE.search(typed):
            continue
        command = typed
        for pattern, less in LESS:
            command = re.sub(pattern, less, command)
        if command.startswith("sweep"):
            file = Path(command.split()[1])
            text = re.sub(r"(?m)^minutes = .*", "minutes = 0.002", file.read_text())
            file.write_text(
                re.sub(r"(?m)^games = \d+", "games = 20", text.replace('"1-12"', '"1-2"'))
            )
        ended = cli(*shlex.split(command))
        assert ended.status == (2 if shown.startswith("Error") else 0), f"{typed}\n{ended.err}"
        if shown and command.startswith(("check", "moves")) and "…" not in shown:
            printed = [line.rstrip() for line in (ended.out or ended.err).splitlines()]
            assert printed == shown.splitlines()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python", "console")], ids=name
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for language, code in blocks(page, "sh", "python", "console"):
        if language == "python":
            exec(code, names)
        else:
            (run_shell if language == "sh" else run_shown)(code, cli)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_shown_commands_have_real_names_and_options(page, cli):
    for _, code in blocks(page, "console"):
        for line, _ in SHOWN_COMMAND.findall(code):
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


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w/-]+\.md)", README.read_text(encoding="utf-8")))
    assert listed == set(map(name, MANUAL))


def test_the_code_names_only_pages_that_exist():
    files = [ROOT / "make.py", *ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/**/*.py")]
    named = {page for file in files for page in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named and named <= {f"docs/{name(page)}" for page in MANUAL}
