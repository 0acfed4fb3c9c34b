"""Short vectors for kernels. LLVM maps them onto whatever registers the processor has.

Vectors take `+ - *`, `/` for floats and `& | ^ << >>` for integers, with each other or a scalar.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INDEX = ir.IntType(32)
REGISTER_FLOATS = 16 if "+avx512f" in get_host_cpu_features() else 8
"""How many floats the widest register holds. It may change a kernel's speed, but no result."""


class Vector(types.Type):
    """`lanes` numbers of one type."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        self.is_float = isinstance(dtype, types.Float)
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.lanes))


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _operands(context: Any, builder: Any, kind: Vector, signature: Any, args: Any) -> list[Any]:
    """The arguments as vectors of `kind`, with a scalar copied into every lane."""
    vectors = []
    for given, value in zip(signature.args, args, strict=True):
        if not isinstance(given, Vector):
            scalar = context.cast(builder, value, given, kind.dtype)
            first = builder.insert_element(context.get_value_type(kind)(None), scalar, _INDEX(0))
            value = _shuffle(builder, first, [0] * kind.lanes)
        vectors.append(value)
    return vectors


def _pointer(context: Any, builder: Any, array: Any, args: Any, kind: Vector) -> Any:
    elements, offset = context.make_array(array)(context, builder, args[0]), args[1]
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, offset.type(kind.lanes - 1))):
            with builder.if_then(builder.icmp_unsigned(">=", index, elements.nitems)):
                context.call_conv.return_user_exc(builder, IndexError, ("vector out of bounds",))
    start = builder.gep(elements.data, [offset])
    return builder.bitcast(start, context.get_value_type(kind).as_pointer())


@intrinsic(prefer_literal=True)
def load(typingctx: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """`lanes` (a constant) elements of a C-ordered array, from `offset` in its flattened form."""
    if not isinstance(lanes, types.IntegerLiteral) or array.layout != "C":
        return None
    kind = Vector(array.dtype, lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, args, kind), align=1)

    return kind(array, types.int64, lanes), generate


@intrinsic
def store(typingctx: Any, array: Any, offset: Any, vector: Any) -> Any:
    """The reverse of `load`."""
    if array.dtype.bitwidth != vector.dtype.bitwidth or array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _pointer(context, builder, array, args, vector), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, vector), generate


def _emit(builder: Any, kind: Vector, name: str, left: Any, right: Any) -> Any:
    if kind.is_float:
        # "contract" allows a fused multiply-add and no other reordering.
        return getattr(builder, f"f{name}")(left, right, flags=("contract",))
    if name == "shr":
        name = "ashr" if kind.dtype.signed else "lshr"
    return getattr(builder, name)(left, right)


def _define_operator(function: Callable[..., Any], name: str) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            vectors = {kind for kind in (left, right) if isinstance(kind, Vector)}
            return vectors.pop() if len(vectors) == 1 else None

        return typer

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.return_type
        return _emit(builder, kind, name, *_operands(context, builder, kind, signature, args))

    for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *operands)(generate)


for _python, _llvm in {
    "add": "add", "sub": "sub", "mul": "mul", "truediv": "div",
    "and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "shr",
}.items():  # fmt: skip
    _define_operator(getattr(operator, f"__{_python}__"), _llvm)
    _define_operator(getattr(operator, f"i{_python}"), _llvm)


def _compare(builder: Any, kind: Vector, relation: str, left: Any, right: Any) -> Any:
    if kind.is_float:
        return builder.fcmp_ordered(relation, left, right)
    compare = builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned
    return compare(relation, left, right)


def _mask_where(relation: str) -> Any:
    @intrinsic
    def mask(typingctx: Any, vector: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = _operands(context, builder, vector, signature, args)
            flags = _compare(builder, vector, relation, *operands)
            return builder.zext(builder.bitcast(flags, ir.IntType(vector.lanes)), cgutils.intp_t)

        return types.int64(vector, other), generate

    return mask


def _first_where(relation: str) -> Any:
    @intrinsic
    def pick(typingctx: Any, vector: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            left, right = _operands(context, builder, vector, signature, args)
            return builder.select(_compare(builder, vector, relation, left, right), left, right)

        return vector(vector, other), generate

    return pick


# Each gives an int64 whose bit i says whether the relation holds in lane i.
lanes_equal = _mask_where("==")
lanes_unequal = _mask_where("!=")
lanes_above = _mask_where(">")

minimum = _first_where("<")
maximum = _first_where(">")


def _folding(name: str) -> Any:
    @intrinsic
    def fold(typingctx: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value, half = args[0], vector.lanes // 2
            while half:
                low = _shuffle(builder, value, list(range(half)))
                high = _shuffle(builder, value, list(range(half, 2 * half)))
                value, half = _emit(builder, vector, name, low, high), half // 2
            return builder.extract_element(value, _INDEX(0))

        return vector.dtype(vector), generate

    return fold


# Each combines the lanes, whose number must be a power of two, into one scalar.
lane_sum = _folding("add")
lane_union = _folding("or_")


@intrinsic
def swap_halves(typingctx: Any, vector: Any) -> Any:
    """The vector with its first and second halves exchanged."""
    order = [(lane + vector.lanes // 2) % vector.lanes for lane in range(vector.lanes)]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], order)

    return vector(vector), generate


@intrinsic
def convert(typingctx: Any, vector: Any, dtype: Any) -> Any:
    """An integer vector as one of the float type `dtype`."""
    kind = Vector(dtype.dtype, vector.lanes)
    if vector.is_float or not kind.is_float:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to_float = builder.sitofp if vector.dtype.signed else builder.uitofp
        return to_float(args[0], context.get_value_type(kind))

    return kind(vector, dtype), generate


@intrinsic
def spread_bits(typingctx: Any, word: Any) -> Any:
    """A vector of 64 bytes, in which byte i is bit i of a 64-bit word."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.bitcast(args[0], ir.VectorType(ir.IntType(1), 64))
        return builder.zext(flags, ir.VectorType(ir.IntType(8), 64))

    return Vector(types.uint8, 64)(types.uint64), generate


def _word_pointer(context: Any, builder: Any, array: Any, args: Any) -> Any:
    first_byte = builder.mul(args[1], args[1].type(8))
    pointer = _pointer(context, builder, array, (args[0], first_byte), Vector(array.dtype, 8))
    return builder.bitcast(pointer, ir.IntType(64).as_pointer())


@intrinsic
def word_at(typingctx: Any, array: Any, index: Any) -> Any:
    """The 64-bit word at `index` in a C-ordered array of bytes. It is faster than a view."""
    if array.dtype.bitwidth != 8 or array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_word_pointer(context, builder, array, args), align=1)

    return types.uint64(array, types.int64), generate


@intrinsic
def set_word(typingctx: Any, array: Any, index: Any, word: Any) -> Any:
    """The reverse of `word_at`."""
    if array.dtype.bitwidth != 8 or array.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _word_pointer(context, builder, array, args), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.uint64), generate
