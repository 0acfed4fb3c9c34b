"""Objects of an author's own classes, in compiled rules.

An object is a word whose bits say which fields have been set, and then the fields. Their types are
learnt one by one, so each has the same ample room.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin, lower_getattr_generic, lower_setattr_generic

from sparring.gamefile.compiler.runtime.call_memory import WORD, allocate, fail_if
from sparring.gamefile.compiler.runtime.container_types import (
    ObjectOf,
    bytes_of,
    layout_of,
    put_in,
    read,
)
from sparring.gamefile.compiler.runtime.pipeline import choosing
from sparring.gamefile.compiler.runtime.primitives import pool_of
from sparring.gamefile.compiler.runtime.unknowns import Held, Unsupported, known

MAX_FIELDS = 64
_FIELD_BYTES = 88  # an array of three dimensions


@intrinsic
def new_object(typingctx: Any, run: Any, site: Any) -> Any:
    """The site's detail is the class, and the names of its fields."""
    kind = ObjectOf(site.name, *site.detail)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pool = pool_of(builder, args[0])
        memory = allocate(context, builder, pool, 8 + _FIELD_BYTES * len(kind.fields))
        builder.store(WORD(0), builder.bitcast(memory, WORD.as_pointer()))
        return cgutils.pack_struct(builder, [memory, pool])

    return kind(run, site), generate


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = ObjectOf

    def generic_resolve(self, thing: Any, name: str) -> Any:
        return known(thing.field_type(name)) if name in thing.fields else None


def _field(context: Any, builder: Any, kind: Any, thing: Any, name: str) -> tuple[Any, Any, Any]:
    """The address of the object's bits, the field's bit, and the field's address."""
    memory, index, field = (
        builder.extract_value(thing, 0),
        kind.fields.index(name),
        kind.field_type(name),
    )
    if bytes_of(context, field) > _FIELD_BYTES:
        raise Unsupported(f"the field `{name}` is too large: keep it in a list")
    slot = builder.gep(memory, [WORD(8 + _FIELD_BYTES * index)])
    bits, layout = builder.bitcast(memory, WORD.as_pointer()), layout_of(context, field)
    return bits, builder.shl(WORD(1), WORD(index)), builder.bitcast(slot, layout.as_pointer())


@lower_getattr_generic(ObjectOf)
def _read_field(context: Any, builder: Any, kind: Any, thing: Any, name: str) -> Any:
    bits, bit, slot = _field(context, builder, kind, thing, name)
    fail_if(context, builder, cgutils.is_null(builder, builder.and_(builder.load(bits), bit)))
    return read(context, builder, builder.extract_value(thing, 1), kind.field_type(name), slot)


@lower_setattr_generic(ObjectOf)
def _write_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    bits, bit, slot = _field(context, builder, kind, args[0], name)
    pool = builder.extract_value(args[0], 1)
    builder.store(put_in(context, builder, pool, given, kind.field_type(name), args[1]), slot)
    builder.store(builder.or_(builder.load(bits), bit), bits)


@lower_builtin(operator.is_, Held, Held)
def _is_same(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_unsigned("==", *(builder.extract_value(thing, 0) for thing in args))


def by_class(choose: Callable[[type | None], Any]) -> Any:
    """A function for compiled rules, `(run, receiver, …)`, that runs what `choose` gives.

    That gets the receiver's class if it is an object or a named tuple.
    """

    def dispatch(*arguments: Any) -> Any:
        raise NotImplementedError

    def for_types(run: Any, receiver: Any, *others: Any) -> Any:
        is_named = isinstance(receiver, types.BaseNamedTuple | types.EnumMember)
        kind = receiver.instance_class if is_named else getattr(receiver, "python_class", None)
        function = choose(kind)
        return lambda run, receiver, *others: function(run, receiver, *others)

    choosing(dispatch, for_types)
    return dispatch
