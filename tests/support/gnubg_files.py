"""GNU Backgammon as a reader and writer of match files."""

import shutil
import subprocess

import pytest

GNUBG = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
needs_gnubg = pytest.mark.skipif(not GNUBG, reason="needs GNU Backgammon")


def run_gnubg(folder, *commands, home=None):
    """All that it prints while it runs `commands` in `folder`, which is by default its home."""
    (home := home or folder).mkdir(exist_ok=True)
    run = subprocess.run(
        [GNUBG, "-t", "-q", "-r"],
        input="\n".join(["set display off", *commands, ""]),
        cwd=folder,
        env={"HOME": str(home), "LANG": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=True,
    )
    return run.stdout + run.stderr
