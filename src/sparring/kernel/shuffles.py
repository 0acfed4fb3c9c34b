"""Applies a board symmetry that is known at compile time, in a few vector instructions."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def rearranger(
    sources: Sequence[int], signs: Sequence[int], lows: Sequence[int], highs: Sequence[int]
) -> Any:
    """Lets a kernel write `signs[i] * source[sources[i]]` into byte i of `target`.

    The value is clamped to the range `lows[i]` to `highs[i]`, and taken modulo that range's size.
    """
    cells, order = (ir.VectorType(ir.IntType(bits), len(sources)) for bits in (8, 32))
    low, high = cells(list(lows)), cells(list(highs))
    counts = cells([(most - least + 1) % 256 for least, most in zip(lows, highs, strict=True)])

    @intrinsic
    def rearrange(typingctx: Any, source: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            read, written = (
                builder.bitcast(
                    context.make_array(kind)(context, builder, array).data, cells.as_pointer()
                )
                for kind, array in zip((source, target), args, strict=True)
            )
            board = builder.load(read, align=1)
            moved = builder.shuffle_vector(board, board, order(list(sources)))
            values = builder.mul(moved, cells(list(signs)))
            values = builder.select(builder.icmp_signed("<", values, low), low, values)
            values = builder.select(builder.icmp_signed(">", values, high), high, values)
            is_negative = builder.icmp_signed("<", values, cells(None))
            values = builder.select(is_negative, builder.add(values, counts), values)
            builder.store(values, written, align=1)

        return types.none(source, target), generate

    return rearrange
