"""How the pieces of a game file are drawn."""

from sparring.boards.board import BLACK, NOBODY, WHITE, Colours, label, round_pieces
from sparring.boards.inferred.habits import Habits
from sparring.gamefile.looks import Looks

_COLOURS: dict[str, Colours] = {
    "yellow": ("#ffe08a", "#e9a922", "#9c6a08"),
    "red": ("#f58f82", "#d1402f", "#6d120d"),
    "blue": ("#9cc6ff", "#3f86e0", "#143a70"),
    "green": ("#a2e6b0", "#39a558", "#14502a"),
    "black": BLACK,
    "white": WHITE,
}
_NEUTRAL: Colours = ("#e3e6ea", "#9aa2ab", "#4c535b")
_DARK, _LIGHT = "#1a1408", "#fdfaf2"
_SIGNS = ("M-11-11L11 11M11-11L-11 11", "M-13 0a13 13 0 1 0 26 0a13 13 0 1 0-26 0")
"""An X and an O."""
_SOLID = dict(zip("♔♕♖♗♘♙○△▽□◇☆☖", "♚♛♜♝♞♟●▲▼■◆★☗", strict=True))
"""What is drawn in white behind a hollow symbol, or the board would show through it."""
_AS_TEXT = "\ufe0e"
"""Keeps a phone from drawing the black pawn as an emoji."""


class Pieces:
    """Symbols that tell all pieces apart are drawn bare. Other text is written on a disc."""

    def __init__(self, looks: Looks, habits: Habits, square: float, *, slides: bool) -> None:
        self._texts, self._habits, self._square = looks.pieces, habits, square
        names = [side.lower() for side in looks.sides or ()]
        is_named = len(_COLOURS.keys() & names) == 2
        first, second = names if is_named else ("yellow", "red")
        self.colours = _COLOURS[first], _COLOURS[second]
        texts = list(looks.pieces.values())
        self._are_alone = len(set(texts)) == len(texts) > 1 and not any(
            not text or text.isascii() or text.isalnum() for text in texts
        )
        self.need_wood = is_named or self._are_alone
        """Whether the pieces would be hard to see on dark cloth."""
        self._have_signs = not (slides or looks.sides or texts) and len(habits.holders) <= 2
        self.definitions = round_pieces(0.41 * square, (*self.colours, _NEUTRAL))

    def _symbol(self, text: str) -> str:
        size = 0.9 * self._square / max(1, len(text.rstrip("\ufe0e\ufe0f")))
        behind = label(_SOLID[text] + _AS_TEXT, 0, 0, _LIGHT, size) if text in _SOLID else ""
        return behind + label(text.replace("♟", "♟" + _AS_TEXT), 0, 0, _DARK, size)

    def face(self, cell: int, value: int, width: float, height: float) -> str:
        """A piece that is centred on the origin, in a place of that size."""
        habits = self._habits
        seat, text = habits.owner(cell, value), self._texts.get(value)
        _, body, rim = (*self.colours, _NEUTRAL)[seat]
        ink = _LIGHT if (*self.colours, _NEUTRAL)[seat] == BLACK else _DARK
        if min(width, height) < self._square / 2:
            box = f'x="{-width / 2:g}" y="{-height / 2:g}" width="{width:g}" height="{height:g}"'
            sign = label(text, 0, 0, rim, min(width, height) / 2) if text else ""
            return f'<rect {box} fill="{body}" stroke="{body}"/>{sign}'
        if text and self._are_alone:
            return self._symbol(text)
        disc = f'<use href="#piece{seat}"/>'
        if text is None and (habits.counts[cell] or not habits.is_plain(value)):
            text = str(value if seat == NOBODY else abs(value))
        if text:
            size = self._square * min(0.45 if text.isascii() else 0.55, 1 / len(text))
            return disc + label(text, 0, 0, ink, size)
        if self._have_signs and seat != NOBODY:
            pen = f'fill="none" stroke="{rim}" stroke-width="5" opacity=".6"'
            return f'{disc}<path d="{_SIGNS[seat]}" {pen}/>'
        return disc
