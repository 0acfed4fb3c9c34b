"""Random games of first drafts: beside the same rules packed by hand, and beside plain Python."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import sparring
from benchmarks.timing import Row, Work, compare, rates
from sparring.errors import SparringWarning
from sparring.gamefile.game import FileGame
from sparring.gamefile.source import GameFile

ROOT = Path(__file__).parents[2]
EXAMPLES = [ROOT / "examples" / f"{name}.py" for name in ("hex", "checkers", "kalah")]
_SECONDS = 0.2


def _random_games(game: FileGame) -> Work:
    games = 2
    while sparring.match(game, "random", "random", games=games, workers=1).cpu_seconds < _SECONDS:
        games *= 2
    return lambda: sparring.match(game, "random", "random", games=games, workers=1).games


def _game(path: Path, last_line: str = "") -> FileGame:
    return FileGame(GameFile(path, {}, f"{path.read_text()}\n{last_line}"), path.name)


def measure() -> Iterator[Row]:
    warnings.simplefilter("ignore", SparringWarning)
    for path in EXAMPLES + sorted((ROOT / "tests" / "drafts").glob("*.py")):
        game, started = _game(path), time.process_time()
        if game.obstacle:
            yield Row(f"{path.stem}, not compiled", *rates(_random_games(game)), "games/s")
            continue
        yield Row(f"{path.stem}, to compile or load", time.process_time() - started, "s")
        ours, packed = _random_games(game), ROOT / "benchmarks" / "games" / f"{path.stem}_packed.py"
        yield compare(path.stem, ours, "as Python", _random_games(_game(path, "COMPILE = False")))
        if packed.exists():
            yield compare(path.stem, ours, "packed by hand", _random_games(_game(packed)))
