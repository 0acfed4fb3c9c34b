"""Bit operations for kernels. Each takes a signed or an unsigned integer."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _counting(word: Any, emit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, context.cast(builder, args[0], word, types.uint64))

    return types.int64(word), generate


@intrinsic
def popcount(typingctx: Any, word: Any) -> Any:
    """The number of set bits."""
    return _counting(word, lambda builder, bits: builder.ctpop(bits))


@intrinsic
def lowest_bit(typingctx: Any, word: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    return _counting(word, lambda builder, bits: builder.cttz(bits, cgutils.false_bit))


@intrinsic
def highest_bit(typingctx: Any, word: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""
    return _counting(
        word,
        lambda builder, bits: builder.sub(bits.type(63), builder.ctlz(bits, cgutils.false_bit)),
    )


@intrinsic
def without_lowest(typingctx: Any, word: Any) -> Any:
    """The word with its lowest set bit cleared."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.and_(args[0], builder.sub(args[0], args[0].type(1)))

    return word(word), generate


@intrinsic
def reverse_bits(typingctx: Any, word: Any) -> Any:
    """The word with its bits in the opposite order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitreverse(args[0])

    return word(word), generate
