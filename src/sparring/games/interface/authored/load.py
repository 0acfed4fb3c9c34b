"""Makes a game of a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.games.interface.authored.contest import FileContest
from sparring.games.interface.authored.game import FileGame
from sparring.games.interface.authored.source import GameFile


def load_file(
    path: Path, parameters: Mapping[str, Any], *, name: str | None = None
) -> FileGame | FileContest:
    """Run the file at `path`. Its rules are compiled when they are first needed.

    The default name ends in `.py`, so that a file is never taken for a built-in game.
    """
    file, name = GameFile(path, parameters), name or f"{path.stem}.py"
    is_contest = "start" not in file.names and ("contest" in file.names or "WEIGHTS" in file.names)
    return FileContest(file, name) if is_contest else FileGame(file, name)
