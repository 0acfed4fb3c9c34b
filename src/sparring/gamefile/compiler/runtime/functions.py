"""The other built-in functions, `copy`, `functools.cache`, and what every object can do."""

import copy
import dataclasses
import functools
import operator
import sys
from collections import deque
from enum import Enum
from typing import Any

import numpy as np

from sparring.gamefile.compiler.flow import Value, record
from sparring.gamefile.compiler.primitives import (
    CACHED,
    CALLS,
    USED_AS_OBJECT,
    address_of,
    cast,
    class_of,
    extreme,
    give_up,
    is_fixed,
    is_number,
    is_plain_number,
    mark,
    models,
    outlined,
    primitive,
    refuse,
    same_object,
)
from sparring.gamefile.compiler.runtime import arrays, numbers
from sparring.gamefile.compiler.runtime.sequences import in_any_order, map_fixed
from sparring.gamefile.compiler.runtime.tables import compared
from sparring.gamefile.compiler.types import Number

_IMMUTABLE = str, range, frozenset, Enum
_COMPENSATES = sys.version_info >= (3, 12)
_copied = primitive(lambda code, owner, *copier: code.copied(owner, *copier))
CALLS[isinstance] = primitive(lambda code, value, classes: code.is_instance(value, classes))
CALLS[type] = primitive(lambda code, value: code.dispatch(value, code.type_of))
CALLS[len] = primitive(lambda code, value: code.length(value))
_truth = primitive(lambda code, value: code.truth(value))


@models(dataclasses.replace)
@primitive
def replaced(code: Any, owner: Value, /, **changes: Value) -> Any:
    """`dataclasses.replace`."""

    def arm(each: Value) -> Any:
        if not dataclasses.is_dataclass(cls := each.type.cls):
            code.fail()
        names = [f.name for f in dataclasses.fields(cls) if f.init and f.name not in changes]
        kept = {name: code.attribute(each, name) for name in names}
        return code.call(code.constant(cls), [], kept | changes)

    return code.dispatch(owner, arm)


@primitive
def replaced_in_tuple(code: Any, owner: Value, /, **changes: Value) -> Value:
    """`_replace` of a named tuple."""
    items = dict(zip(owner.type.cls._fields, owner.items, strict=True))
    if not changes.keys() <= items.keys():
        code.fail()
    return record(owner.type.cls, [*map(code.kept, (items | changes).values())])


@primitive
def _of_either_origin(code: Any, value: Value) -> Value:
    return Value(Number(frozenset([int, np.int64]), value.type.low, value.type.high), value.words)


@primitive
def _with_items(code: Any, old: Value, items: Value) -> Value:
    return record(old.type.cls, items.items)


@models(object)
class AnyObject:
    def __bool__(self) -> Any:
        return True

    def __eq__(self, other: Any) -> Any:
        if compared(self) is None or class_of(other) is not class_of(self):
            return same_object(self, other)
        return compared(self) == compared(other)

    def _compare(self, other: Any, compare: Any) -> Any:
        if class_of(other) is not class_of(self) or class_of(self).__lt__ is object.__lt__:
            return NotImplemented
        return compare(compared(self), compared(other))


def member_with(cls: Any, value: Any) -> Any:
    """`cls(value)`, for an enum."""
    for member in cls:
        if member == value or (member if is_number(member) else member._value_) == value:
            return member
    raise ValueError


@models(bool)
def _bool(value: Any = False) -> Any:
    return cast(_truth(value), bool)


@models(abs)
def _abs(value: Any) -> Any:
    return numbers.absolute(value) if is_number(value) else arrays.each(abs, value)


@models(any)
def _any(items: Any) -> Any:
    for item in in_any_order(items):
        if item:
            return True
    return False


@models(all)
def _all(items: Any) -> Any:
    for item in in_any_order(items):
        if not item:
            return False
    return True


@models(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    is_set = isinstance(items, (set, frozenset))
    if is_set and class_of(start) is int and all(class_of(key) is int for key in items._keys()):
        return sum(items._keys(), start)  # in any order
    total, lost = start, 0.0
    for item in items:
        if _COMPENSATES and class_of(total) is float and is_number(item):
            total, lost = _add_carefully(total, lost, item)
        else:
            total = total + item
    return total + lost if _COMPENSATES and class_of(total) is float and lost else total


def _add_carefully(total: Any, lost: Any, item: Any) -> Any:
    """From Python 3.12, `sum` keeps what rounding loses, while it meets only Python's numbers."""
    if isinstance(total, np.float64) or isinstance(item, np.generic):
        return (total + lost if lost else total) + item, 0.0
    new = total + item
    if class_of(item) is not float:
        return new, lost
    return new, lost + ((total - new) + item if abs(total) >= abs(item) else (item - new) + total)


def _best(is_max: Any, given: Any, key: Any, default: Any) -> Any:
    if len(given) != 1 and (default is not ... or not given):
        raise TypeError
    if is_fixed(given) and len(given) == 2 and key is None:
        first, second = given
        if class_of(first) is int and class_of(second) is int:
            return extreme(is_max, first, second)
    best: Any = ...
    for item in given[0] if len(given) == 1 else given:
        rank = item if key is None else key(item)
        if best is ... or (rank > best[0] if is_max else rank < best[0]):
            best = rank, item
    if best is not ...:
        return best[1]
    if default is ...:
        raise ValueError
    return default


@models(min)
def _min(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _best(False, given, key, default)


@models(max)
def _max(*given: Any, key: Any = None, default: Any = ...) -> Any:
    return _best(True, given, key, default)


@models(functools.reduce)
def _reduce(function: Any, items: Any, total: Any = ...) -> Any:
    for item in items:
        total = item if total is ... else function(total, item)
    if total is ...:
        raise TypeError
    return total


@models(operator.itemgetter)
def _item_getter(index: Any) -> Any:
    return lambda items: items[index]


@models(copy.copy)
def _copy(value: Any) -> Any:
    if value is None or is_number(value) or isinstance(value, (tuple, str, range, frozenset, Enum)):
        return value
    if isinstance(value, np.ndarray):
        return arrays.copy_with_layout(value)
    if isinstance(value, (list, dict, set, deque)):
        return value.copy()
    return _copied(value)


@outlined
def _copy_deeply(value: Any, originals: Any) -> Any:
    if value is None or is_number(value) or isinstance(value, (str, range, Enum)):
        return value
    if is_fixed(value):
        return _with_items(value, map_fixed(_copy_deeply, value, originals))
    if isinstance(value, tuple):
        return tuple(_copy_deeply(item, originals) for item in value)
    held = value.cells if isinstance(value, np.ndarray) else value
    if address_of(held) in originals:
        give_up("`deepcopy` meets one object twice: copy the parts one by one")
    originals.add(address_of(held))
    mark(held, USED_AS_OBJECT)
    if isinstance(value, np.ndarray):
        return arrays.copy_with_layout(value)
    if isinstance(value, list):
        return [_copy_deeply(item, originals) for item in value]
    if class_of(value) is dict:
        return {_copy_deeply(k, originals): _copy_deeply(v, originals) for k, v in value.items()}
    if isinstance(value, (set, frozenset)):
        return class_of(value)([_copy_deeply(key, originals) for key in value])
    return _copied(value, _copy_deeply, originals)


@models(copy.deepcopy)
def _deepcopy(value: Any) -> Any:
    return _copy_deeply(value, set())


def _as_key(value: Any) -> Any:
    """The cache may answer for an equal argument of another class, such as 1 for `np.int64(1)`."""
    if is_fixed(value):
        return _with_items(value, map_fixed(_as_key, value))
    if is_plain_number(value) and class_of(value) is int:
        return _of_either_origin(value)
    if not (value is None or isinstance(value, (str, Enum))):
        refuse("a cached function is compiled only if it takes whole numbers, strings or tuples")
    return value


@outlined
def _freeze(value: Any) -> None:
    if isinstance(value, (list, set, dict)):
        mark(value, CACHED)
        items = value if isinstance(value, list) else value.entries
        if items.room >= 0:
            items.room = -1
            for item in items:
                _freeze(item)
    elif isinstance(value, tuple):
        for item in value:
            _freeze(item)
    elif not (value is None or is_number(value) or isinstance(value, _IMMUTABLE)):
        refuse("`functools.cache` is not compiled for a function whose result can change")


def cached(function: Any, arguments: Any) -> Any:
    """Call `function` afresh, and freeze its result, which a real cache would share."""
    _freeze(result := function(*_as_key(arguments)))
    return result
