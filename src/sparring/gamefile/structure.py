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
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.encodings import TURNED, BoardEncoding, board_encoding
from sparring.gamefile.features import FEATURES, FeatureEncoding, with_features
from sparring.gamefile.interpreted import shown
from sparring.gamefile.symmetries import (
    Sample,
    Symmetry,
    candidates,
    find_symmetries,
    first_breach,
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
    """One that shows a position to the other player as their own, if there is one."""
    unused_cells: int
    encoding: str
    """The one that automatic training uses."""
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
        """Each image of a board of numbered cells shows where the cells go."""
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
        """All that hold, the identity first."""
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
        return find_symmetries(game, candidates(self._layout.shape), self._sample, self._declared)

    @cached_property
    def keeping_seats(self) -> list[Symmetry]:
        """Those that only move cells, and so can share a pattern's weights."""
        return [each for each in self.symmetries if not each.swaps_seats and not each.negates]

    @cached_property
    def byte_symmetries(self) -> IntRows:
        """`keeping_seats`, from the disk cache: sampling play would hold up every match."""
        rest = range(self._layout.n_cells, self._layout.width)

        def find() -> bytes:
            orders = [[*each.sources, *rest] for each in self.keeping_seats]
            return np.array(orders, np.int64).tobytes()

        rules = self._declarations.program.version, self._game.identity
        key = repr((rules, self._declared, source_digest(Path(__file__))))
        return np.frombuffer(remembered(key, find), np.int64).reshape(-1, self._layout.width)

    def _turned_name(self, turn: Symmetry) -> str:
        """It must mean the same when a stored model is opened, with nothing sampled."""
        is_usual = turn in candidates(self._layout.shape)
        return f"{TURNED}:{turn.name if is_usual else turn.digest}"

    def _board_encoding(self, name: str) -> Encoding | None:
        game = self._game
        swapping = [each for each in candidates(self._layout.shape) if each.swaps_seats]
        turn = next((each for each in swapping if name == f"{TURNED}:{each.name}"), None)
        if turn is None and name.partition(":")[0] == TURNED:
            found = (each for each in self.symmetries if each.swaps_seats)
            turn = next((each for each in found if name in (TURNED, self._turned_name(each))), None)
            if turn is None:
                raise InputError(
                    f"{game.name} has no encoding {name!r}: no such symmetry swaps its seats"
                )
        if turn is None:
            return next((each for each in game.encodings if each.name == name), None)
        return board_encoding(self._turned_name(turn), self._layout, turn, game.check_positions)

    @cached_property
    def _best_board(self) -> str:
        swaps_seats = any(each.swaps_seats for each in self.symmetries)
        return TURNED if swaps_seats else "absolute"

    def encoding(self, name: str) -> Encoding:
        if name not in self._encodings:
            if (found := self._make_encoding(name)) is None:
                names = [each.name for each in self._game.encodings]
                raise unknown_name(f"{self._game.name} encoding", name, [*names, TURNED, FEATURES])
            self._encodings[name] = self._encodings.setdefault(found.name, found)
        return self._encodings[name]

    def _make_encoding(self, name: str) -> Encoding | None:
        """`BOARD`, or `BOARD+features:DIGEST`; `turned` and `features` alone pick the best such."""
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
        return self.encoding(FEATURES if self._declares(FEATURES) else self._best_board)

    @cached_property
    def used_cells(self) -> Mask:
        """Those that play ever changes, unlike the light squares of checkers."""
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
        used, cells, values = self.used_cells, self._layout.n_cells, len(encoding.cells[0].inputs)
        moved = [each.sources for each in self.keeping_seats]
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
        return FoundStructure(
            symmetries=tuple(each.name for each in self.symmetries[1:] if not each.swaps_seats),
            seat_swap=swapping[0].name if swapping else None,
            unused_cells=int((~self.used_cells).sum()),
            encoding=encoding.name,
            features=len(encoding.cells) - self._layout.n_cells - 1,
            patterns=tuple(name for name in self.patterns(encoding).sets if BY_SEAT not in name),
        )
