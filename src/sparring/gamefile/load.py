"""Makes a game of a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sparring.gamefile.contest import FileContest
from sparring.gamefile.game import FileGame
from sparring.gamefile.source import GameFile


def load_file(
    path: Path, parameters: Mapping[str, Any], *, name: str | None = None
) -> FileGame | FileContest:
    """Run the file at `path`. Its rules are compiled when they are first needed.

    The default name ends in `.py`, so that a file is never taken for a built-in game.
    """
    file = GameFile(path, parameters)
    is_contest = "start" not in file.names and ("contest" in file.names or "WEIGHTS" in file.names)
    game = (FileContest if is_contest else FileGame)(file, name or f"{path.stem}.py")
    game.source = None if name else path
    return game
