"""Objects, buffers and the cells of arrays, in memory that lasts for one call of a rule.

Nothing is freed before the call ends, so nothing counts references. Every word takes eight bytes.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from sparring.gamefile.compiler.arithmetic import Arithmetic, bounds_of
from sparring.gamefile.compiler.flow import Value, literal, number
from sparring.gamefile.compiler.types import Buffer, Number, Pointer, Site, Type

MAX_BYTES = 256 << 20
TOO_MUCH = f"one call needs over {MAX_BYTES >> 20} MB"
SHARED = "shared"
"""Marks a site whose memory is also reached as that of another."""
JUST_WRITTEN = "just written"
"""Marks bytes that are read one by one: a vector load would have to wait for the stores."""
_SPARE_ROOM = 8


def cell_word(storage: type) -> str:
    floats: dict[type, str] = {np.float64: "double", np.float32: "float"}
    return floats.get(storage) or f"i{8 * np.dtype(storage).itemsize}"


def size_of(site: Site) -> int:
    return 8 * sum(len(slot.words) for slot in site.root.slots.values())


class Memory(Arithmetic):
    def __init__(self) -> None:
        super().__init__()
        self.alias_tags: dict[tuple[Site, str], int] = {}
        """The number of each slot's metadata, which tells LLVM that no other slot overlaps it."""

    def _tag(self, site: Site, slot: str) -> str:
        if SHARED in site.root.marks:
            return ""
        count = self.alias_tags.setdefault((site.root, slot), len(self.alias_tags) + 3)
        return f", !tbaa !{count}"

    def allocate(self, count: Value, item_bytes: int) -> str:
        count = literal(int(count.operand)) if count.operand.isdigit() else count
        count = self.within(self.as_int(count), 0, MAX_BYTES, TOO_MUCH)
        size = self.plain(operator.mul, count, literal(item_bytes))
        memory = self.emit(f"call ptr @allocate(ptr %arena, i64 {size.operand})")
        self.fail_if(self.emit(f"icmp eq ptr {memory}, null"), TOO_MUCH)
        return memory

    def new(self, cls: Any, site: Site) -> Value:
        """Allocate an object. Even one without fields has an address of its own."""
        return Value(Pointer(cls, site), (self.allocate(literal(1), size_of(site) or 8),))

    def word_at(self, address: str, index: int) -> str:
        return self.emit(f"getelementptr inbounds i64, ptr {address}, i64 {index}")

    def _first_word(self, site: Site, slot: str) -> int:
        slots = site.root.slots
        return sum(len(slots[name].words) for name in [*slots][: [*slots].index(slot)])

    def _slot_type(self, site: Site, slot: str) -> Type:
        if slot not in site.root.slots:
            self.fail()  # nothing has been stored there, so far as this pass knows
        return site.root.slots[slot]

    def load(self, owner: Value, slot: str) -> Value:
        site = owner.type.site
        kind, first = self._slot_type(site, slot), self._first_word(site, slot)
        notes = self._tag(site, slot)
        if isinstance(kind, Number) and kind.cls is int and 0 <= kind.low < kind.high < 1 << 62:
            notes += f", !range !{{i64 {kind.low}, i64 {kind.high + 1}}}"
        words = [
            self.emit(f"load {word}, ptr {self.word_at(owner.operand, index)}{notes}")
            for index, word in enumerate(kind.words, first)
        ]
        return Value(kind, tuple(words))

    def store(self, owner: Value, slot: str, value: Value) -> None:
        site = owner.type.site
        kind = self.learn(site.root.slots, slot, value.type)
        words = zip(kind.words, self.convert(value, kind), strict=False)
        for index, (word, operand) in enumerate(words, self._first_word(site, slot)):
            address = self.word_at(owner.operand, index)
            self.do(f"store {word} {operand}, ptr {address}{self._tag(site, slot)}")

    def item_bytes(self, pointer: Pointer) -> int:
        return size_of(pointer.site) if pointer.cls is Buffer else np.dtype(pointer.cls).itemsize

    def shifted(self, items: Value, count: Value) -> Value:
        """The buffer or the cells that begin `count` items further on."""
        step = f"[{self.item_bytes(items.type)} x i8]"
        address = self.emit(f"getelementptr {step}, ptr {items.operand}, i64 {count.operand}")
        return Value(items.type, (address,))

    def load_item(self, items: Value, index: Value) -> Value:
        item, storage, site = self.shifted(items, index), items.type.cls, items.type.site
        if storage is Buffer:
            return self.load(item, "item")
        kind: Any = self._slot_type(site, "item")
        word = cell_word(storage)
        how = "load volatile" if JUST_WRITTEN in site.root.marks else "load"
        loaded = self.emit(f"{how} {word}, ptr {item.operand}, align 1{self._tag(site, 'item')}")
        if kind.cls is float:
            return Value(kind, (loaded,))
        low, high = bounds_of(frozenset([storage]))
        if kind.cls is bool:
            loaded = self.emit(f"trunc nuw i8 {loaded} to i1")
        elif word != "i64":
            loaded = self.emit(f"{'sext' if low else 'zext'} {word} {loaded} to i64")
        return number(Number(kind.classes, max(low, kind.low), min(high, kind.high)), loaded)

    def store_item(self, items: Value, index: Value, value: Value) -> None:
        """For cells, `value` must be of their class already."""
        item, storage, site = self.shifted(items, index), items.type.cls, items.type.site
        if storage is Buffer:
            return self.store(item, "item", value)
        word, operand = cell_word(storage), value.operand
        if value.type.cls is bool:
            operand = self.emit(f"zext i1 {operand} to i8")
        elif word == "float":
            operand = self.emit(f"fptrunc double {operand} to float")
        elif value.type.cls is int and word != "i64":
            cause = "a cell of the board holds a number beyond -128 to 127 for a while"
            value = self.within(value, *bounds_of(frozenset([storage])), cause)
            operand = self.emit(f"trunc i64 {operand} to {word}")
        self.learn(site.root.slots, "item", value.type)
        self.do(f"store {word} {operand}, ptr {item.operand}, align 1{self._tag(site, 'item')}")

    def sequence(
        self, cls: type, site: Site, items: Sequence[Value], room: Value | None = None
    ) -> Value:
        """A list or a tuple in memory, with the fields that `runtime.sequences` describes."""
        kind = self.admit_items(site, [item.type for item in items])
        may_grow = cls is list and site.root.slots["length"].words
        room = room or literal(len(items) + (_SPARE_ROOM if may_grow else 0))
        made, buffer = self.new(cls, site), Value(kind, (self.allocate(room, size_of(kind.site)),))
        for index, item in enumerate(items):
            self.store_item(buffer, literal(index), item)
        self.store(made, "length", literal(len(items)))
        self.store(made, "buffer", buffer)
        if cls is list:
            self.store(made, "room", room)
        return made
