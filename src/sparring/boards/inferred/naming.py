"""What the names of a game file's moves call its columns, rows and cells."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sparring.boards.inferred.habits import Habits

_LONGEST = 4
_RUNS, _WORDS = re.compile(r"[^\W\d]+|\d+"), re.compile(r"[a-z]\d+|[^\W\d]+|\d+", re.IGNORECASE)
Example = tuple[list[int], str]
"""The cells that are clicked for a move, and its name."""


@dataclass(frozen=True)
class Naming:
    columns: dict[int, str]
    rows: dict[int, str]
    cells: dict[int, str]


def _pairing(pairs: list[tuple[int, str]]) -> dict[int, str]:
    """The word for each key, if a key always has the same one and the words tell keys apart."""
    words = dict(pairs)
    is_steady = all(words[key] == word for key, word in pairs) and len(pairs) >= 2 * len(words)
    return words if is_steady and len(set(words.values())) > max(1, len(words) / 2.5) else {}


def _words_for(
    examples: list[Example], key: Callable[[int], int], split: re.Pattern[str], end: int
) -> dict[int, str]:
    """The word that move names use for each `key` of a cell.

    With `end` 0 it pairs a move's first cell with its name's start; with -1, the last with the end.
    """
    words = [(key(cells[end]), split.findall(name)) for cells, name in examples]
    for place in (0, 1) if end == 0 else (-1, -2):
        pairs = [(k, parts[place]) for k, parts in words if -len(parts) <= place < len(parts)]
        if len(pairs) == len(words) and (found := _pairing(pairs)):
            return {k: word for k, word in found.items() if len(word) <= _LONGEST}
    return {}


def find_naming(habits: Habits, every: list[Example]) -> Naming:
    # A piece that comes from a hand is named by where it goes.
    on_board = [([c for c in cells if not habits.is_counter[c]], name) for cells, name in every]
    examples = [(cells, name) for cells, name in on_board if cells]

    def words(axis: int) -> dict[int, str]:
        key = {int(cell): at[axis] for at, cell in np.ndenumerate(habits.area)}.__getitem__
        return _words_for(examples, key, _RUNS, -1) | _words_for(examples, key, _RUNS, 0)

    if habits.area.ndim == 2 and not habits.pit_rows:
        columns, rows = words(1), words(0)
        if columns and (rows or habits.drops):
            return Naming(columns, {} if habits.drops else rows, {})
    # A capture adds words to a name, so if all moves give no names, try the plainest alone.
    for chosen in (examples, [(c, n) for c, n in examples if len(c) == len(_WORDS.findall(n))]):
        cells = _words_for(chosen, int, _WORDS, -1) | _words_for(chosen, int, _WORDS, 0)
        cells = cells or _words_for(
            [e for e in examples if len(_WORDS.findall(e[1])) == 1], int, _WORDS, -1
        )
        if cells:
            return Naming({}, {}, cells)
    return Naming({}, {}, {})
