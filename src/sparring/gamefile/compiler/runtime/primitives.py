"""The few operations on lists that are written in LLVM. They check no index."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    typeof_impl,
)

from sparring.gamefile.compiler.runtime.call_memory import (
    BYTES,
    MAX_BYTES,
    RUN,
    WORD,
    fail_if,
    member,
    run_over,
    shared_function,
    try_to_allocate,
)
from sparring.gamefile.compiler.runtime.container_types import (
    CAPACITY,
    DATA,
    HEADER,
    HEADER_BYTES,
    SIZE,
    Container,
    ItemIterator,
    ListOf,
    PairsOf,
    admit,
    bytes_of,
    mixed_items,
    new_list,
    put_in,
    read,
    size_at,
    slot_at,
    tuple_items,
)
from sparring.gamefile.compiler.runtime.unknowns import (
    Unknown,
    Unsupported,
    common_type,
    known,
    match,
    resolved,
    widened,
)
from sparring.kernel.memory import array_at

_FIRST_ROOM = 12
"""A list that starts empty has room for so many items."""


class Site(types.Type):
    """The place in the rules where a container or object is made. It stands in code as itself."""

    def __init__(self, place: str, detail: Any = None) -> None:
        super().__init__(place)
        self.detail = detail

    def within(self, call: str) -> "Site":
        """The same place may hold other types when its function is called with others."""
        return Site(f"{self.name}({call})", self.detail)


register_model(Site)(models.OpaqueModel)
typeof_impl.register(Site)(lambda site, purpose: site)
lower_constant(Site)(lambda context, *unused: context.get_dummy_value())


@lower_cast(Site, Site)
def _as_site(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    return value


def pool_of(builder: Any, run: Any) -> Any:
    return builder.extract_value(run, 0)


@intrinsic
def listed(typingctx: Any, run: Any, site: Any, items: Any) -> Any:
    """A new list of the items of a tuple, which may be empty."""
    item, values = Unknown(site.name), [kind for kind in items if kind != types.none]
    # The widest goes first: in `[1, 0.5, None]`, that is None and then 0.5.
    first = [types.none] * (len(values) < len(items))
    common = common_type(values) if values else None
    for kind in [*first, *([] if common is None else [common]), *values]:
        admit(kind, item)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pool, kept_as = pool_of(builder, args[0]), resolved(item)
        parts = zip(items, tuple_items(context, builder, items, args[2], len(items)), strict=True)
        kept = [put_in(context, builder, pool, kind, kept_as, value) for kind, value in parts]
        header = new_list(context, builder, pool, kept_as, kept, 0 if kept else _FIRST_ROOM)
        return cgutils.pack_struct(builder, [header, pool])

    return ListOf(site.detail or "list", resolved(item))(run, site, items), generate


@intrinsic
def list_for(typingctx: Any, run: Any, items: Any) -> Any:
    """A new, empty list that can hold what a loop over `items` gives."""
    if isinstance(items, Container):
        item = resolved(items.item)
    elif isinstance(items, types.IterableType):
        item = widened(items.iterator_type.yield_type)
    else:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pool = pool_of(builder, args[0])
        header = new_list(context, builder, pool, resolved(item), [], _FIRST_ROOM)
        return cgutils.pack_struct(builder, [header, pool])

    return ListOf("list", item)(run, items), generate


def _same_value(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return args[0]


@intrinsic
def as_tuple(typingctx: Any, items: Any) -> Any:
    return ListOf("tuple", items.item)(items), _same_value


@intrinsic
def as_pairs(typingctx: Any, table: Any) -> Any:
    return PairsOf("items", *table.parts)(table), _same_value


@intrinsic
def flavoured(typingctx: Any, container: Any, model: Any) -> Any:
    """`container` as the same sort as `model`, such as a tuple and not a list."""
    return type(container)(model.flavour, *container.parts)(container, model), _same_value


@intrinsic
def run_of(typingctx: Any, container: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return run_over(builder, builder.extract_value(args[0], 1))

    return RUN(container), generate


@intrinsic
def size(typingctx: Any, container: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return size_at(builder, builder.extract_value(args[0], 0))

    return types.int64(container), generate


@intrinsic
def item_at(typingctx: Any, container: Any, index: Any) -> Any:
    item = known(container.item)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        header, pool = cgutils.unpack_tuple(builder, args[0])
        return read(context, builder, pool, item, slot_at(context, builder, header, item, args[1]))

    return item(container, types.int64), generate


def _check_changeable(context: Any, builder: Any, header: Any) -> None:
    capacity = builder.load(member(builder, header, HEADER, CAPACITY))
    fail_if(context, builder, builder.icmp_signed("<", capacity, WORD(0)))


def _put(context: Any, builder: Any, signature: Any, args: Any, index: Any) -> None:
    (header, pool), item = cgutils.unpack_tuple(builder, args[0]), resolved(signature.args[0].item)
    kept = put_in(context, builder, pool, signature.args[-1], item, args[-1])
    builder.store(kept, slot_at(context, builder, header, item, index))


@intrinsic
def put(typingctx: Any, items: Any, index: Any, value: Any) -> Any:
    admit(value, items.item)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _check_changeable(context, builder, builder.extract_value(args[0], 0))
        _put(context, builder, signature, args, args[1])

    return types.none(items, types.int64, value), generate


def _grown(caller: Any) -> Any:
    """`(header, pool, count, item_bytes)`: makes room for `count` items, or gives false."""
    function, builder = shared_function(caller, "grown", cgutils.bool_t, BYTES, BYTES, WORD, WORD)
    if builder:
        header, pool, count, item_bytes = function.args
        capacity, data = (member(builder, header, HEADER, index) for index in (CAPACITY, DATA))
        is_constant = builder.icmp_signed("<", builder.load(capacity), WORD(0))
        is_huge = builder.icmp_unsigned(">", count, WORD(MAX_BYTES))
        with builder.if_then(builder.or_(is_constant, is_huge)):
            builder.ret(cgutils.false_bit)
        room = builder.add(builder.add(count, size_at(builder, header)), WORD(4))
        memory = try_to_allocate(builder, pool, builder.mul(room, item_bytes))
        with builder.if_then(cgutils.is_null(builder, memory)):
            builder.ret(cgutils.false_bit)
        used = builder.mul(size_at(builder, header), item_bytes)
        cgutils.raw_memcpy(builder, memory, builder.load(data), used, 1)
        builder.store(room, capacity)
        builder.store(memory, data)
        builder.ret(cgutils.true_bit)
    return function


def _resize(context: Any, builder: Any, kind: Any, container: Any, count: Any) -> None:
    (header, pool), item = cgutils.unpack_tuple(builder, container), resolved(kind.item)
    capacity = builder.load(member(builder, header, HEADER, CAPACITY))
    with builder.if_then(builder.icmp_signed(">", count, capacity), likely=False):
        has_room = cgutils.false_bit
        if not isinstance(item, Unknown):
            arguments = [header, pool, count, WORD(bytes_of(context, item))]
            has_room = builder.call(_grown(builder), arguments)
        fail_if(context, builder, builder.not_(has_room))
    builder.store(count, member(builder, header, HEADER, SIZE))


@intrinsic
def resize(typingctx: Any, items: Any, count: Any) -> Any:
    """Any new items are arbitrary. `count` is not negative."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _resize(context, builder, items, args[0], args[1])

    return types.none(items, types.int64), generate


@intrinsic
def push(typingctx: Any, items: Any, value: Any) -> Any:
    items = items.type if isinstance(items, types.Optional) else items
    if not isinstance(items, ListOf):
        raise Unsupported(f"in compiled rules, {items} has no `append`")
    admit(value, items.item)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        count = size_at(builder, builder.extract_value(args[0], 0))
        _resize(context, builder, items, args[0], builder.add(count, WORD(1)))
        _put(context, builder, signature, args, count)

    return types.none(items, value), generate


@intrinsic
def move_items(typingctx: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """Copy `count` items, which may overlap, between two lists that hold the same type."""
    if not match(target.item, source.item):
        raise mixed_items(resolved(target.item), resolved(source.item))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        item = resolved(target.item)
        if isinstance(item, Unknown):
            return fail_if(context, builder, cgutils.is_not_null(builder, args[4]))
        written, taken = (builder.extract_value(args[index], 0) for index in (0, 2))
        _check_changeable(context, builder, written)
        # These are mostly a few items, for which a call of memmove would take longer.
        is_upward = builder.icmp_signed(">", args[1], args[3])
        last = builder.sub(args[4], WORD(1))
        with cgutils.for_range(builder, args[4]) as loop:
            offset = builder.select(is_upward, builder.sub(last, loop.index), loop.index)
            kept = builder.load(
                slot_at(context, builder, taken, item, builder.add(args[3], offset))
            )
            builder.store(
                kept, slot_at(context, builder, written, item, builder.add(args[1], offset))
            )
        return None

    return types.none(target, types.int64, source, types.int64, types.int64), generate


@intrinsic
def drop_first(typingctx: Any, items: Any) -> Any:
    """The list, which is not empty, then starts one item later in memory."""
    item = known(items.item)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        header = builder.extract_value(args[0], 0)
        _check_changeable(context, builder, header)
        second = builder.bitcast(slot_at(context, builder, header, item, WORD(1)), BYTES)
        builder.store(second, member(builder, header, HEADER, DATA))
        for count in (member(builder, header, HEADER, index) for index in (SIZE, CAPACITY)):
            builder.store(builder.sub(builder.load(count), WORD(1)), count)

    return types.none(items), generate


@lower_builtin(bool, Container)
def _has_items(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.is_not_null(builder, size_at(builder, builder.extract_value(args[0], 0)))


@lower_builtin("getiter", Container)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, WORD(0))
    return cgutils.pack_struct(builder, [*cgutils.unpack_tuple(builder, args[0]), index])


@lower_builtin("iternext", ItemIterator)
@iternext_impl(RefType.NEW)
def _next_item(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    (header, pool, place), item = (
        cgutils.unpack_tuple(builder, args[0]),
        signature.args[0].yield_type,
    )
    index = builder.load(place)
    is_there = builder.icmp_signed("<", index, size_at(builder, header))
    result.set_valid(is_there)
    with builder.if_then(is_there):
        is_pair, values = signature.args[0].of_pairs, []
        for number, part in enumerate(item if is_pair else [item]):
            among = builder.gep(header, [WORD(number * HEADER_BYTES)])
            slot = slot_at(context, builder, among, part, index)
            values.append(read(context, builder, pool, part, slot))
        result.yield_(context.make_tuple(builder, item, values) if is_pair else values[0])
        builder.store(builder.add(index, WORD(1)), place)


@lower_cast(ListOf, types.BaseTuple)
def _as_short_tuple(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    parts = tuple_items(context, builder, given, value, len(wanted))
    return context.make_tuple(builder, wanted, parts)


@lower_cast(ListOf, types.Array)
def _as_array(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    """A copy, since the list may change while NumPy holds a view of the array."""
    (header, pool), row = cgutils.unpack_tuple(builder, value), resolved(given.item)
    count, width = (
        size_at(builder, header),
        WORD(len(row) if isinstance(row, types.UniTuple) else 1),
    )

    def row_at(index: Any) -> Any:
        return builder.load(slot_at(context, builder, header, row, index))

    # NumPy gives an empty list another type and shape than it would have here.
    fail_if(
        context,
        builder,
        builder.and_(cgutils.is_null(builder, count), cgutils.bool_t(wanted.ndim > 1)),
    )
    if isinstance(row, ListOf):
        width = size_at(builder, row_at(WORD(0)))
    row_bytes = builder.mul(width, WORD(bytes_of(context, wanted.dtype)))
    data = try_to_allocate(builder, pool, builder.mul(count, row_bytes))
    fail_if(context, builder, cgutils.is_null(builder, data))
    with cgutils.for_range(builder, count) as loop:
        source = slot_at(context, builder, header, row, loop.index)
        if isinstance(row, ListOf):
            inner = row_at(loop.index)
            fail_if(context, builder, builder.icmp_signed("!=", size_at(builder, inner), width))
            source = builder.load(member(builder, inner, HEADER, DATA))
        target = builder.gep(data, [builder.mul(loop.index, row_bytes)])
        cgutils.raw_memcpy(builder, target, builder.bitcast(source, BYTES), row_bytes, 1)
    return array_at(context, builder, wanted, data, [count, width][: wanted.ndim])
