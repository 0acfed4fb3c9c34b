"""Converts recorded games to a file of another format, or to NumPy arrays."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.records import RecordsLike, load_records, require_games
from sparring.errors import InputError
from sparring.io.outputs import Output
from sparring.kernel.types import FloatRows, Floats, Indices, Positions
from sparring.learn.fitting.examples import from_viewpoint
from sparring.records.records import Records
from sparring.records.replay import replay
from sparring.records.text import format_for, format_records


def save_records(records: Records, path: str | Path, *, overwrite: bool = False) -> None:
    """Write `records` in the format that the suffix of `path` names, such as `.pgn` or `.jsonl`."""
    output = Output(Path(path), overwrite=overwrite)
    format = format_for(records.game, output.path)
    output.check()
    output.write(format_records(records, format).encode())


@dataclass(frozen=True, eq=False)
class RecordArrays:
    """A row for the position after each move, which is what a player scores."""

    inputs: FloatRows = field(repr=False)
    """Shape (rows, inputs), as a model with `encoding` sees them."""
    labels: Floats = field(repr=False)
    """The game's final points, for the side that the encoding's values are for."""
    games: Indices = field(repr=False)
    """The index of the row's game. Split by it, since a game's rows share their label."""
    numbers: Indices = field(repr=False)
    """The move's number within its game, from 1."""
    positions: Positions = field(repr=False)
    encoding: str


def record_arrays(
    game: GameLike, records: RecordsLike, *, encoding: str | None = None, unfinished: bool = False
) -> RecordArrays:
    """Recorded games as arrays, for training elsewhere. To filter them, use `load_records` first.

    The default `encoding` is the game's first encoding. `unfinished` keeps games that stop early,
    with NaN for their labels.
    """
    game = load_board_game(game)
    chosen, found = game.encoding(encoding), require_games(load_records(game, records))
    wanted = found.finished | unfinished
    if not wanted.any():
        raise InputError("none of these games is finished: pass unfinished=True to keep them")
    moves = replay(found.where(wanted))
    games = np.flatnonzero(wanted).astype(np.int32)[moves.games]
    return RecordArrays(
        inputs=chosen.inputs(moves.positions),
        labels=from_viewpoint(found.results[games], moves.positions, chosen),
        games=games,
        numbers=moves.numbers,
        positions=moves.positions,
        encoding=chosen.name,
    )
