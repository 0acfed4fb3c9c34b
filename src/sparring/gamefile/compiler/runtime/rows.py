"""Vector operations on a position whose length is known when it is compiled.

LLVM would unroll such loops byte by byte, which took half the time of Connect Four.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _vectors(context: Any, builder: Any, kind: Any, array: Any, count: int) -> list[Any]:
    """The array's first `count` bytes, as equally long vectors of which the last may overlap."""
    data = context.make_array(kind)(context, builder, array).data
    lanes = min(32, 1 << count.bit_length() - 1)
    pointer = ir.VectorType(ir.IntType(8), lanes).as_pointer()
    firsts = [*range(0, count - lanes, lanes), count - lanes]
    starts = [builder.gep(data, [cgutils.intp_t(first)]) for first in firsts]
    return [builder.load(builder.bitcast(start, pointer), align=1) for start in starts]


def _bits(builder: Any, truths: Any) -> Any:
    """A vector of truth values as the low bits of an int64."""
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))


def copier(count: int) -> Any:
    """Lets a kernel copy the first `count` bytes of one array to another, in a few wide moves."""

    @intrinsic
    def copy(typingctx: Any, source: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            read = context.make_array(source)(context, builder, args[0]).data
            written = context.make_array(target)(context, builder, args[1]).data
            cgutils.raw_memcpy(builder, written, read, cgutils.intp_t(count), 1)

        return types.none(source, target), generate

    return copy


def stray_finder(count: int, low: int, high: int) -> Any:
    """Lets a kernel ask whether any of an array's first `count` bytes is not `low` to `high`."""

    @intrinsic
    def has_stray(typingctx: Any, array: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            found = cgutils.false_bit
            for vector in _vectors(context, builder, array, args[0], count):
                kind = vector.type
                offsets = builder.sub(vector, kind([low] * kind.count))
                beyond = builder.icmp_unsigned(">", offsets, kind([high - low] * kind.count))
                found = builder.or_(found, cgutils.is_not_null(builder, _bits(builder, beyond)))
            return found

        return types.boolean(array), generate

    return has_stray


def change_finder(count: int) -> Any:
    """Lets a kernel see where two arrays' first `count` bytes differ, as bits of an int64.

    Past 64 bytes, several share a bit.
    """

    @intrinsic
    def changes(typingctx: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            before = _vectors(context, builder, first, args[0], count)
            after = _vectors(context, builder, second, args[1], count)
            found = ir.IntType(64)(0)
            for number, (old, new) in enumerate(zip(before, after, strict=True)):
                bits = _bits(builder, builder.icmp_unsigned("!=", old, new))
                found = builder.or_(found, builder.shl(bits, found.type(32 * (number % 2))))
            return found

        return types.int64(first, second), generate

    return changes
