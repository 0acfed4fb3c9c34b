"""The file's constants, laid out in the machine code's read-only memory."""

import collections
import ctypes
import enum
import math
import numbers
from dataclasses import dataclass
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import numpy as np

from sparring.gamefile.compiler.arithmetic import NUMPY_CLASSES
from sparring.gamefile.compiler.classes import (
    compared_fields,
    fields_in,
    obstacle_in,
    special_methods,
)
from sparring.gamefile.compiler.flow import Value, float_text, literal
from sparring.gamefile.compiler.memory import Memory
from sparring.gamefile.compiler.primitives import CALLS, MODELS, ORDERED, SIZE, array_record
from sparring.gamefile.compiler.types import (
    HIGHEST,
    LOWEST,
    UNBOUND,
    Buffer,
    Number,
    Pointer,
    Record,
    Site,
    Static,
    Type,
    Union,
    kind_of,
)

IS_CONSTANT = "is constant"
"""A field of every object of an author's class, which no attribute can be mistaken for."""
_LONGEST_RECORD = 12
_TABLES = dict, collections.defaultdict, collections.Counter, set, frozenset


@dataclass(eq=False)
class _Memory:
    """The items of a buffer in a list, or cells in an array."""

    items: Any


class _Size(int):
    """A number whose range does not matter."""


def _is_number(value: Any) -> bool:
    cls: Any = type(value)
    is_member = isinstance(value, enum.IntEnum) and not special_methods(cls)
    if is_member or cls in (bool, int, float, *NUMPY_CLASSES):
        is_whole = kind_of(cls) is not float
        return LOWEST <= int(value) <= HIGHEST if is_whole else not math.isnan(value)
    return False


def _stand_in(key: Any) -> Any:
    """Numbers that have the hash which `runtime.tables` gives to `key`."""
    if isinstance(key, int | np.integer | np.bool_):
        return int(key)
    if isinstance(key, numbers.Real):
        return int(float(key)) if abs(float(key)) < 1e18 else 0
    if isinstance(key, tuple | frozenset):
        return tuple(map(_stand_in, key)) if isinstance(key, tuple) else frozenset(map(_Item, key))
    if isinstance(key, str | enum.Enum):
        return tuple(map(ord, key if isinstance(key, str) else key.name))
    names = compared_fields(type(key))
    return 0 if names is None else tuple(_stand_in(getattr(key, name)) for name in names)


@dataclass(eq=False)
class _Item:
    """Stands in for an item of a frozenset. Unlike two equal stand-ins, two of these stay apart."""

    key: Any

    def __hash__(self) -> int:
        return hash(_stand_in(self.key))


def _keys_by_slot(items: Any) -> list[Any]:
    """A set's slots in CPython: 0 if it is free, -1 for a removed key, or else (key,)."""
    word = ctypes.sizeof(ctypes.c_ssize_t)
    _, _, mask, table = (ctypes.c_ssize_t * 4).from_address(id(items) + object.__basicsize__)
    keys = {id(key): (key,) for key in items}
    addresses = (ctypes.c_ssize_t.from_address(table + 2 * word * n).value for n in range(mask + 1))
    return [address and keys.get(address, -1) for address in addresses]


def _table_fields(table: Any) -> dict[str, Any]:
    """The fields of `runtime.tables.Table`."""
    is_dict, keys = isinstance(table, dict), list(table)
    if not is_dict and all(hash(key) == hash(_stand_in(key)) for key in keys):
        numbers = iter(range(1, len(keys) + 1))
        slots = [next(numbers) if isinstance(s, tuple) else s for s in _keys_by_slot(table)]
    else:
        slots = [0] * (8 << (len(keys) // 2).bit_length())
        for count, key in enumerate(keys, 1):
            rest = hash(_stand_in(key)) % 2**64
            first = rest % len(slots)
            while 0 not in slots[first : first + (10 if first + 9 < len(slots) else 1)]:
                rest >>= 5
                first = (5 * first + 1 + rest) % len(slots)
            slots[slots.index(0, first)] = count
    entries = [(True, key, table[key] if is_dict else 0) for key in keys]
    sizes = {"mask": len(slots) - 1, "used": len(keys), "fill": len(slots) - slots.count(0)}
    fields = {name: _Size(count) for name, count in (sizes | {"changes": 0, "finger": 0}).items()}
    more = {"default_factory": table.default_factory} if hasattr(table, "default_factory") else {}
    return {**fields, **more, "entries": entries, "slots": _Memory(np.array(slots, np.int32))}


def _fields(value: Any) -> dict[str, Any] | None:
    """The fields of an object that lies in memory, or None for any other value."""
    cls: Any = type(value)
    if cls in (list, collections.deque, str, tuple) and not getattr(value, "maxlen", None):
        items = _Memory([_Size(ord(letter)) for letter in value] if cls is str else list(value))
        fields = {"length": _Size(len(value)) if cls is str else len(value), "buffer": items}
        more: Any = {str: {"is_constant": True}, tuple: {}, list: {"room": -1}}
        return {**fields, **more.get(cls, {"room": -1, "changes": _Size(0)})}
    if cls in _TABLES:
        return _table_fields(value)
    if isinstance(value, tuple | type) or obstacle_in(cls):
        return None
    return {**fields_in(value), IS_CONSTANT: True}


def _items(value: Any) -> tuple[Any, ...] | None:
    """The items of a value that is compiled as a `Record`, or None for any other."""
    cls: Any = type(value)
    if cls is tuple or (isinstance(value, tuple) and not obstacle_in(cls)):
        return tuple(value) if cls is not tuple or len(value) <= _LONGEST_RECORD else None
    if cls in (range, slice):
        return value.start, value.stop, value.step
    if cls is MethodType:
        return value.__func__, value.__self__
    if cls is BuiltinMethodType and (model := MODELS.get(type(value.__self__))):
        method = getattr(model, value.__name__, None)
        return (method, value.__self__) if isinstance(method, FunctionType) else None
    if cls is np.ndarray and value.dtype.type in NUMPY_CLASSES and value.ndim and value.size:
        if value.dtype.kind == "f" and np.isnan(value).any():
            return None
        cells, dtype = np.array(value, value.dtype.type, order="C"), np.dtype(value.dtype.type)
        steps = tuple(math.prod(cells.shape[axis + 1 :]) for axis in range(cells.ndim))
        return _Memory(cells), cells.shape, steps, False, False, value.flags.c_contiguous, dtype
    return None


class Constants(Memory):
    def __init__(self) -> None:
        super().__init__()
        self._known: dict[int, tuple[Any, Type, Any]] = {}
        """By `id`: the object (held to keep it alive), its type, and its items or fields."""
        self._strings: dict[str, str] = {}
        self._stored_tuples: dict[int, tuple[Any, Pointer]] = {}
        self.globals: dict[tuple[int, Site], tuple[str, Any, Pointer]] = {}
        """The constants in memory that this pass uses: an LLVM name, the object and its type."""

    def constant(self, value: Any) -> Value:
        """An object that cannot be compiled is `Static`, and is refused where it is used."""
        if type(value) in (int, bool) and LOWEST <= value <= HIGHEST:
            return literal(value)
        if type(value) is FunctionType:
            return Value(Static(value), (), value)
        if isinstance(value, float) and math.isnan(value):
            self.fail("this is not a number (NaN)")
        kind = self._type_of(value)
        return Value(kind, tuple(self._words(value, kind)), value)

    def stored_tuple(self, value: tuple[Any, ...]) -> Value:
        """The constant in memory, where a loop can read it."""
        if id(value) not in self._stored_tuples:
            self._stored_tuples[id(value)] = value, Pointer(tuple, self.site((id(value), tuple)))
            self.admit_items(self._stored_tuples[id(value)][1].site, [*map(self._type_of, value)])
        kind = self._stored_tuples[id(value)][1]
        return Value(kind, tuple(self._words(value, kind)))

    def _type_of(self, value: Any) -> Type:
        if type(value) is _Size:
            return SIZE
        if _is_number(value):
            bounds = () if isinstance(value, float) else (int(value), int(value))
            return Number(frozenset([type(value)]), *bounds)
        value = self._strings.setdefault(value, value) if type(value) is str else value
        if id(value) in self._known:
            return self._known[id(value)][1]
        kind: Type
        if isinstance(value, _Memory):
            return self._memory_type(value)
        if (items := _items(value)) is not None:
            inner = tuple(map(self._type_of, items))
            if type(value) is np.ndarray:
                kind = array_record([Value(each) for each in inner]).type
            elif isinstance(value, MethodType | BuiltinMethodType):
                kind = Record(MethodType, inner, inner[0])
            else:
                kind = Record(type(value), inner)
            self._known[id(value)] = value, kind, items
        elif (fields := _fields(value)) is not None:
            cls: Any = type(value)
            kind = Pointer(cls, self.site(cls if cls is str or cls not in MODELS else id(value)))
            self._known[id(value)] = value, kind, fields
            if cls in _TABLES:
                self.note(kind.site.root.marks, ORDERED)
            for name, field in fields.items():
                held = self._type_of(field)
                is_attribute = cls not in MODELS and name != IS_CONSTANT
                held = self.join(UNBOUND, held) if is_attribute else held
                self.learn(kind.site.root.slots, name, held)
        else:
            is_modelled = isinstance(value, BuiltinMethodType) and value in CALLS
            kind = Static(next(key for key in CALLS if key == value) if is_modelled else value)
        return kind

    def _memory_type(self, memory: _Memory) -> Type:
        items, site = memory.items, self.site(id(memory))
        is_cells = isinstance(items, np.ndarray)
        kind = Pointer(items.dtype.type if is_cells else Buffer, site)
        self._known[id(memory)] = memory, kind, None
        if len(items):
            held = [items.min(), items.max()] if is_cells else items
            joined = self.join_all([*map(self._type_of, held)])
            self.learn(site.root.slots, "item", joined)
        return kind

    def _words(self, value: Any, kind: Type) -> list[str]:
        if isinstance(kind, Number):
            return [float_text(value) if kind.cls is float else str(int(value))] * len(kind.words)
        value = self._strings[value] if type(value) is str else value
        if isinstance(kind, Union):
            family = self._type_of(value).family
            words = [str([option.family for option in kind.options].index(family))]
            for option in kind.options:
                unused = ["zeroinitializer"] * len(option.words)
                words += self._words(value, option) if option.family == family else unused
            return words
        if isinstance(kind, Record):
            pairs = zip(self._known[id(value)][2], kind.items, strict=True)
            return [word for item, inner in pairs for word in self._words(item, inner)]
        if isinstance(kind, Pointer):
            key = id(value), kind.site.root
            return [self.globals.setdefault(key, (f"@c{len(self.globals)}", value, kind))[0]]
        return []

    def _definition(self, value: Any, kind: Pointer) -> str:
        slots = kind.site.root.slots
        if isinstance(value, _Memory) and kind.cls is not Buffer:
            data = value.items.tobytes()
            return f'[{len(data)} x i8] c"\\{data.hex(chr(92))}"'
        if isinstance(value, _Memory):
            held = [(item, slots["item"]) for item in value.items]
        else:
            as_tuple = isinstance(value, tuple) and {"length": len(value), "buffer": _Memory(value)}
            fields = as_tuple or self._known[id(value)][2]
            held = [(fields.get(name, UNBOUND.value), slot) for name, slot in slots.items()]
        words = [
            ("i64" if word == "i1" else word, operand)
            for item, slot in held
            for word, operand in zip(slot.words, self._words(item, slot), strict=True)
        ] or [("i64", "0")]  # each object needs an address of its own
        return f"{{{', '.join(word for word, _ in words)}}} {{{', '.join(map(' '.join, words))}}}"

    def definitions(self) -> list[str]:
        """The constants of the last pass, with all that they hold."""
        lines: list[str] = []
        while len(lines) < len(self.globals):
            for name, value, kind in list(self.globals.values())[len(lines) :]:
                lines.append(f"{name} = private constant {self._definition(value, kind)}, align 8")
        return lines
