"""Adds an author's `features(board, player)` to the inputs of a game file."""

import dataclasses
import functools
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from sparring.errors import warn
from sparring.gamefile.agreement import difference
from sparring.gamefile.compiler.runtime.entries import MAX_FEATURE, write_features
from sparring.gamefile.compiling import facts_of
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.encodings import BoardEncoding
from sparring.gamefile.faults import Obstacle
from sparring.gamefile.interpreted import Call, shown
from sparring.gamefile.native import NativeRules, Rule
from sparring.gamefile.program import Program
from sparring.games.encoding import Cell, Encode
from sparring.games.game import Game
from sparring.kernel.binding import bind_first
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.structs import Struct
from sparring.kernel.types import Cells, Position, Positions

FEATURES = "features"
MAX_FEATURES = 256
_AMOUNTS = np.arange(256).astype(np.int8)[:, None]
_INPUTS = np.hstack([np.tanh(_AMOUNTS / 4), _AMOUNTS / 32])
"""Two inputs for each value of a feature's byte: one tells small values apart, one large ones."""


class _Features:
    """The function, as Python and compiled. Both write a byte for each feature."""

    def __init__(self, declared: Declarations, first: int) -> None:
        """`first` is the byte of an encoded position at which the features begin."""
        file, self.layout, self._rules = declared.file, declared.layout, declared.interpreted
        function = file.function(FEATURES, "board, player")
        self.program = Program(file, {FEATURES: function}, [self.layout.shape])
        self.count, self._start, self._first = 0, declared.start, first
        self.count = len(self.interpreted(declared.start))

    def call(self, position: Position) -> Call:
        return dataclasses.replace(self._rules.call(FEATURES, position), program=self.program)

    def interpreted(self, position: Position) -> bytes:
        call = self.call(position)
        values = call.listed("whole numbers", call(*self._rules.arguments(position)))
        if len(values) != (self.count or len(values)) or not 1 <= len(values) <= MAX_FEATURES:
            cause = f"features must always give equally many numbers, 1 to {MAX_FEATURES}"
            raise call.fault(f"{cause}, but here gives {len(values)}")
        for value in values:
            if not isinstance(value, numbers.Real | np.bool_) or float(value) % 1:
                raise call.fault(
                    f"a feature is a whole number, not {shown(value)}: scale and round it"
                )
        return bytes(np.clip(np.array(values, float), -MAX_FEATURE, MAX_FEATURE).astype(np.int8))

    def compare(self, position: Position, row: Any) -> None:
        """`row` is the encoded position, with its compiled features."""
        if not row[self._first :].tobytes().startswith(self.interpreted(position)):
            raise difference(self.call(position), "features", "one list", "another")

    def _compiled(self) -> Any:
        def sample(position: Position) -> None:
            row = np.zeros(first + self.count, np.uint8)
            if native.attempt(FEATURES, position, 0, row) is not None:
                self.compare(position, row)

        first = self._first
        facts = facts_of(self.program, self.layout, count=self.count, first=first)
        rule = Rule(
            write_features, (Positions, Cells, None), lambda p, _: (0, self.interpreted(p)), first
        )
        native = NativeRules(self.program.file, {FEATURES: rule}, facts, self._start)
        native.compare = sample
        return native.kernels[FEATURES]

    @functools.cached_property
    def write(self) -> Encode:
        """The kernel that fills in the features of encoded rows."""
        try:
            return self._compiled()  # type: ignore[no-any-return]
        except Obstacle as obstacle:
            warn(f"features runs as Python, which is far slower. {obstacle}")
        function = callback(lambda position: self.interpreted(np.frombuffer(position, np.int8)))
        return bind_first(_ask_python, _Asked(function=function, first=self._first))


class _Asked(Struct):
    function: Callback
    first: int


@kernel
def _ask_python(asked: _Asked, positions: Positions, cells: Cells) -> None:
    for index in range(len(positions)):
        call_python(asked.function.identity, (positions[index],), cells[index][asked.first :])


class _Parts(Struct):
    board: Callable[[Positions, Cells], None]
    features: Callable[[Positions, Cells], None]


@kernel
def _encode(parts: _Parts, positions: Positions, cells: Cells) -> None:
    cells[:] = 0
    parts.board(positions, cells)
    parts.features(positions, cells)


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class FeatureEncoding(BoardEncoding):
    """The board's encoding, and then a cell for each feature: its value modulo 256."""

    game: Game
    features: _Features

    def compare_forms(self, positions: Positions) -> None:
        for position, cells in zip(positions, self.cell_values(positions), strict=True):
            self.features.compare(position, cells)

    def __reduce__(self) -> Any:
        return self.game.encoding, (self.name,)


def with_features(game: Game, declared: Declarations, board: BoardEncoding) -> FeatureEncoding:
    first = len(board.cells)
    features = _Features(declared, first)
    return FeatureEncoding(
        name=f"{board.name}+{FEATURES}:{features.program.version}",
        cells=(*board.cells, *(Cell(first + n, _INPUTS) for n in range(features.count))),
        encode=bind_first(_encode, _Parts(board=board.encode, features=features.write)),
        viewpoint=board.viewpoint,
        check=board.check,
        view=board.view,
        game=game,
        features=features,
    )
