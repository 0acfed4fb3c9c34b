"""The types of an author's lists, sets, dicts and objects, and how values are kept within them.

A variable holds two pointers: to the thing itself, and to the pool of the call. Within a container
only the first is kept, so that a constant table can lie in read-only memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_cast, models, register_model

from sparring.gamefile.compiler.runtime.call_memory import (
    BYTES,
    NULL,
    WORD,
    allocate,
    borrow,
    fail_if,
    member,
)
from sparring.gamefile.compiler.runtime.unknowns import (
    Held,
    Unknown,
    Unsupported,
    common_type,
    known,
    learn,
    match,
    resolved,
    widened,
    with_parts,
)

SIZE, CAPACITY, DATA = range(3)
HEADER = ir.LiteralStructType([WORD, WORD, BYTES])
"""A list. The capacity of a constant one is -1."""
HEADER_BYTES = 24


class Container(Held, types.IterableType):
    """A loop over it reads the list whose header lies first."""

    @property
    def item(self) -> Any:
        return self.parts[0]

    @property
    def iterator_type(self) -> Any:
        return ItemIterator(known(self.item))


class ListOf(Container):
    """A `list`, which serves for a deque too, or a `tuple` whose length is not known."""


class TableOf(Container):
    """A `set`, `frozenset`, `dict`, `Counter` or `defaultdict`.

    It is three lists: the keys in the order of their insertion, the values, and the hash index.
    """

    @property
    def is_set(self) -> bool:
        return len(self.parts) == 1


class PairsOf(Container):
    """A dict as its `items()`."""

    @property
    def item(self) -> Any:
        return types.Tuple(self.parts)

    @property
    def iterator_type(self) -> Any:
        return ItemIterator(known(self.item), of_pairs=True)


class ObjectOf(Held):
    """An object of an author's class. Each of its fields has a type that is learnt."""

    def __init__(self, place: str, python_class: type, fields: tuple[str, ...]) -> None:
        self.python_class, self.fields = python_class, fields
        super().__init__(f"object@{place}")

    def field_type(self, name: str) -> Any:
        return resolved(Unknown(f"{self.flavour}.{name}"))


class ItemIterator(types.SimpleIteratorType):
    def __init__(self, item: Any, of_pairs: bool = False) -> None:
        self.of_pairs = of_pairs
        super().__init__(f"{'pairs' if of_pairs else 'items'}<{item}>", item)

    @property
    def key(self) -> Any:
        return self.yield_type, self.of_pairs


@register_model(ListOf)
@register_model(TableOf)
@register_model(PairsOf)
@register_model(ObjectOf)
class _HeldModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("at", types.voidptr), ("pool", types.voidptr)])


@register_model(ItemIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("at", types.voidptr), ("pool", types.voidptr)]
        super().__init__(manager, kind, [*members, ("index", types.EphemeralPointer(types.intp))])


@lower_cast(Held, Held)
def _as_learnt(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    if resolved(given) != resolved(wanted):
        raise Unsupported(f"{given} and {wanted} cannot share a variable")
    return value


def is_long_tuple(kind: Any) -> bool:
    return isinstance(kind, ListOf) and kind.flavour == "tuple"


def _kept_as(kind: Any, place: str) -> Any:
    """The type of a container's items, when the first of them is a `kind`."""
    if kind == types.none:
        return types.Optional(Unknown(f"{place}?"))
    if isinstance(kind, types.Optional):
        return widened(kind.type)  # it has nearly always been tested just before
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([_kept_as(part, f"{place}.{n}") for n, part in enumerate(kind)])
    return widened(kind)


def _fits(given: Any, item: Any) -> bool:
    given, item = resolved(types.unliteral(given)), resolved(item)
    if isinstance(item, Unknown):
        learn(item, _kept_as(given, item.name))
        return True
    if given == item or (given == types.none and isinstance(item, types.Optional)):
        return True
    if isinstance(given, types.Optional) or isinstance(item, types.Optional):
        return _fits(*(k.type if isinstance(k, types.Optional) else k for k in (given, item)))
    if isinstance(given, types.BaseTuple) and is_long_tuple(item):
        return all(_fits(part, item.item) for part in given)
    if isinstance(item, types.BaseTuple):
        if is_long_tuple(given):
            return all(_fits(known(given.item), part) for part in item)
        is_alike = isinstance(given, types.BaseTuple) and len(given) == len(item)
        classes = {getattr(kind, "instance_class", tuple) for kind in (given, item)}
        return is_alike and len(classes) == 1 and all(map(_fits, given, item))
    if isinstance(item, Held):
        return match(given, item)
    return bool(common_type([given, item]) == item)


def mixed_items(first: Any, second: Any) -> Unsupported:
    return Unsupported(
        f"the items must keep one type, not {first} and {second}: give them one form, such as "
        "0.0 among decimal numbers or (-1, -1) for a pass among pairs"
    )


def admit(given: Any, item: Any) -> Any:
    """The type `item`, having learnt from a `given` value, which must lose nothing by it."""
    if not _fits(given, item):
        raise mixed_items(resolved(item), given)
    return resolved(item)


def layout_of(context: Any, kind: Any) -> Any:
    """The LLVM type of a kept value. What may be None is kept behind a pointer."""
    if isinstance(kind, Held | types.Optional):
        return BYTES
    if isinstance(kind, types.BaseTuple):
        return ir.LiteralStructType([layout_of(context, part) for part in kind])
    return context.get_data_type(kind)


def bytes_of(context: Any, kind: Any) -> int:
    return int(context.get_abi_sizeof(layout_of(context, kind)))


def slot_at(context: Any, builder: Any, header: Any, item: Any, index: Any) -> Any:
    data = builder.load(member(builder, header, HEADER, DATA))
    return builder.gep(builder.bitcast(data, layout_of(context, item).as_pointer()), [index])


def size_at(builder: Any, header: Any) -> Any:
    return builder.load(member(builder, header, HEADER, SIZE))


def new_list(context: Any, builder: Any, pool: Any, item: Any, items: list[Any], room: int) -> Any:
    """The header of a list of the kept `items`, with room for at least `room`."""
    room = 0 if isinstance(item, Unknown) else max(room, len(items))
    header = allocate(
        context, builder, pool, HEADER_BYTES + (room and room * bytes_of(context, item))
    )
    data = builder.gep(header, [WORD(HEADER_BYTES)])
    for index, value in enumerate([WORD(len(items)), WORD(room), data]):
        builder.store(value, member(builder, header, HEADER, index))
    for index, kept in enumerate(items):
        builder.store(kept, slot_at(context, builder, header, item, WORD(index)))
    return header


def tuple_items(context: Any, builder: Any, kind: Any, value: Any, count: int) -> list[Any]:
    """The items of a tuple of either sort, which must have `count` of them."""
    if isinstance(kind, types.BaseTuple):
        return [builder.extract_value(value, index) for index in range(count)]
    header, pool = cgutils.unpack_tuple(builder, value)
    fail_if(context, builder, builder.icmp_signed("!=", size_at(builder, header), WORD(count)))
    item = resolved(kind.item)
    slots = [slot_at(context, builder, header, item, WORD(index)) for index in range(count)]
    return [taken_out(context, builder, pool, item, builder.load(slot)) for slot in slots]


def put_in(context: Any, builder: Any, pool: Any, given: Any, item: Any, value: Any) -> Any:
    """A `given` value as it is kept in a place of type `item`, which has admitted it."""
    given, item = resolved(given), resolved(item)
    if isinstance(item, types.Optional):
        if given == types.none:
            return NULL
        box, is_there = cgutils.alloca_once_value(builder, NULL), cgutils.true_bit
        if isinstance(given, types.Optional):
            optional = context.make_helper(builder, given, value)
            given, value, is_there = given.type, optional.data, optional.valid
        with builder.if_then(cgutils.as_bool_bit(builder, is_there)):
            memory = allocate(context, builder, pool, bytes_of(context, item.type))
            kept = put_in(context, builder, pool, given, item.type, value)
            builder.store(kept, builder.bitcast(memory, kept.type.as_pointer()))
            builder.store(memory, box)
        return builder.load(box)
    if isinstance(given, types.Optional):
        value = context.cast(builder, value, given, given.type)
        return put_in(context, builder, pool, given.type, item, value)
    if isinstance(item, types.BaseTuple):
        kinds = list(given) if isinstance(given, types.BaseTuple) else [given.item] * len(item)
        parts = zip(
            kinds, item, tuple_items(context, builder, given, value, len(item)), strict=True
        )
        return cgutils.pack_struct(builder, [put_in(context, builder, pool, *p) for p in parts])
    if isinstance(given, types.BaseTuple):
        values = tuple_items(context, builder, given, value, len(given))
        pairs = zip(given, values, strict=True)
        items = [put_in(context, builder, pool, kind, item.item, part) for kind, part in pairs]
        return new_list(context, builder, pool, item.item, items, 0)
    if isinstance(item, Held):
        return builder.extract_value(value, 0)
    value = context.cast(builder, value, given, item)
    borrow(context, builder, pool, item, value)
    return context.data_model_manager[item].as_data(builder, value)


def taken_out(context: Any, builder: Any, pool: Any, item: Any, kept: Any) -> Any:
    """The reverse of `put_in`. It counts no reference to an array or string."""
    if isinstance(item, Held):
        return cgutils.pack_struct(builder, [kept, pool])
    if isinstance(item, types.Optional):
        result = cgutils.alloca_once_value(builder, context.make_optional_none(builder, item.type))
        with builder.if_then(cgutils.is_not_null(builder, kept)):
            boxed = builder.load(builder.bitcast(kept, layout_of(context, item.type).as_pointer()))
            value = taken_out(context, builder, pool, item.type, boxed)
            builder.store(context.make_optional_value(builder, item.type, value), result)
        return builder.load(result)
    if isinstance(item, types.BaseTuple):
        parts = [
            taken_out(context, builder, pool, part, builder.extract_value(kept, index))
            for index, part in enumerate(item)
        ]
        return context.make_tuple(builder, item, parts)
    return context.data_model_manager[item].from_data(builder, kept)


def read(context: Any, builder: Any, pool: Any, item: Any, slot: Any) -> Any:
    """The value kept at `slot`, as a new reference."""
    value = taken_out(context, builder, pool, item, builder.load(slot))
    context.nrt.incref(builder, item, value)
    return value


def as_array_type(kind: Any) -> Any:
    """The array that NumPy would make of a list of numbers or of rows; any other type as it is."""
    if not isinstance(kind, ListOf):
        return kind
    item = known(kind.item)
    if isinstance(item, types.Number | types.Boolean):
        return types.Array(item, 1, "C", readonly=True)
    number = resolved(item.item) if isinstance(item, ListOf) else None
    number = item.dtype if isinstance(item, types.UniTuple) else number
    is_table = isinstance(number, types.Number | types.Boolean)
    return types.Array(number, 2, "C", readonly=True) if is_table else kind


def unwrapped(kind: Any) -> Any:
    return kind.type if isinstance(kind, types.Optional) else kind


def evened(kind: Any) -> Any:
    """A tuple of mixed numbers as one that a loop can go through; any other type as it is."""
    common = isinstance(kind, types.Tuple) and len(kind) and common_type(list(kind))
    return with_parts(kind, lambda part: common) if isinstance(common, types.Type) else kind
