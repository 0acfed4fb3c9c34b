"""What the compiler knows of a value, and how that knowledge grows until it holds for every call.

A value is a row of machine words, which its type lists. What the type already says takes no word:
None has none, and neither has a whole number that can only be 3.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

LOWEST, HIGHEST = -(1 << 63), (1 << 63) - 1
_WIDER_LOWS, _WIDER_HIGHS = (0, -1, LOWEST), (1, HIGHEST)
"""A range that keeps growing jumps to these bounds, so that it settles in a few passes."""
MERGED = "merged"
"""Marks a site that is made of several."""
_WORDS = {bool: ("i1",), int: ("i64",), float: ("double",)}
_MAX_WORDS, _MAX_NESTING = 400, 16


class TooComplex(Exception):
    """The types or the code grow without end."""


class Type:
    cls: Any
    """The value's Python class, or a marker for what only the compiler has."""
    words: tuple[str, ...] = ()
    """The LLVM type of each word."""

    @property
    def family(self) -> Any:
        """Types of one family join into one type. Different families join into a `Union`."""
        return self.cls

    @property
    def members(self) -> tuple["Type", ...]:
        return (self,)

    @property
    def outline(self) -> Hashable:
        """The type without its ranges. A function is compiled once for each outline."""
        return self

    @property
    def nesting(self) -> int:
        return 0


@dataclass(frozen=True, eq=False)
class Static(Type):
    """One object that is known while compiling: None, a function, a class or a module."""

    value: Any

    @property
    def cls(self) -> type:
        return type(self.value)

    @property
    def family(self) -> Hashable:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


NONE, UNBOUND, NOT_IMPLEMENTED = Static(None), Static(object()), Static(NotImplemented)


def kind_of(cls: type) -> type:
    """`bool`, `int` or `float`, for a class of numbers from Python or NumPy."""
    if cls in (bool, np.bool_):
        return bool
    return int if issubclass(cls, (int, np.integer)) else float


@dataclass(frozen=True)
class Number(Type):
    """A number of one kind, from any of `classes`. They matter: NumPy's `True + True` is true."""

    classes: frozenset[type]
    low: int = LOWEST
    high: int = HIGHEST

    def __post_init__(self) -> None:
        cls = kind_of(next(iter(self.classes)))
        vars(self).update(cls=cls, words=() if self.low == self.high else _WORDS[cls])

    @property
    def is_constant(self) -> bool:
        return self.low == self.high

    @property
    def may_be_numpy(self) -> bool:
        return any(issubclass(cls, np.generic) for cls in self.classes)

    @property
    def outline(self) -> Hashable:
        return self.classes, self.is_constant and (self.low,)


INT, BOOL = Number(frozenset([int])), Number(frozenset([bool]), 0, 1)
FLOAT = Number(frozenset([float]))


def classes_of(kind: Type) -> frozenset[Any]:
    """The classes that Python's `type` may give."""
    return kind.classes if isinstance(kind, Number) else frozenset([kind.cls])


def whole(low: int, high: int) -> Number:
    return Number(INT.classes, low, high)


@dataclass(frozen=True)
class Record(Type):
    """A few values side by side, which never change: a tuple, a range, a view of an array."""

    cls: Any
    items: tuple[Type, ...]
    variant: Hashable = None

    def __post_init__(self) -> None:
        vars(self)["words"] = tuple(word for item in self.items for word in item.words)

    @property
    def family(self) -> Hashable:
        return self.cls if self.variant is None else (self.cls, self.variant)

    @cached_property
    def outline(self) -> Hashable:
        return self.family, tuple(item.outline for item in self.items)

    @cached_property
    def nesting(self) -> int:
        return 1 + max((item.nesting for item in self.items), default=0)


@dataclass(eq=False)
class Site:
    """All that is made at one place in the code. Sites whose objects can meet are merged."""

    number: int
    merged_into: "Site | None" = None
    slots: dict[str, Type] = field(default_factory=dict)
    """The type of each field, in the order in which they lie in memory."""
    marks: set[str] = field(default_factory=set)

    @property
    def root(self) -> "Site":
        site = self
        while site.merged_into:
            site = site.merged_into
        return site


class Buffer:
    """Stands for a run of equally typed items in memory, whose site has the one slot `item`."""


@dataclass(frozen=True)
class Pointer(Type):
    """An object in memory, a `Buffer`, or the cells of an array if `cls` is a NumPy type."""

    cls: Any
    site: Site
    words = ("ptr",)


@dataclass(frozen=True)
class Union(Type):
    """One of several families. The first word says which, and each has words of its own."""

    options: tuple[Type, ...]
    cls = object

    def __post_init__(self) -> None:
        vars(self)["words"] = ("i64", *(word for option in self.options for word in option.words))

    @property
    def members(self) -> tuple[Type, ...]:
        return self.options

    @cached_property
    def outline(self) -> Hashable:
        return frozenset(option.outline for option in self.options)

    @property
    def nesting(self) -> int:
        return max(option.nesting for option in self.options)


class Inference:
    """Tables that only grow. The code is emitted again until a pass changes none of them."""

    def __init__(self) -> None:
        self.changes = 0
        self._sites: dict[Hashable, Site] = {}

    def site(self, key: Any) -> Site:
        if key not in self._sites:
            self._sites[key] = Site(len(self._sites))
        return self._sites[key]

    def note(self, facts: set[Any], fact: Hashable) -> None:
        self.changes += fact not in facts
        facts.add(fact)

    def learn(self, table: dict[Any, Type], key: Hashable, given: Type) -> Type:
        """Make `table[key]` cover `given` too, and return it."""
        old = table.get(key)
        new = given if old is None else self.join(old, given, widen=True)
        if new is not old and new != old:
            if new.nesting > _MAX_NESTING or len(new.words) > _MAX_WORDS:
                raise TooComplex
            table[key] = new
            self.changes += 1
        return new

    def join_all(self, types: Sequence[Type]) -> Type:
        joined = types[0]
        for other in types[1:]:
            joined = self.join(joined, other)
        return joined

    def join(self, old: Type, new: Type, widen: bool = False) -> Type:
        """A type that covers both."""
        if old is new or old == new:
            return old
        options = {member.family: member for member in old.members}
        for member in new.members:
            known = options.get(member.family)
            options[member.family] = self._join_alike(known, member, widen) if known else member
        joined = tuple(options.values())
        return Union(joined) if joined[1:] else joined[0]

    def _join_alike(self, old: Type, new: Type, widen: bool) -> Type:
        if isinstance(old, Number) and isinstance(new, Number):
            low, high = min(old.low, new.low), max(old.high, new.high)
            if widen and not old.is_constant:
                low = low if low == old.low else next(b for b in _WIDER_LOWS if b <= low)
                high = high if high == old.high else next(b for b in _WIDER_HIGHS if b >= high)
            return Number(old.classes | new.classes, low, high)
        if isinstance(old, Record) and isinstance(new, Record) and len(old.items) == len(new.items):
            pairs = zip(old.items, new.items, strict=True)
            return replace(old, items=tuple(self.join(a, b, widen) for a, b in pairs))
        if isinstance(old, Static):
            return old
        # Tuples of several lengths lie in memory, as lists do.
        pointers = [each for each in (old, new) if isinstance(each, Pointer)]
        joined = pointers[0] if pointers else Pointer(tuple, self.site((old.outline, new.outline)))
        for each in (old, new):
            if isinstance(each, Pointer):
                self._merge(joined.site.root, each.site.root)
            elif isinstance(each, Record):
                self.admit_items(joined.site, each.items)
        return joined

    def admit_items(self, site: Site, items: Sequence[Type]) -> Pointer:
        """Let a sequence of `site` hold just `items`. Returns the type of its buffer."""
        buffer = Pointer(Buffer, self.site((site, Buffer)))
        self.learn(site.root.slots, "length", whole(len(items), len(items)))
        self.learn(site.root.slots, "buffer", buffer)
        if items:
            joined = self.join_all(items)
            self.learn(buffer.site.root.slots, "item", joined)
        return buffer

    def _merge(self, kept: Site, other: Site) -> None:
        if kept is not other:
            other.merged_into = kept
            kept.marks |= other.marks | {MERGED}
            self.changes += 1
            for name, slot in other.slots.items():
                self.learn(kept.root.slots, name, slot)
