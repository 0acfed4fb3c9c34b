"""Attributes, and the objects of an author's classes."""

import dataclasses
import enum
import inspect
from collections.abc import Mapping, Sequence
from types import FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

import numpy as np

from sparring.gamefile.compiler.classes import (
    compared_fields,
    fields_in,
    is_generated,
    is_slot,
    member,
    obstacle_in,
)
from sparring.gamefile.compiler.constants import IS_CONSTANT
from sparring.gamefile.compiler.flow import UNKNOWN, Value, literal, record
from sparring.gamefile.compiler.operators import Operators, Options, is_unique
from sparring.gamefile.compiler.primitives import CHANGES_A_CONSTANT, MODELS, Facts, Suspended
from sparring.gamefile.compiler.runtime import functions
from sparring.gamefile.compiler.types import UNBOUND, Pointer, Record, Static, Union, classes_of
from sparring.gamefile.compiler.wording import described

_ABSENT: Any = object()
_PUBLIC = "__getitem__", "__contains__", "__len__"


@dataclasses.dataclass
class Spread:
    """A `*` argument whose length is not known."""

    items: Value


def bound(function: Any, owner: Value) -> Value:
    return record(MethodType, [Value(Static(function)), owner], Static(function))


class Objects(Operators):
    def bind(
        self, name: str, signature: inspect.Signature, arguments: Sequence[Any], options: Options
    ) -> dict[str, Value]:
        """The parameters that a call gives."""
        given, parameters = list(arguments), signature.parameters.values()
        rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), None)
        if any(p.kind is p.VAR_KEYWORD for p in parameters):
            self.refuse(f"`{name}` takes `**`, which is not compiled")
        if spreads := [n for n, each in enumerate(given) if isinstance(each, Spread)]:
            plain = [p for p in parameters if p.kind < p.VAR_POSITIONAL and p.name not in options]
            if rest and not plain and len(given) == 1:
                return {**self.bind(name, signature, [], options), rest: given[0].items}
            count = sum(p.default is p.empty for p in plain) - len(given) + 1
            if rest or spreads[1:] or count < 0 or any(p.default is not p.empty for p in plain):
                self.refuse("the number of arguments after `*` is not known: unpack them first")
            given[spreads[0] : spreads[0] + 1] = self.unpack(given[spreads[0]].items, count)
        try:
            found = signature.bind(*given, **options).arguments
        except TypeError:
            self.refuse(f"`{name}` is not compiled with these arguments")
        return {**found, rest: record(tuple, found.get(rest, ()))} if rest else found

    def attribute(self, owner: Value, name: str, is_runtime: bool = False) -> Value:
        """The runtime sees the fields of its own models. An author sees only Python's names."""
        kind = owner.type
        if isinstance(kind, Union):
            return self.dispatch(owner, lambda each: self.attribute(each, name, is_runtime))
        classes = classes_of(kind)
        is_public = all(hasattr(c, name) for c in classes) and (name[0] != "_" or name in _PUBLIC)
        if isinstance(kind, Static):
            is_readable = isinstance(kind.value, ModuleType | type | Facts | np.dtype)
            if is_readable and hasattr(kind.value, name):
                return self.constant(getattr(kind.value, name))
        elif name == "value" and all(issubclass(each, enum.IntEnum) for each in classes):
            return self.as_int(owner)
        elif not obstacle_in(kind.cls) and (own := self._own_attribute(owner, name)):
            return own
        if is_runtime or is_public:
            found = self.method(owner, name)
            if isinstance(found, property):
                return self.run(found.fget, owner)
            if found:
                return bound(found, owner)
            fields = [*inspect.get_annotations(MODELS.get(kind.cls, object))]
            if isinstance(kind, Record) and name in fields:
                return owner.items[fields.index(name)]
            if isinstance(kind, Pointer) and is_runtime:
                return self.load(owner, name)
        self.mismatch(f"`.{name}` is not compiled for {{}}", owner)

    def _own_attribute(self, owner: Value, name: str) -> Value | None:
        cls = owner.type.cls
        if name in ("name", "value") and type(member(cls, name)) is enum.property:
            name = f"_{name}_"
        found = member(cls, name, _ABSENT)
        if type(found) is property:
            return self.run(found.fget, owner)
        if name in getattr(cls, "_fields", ()) and type(found).__name__ == "_tuplegetter":
            return owner.items[int(cls._fields.index(name))]
        if name == "_replace" and issubclass(cls, tuple) and is_generated(found):
            return bound(functions.replaced_in_tuple, owner)
        is_plain = not hasattr(type(found), "__get__") or is_slot(found)
        is_method = isinstance(found, FunctionType | staticmethod | classmethod)
        if not (is_plain or (is_method and not is_generated(found))) or name.startswith("__"):
            return None

        def from_class() -> Value:
            if found is _ABSENT or is_slot(found):
                self.fail()
            is_bound = isinstance(found, FunctionType)
            return bound(found, owner) if is_bound else self.constant(getattr(cls, name))

        if isinstance(owner.type, Record) or name not in owner.type.site.root.slots:
            return from_class()
        if owner.known is not UNKNOWN and name in (held := fields_in(owner.known)):
            return self.constant(held[name])
        return self.dispatch(
            self.load(owner, name), lambda field: from_class() if field.type == UNBOUND else field
        )

    def inherited(self, owner: Value, cls: type, name: str) -> Value:
        """`super().name`, within a method of `cls`."""
        bases = owner.type.cls.__mro__
        later = bases[bases.index(cls) + 1 :] if cls in bases else ()
        found = next((vars(base)[name] for base in later if name in vars(base)), None)
        if not isinstance(found, FunctionType) or is_generated(found):
            self.refuse("`super()` is compiled only for a plain method of the file's own classes")
        return bound(found, owner)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        cls = owner.type.cls
        if isinstance(owner.type, Union):
            self.dispatch(owner, lambda each: self.set_attribute(each, name, value))
        elif not isinstance(owner.type, Pointer) or cls in MODELS:
            self.mismatch(f"setting `.{name}` is not compiled for {{}}", owner)
        elif member(cls, "__setattr__") is not member(object, "__setattr__"):
            self.fail()  # a frozen dataclass
        elif type(found := member(cls, name)) is property:
            self.run(found.fset, owner, value) if found.fset else self.fail()
        elif not is_slot(found) and (hasattr(type(found), "__set__") or not cls.__dictoffset__):
            self.refuse(f"setting `.{name}` is not compiled for {described(owner.type)}")
        else:
            is_constant = self.load(owner, IS_CONSTANT)
            if is_constant.type.high:
                self.fail_if(is_constant.operand, CHANGES_A_CONSTANT)
            self._set_field(owner, name, value)

    def _set_field(self, owner: Value, name: str, value: Value) -> None:
        self.learn(owner.type.site.root.slots, name, UNBOUND)
        self.store(owner, name, value)

    def blank(self, cls: type) -> Value:
        """An object with no attributes. All objects of a class share one `Site`."""
        made = self.new(cls, self.site(cls))
        for name in list(made.type.site.root.slots):
            if name != IS_CONSTANT:
                self.store(made, name, Value(UNBOUND))
        self.store(made, IS_CONSTANT, literal(False))
        return made

    def construct(self, cls: Any, arguments: Sequence[Any], options: Options) -> Value:
        if issubclass(cls, enum.Enum) and len(arguments) == 1 and not options:
            return self.run(functions.member_with, Value(Static(cls)), *arguments)
        if obstacle := obstacle_in(cls):
            self.refuse(obstacle)
        init = member(cls, "__init__")
        if not is_generated(init):
            made = self.blank(cls)
            self.call(Value(Static(init)), [made, *arguments], options)
            return made
        signature = inspect.signature(cls)
        given = self.bind(cls.__name__, signature, arguments, options)
        if issubclass(cls, tuple):
            fields = signature.parameters.values()
            return record(cls, [given.get(p.name) or self.constant(p.default) for p in fields])
        made = self.blank(cls)
        if dataclasses.is_dataclass(cls) and init is not member(object, "__init__"):
            self._fill_fields(made, given)
        return made

    def _fill_fields(self, made: Value, given: Mapping[str, Value]) -> None:
        cls = made.type.cls
        for field in dataclasses.fields(cls):
            if not is_slot(found := member(cls, field.name)) and hasattr(type(found), "__set__"):
                self.refuse(f"the field `{field.name}` is a property too, which is not compiled")
            if field.name in given:
                self._set_field(made, field.name, given[field.name])
            elif field.default_factory is not dataclasses.MISSING:
                factory = self.constant(field.default_factory)
                self._set_field(made, field.name, self.call(factory, [], {}))
            elif field.default is not dataclasses.MISSING:
                self._set_field(made, field.name, self.constant(field.default))
        if after := member(cls, "__post_init__"):
            self.run(after, made)

    def compared(self, owner: Value) -> Value:
        """The tuple by which a dataclass's object is compared, or None for any other object."""
        if obstacle_in(owner.type.cls) and not is_unique(owner):
            self.mismatch("{} is not compiled as a key", owner)
        if (names := compared_fields(owner.type.cls)) is None:
            return self.constant(None)
        return record(tuple, [self.attribute(owner, name) for name in names])

    def copied(self, owner: Value, *copier: Value) -> Value:
        """A copy of an object. A `copier`, with further arguments, is called on each field."""
        if isinstance(owner.type, Union):
            return self.dispatch(owner, lambda each: self.copied(each, *copier))
        if not isinstance(owner.type, Pointer) or owner.type.cls in MODELS:
            self.mismatch("copying {} is not compiled", owner)

        def arm(field: Value) -> Value:
            is_copied = copier and field.type != UNBOUND
            return self.call(copier[0], [field, *copier[1:]], {}) if is_copied else field

        made = self.blank(owner.type.cls)
        for name in list(made.type.site.root.slots):
            if name != IS_CONSTANT:
                self.store(made, name, self.dispatch(self.load(owner, name), arm))
        return made

    def is_instance(self, value: Value, classes: Value) -> Value:
        wanted = [classes.type.value] if isinstance(classes.type, Static) else classes.known
        if wanted is UNKNOWN and isinstance(classes.type, Record):
            wanted = [getattr(kind, "value", None) for kind in classes.type.items]

        def arm(value: Value) -> Value:
            is_iterator = value.type.cls in (GeneratorType, Suspended)
            held = [GeneratorType] if is_iterator else classes_of(value.type)
            try:
                answers = {issubclass(cls, tuple(wanted)) for cls in held}
            except TypeError:
                self.refuse("`isinstance` is compiled only for classes that are written out")
            if is_iterator and True in answers:
                self.refuse("`isinstance` is not compiled for a generator")
            if len(answers) > 1:
                self.refuse(
                    "this number is Python's at some times and NumPy's at others, and "
                    "`isinstance` tells them apart: take int() of it"
                )
            return literal(answers.pop())

        return self.dispatch(value, arm)

    def type_of(self, value: Value) -> Value:
        cls, *others = classes_of(value.type)
        if others or cls in (np.ndarray, GeneratorType, Suspended, MethodType):
            self.mismatch("`type` is not compiled for {} here: use `isinstance`", value)
        return self.constant(cls)
