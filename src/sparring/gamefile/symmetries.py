"""Finds a game file's symmetries, by trying each flip and turn of its board on sampled play."""

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.errors import InputError
from sparring.gamefile.cell_roles import CellRoles
from sparring.games.game import Game
from sparring.games.random_play import Turn, random_turns, turn_at
from sparring.kernel.types import Ints, Position, Positions

_MOST_GAMES, _MOST_PLIES, _MOST_CHILDREN, _TURNS_KEPT = 100, 3000, 60_000, 500
_LEAST_ENDS = 30
"""Where pieces may go anywhere, only the ends of games can tell a false symmetry."""
_MOST_AXES = 3
ABOVE_LAST_ROW = "-above-last-row"
MAX_SYMMETRIES = 256
_NEARLY_ALL = 0.9
"""The share of turns in which a near symmetry holds."""
_FLIPS = {
    (False,): "", (True,): "reverse",
    (False, False): "", (False, True): "mirror", (True, False): "flip", (True, True): "half-turn",
}  # fmt: skip
_TRANSPOSED = {"": "transpose", "mirror": "turn-right", "flip": "turn-left"}


@dataclass(frozen=True)
class Symmetry:
    """Cell i of a position's image holds `signs[i]` times the position's cell `sources[i]`."""

    name: str
    sources: tuple[int, ...]
    signs: tuple[int, ...]
    swaps_seats: bool

    @property
    def effect(self) -> tuple[tuple[int, ...], tuple[int, ...], bool]:
        return self.sources, self.signs, self.swaps_seats

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.effect).encode()).hexdigest()[:8]

    @property
    def negates(self) -> bool:
        return min(self.signs) < 0

    @cached_property
    def _arrays(self) -> tuple[Ints, Position]:
        return np.array(self.sources), np.array(self.signs, np.int8)

    def images(self, positions: Positions) -> Positions:
        images, (sources, signs) = positions.copy(), self._arrays
        images[:, : len(sources)] = positions.take(sources, axis=1) * signs
        images[:, -1] ^= self.swaps_seats
        return images

    def then(self, other: "Symmetry") -> "Symmetry":
        sources = tuple(self.sources[cell] for cell in other.sources)
        signs = np.take(self.signs, other.sources) * other.signs
        name, swaps = f"{self.name} then {other.name}", self.swaps_seats != other.swaps_seats
        return Symmetry(name, sources, tuple(signs.tolist()), swaps)


def _turns(cells: Ints) -> Iterator[tuple[str, Ints]]:
    """Each way to flip and turn a block of cells onto itself, the identity first."""
    axes = range(cells.ndim)
    for order in itertools.permutations(axes) if cells.ndim <= _MOST_AXES else [tuple(axes)]:
        if cells.transpose(order).shape != cells.shape:
            continue
        for flips in itertools.product((False, True), repeat=min(cells.ndim, _MOST_AXES)):
            flipped = tuple(axis for axis, flip in enumerate(flips) if flip)
            name = _FLIPS.get(flips, "flip-" + "".join(map(str, flipped)) if flipped else "")
            if order != tuple(axes) and cells.ndim == 2:
                name = _TRANSPOSED.get(name, "anti-transpose")
            elif order != tuple(axes):
                name = f"axes-{''.join(map(str, order))}-{name}".rstrip("-")
            yield name, np.flip(cells.transpose(order), flipped)
    if cells.ndim == 1 and len(cells) % 2 == 0:
        yield "swap-halves", np.roll(cells, len(cells) // 2)


def candidates(shape: tuple[int, ...]) -> list[Symmetry]:
    """The symmetries worth trying, the identity first. Stored encodings use their names."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    moved = dict(_turns(cells))
    if len(shape) > 1 and shape[0] > 2:
        # A last row often holds no squares, but counters and flags.
        for name, part in _turns(cells[:-1]):
            moved[name and name + ABOVE_LAST_ROW] = np.concatenate([part, cells[-1:]])
    found: dict[object, Symmetry] = {}
    for sign, swaps in ((1, False), (-1, True), (1, True)):
        for name, sources in moved.items():
            name = "+".join(filter(None, (name, "negate" * (sign < 0)))) or "same"
            each = Symmetry(name, tuple(sources.ravel().tolist()), (sign,) * cells.size, swaps)
            found.setdefault(each.effect, each)
    return list(found.values())


@dataclass(frozen=True, eq=False)
class Sample:
    """Turns of random games, which are the same every time."""

    turns: Sequence[Turn]
    before: Positions
    after: Positions
    """With `before`, the two positions of every move that those games could choose from."""

    @cached_property
    def changing(self) -> NDArray[np.bool_]:
        """For each byte of a position, whether any move changed it."""
        return np.asarray((self.before != self.after).any(axis=0))


def sample_play(game: Game, share: float = 1) -> Sample:
    """Sample random games. A `share` below 1 shrinks the sample, for rules that are slow."""
    generator, start = np.random.default_rng(0), game.start()
    ends, others, children = list[Turn](), list[Turn](), 0

    def play_one() -> list[Turn]:
        plies = min(game.rules.max_plies, _MOST_PLIES)
        *played, last = random_turns(game, start, plies, generator, fewest=2)
        ends.extend([last] * (last.points is not None))
        return played

    for _ in range(_MOST_GAMES):
        others += (played := play_one())
        children += sum(len(turn.children) for turn in played)
        if len(others) >= share * _MOST_PLIES or children >= share * _MOST_CHILDREN:
            break
    kept = generator.permutation(len(others))[: int(share * _TURNS_KEPT)]
    plies_left = share * _MOST_PLIES
    while len(ends) < share * _LEAST_ENDS and plies_left > 0:
        plies_left -= 1 + len(play_one())
    moves = [(start, start), *((turn.position, each) for turn in others for each in turn.children)]
    before, after = map(np.array, zip(*moves, strict=True))
    return Sample([*(others[index] for index in kept), *ends], before, after)


def _have_same_dice(first: Turn, second: Turn) -> bool:
    if first.chances.shape != second.chances.shape:
        return False
    return len(first.chances) <= 1 or np.allclose(first.chances, second.chances)


def _breach(game: Game, symmetry: Symmetry, turn: Turn, seen: Ints | slice) -> str | None:
    """How the rules break `symmetry` at `turn`, or None. Only the bytes `seen` are compared."""
    try:
        image = turn_at(game, symmetry.images(turn.position[None])[0], turn.roll)
    except InputError:
        return "its image is no position that the rules can handle"
    if image.points != turn.points:
        return "its image has another outcome"
    if turn.points is not None:
        return None
    if not _have_same_dice(image, turn):
        return "its image has other dice"
    found, wanted = image.children[:, seen], symmetry.images(turn.children)[:, seen]
    return (
        "its image has other moves" if set(map(bytes, found)) != set(map(bytes, wanted)) else None
    )


def first_breach(game: Game, symmetry: Symmetry, sample: Sample) -> tuple[Turn, str] | None:
    """The first sampled turn at which the rules break `symmetry`, and how they do."""
    for turn in sample.turns:
        if how := _breach(game, symmetry, turn, slice(None)):
            return turn, how
    return None


def on_squares(symmetry: Symmetry, roles: CellRoles) -> Symmetry | None:
    """`symmetry` on the squares alone: counters stay in place, or swap with their twins."""
    sources, signs = list(symmetry.sources), list(symmetry.signs)
    for cell in roles.counters:
        sources[cell], signs[cell] = cell, 1
    for first, second in roles.twins if symmetry.swaps_seats else ():
        sources[first], sources[second] = second, first
    if len(set(sources)) < len(sources):
        return None
    return Symmetry(symmetry.name, tuple(sources), tuple(signs), symmetry.swaps_seats)


def holds_nearly(game: Game, symmetry: Symmetry, sample: Sample, roles: CellRoles) -> bool:
    """Whether it is good enough to learn from. Counters that it leaves alone are not compared."""
    seen = roles.squares(len(symmetry.sources)).tolist()
    seen += [cell for twin in roles.twins for cell in twin if symmetry.swaps_seats]
    if not sample.changing[seen].any() or _leaves_play(symmetry, sample):
        return False
    compared = np.array([*seen, -1])
    allowed = (1 - _NEARLY_ALL) * len(sample.turns)
    for turn in sample.turns:
        if _breach(game, symmetry, turn, compared):
            allowed -= 1
            if allowed < 0 or turn.points is not None:
                return False
    return True


def _leaves_play(symmetry: Symmetry, sample: Sample) -> bool:
    """Whether its images never occur, as when a mirror puts checkers on the light squares."""
    used = sample.changing[: len(symmetry.sources)]
    return bool(2 * (used & used[list(symmetry.sources)]).sum() < used.sum())


def holds(game: Game, symmetry: Symmetry, sample: Sample) -> bool:
    return not _leaves_play(symmetry, sample) and not first_breach(game, symmetry, sample)


def find_symmetries(
    tried: Sequence[Symmetry], passes: Callable[[Symmetry], bool], declared: Sequence[Symmetry]
) -> list[Symmetry]:
    """The group generated by `declared` and by those of `tried` that pass, the identity first."""
    names = {each.effect: each for each in (*declared, *tried)}
    group = {tried[0].effect: tried[0]}
    generators: list[Symmetry] = []
    for each in (*declared, *tried):
        if each.effect in group or (each not in declared and not passes(each)):
            continue
        generators.append(each)
        known = list(group.values())
        for member in known:  # which grows meanwhile
            for product in map(member.then, generators):
                if product.effect not in group and len(group) < MAX_SYMMETRIES:
                    group[product.effect] = names.get(product.effect, product)
                    known.append(product)
    return list(group.values())
