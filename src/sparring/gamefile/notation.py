"""A game file's names for moves and phases, and its drawing of the board."""

from typing import Any

from sparring.gamefile.declarations import Declarations
from sparring.kernel.types import Position, Positions


class Notation:
    def __init__(self, declared: Declarations) -> None:
        self._file, self._rules, self._own = declared.file, declared.interpreted, declared.notation

    def _text(self, name: str, position: Position, roll: int | None = None, *move: Any) -> str:
        with self._file.running():
            text = self._own[name](*self._rules.arguments(position, roll), *move)
        if text is None:
            raise self._file.fault(name, f"{name} must return its text")
        return str(text)

    def name_moves(self, position: Position, roll: int, children: Positions) -> list[str]:
        moves = {child.tobytes(): move for move, child in self._rules.moves(position, roll)}
        names = []
        for child in children:
            if child.tobytes() not in moves:
                call = self._rules.call("moves", position, roll)
                raise call.fault("the moves or their results differ once compiled")
            move = moves[child.tobytes()]
            if "move_name" in self._own:
                names.append(self._text("move_name", position, roll, move))
            else:
                names.append(",".join(map(str, move)) if isinstance(move, tuple) else str(move))
        return names

    def phase(self, position: Position) -> str:
        return self._text("phase", position) if "phase" in self._own else "play"

    def draw(self, position: Position) -> str:
        if "draw" in self._own:
            return self._text("draw", position)
        return self._rules.layout.draw(position)
