"""A game as its moves from the start, by the names that `sparring moves` gives them."""

import re

from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.types import Position
from sparring.records.single_game import RecordedGame, Turn, Walker

_MOVE_NUMBER = re.compile(r"(?<!\S)\d{1,5}[.)](?!\d)")
_ROLL = re.compile(r"(?<!\S)([^\s:]{1,20}):")
_SEPARATORS = " ,;"
_LISTED_MOVES = 30


def _starts(text: str, name: str, is_run_on: bool) -> bool:
    return text.startswith(name) and (is_run_on or text[len(name) :][:1] in _SEPARATORS)


class MoveListReader:
    """Reads move lists. With dice a turn is `ROLL: MOVE`. One-character names need no spaces."""

    def __init__(self, game: Game) -> None:
        self._game, self._walker = game, Walker(game)
        self._has_dice = game.rules.max_rolls > 1
        start = game.start()
        rolls = game.chances(start).nonzero()[0].tolist()
        self._first_names = [name for roll in rolls for name in game.named_moves(start, roll)[0]]
        self._are_letters = all(len(name) == 1 for name in self._first_names)
        self._are_lower_case = all(name == name.lower() for name in self._first_names)

    def _words(self, text: str) -> list[Turn]:
        """The quick way, which takes each word for a move."""
        text = text.lower() if self._are_lower_case else text
        if self._has_dice:
            stray, *parts = _ROLL.split(text)
            if stray.strip():
                raise InputError(f"cannot read {stray[:20]!r}: write each turn as ROLL: MOVE")
            moves = (" ".join(move.split()).strip(",;") or PASS for move in parts[1::2])
            return list(zip(map(self._game.parse_roll, parts[::2]), moves, strict=True))
        words = [word.strip(",;") for word in text.split()]
        if len(words) == 1 and self._are_letters:  # as in Connect Four's 4453
            words = re.findall(rf"{PASS}|[^,;]", words[0])
        elif len(words) == 1 and words[0] not in self._first_names:
            words = re.split("[,;]", words[0])
        return [(0, word) for word in words if word]

    def _next_move(self, position: Position, text: str) -> tuple[str, Position, str]:
        """The longest legal name that `text` starts with, its result, and the rest of `text`."""
        names, children = self._game.named_moves(position)
        if names == [PASS] and not _starts(text.lower(), PASS, is_run_on=True):
            return PASS, children[0], text
        plain = [" ".join(name.split()) for name in names]
        are_letters = all(len(name) == 1 or name == PASS for name in plain)
        for fold in (str, str.lower):  # case counts only where it tells two moves apart
            fits = [name for name in plain if name and _starts(fold(text), fold(name), are_letters)]
            if fits:
                index = plain.index(name := max(fits, key=len))
                return names[index], children[index], text[len(name) :]
        word = text[0] if are_letters and text[0].isdigit() else text.split()[0][:40]
        if not names:
            raise InputError(f"{word!r} comes after the end of the game")
        listed = ", ".join(plain[:_LISTED_MOVES]) + ", …" * (len(plain) > _LISTED_MOVES)
        raise InputError(f"{word!r} is not a legal move: the moves are {listed}")

    def _by_legal_names(self, text: str, recorded: RecordedGame) -> None:
        """The slow way, for names with spaces or in another case. It also gives the error text."""
        position, text, turns = recorded.start, " ".join(text.split()), list[Turn]()
        try:
            while (text := text.lstrip(_SEPARATORS)) and len(turns) <= self._game.rules.max_plies:
                name, position, text = self._next_move(position, text)
                turns.append((0, name))
        finally:
            recorded.rolls, recorded.choices = [], []
            self._walker.follow(recorded, turns)

    def read(self, text: str, recorded: RecordedGame) -> None:
        """As `Walker.follow`."""
        text = _MOVE_NUMBER.sub(" ", text)
        if self._has_dice:
            self._walker.follow(recorded, self._words(text), may_resign=True)
            return
        try:
            self._walker.follow(recorded, self._words(text), may_omit_passes=True)
        except InputError:
            self._by_legal_names(text, recorded)
