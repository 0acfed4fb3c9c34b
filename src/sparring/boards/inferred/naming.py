"""What the names of a game file's moves call its columns, rows and cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sparring.boards.inferred.habits import Habits
from sparring.gamefile.game import FileGame
from sparring.games.game import PASS

_NAMED_MOVES, _NAMED_TURNS = 2500, 150
_LONGEST = 4
_RUNS, _WORDS = re.compile(r"[^\W\d]+|\d+"), re.compile(r"[a-z]\d+|[^\W\d]+|\d+", re.IGNORECASE)
Example = tuple[list[int], str]
"""The cells that a move touches, and its name."""


@dataclass(frozen=True)
class Naming:
    columns: dict[int, str]
    rows: dict[int, str]
    cells: dict[int, str]
    clickable: float
    """The share of moves that can be made by picking cells."""


def _examples(game: FileGame, habits: Habits) -> Iterator[Example]:
    turns, named = len(habits.rolls), 0
    # A stride that is prime to most games' lengths meets every stage of them.
    for turn in dict.fromkeys(step * 101 % turns for step in range(_NAMED_TURNS)):
        position = habits.positions[turn]
        names, children = game.named_moves(position, habits.rolls[turn])
        for name, child in zip(names, children, strict=True) if names != [PASS] else ():
            yield habits.touched(position, child)[0], name
        if (named := named + len(names)) > _NAMED_MOVES:
            return


def _pairing(pairs: list[tuple[int, str]]) -> dict[int, str]:
    """The word for each key, if a key always has the same one and the words tell keys apart."""
    words = dict(pairs)
    is_steady = all(words[key] == word for key, word in pairs) and len(pairs) >= 2 * len(words)
    return words if is_steady and len(set(words.values())) > max(1, len(words) / 2.5) else {}


def _words_for(
    examples: list[Example], key: Callable[[int], int], split: re.Pattern[str], end: int
) -> dict[int, str]:
    """From the start of names for a move's first cell (`end` 0), or from their end for its last."""
    words = [(key(cells[end]), split.findall(name)) for cells, name in examples]
    for place in (0, 1) if end == 0 else (-1, -2):
        pairs = [(k, parts[place]) for k, parts in words if -len(parts) <= place < len(parts)]
        if len(pairs) == len(words) and (found := _pairing(pairs)):
            return {k: word for k, word in found.items() if len(word) <= _LONGEST}
    return {}


def find_naming(game: FileGame, habits: Habits) -> Naming:
    every = list(_examples(game, habits))
    examples = [(cells, name) for cells, name in every if cells]
    clickable, width = len(examples) / max(len(every), 1), habits.shape[-1]

    def words(key: Callable[[int], int], split: re.Pattern[str]) -> dict[int, str]:
        # A piece that comes from a hand is named by where it goes.
        on_board = [
            ([c for c in cells if not habits.counts[c]] or cells, n) for cells, n in examples
        ]
        return _words_for(on_board, key, split, -1) | _words_for(on_board, key, split, 0)

    if len(habits.shape) == 2 and not habits.pit_rows:
        columns, rows = words(lambda c: c % width, _RUNS), words(lambda c: c // width, _RUNS)
        if columns and (rows or habits.drops):
            return Naming(columns, {} if habits.drops else rows, {}, clickable)
    # A hand, or a capture, adds words to a name, so the plainest moves are asked first.
    for chosen in (examples, [(c, n) for c, n in examples if len(c) == len(_WORDS.findall(n))]):
        cells = _words_for(chosen, int, _WORDS, -1) | _words_for(chosen, int, _WORDS, 0)
        cells = cells or _words_for(
            [e for e in examples if len(_WORDS.findall(e[1])) == 1], int, _WORDS, -1
        )
        if cells:
            return Naming({}, {}, cells, clickable)
    return Naming({}, {}, {}, clickable)
