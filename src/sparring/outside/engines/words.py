"""Moves as single words, for both sides of the protocols."""

from collections.abc import Sequence

from sparring.games.game import PASS, Game
from sparring.kernel.types import Position, Positions

NULL_MOVE = "0000"
"""A pass, in UCI and UGI."""


def move_words(game: Game, position: Position) -> tuple[list[str], Positions]:
    """`game.children`, and for each one word that no other has."""
    names, children = game.named_moves(position)
    words = [NULL_MOVE if name == PASS else "_".join(name.split()) or "_" for name in names]
    earlier = (words[:index].count(word) for index, word in enumerate(words))
    return [f"{w}#{n + 1}" if n else w for w, n in zip(words, earlier, strict=True)], children


def _folded(word: str) -> str:
    return NULL_MOVE if word.lower() == PASS else word.lower()


def find_word(words: Sequence[str], word: str) -> int | None:
    """The index of `word` in `words`, or None. Case matters only where it tells two moves apart."""
    if word in words:
        return words.index(word)
    found = [index for index, other in enumerate(words) if _folded(other) == _folded(word)]
    return found[0] if len(found) == 1 else None
