"""Records that kernels reach by pointer: a frozen `Struct` from Python, or a `State` of their own.

A field is a number, an array, another struct, or a kernel (annotated as a `Callable`). That is how
one compiled match loop serves every game and player, and can still be cached on disk. A subclass
adds fields after its base's, so it can stand wherever the base is expected.
"""

import collections.abc
import dataclasses
import functools
import typing
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar, dataclass_transform

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from sparring.kernel.memory import array_at, carve
from sparring.kernel.types import Scratch, numba_type

_WORD = ir.IntType(64)
_CLASSES: dict[str, type] = {}
AnyStruct = TypeVar("AnyStruct", bound="Struct")
AnyState = TypeVar("AnyState", bound="State")


class StructPointer(types.Type):
    """What a kernel sees of a record: the address of its fields, packed as 64-bit words."""

    def can_convert_to(self, typingctx: Any, other: Any) -> Any:
        is_base = isinstance(other, StructPointer) and issubclass(
            _CLASSES[self.name], _CLASSES[other.name]
        )
        return Conversion.safe if is_base else None


@functools.cache
def _fields(struct_name: str) -> dict[str, tuple[int, Any]]:
    """Each field's first word and its Numba type, which for a kernel is a signature."""
    struct = _CLASSES[struct_name]
    hints = typing.get_type_hints(struct, include_extras=True)
    fields, offset = {}, 0
    for field in dataclasses.fields(struct):
        hint = hints[field.name]
        if typing.get_origin(hint) is collections.abc.Callable:
            parameters, returns = typing.get_args(hint)
            kind = numba_type(returns)(*map(numba_type, parameters))
        else:
            kind = numba_type(hint)
        fields[field.name] = offset, kind
        offset += 1 + getattr(kind, "ndim", 0)
    return fields


def _register(record: type) -> StructPointer:
    name = f"{record.__module__}.{record.__qualname__}"
    _CLASSES[name] = dataclasses.dataclass(frozen=True, kw_only=True, eq=False)(record)
    return StructPointer(name)


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Struct:
    """Base of the frozen records. An instance keeps its arrays, structs and kernels alive."""

    pointer_type: ClassVar[StructPointer] = StructPointer("Struct")
    address: int

    def __init_subclass__(cls) -> None:
        cls.pointer_type = _register(cls)

    def __post_init__(self) -> None:
        fields = _fields(self.pointer_type.name).items()
        packed = [word for name, (_, kind) in fields for word in self._pack(name, kind)]
        words = np.array(packed, np.int64)
        vars(self).update(_words=words, address=words.ctypes.data, _numba_type_=self.pointer_type)

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} holds addresses: copy its game, model or player")

    def _pack(self, name: str, kind: Any) -> list[int]:
        value = getattr(self, name)
        if isinstance(kind, templates.Signature):
            words = [value.address()]
            fits = _fits(self.pointer_type.name, name, value.compiled().signature)
        elif isinstance(kind, types.Array):
            fits = (value.dtype, value.ndim) == (_dtype(kind.dtype.name), kind.ndim)
            fits, words = fits and value.flags.c_contiguous, [value.ctypes.data, *value.shape]
        elif isinstance(kind, StructPointer):
            fits, words = isinstance(value, _CLASSES[kind.name]), [value.address]
        else:
            word = np.float64(value).view(np.int64) if kind == types.float64 else value
            fits, words = True, [int(word)]
        if not fits:
            raise TypeError(f"{type(self).__name__}.{name} must be {kind}, not {value!r}")
        return words


_CLASSES[Struct.pointer_type.name] = Struct
_dtype = functools.cache(np.dtype)


@functools.cache
def _fits(struct: str, field: str, given: Any) -> bool:
    """Whether a kernel with the `given` signature may stand in that field."""

    def stands_for(own: Any, wanted: Any) -> bool:
        if wanted == Struct.pointer_type:
            return isinstance(own, StructPointer) and issubclass(
                _CLASSES[struct], _CLASSES[own.name]
            )
        return bool(own == wanted)

    _, declared = _fields(struct)[field]
    shapes = [(each.return_type, len(each.args)) for each in (given, declared)]
    return shapes[0] == shapes[1] and all(map(stands_for, given.args, declared.args))


Holder = Annotated[Any, Struct.pointer_type]
"""Annotates the parameter of a kernel field that receives the struct which holds the field."""


def downcast(struct: type[AnyStruct]) -> Callable[[Struct], AnyStruct]:
    """A function for kernels that casts a struct to its subclass `struct`, unchecked."""

    @intrinsic
    def cast(typingctx: Any, base: Any) -> Any:
        return struct.pointer_type(base), lambda context, builder, signature, args: args[0]

    return typing.cast(Callable[[Struct], AnyStruct], cast)


class State:
    """Base of the records that a kernel makes with `carver`, and changes. Python sees none."""

    pointer_type: ClassVar[StructPointer]

    def __init_subclass__(cls) -> None:
        cls.pointer_type = _register(cls)


def carver(state: type[AnyState]) -> Callable[[Scratch], tuple[AnyState, Scratch]]:
    """Makes a `carve` for `state`. Its numbers start at 0; set other fields before reading them."""
    fields = _fields(state.pointer_type.name).values()
    size = sum(1 + getattr(kind, "ndim", 0) for _, kind in fields)

    @intrinsic
    def carve_state(typingctx: Any, scratch: Any) -> Any:
        carving, shape = typingctx.resolve_value_type(carve), types.UniTuple(types.int64, 1)
        call = carving.get_call_type(typingctx, (scratch, shape, types.DType(types.int64)), {})

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            wanted = args[0], cgutils.pack_array(builder, [_WORD(size)]), context.get_dummy_value()
            carved = context.get_function(carving, call)(builder, wanted)
            words, rest = cgutils.unpack_tuple(builder, carved)
            pointer = context.make_array(call.return_type[0])(context, builder, words).data
            cgutils.memset(builder, pointer, _WORD(8 * size), 0)
            return context.make_tuple(builder, signature.return_type, [pointer, rest])

        return types.Tuple([state.pointer_type, scratch])(scratch), generate

    return typing.cast(Callable[[Scratch], tuple[AnyState, Scratch]], carve_state)


@register_model(StructPointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@unbox(StructPointer)
def _unbox(kind: Any, instance: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(instance, "address")
    pointer = c.builder.inttoptr(c.pyapi.long_as_longlong(address), _WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@lower_cast(StructPointer, StructPointer)
def _to_base(context: Any, builder: Any, given: Any, wanted: Any, pointer: Any) -> Any:
    return pointer


def _word(builder: Any, record: Any, pointer: Any, offset: int) -> Any:
    word = builder.load(builder.gep(pointer, [_WORD(offset)]))
    if issubclass(_CLASSES[record.name], Struct):
        # Its fields never change, so LLVM may keep them in registers across stores.
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


@functools.cache
def _call_template(struct_name: str, field_name: str) -> Any:
    """Types and lowers a call through a kernel field. Exceptions reach the caller."""
    offset, declared = _fields(struct_name)[field_name]

    class Call(templates.AbstractTemplate):
        key = (struct_name, field_name)

        def generic(self, args: Any, kws: Any) -> Any:
            return declared.replace(recvr=self.this)

    @lower_builtin(Call.key, StructPointer, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention, returns = context.call_conv, declared.return_type
        function_type = convention.get_function_type(returns, declared.args)
        address = _word(builder, signature.args[0], args[0], offset)
        function = builder.inttoptr(address, function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, returns, declared.args, args[1:]
        )
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return Call


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = StructPointer

    def generic_resolve(self, struct: Any, name: str) -> Any:
        _, kind = _fields(struct.name).get(name, (0, None))
        if isinstance(kind, templates.Signature):
            return types.BoundFunction(_call_template(struct.name, name), struct)
        return kind


@lower_getattr_generic(StructPointer)
def _read_field(context: Any, builder: Any, struct: Any, pointer: Any, name: str) -> Any:
    offset, kind = _fields(struct.name)[name]
    word = _word(builder, struct, pointer, offset)
    if isinstance(kind, types.Array):
        shape = [_word(builder, struct, pointer, offset + 1 + axis) for axis in range(kind.ndim)]
        return array_at(context, builder, kind, builder.inttoptr(word, _WORD.as_pointer()), shape)
    if isinstance(kind, StructPointer):
        return builder.inttoptr(word, _WORD.as_pointer())
    if kind == types.float64:
        return builder.bitcast(word, ir.DoubleType())
    return context.cast(builder, word, types.int64, kind)


@lower_setattr_generic(StructPointer)
def _write_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (state, _), (pointer, value) = signature.args, args
    assert issubclass(_CLASSES[state.name], State), f"{state} is frozen"
    offset, kind = _fields(state.name)[name]
    words = [builder.zext(value, _WORD) if kind == types.boolean else value]
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        words = [array.data, *cgutils.unpack_tuple(builder, array.shape)]
    for index, word in enumerate(words, offset):
        place = builder.gep(pointer, [_WORD(index)])
        builder.store(word, builder.bitcast(place, word.type.as_pointer()))
