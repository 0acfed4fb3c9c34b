"""What a game file's rules show, or its author declares, about its board: symmetries and patterns.

None of it is part of the rules, so declaring it changes no rules version.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sparring.errors import InputError, unknown_name
from sparring.gamefile.cell_roles import CellRoles, find_roles
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.encodings import (
    NEAR,
    PIECES,
    TURNED,
    BoardEncoding,
    board_encoding,
    piece_encoding,
)
from sparring.gamefile.features import FEATURES, FeatureEncoding, with_features
from sparring.gamefile.interpreted import shown
from sparring.gamefile.symmetries import (
    ABOVE_LAST_ROW,
    Sample,
    Symmetry,
    candidates,
    find_symmetries,
    first_breach,
    holds,
    holds_nearly,
    on_squares,
    sample_play,
)
from sparring.games.encoding import Encoding
from sparring.games.game import Game
from sparring.games.patterns import Patterns
from sparring.games.shapes import Mask, blocks, lines, without_images
from sparring.kernel.cache import remembered, source_digest
from sparring.kernel.types import IntRows

_TABLE_SIZES = {"small": 3**6, "large": 3**9}
"""The most weights in one table of each set of patterns."""
_LONGEST_LINE = 8
_MOST_WEIGHTS, _MOST_PLACEMENTS = 16_000_000, 4096
BY_SEAT = "-by-seat"


@dataclass(frozen=True)
class FoundStructure:
    symmetries: tuple[str, ...]
    """The flips and turns of the board under which the rules are the same."""
    seat_swap: str | None
    """A symmetry that shows a position to the other player as their own, if there is one."""
    near_symmetries: tuple[str, ...]
    """Further symmetries, which hold in nearly every position: enough to learn from."""
    counters: int
    """The number of cells that hold a number, and not a piece."""
    unused_cells: int
    encoding: str
    """The encoding that automatic training uses."""
    features: int
    patterns: tuple[str, ...]
    """The sets for n-tuple models."""


class Structure:
    def __init__(self, game: Game, declared: Declarations) -> None:
        self._game, self._file, self._layout = game, declared.file, declared.layout
        self._declarations, self._declares = declared, declared.declares
        self._encodings = dict[str, Encoding]()

    @cached_property
    def _sample(self) -> Sample:
        return sample_play(self._game, share=0.1 if self._game.is_interpreted else 1)

    @cached_property
    def _declared(self) -> list[Symmetry]:
        """The symmetries that the file declares, found by applying them to numbered cells."""
        if not self._declares("symmetries"):
            return []
        function, cells = self._file.function("symmetries", "board, player"), self._layout.n_cells
        with self._file.running():
            images = function(np.arange(1, cells + 1).reshape(self._layout.shape), 1)
            images = list(images) if np.iterable(images) else [images]
        declared = []
        for number, image in enumerate(images, 1):
            try:
                board, player = np.ravel(image[0]), image[1]
                fits = len(image) == 2 and player in (1, -1)
                fits = fits and np.array_equal(np.sort(np.abs(board)), range(1, cells + 1))
            except (LookupError, TypeError, ValueError):
                fits = False
            if not fits:
                raise self._file.fault(
                    "symmetries",
                    "symmetries must give pairs of a board and a player, such as "
                    "(-board.T, -player), and may only move and negate cells; "
                    f"number {number} is {shown(image)}",
                )
            sources, signs = (
                part.astype(int).tolist() for part in (abs(board) - 1, np.sign(board))
            )
            declared.append(
                Symmetry(f"declared-{number}", tuple(sources), tuple(signs), player < 0)
            )
        return declared

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        """All the symmetries that hold, the identity first."""
        game = self._game
        for number, each in enumerate(self._declared, 1):
            if breach := first_breach(game, each, self._sample):
                (turn, how), text = breach, game.format_position
                image = each.images(turn.position[None])[0]
                raise self._file.fault(
                    "symmetries",
                    f"the rules break symmetry number {number}: {how}.\n"
                    f"Position: {text(turn.position)}\nImage:    {text(image)}",
                )
        return find_symmetries(candidates(self._layout.shape), self._holds, self._declared)

    @cached_property
    def roles(self) -> CellRoles:
        return find_roles(self._layout, self._sample.before, self._sample.after)

    def _on_squares(self, roles: CellRoles, *, swaps_seats: bool) -> list[Symmetry]:
        tried = (each for each in candidates(self._layout.shape) if each.swaps_seats == swaps_seats)
        return list(filter(None, (on_squares(each, roles) for each in tried)))

    def _tears_board(self, symmetry: Symmetry) -> bool:
        """Whether it leaves behind a last row of squares. A large board's sample may not object."""
        cells = self._layout.n_cells
        row = range(cells - cells // self._layout.shape[0], cells)
        return (
            ABOVE_LAST_ROW in symmetry.name
            and bool(self._sample.changing[row].all())
            and set(row).isdisjoint(self.roles.counters)
        )

    def _holds(self, symmetry: Symmetry) -> bool:
        return not self._tears_board(symmetry) and holds(self._game, symmetry, self._sample)

    def _holds_nearly(self, symmetry: Symmetry) -> bool:
        return not self._tears_board(symmetry) and holds_nearly(
            self._game, symmetry, self._sample, self.roles
        )

    @cached_property
    def nearly_alike(self) -> list[Symmetry]:
        """`keeping_seats`, and symmetries that hold in nearly every position. For learning only."""
        exact = filter(None, (on_squares(each, self.roles) for each in self.keeping_seats[1:]))
        known = {each.effect for each in exact}
        tried = self._on_squares(self.roles, swaps_seats=False)
        tried[1:] = [each for each in tried[1:] if each.effect not in known]
        return find_symmetries(tried, self._holds_nearly, self.keeping_seats)

    def byte_orders(self, symmetries: list[Symmetry]) -> IntRows:
        rest = range(self._layout.n_cells, self._layout.width)
        return np.array([[*each.sources, *rest] for each in symmetries], np.int64)

    @cached_property
    def keeping_seats(self) -> list[Symmetry]:
        """The symmetries that only move cells, and so can share a pattern's weights."""
        return [each for each in self.symmetries if not each.swaps_seats and not each.negates]

    @cached_property
    def byte_symmetries(self) -> IntRows:
        """`keeping_seats`, from the disk cache: sampling play would hold up every match."""
        rules = self._declarations.program.version, self._game.identity
        key = repr((rules, self._declared, source_digest(Path(__file__))))
        found = remembered(key, lambda: self.byte_orders(self.keeping_seats).tobytes())
        return np.frombuffer(found, np.int64).reshape(-1, self._layout.width)

    def _turned_name(self, turn: Symmetry) -> str:
        """The encoding's name. It must identify `turn` in a stored model, without sampling play."""
        is_usual = turn in candidates(self._layout.shape)
        return f"{TURNED}:{turn.name if is_usual else turn.digest}"

    def _turn(self, name: str, roles: CellRoles | None) -> tuple[str, Symmetry] | None:
        """The symmetry by which the board `name` is seen, with that name in full."""
        for plain in self._game.encodings:
            if plain.name == name and isinstance(plain, BoardEncoding):
                return name, plain.view.turn
        usual = [each for each in candidates(self._layout.shape) if each.swaps_seats]
        near = self._on_squares(roles, swaps_seats=True) if roles else []
        for kind, turns in ((TURNED, usual), (NEAR, near)):
            if turn := next((each for each in turns if name == f"{kind}:{each.name}"), None):
                return name, turn
        if name.partition(":")[0] != TURNED:
            return None
        for each in self.symmetries:
            if each.swaps_seats and name in (TURNED, self._turned_name(each)):
                return self._turned_name(each), each
        raise InputError(
            f"{self._game.name} has no encoding {name!r}: no such symmetry swaps its seats"
        )

    def _board_encoding(self, name: str) -> Encoding | None:
        """The encoding named `TURN` or `TURN+pieces:ROLES`. A bare `pieces` picks both parts."""
        layout, check = self._layout, self._game.check_positions
        name = f"{self._best_turn}+{PIECES}:{self.roles}" if name == PIECES else name
        board, has_roles, text = name.partition(f"+{PIECES}:")
        roles = CellRoles.parse(text, layout) if has_roles else None
        if (found := self._turn(board, roles)) is None:
            return None
        if roles is None:
            return board_encoding(found[0], layout, found[1], check)
        start = self._declarations.start
        return piece_encoding(f"{found[0]}+{PIECES}:{roles}", layout, found[1], roles, start, check)

    @cached_property
    def _best_turn(self) -> str:
        if self._best_board != TURNED:
            for each in filter(self._holds_nearly, self._on_squares(self.roles, swaps_seats=True)):
                return f"{NEAR}:{each.name}"
        return self._best_board

    @cached_property
    def _best_board(self) -> str:
        swaps_seats = any(each.swaps_seats for each in self.symmetries)
        return TURNED if swaps_seats else "absolute"

    def encoding(self, name: str) -> Encoding:
        if name not in self._encodings:
            if (found := self._make_encoding(name)) is None:
                names = [each.name for each in self._game.encodings]
                raise unknown_name(
                    f"{self._game.name} encoding", name, [*names, TURNED, PIECES, FEATURES]
                )
            self._encodings[name] = self._encodings.setdefault(found.name, found)
        return self._encodings[name]

    def _make_encoding(self, name: str) -> Encoding | None:
        """`BOARD`, or `BOARD+features:DIGEST`; `features` alone picks the best plain board."""
        board, _, features = (f"{self._best_board}+{name}" if name == FEATURES else name).partition(
            f"+{FEATURES}"
        )
        encoding = self._board_encoding(board)
        if encoding is None or FEATURES not in name:
            return encoding
        if not self._declares(FEATURES):
            raise InputError(
                f"the encoding {name} needs features(board, player) in {self._file.path}"
            )
        assert isinstance(encoding, BoardEncoding)
        richer = with_features(self._game, self._declarations, encoding)
        program = richer.features.program
        if features not in ("", f":{program.version}", f":{program.former_version}"):
            raise self._file.fault(FEATURES, "features has changed since this model was made")
        return richer

    def best_encoding(self) -> Encoding:
        return self.encoding(PIECES + f"+{FEATURES}" * self._declares(FEATURES))

    @cached_property
    def used_cells(self) -> Mask:
        """The cells that play ever changes, unlike the light squares of checkers."""
        used = self._sample.changing[: self._layout.n_cells]
        for each in self.symmetries:
            used = used | used[list(each.sources)]
        return used.reshape(self._layout.shape)

    def _declared_patterns(self) -> list[list[int]]:
        listed: Any = self._file.names["PATTERNS"]
        numbers = np.arange(self._layout.n_cells).reshape(self._layout.shape)
        try:
            patterns = [
                [int(np.ravel_multi_index(np.atleast_1d(cell), numbers.shape)) for cell in pattern]
                for pattern in listed
            ]
        except (TypeError, ValueError):
            patterns = []
        if not patterns or not all(patterns):
            example = [list(np.ndindex(numbers.shape))[:2]]
            cause = (
                f"PATTERNS is a list of patterns, each a list of the board's cells, as in {example}"
            )
            raise self._file.fault("PATTERNS", cause)
        return patterns

    def patterns(self, encoding: Encoding) -> Patterns:
        """Lines and blocks in several sizes. A set that would take too much memory is left out."""
        assert isinstance(encoding, BoardEncoding)
        used, cells, squares = self.used_cells, self._layout.n_cells, encoding.view.squares
        values = max(2, *(len(cell.inputs) for cell in encoding.cells[:cells]))
        alike, counters = self.keeping_seats, []
        is_square = np.isin(np.arange(cells), squares).reshape(used.shape)
        if (used & is_square).any():
            values, alike = max(2, len(encoding.cells[squares[0]].inputs)), self.nearly_alike
            used, counters = used & is_square, np.flatnonzero(used & ~is_square)[:, None].tolist()
        moved = [each.sources for each in alike]
        found = {"pairs": list(lines(used, 2))}
        for name, size in _TABLE_SIZES.items():
            most = int(math.log(size + 1, values))
            if most > 2:
                found[name] = [*blocks(used, most), *lines(used, min(most, _LONGEST_LINE))]
        if self._declares("PATTERNS"):
            found["declared"] = self._declared_patterns()
        sets: dict[str, list[list[int]]] = {}
        for name, patterns in found.items():
            patterns = without_images(patterns, moved) or [[cell] for cell in range(cells)]
            weights = 2 * sum(values ** len(pattern) for pattern in patterns)
            patterns = [*patterns, *without_images(counters, moved)]
            fits = weights <= _MOST_WEIGHTS and len(patterns) * len(moved) <= _MOST_PLACEMENTS
            if fits or name in ("pairs", "declared"):
                sets |= {name: patterns, name + BY_SEAT: [[*each, cells] for each in patterns]}
        return Patterns(board_cells=cells, sets=sets, symmetries=moved[1:] and moved)

    def describe(self) -> FoundStructure:
        """It also tries `features` on the sample, as Python and compiled."""
        encoding = self.best_encoding()
        if isinstance(encoding, FeatureEncoding):
            encoding.compare_forms(np.array([turn.position for turn in self._sample.turns]))
        swapping = [each for each in self.symmetries if each.swaps_seats]
        exact = {each.effect for each in self.symmetries}
        return FoundStructure(
            symmetries=tuple(each.name for each in self.symmetries[1:] if not each.swaps_seats),
            seat_swap=swapping[0].name if swapping else None,
            near_symmetries=tuple(
                each.name for each in self.nearly_alike if each.effect not in exact
            ),
            counters=len(self.roles.counters),
            unused_cells=int((~self.used_cells).sum()),
            encoding=encoding.name,
            features=encoding.features.count if isinstance(encoding, FeatureEncoding) else 0,
            patterns=tuple(name for name in self.patterns(encoding).sets if BY_SEAT not in name),
        )
