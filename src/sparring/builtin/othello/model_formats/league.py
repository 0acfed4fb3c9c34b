"""The Othello League's `.player` files, which hold n-tuple models.

Braces aside, a file is a list of numbers: the number of tuples; then for each its length n, its
number of placements m, m lists of n squares, and 3^n weights. A weight's index has a digit for each
square, the first the most significant: white 0, empty 1, black 2. The value is Black's.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.domain import Domain
from sparring.games.encoding import Viewpoint
from sparring.io.decoding import explained, open_text
from sparring.kernel.types import Doubles
from sparring.models.architecture import make_architecture
from sparring.models.kinds.ntuple import MAX_PLACEMENTS, NTuple
from sparring.models.model import Model

SUFFIX = ".player"
HOLDS = "Othello n-tuples"
_SQUARES = 64
MAX_BYTES = 100_000_000
MAX_LENGTH = 14
_WHITE, _EMPTY, _BLACK = range(3)
WHITE_PLAYS_BY = {
    # An encoding, the League's digit for each of its cell values, and the sign of its viewpoint.
    # Inversion swaps the colours for White, so the side that has just moved is always Black.
    "inversion": ("raw", (_EMPTY, _BLACK, _WHITE), 1),
    "negation": ("absolute", (_EMPTY, _WHITE, _BLACK), -1),
}


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def _is_title(row: list[str]) -> bool:
    """A title may hold numbers, as `2013 champion` does, but it is not mostly numbers."""
    has_letter = any(letter.isalpha() for word in row if not _is_number(word) for letter in word)
    is_rule = not any(letter.isalnum() for word in row for letter in word)
    return is_rule or (has_letter and sum(map(_is_number, row)) <= max(3, len(row) // 2))


def _words(text: str) -> Iterator[str]:
    """The words of the text, without braces, comments after `#` and title lines."""
    lines = (
        line.partition("#")[0].replace("{", " ").replace("}", " ") for line in text.split("\n")
    )
    rows = filter(None, map(str.split, lines))
    for row in dropwhile(_is_title, rows):
        yield from row


def _take(words: Iterator[str], count: int, what: str) -> list[str]:
    taken = list(islice(words, count))
    if len(taken) < count:
        raise InputError(f"the file ends before {what}")
    return taken


def _whole_number(words: Iterator[str], what: str, *, least: int = 1, most: int) -> int:
    (word,) = _take(words, 1, what)
    if not (word.isdecimal() and len(word) < 18):
        raise InputError(f"{what} must be a whole number, not {word[:20]!r}")
    return check_count(what, int(word), least=least, most=most)


def _read_tuple(words: Iterator[str], name: str) -> tuple[list[list[int]], Doubles]:
    """A tuple's placements, and its weights with an axis for each square."""
    length = _whole_number(words, f"the length of {name}", most=MAX_LENGTH)
    count = _whole_number(words, f"the number of placements of {name}", most=MAX_PLACEMENTS)
    placements = [
        [_whole_number(words, f"a square of {name}", least=0, most=63) for _ in range(length)]
        for _ in range(count)
    ]
    weights = _take(words, 3**length, f"the last of the {3**length:,} weights of {name}")
    if faulty := next((word for word in weights if not _is_number(word)), None):
        raise InputError(f"a weight of {name} must be a number such as -1.5, not {faulty[:20]!r}")
    return placements, np.array(weights, float).reshape((3,) * length)


def parse_league(text: str, game: Domain, white: str = "inversion") -> Model:
    """The model in `text`. The format does not say which of `WHITE_PLAYS_BY` it was made for."""
    if game.name != "othello":
        raise InputError(f"an Othello League player cannot play {game.name}")
    encoding, digits, sign = WHITE_PLAYS_BY[white]
    words = _words(text)
    count = _whole_number(words, "the number of tuples", most=MAX_PLACEMENTS)
    tuples = [_read_tuple(words, f"tuple {number + 1}") for number in range(count)]
    if extra := next(words, None):
        raise InputError(f"{extra[:20]!r} follows the last of the {count:,} tuples")
    patterns = [placements for placements, _ in tuples]
    options = {"encoding": encoding, "patterns": patterns, "symmetries": [], "board_cells": 64}
    tables = [sign * table[np.ix_(*[digits] * table.ndim)].ravel() for _, table in tuples]
    weights = np.concatenate(tables)
    if np.abs(weights).max() > np.finfo(np.float32).max:
        raise InputError("a weight is too large for single precision")
    provenance = {"method": "league", "white": white}
    return Model(game, make_architecture("ntuple", game, options), weights.astype("f4"), provenance)


def read(path: Path, game: Domain, option: str | None) -> Model:
    """`option` is what follows the colon in `FILE.player:negation`."""
    if (white := "inversion" if option is None else option.strip().lower()) not in WHITE_PLAYS_BY:
        raise InputError(f"White plays by {' or '.join(WHITE_PLAYS_BY)}, not by {white!r}")
    text = ""
    try:
        with open_text(path) as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"a League file may have up to {MAX_BYTES:,} bytes")
        return parse_league(text, game, white)
    except InputError as error:
        raise InputError(f"{path}: {explained(error, text)}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _checked(model: Model) -> NTuple:
    tuples = model.architecture
    if model.game.name != "othello":
        cause = f"it is for Othello, not {model.game.name}"
    elif not isinstance(tuples, NTuple):
        cause = f"it holds n-tuples, and this model is {tuples.kind}"
    elif len(tuples.phases) > 1:
        cause = f"it has one set of weights, and this model has {len(tuples.phases)} phases"
    elif any(max(cells) >= _SQUARES for pattern in tuples.patterns for cells in pattern):
        cause = f"it reads only squares, and this model also reads {tuples.encoding.name}"
    elif any(len(pattern[0]) > MAX_LENGTH for pattern in tuples.patterns):
        cause = f"a tuple may have up to {MAX_LENGTH} squares"
    else:
        return tuples
    raise InputError(f"the League's format cannot hold this model: {cause}")


def _braced(numbers: Iterable[object]) -> str:
    return f"    {{ {' '.join(map(str, numbers))} }}"


def export(model: Model) -> tuple[bytes, str, str]:
    """The file, the side that its values favour, and how White must play, which the file omits.

    Every symmetric image of a tuple is spelt out.
    """
    tuples = _checked(model)
    white = "inversion" if tuples.encoding.viewpoint == Viewpoint.WAITING else "negation"
    _, digits, sign = WHITE_PLAYS_BY[white]
    tables = np.split(sign * model.weights, np.cumsum(tuples.table_sizes)[:-1])
    lines = [f"{{ {len(tables)}"]
    for placements, table in zip(tuples.placements, tables, strict=True):
        length = len(placements[0])
        reordered = table.reshape((3,) * length)[np.ix_(*[np.argsort(digits)] * length)]
        lines += [f"  {{ {length} {len(placements)}", *map(_braced, placements), ""]
        lines += [_braced(reordered.ravel()), "  }"]
    return "\n".join([*lines, "}\n"]).encode(), "first_seat", white
