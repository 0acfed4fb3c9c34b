"""Follows docs/tutorial.md, and the example files in docs/game-files.md, as a reader would."""

import re
import shlex
from pathlib import Path

import sparring

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
HEREDOC = re.compile(r"cat (>>?) (\S+) <<'EOF'\n(.*?\n)EOF\n", re.DOTALL)


def write_files(block):
    """Carry out the block's `cat` commands, and return its other lines."""
    for redirect, name, text in HEREDOC.findall(block):
        with Path(name).open("a" if redirect == ">>" else "w") as file:
            file.write(text)
    return HEREDOC.sub("", block).splitlines()


def test_the_tutorial_leads_from_an_empty_file_to_a_trained_player(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind, block in BLOCK.findall((DOCS / "tutorial.md").read_text()):
        if kind == "console":
            command, *shown = block.splitlines()
            result = cli(*shlex.split(command.removeprefix("$ sparring")))
            assert [line.rstrip() for line in (result.out or result.err).splitlines()] == shown
        else:
            for command in write_files(block):
                result = cli(*shlex.split(command.removeprefix("sparring")))
                assert result.status == 0, result.err
    assert sparring.match("kalah.py", "runs/kalah", "random", seed=1).interval[0] > 0.9
    assert "pits=4" in cli("match", "kalah.py:pits=4", "runs/kalah", "random").refusal


def test_the_files_in_the_reference_have_no_fault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files((DOCS / "game-files.md").read_text())
    notes = {path.name: sparring.check(path, games=4).notes for path in tmp_path.glob("*.py")}
    assert notes == {"race.py": (), "blotto.py": ()}
