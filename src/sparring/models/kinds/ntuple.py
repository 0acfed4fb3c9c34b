"""An n-tuple model: a sum of weights, one looked up for each placement of each pattern."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sparring.errors import InputError, check_count, unknown_name
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.games.patterns import Patterns
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import FloatRows, Floats, Indices, Position, Positions, Scratch
from sparring.models.architecture import Evaluator
from sparring.models.scorer import MAX_BATCH, Scorer
from sparring.models.trainable import Trainable
from sparring.models.tuple_indices import (
    TupleIndexer,
    index_positions,
    phase_offset,
    tuple_indexer,
)
from sparring.models.tuple_siblings import score_single_changes

MAX_PLACEMENTS = 8192
MAX_PATTERN_CELLS = 32
MAX_SYMMETRIES = 256
_OWN_PACE = 0.5
"""How fast a phase's own weights learn, relative to the weights that all phases share."""
_FITTED_PHASES, _MANYFOLD = 6, 8
LARGEST = "largest"
"""Stands for the last of a game's sets of patterns."""
Placement = tuple[int, ...]


class TupleScorer(Scorer):
    indexer: TupleIndexer
    weights: Floats


@kernel
def _load(scorer: TupleScorer, weights: Floats) -> None:
    own = scorer.weights
    for index in range(len(own)):
        own[index] = weights[index]


@inline
def _total(weights: Floats, selected: Indices, indexer: TupleIndexer) -> float:
    # In double precision, so that symmetric moves tie whatever the order of their terms. Left to
    # itself the compiler would use gather instructions, which many processors run slowly.
    a = b = c = d = 0.0
    count = np.uint64(indexer.placements)
    for unit in range(np.uint64(3), count, np.uint64(4)):
        a += weights[np.uint32(selected[unit - np.uint64(3)])]
        b += weights[np.uint32(selected[unit - np.uint64(2)])]
        c += weights[np.uint32(selected[unit - np.uint64(1)])]
        d += weights[np.uint32(selected[unit])]
    for unit in range(count & ~np.uint64(3), count):
        a += weights[np.uint32(selected[unit])]
    return (a + b) + (c + d)


@kernel
def _score(
    scorer: TupleScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    indexer = scorer.indexer
    if score_single_changes(indexer, scorer.weights, children, values, scratch):
        return
    indices, scratch = carve(scratch, (len(children), len(indexer.origin)), np.int32)
    index_positions(indexer, children, indices, scratch)
    for child in range(len(children)):
        selected = indices[child]
        values[child] = _total(scorer.weights[phase_offset(indexer, selected) :], selected, indexer)


class TrainableTuples(Trainable):
    """The scorer's own weights, and after them any that all phases share.

    With shared weights, a pattern that is rare in one phase still has a value learnt in the others.
    """

    indexer: TupleIndexer
    n_shared: int

    def weights(self) -> Floats:
        if not self.n_shared:
            return self.parameters
        parts = self.parameters.reshape(-1, self.n_shared)
        return np.ravel(parts[:-1] + parts[-1])


@kernel
def _forward(
    model: TrainableTuples,
    positions: Positions,
    outputs: FloatRows,
    sizes: Floats,
    scratch: Scratch,
) -> None:
    indexer, shared = model.indexer, model.parameters[len(model.parameters) - model.n_shared :]
    indices, scratch = carve(scratch, (len(positions), len(indexer.origin)), np.int32)
    for first in range(0, len(positions), MAX_BATCH):
        index_positions(indexer, positions[first : first + MAX_BATCH], indices[first:], scratch)
    for index in range(len(positions)):
        selected = indices[index]
        total = _total(model.parameters[phase_offset(indexer, selected) :], selected, indexer)
        outputs[index, 0] = total + _total(shared, selected, indexer) if model.n_shared else total
        sizes[index] = indexer.placements


@kernel
def _backward(
    model: TrainableTuples,
    positions: Positions,
    slopes: FloatRows,
    gradient: Floats,
    scratch: Scratch,
) -> None:
    indexer, shared = model.indexer, gradient[len(gradient) - model.n_shared :]
    indices, _ = carve(scratch, (len(positions), len(indexer.origin)), np.int32)
    for index in range(len(positions)):
        selected, slope = indices[index], slopes[index, 0]
        own = gradient[phase_offset(indexer, selected) :]
        if model.n_shared:
            for unit in range(indexer.placements):
                shared[np.uint32(selected[unit])] += slope
            slope *= np.float32(_OWN_PACE)
        for unit in range(indexer.placements):
            own[np.uint32(selected[unit])] += slope


@kernel
def _already_shared(model: TrainableTuples, part: int, parts: int) -> None:
    """The scorer reads the parameters themselves."""


def _as_list(name: str, value: Any, *, least: int = 1, most: int) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {value!r}")
    check_count(f"the length of {name}", len(value), least=least, most=most)
    return value


@dataclass(frozen=True, eq=False)
class NTuple(Evaluator):
    """The only tensor has a row for each phase, which holds the patterns' tables end to end.

    A table's index has a digit for each cell of a placement, the first the most significant, in the
    base of that cell's number of values.
    """

    kind = "ntuple"
    optimizer, sgd_rate, most_epochs = "sgd", 0.3, 4
    patterns: tuple[tuple[Placement, ...], ...] = ()
    """For each table, the placements that share it. A cell is its place in `Encoding.cells`."""
    symmetries: tuple[tuple[int, ...], ...] = ()
    """Permutations of the board. The distinct images of a placement share its table too."""
    board_cells: int = 0
    """The number of cells that are the board. They come first in the encoding."""
    phases: tuple[int, ...] = (0,)
    """How many cells of the board are occupied, that is not 0, when each phase begins."""

    @classmethod
    def for_domain(cls, domain: Domain, options: Mapping[str, Any]) -> Self:
        """`patterns` may also name one of the game's sets, and `phases` be a number of them."""
        given = super().for_domain(domain, options)
        assert isinstance(domain, Game)
        cells, patterns, phases = len(given.encoding.cells), options.get("patterns"), given.phases
        is_named = patterns is None or isinstance(patterns, str)
        # A stored model gives its board and symmetries, which spares playing a game file for them.
        is_whole = not is_named and {"board_cells", "symmetries"} <= options.keys()
        known = Patterns(cells, {}) if is_whole else domain.pattern_sets(given.encoding)
        board = check_count(
            "board_cells", options.get("board_cells", known.board_cells), most=cells
        )
        if is_named:
            names, sets = list(known.sets), {**known.sets, **known.on_request}
            name = {None: names[0], LARGEST: names[-1]}.get(patterns, patterns)
            if name not in sets:
                raise unknown_name(f"set of {domain.name} patterns", str(name), [*sets, LARGEST])
            patterns = [*sets[name], *((cell,) for cell in range(board, cells))]
        if isinstance(options.get("phases"), int):
            count = check_count("phases", options["phases"], most=board)
            phases = tuple(math.ceil(phase * (board + 1) / count) for phase in range(count))
        patterns = _as_list("patterns", patterns, most=MAX_PLACEMENTS)
        chosen = dataclasses.replace(
            given,
            patterns=tuple(_checked_pattern(pattern, cells) for pattern in patterns),
            symmetries=_checked_symmetries(options.get("symmetries", known.symmetries), board),
            board_cells=board,
            phases=_checked_phases(phases, board),
        )
        chosen._check_placements()
        return chosen

    def _digits(self, placement: Placement) -> list[int]:
        return [len(self.encoding.cells[cell].inputs) for cell in placement]

    def _images(self, placement: Placement) -> list[Placement]:
        images = (
            tuple(moved[cell] if cell < len(moved) else cell for cell in placement)
            for moved in self.symmetries
        )
        return list(dict.fromkeys([placement, *images]))

    @cached_property
    def placements(self) -> list[list[Placement]]:
        """For each table, every placement that reads it, images included."""
        return [
            [image for placement in pattern for image in self._images(placement)]
            for pattern in self.patterns
        ]

    def _check_placements(self) -> None:
        check_count("the number of placements", sum(map(len, self.patterns)), most=MAX_PLACEMENTS)
        check_count("the number of placements", sum(map(len, self.placements)), most=MAX_PLACEMENTS)
        for first, *others in self.placements:
            if any(self._digits(other) != self._digits(first) for other in others):
                raise InputError(f"the placements of pattern {list(first)} differ in their cells")

    @cached_property
    def table_sizes(self) -> list[int]:
        return [math.prod(self._digits(pattern[0])) for pattern in self.patterns]

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"weight": (len(self.phases), sum(self.table_sizes))}

    @cached_property
    def indexer(self) -> TupleIndexer:
        starts = itertools.accumulate(self.table_sizes, initial=0)
        tables = zip(starts, self.placements, strict=False)
        phase_of = np.searchsorted(self.phases, range(self.board_cells + 1), side="right") - 1
        return tuple_indexer(
            self.encoding,
            [(start, placement) for start, placements in tables for placement in placements],
            (phase_of * sum(self.table_sizes)).tolist(),
        )

    def in_words(self) -> str:
        return f"tables of patterns, with {self.n_weights:,} weights"

    def is_symmetric(self) -> bool:
        return bool(self.symmetries)

    def grow(self, weights: Floats, larger: Self, generator: np.random.Generator) -> Floats | None:
        """A phase may be split in several, and a pattern may go into one that has all its cells."""
        changes = {"phases": larger.phases, "patterns": larger.patterns}
        if self.options() | changes != larger.options() or set(self.phases) - set(larger.phases):
            return None
        sources = np.searchsorted(self.phases, larger.phases, side="right") - 1
        kept = self.tensors(weights)["weight"][sources]
        if larger.patterns == self.patterns:
            return kept.ravel()
        grown = np.zeros(larger.shapes()["weight"], np.float32)
        tables = larger._tables(grown)
        for table, placements in zip(self._tables(kept), self.placements, strict=True):
            if (found := larger._holding(placements)) is None:
                return None
            number, placement, copies = found
            axes = [1 + larger.patterns[number][0].index(cell) for cell in placement]
            target = np.moveaxis(tables[number], axes, range(-len(axes), 0))
            target += (
                table.reshape(-1, *[1] * (target.ndim - table.ndim), *table.shape[1:]) / copies
            )
        return grown.ravel()

    def _tables(self, weights: Floats) -> list[Floats]:
        """Views of (phases, weights), each with a further axis for each cell of its pattern."""
        parts = np.split(weights, np.cumsum(self.table_sizes)[:-1], axis=1)
        shapes = [(len(weights), *self._digits(pattern[0])) for pattern in self.patterns]
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def _holding(self, placements: list[Placement]) -> tuple[int, Placement, int] | None:
        """A table whose placements cover each of `placements` equally often, or None.

        It returns the table's number, one of `placements` that lies within the table's first
        placement, and how often each is covered.
        """
        for number, own in enumerate(self.placements):
            for placement in (each for each in placements if set(each) <= set(own[0])):
                read = [tuple(cells[own[0].index(cell)] for cell in placement) for cells in own]
                copies = len(read) // len(placements)
                if sorted(read) == sorted(placements * copies):
                    return number, placement, copies
        return None

    def larger(self, game: Game) -> dict[str, Any]:
        """The first set of patterns that is many times larger.

        A set that is just a few times larger may add nothing but tables for each seat.
        """
        for name, patterns in game.pattern_sets(self.encoding).sets.items():
            entries = sum(math.prod(self._digits(tuple(pattern))) for pattern in patterns)
            if entries > _MANYFOLD * sum(self.table_sizes):
                return {"patterns": name}
        return {}

    @classmethod
    def self_play_options(cls, game: Game, outcomes: tuple[float, ...]) -> dict[str, Any]:
        return {"patterns": LARGEST}

    @classmethod
    def fitting_options(cls, game: Game) -> dict[str, Any]:
        return cls.self_play_options(game, ()) | {"phases": _FITTED_PHASES if game.patterns else 1}

    def new_trainable(self, *, few_examples: bool = False) -> Trainable:
        n_shared = sum(self.table_sizes) * few_examples
        parameters = np.zeros(self.n_weights + n_shared, np.float32)
        return TrainableTuples(
            scorer=dataclasses.replace(self.new_scorer(), weights=parameters[: self.n_weights]),
            parameters=parameters,
            forward=_forward,
            backward=_backward,
            publish=_already_shared,
            indexer=self.indexer,
            n_shared=n_shared,
        )

    def new_scorer(self) -> TupleScorer:
        return TupleScorer(
            viewpoint=self.encoding.viewpoint,
            n_weights=self.n_weights,
            score=_score,
            load=_load,
            indexer=self.indexer,
            weights=np.zeros(self.n_weights, np.float32),
        )


def _checked_pattern(pattern: Any, cells: int) -> tuple[Placement, ...]:
    """A list of placements, or one placement by itself."""
    pattern = _as_list("a pattern", pattern, most=MAX_PLACEMENTS)
    return tuple(
        tuple(
            check_count("a pattern's cell", cell, least=0, most=cells - 1)
            for cell in _as_list("a placement", placement, most=MAX_PATTERN_CELLS)
        )
        for placement in (pattern if isinstance(pattern[0], list | tuple) else [pattern])
    )


def _checked_symmetries(symmetries: Any, board: int) -> tuple[tuple[int, ...], ...]:
    checked = tuple(
        tuple(
            check_count("a symmetry's cell", cell, least=0)
            for cell in _as_list("a symmetry", moved, most=board)
        )
        for moved in _as_list("symmetries", symmetries, least=0, most=MAX_SYMMETRIES)
    )
    if any(sorted(moved) != list(range(board)) for moved in checked):
        raise InputError(f"a symmetry must list each of the board's {board} cells once")
    return checked


def _checked_phases(phases: Any, board: int) -> tuple[int, ...]:
    starts = tuple(
        check_count("the start of a phase", start, least=0, most=board)
        for start in _as_list("phases", phases, most=board + 1)
    )
    if starts[0] != 0 or list(starts) != sorted(set(starts)):
        raise InputError(f"the phases must start at 0 and rise, not {list(starts)}")
    return starts
