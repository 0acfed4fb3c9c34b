"""Records that a kernel makes in scratch memory, and changes through a pointer.

A field is a number, an array, a `Struct` or another `State`. Python never sees one.
"""

import functools
import typing
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import (
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from sparring.kernel.memory import carve
from sparring.kernel.types import Scratch, numba_type

_CLASSES: dict[str, type["State"]] = {}
AnyState = TypeVar("AnyState", bound="State")


class StatePointer(types.Type):
    """What a kernel sees of a `State`: the address of its fields."""


class State:
    """Base of the records. A subclass annotates its fields, and `carver` makes one."""

    pointer_type: ClassVar[StatePointer]

    def __init_subclass__(cls) -> None:
        cls.pointer_type = StatePointer(f"{cls.__module__}.{cls.__qualname__}")
        _CLASSES[cls.pointer_type.name] = cls


@functools.cache
def _fields(state_name: str) -> dict[str, Any]:
    hints = typing.get_type_hints(_CLASSES[state_name], include_extras=True)
    return {name: numba_type(hint) for name, hint in hints.items() if name != "pointer_type"}


def _layout(context: Any, state: StatePointer) -> Any:
    return ir.LiteralStructType(map(context.get_data_type, _fields(state.name).values()))


def carver(state: type[AnyState]) -> Callable[[Scratch], tuple[AnyState, Scratch]]:
    """A function for kernels, like `carve`: it gives a `state` that is all zeros, and the rest.

    Set its arrays and records before reading them.
    """

    @intrinsic
    def carve_state(typingctx: Any, scratch: Any) -> Any:
        carving, shape = typingctx.resolve_value_type(carve), types.UniTuple(types.int64, 1)
        call = carving.get_call_type(
            typingctx, (scratch, shape, types.NumberClass(types.uint8)), {}
        )

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            size = ir.IntType(64)(context.get_abi_sizeof(_layout(context, state.pointer_type)))
            wanted = args[0], context.make_tuple(builder, shape, [size]), context.get_dummy_value()
            carved = context.get_function(carving, call)(builder, wanted)
            memory, rest = cgutils.unpack_tuple(builder, carved)
            pointer = context.make_array(scratch)(context, builder, memory).data
            cgutils.memset(builder, pointer, size, 0)
            return context.make_tuple(builder, signature.return_type, [pointer, rest])

        return types.Tuple([state.pointer_type, scratch])(scratch), generate

    return typing.cast(Callable[[Scratch], tuple[AnyState, Scratch]], carve_state)


register_model(StatePointer)(models.OpaqueModel)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):
    key = StatePointer

    def generic_resolve(self, state: Any, name: str) -> Any:
        return _fields(state.name).get(name)


def _address(context: Any, builder: Any, state: Any, pointer: Any, name: str) -> Any:
    record = builder.bitcast(pointer, _layout(context, state).as_pointer())
    return cgutils.gep_inbounds(builder, record, 0, list(_fields(state.name)).index(name))


@lower_getattr_generic(StatePointer)
def _read_field(context: Any, builder: Any, state: Any, pointer: Any, name: str) -> Any:
    address = _address(context, builder, state, pointer, name)
    return context.unpack_value(builder, _fields(state.name)[name], address)


@lower_setattr_generic(StatePointer)
def _write_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (state, given), (pointer, value) = signature.args, args
    kind, address = _fields(state.name)[name], _address(context, builder, state, pointer, name)
    context.pack_value(builder, kind, context.cast(builder, value, given, kind), address)
