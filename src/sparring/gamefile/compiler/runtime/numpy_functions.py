"""NumPy's functions. Those whose rounding only NumPy knows, such as `np.exp`, are left out."""

import itertools
import operator
from typing import Any

import numpy as np

from sparring.gamefile.compiler.arithmetic import NUMPY_CLASSES
from sparring.gamefile.compiler.primitives import (
    as_dtype,
    cast,
    dtype_of,
    is_number,
    models,
    refuse,
    result_dtype,
    unrolled,
)
from sparring.gamefile.compiler.runtime.arrays import (
    BOOL,
    FLOAT,
    INT,
    Array,
    array_of,
    as_shape,
    at,
    axis_of,
    combined,
    copy_with_layout,
    count_true,
    must_fit,
    new_array,
    operand_of,
    result_for,
    stretched,
    view,
)
from sparring.gamefile.compiler.runtime.numbers import index_of
from sparring.gamefile.compiler.runtime.sequences import map_fixed


@models(np.asarray)
def _array(value: Any) -> Any:
    if is_number(value):
        refuse("an array is needed here")
    return operand_of(value)


def _register(name: str) -> None:
    method = vars(Array)[name]
    if name in ("trace", "diagonal"):
        models(getattr(np, name))(lambda a, offset=0: method(_array(a), offset))
    elif name in ("nonzero", "transpose", "ravel"):
        models(getattr(np, name))(lambda a: method(_array(a)))
    else:
        models(getattr(np, name))(lambda a, axis=None: method(_array(a), axis))


def _register_scalar(cls: Any) -> None:
    cause = f"`{cls.__name__}` is compiled only for a number"
    models(cls)(lambda value: cast(value, cls) if is_number(value) else refuse(cause))


for _name in ("trace", "diagonal", "nonzero", "transpose", "ravel", "any", "all", "sum"):
    _register(_name)
for _name in ("min", "max", "argmin", "argmax"):
    _register(_name)
for _cls in NUMPY_CLASSES:
    _register_scalar(_cls)


@models(np.copy)
def _copy(a: Any) -> Any:
    return copy_with_layout(a) if isinstance(a, np.ndarray) else _array(a)


@models(np.zeros, np.empty)
def _zeros(shape: Any, dtype: Any = float) -> Any:
    return new_array(as_shape(shape), as_dtype(dtype), True)


@models(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = new_array(as_shape(shape), dtype_of(fill_value) if dtype is None else as_dtype(dtype))
    made.fill(fill_value)
    return made


@models(np.ones)
def _ones(shape: Any, dtype: Any = float) -> Any:
    return _full(shape, 1, dtype)


@models(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = result_for(_array(a).dtype if dtype is None else as_dtype(dtype), _array(a))
    made.fill(fill_value)
    return made


@models(np.zeros_like)
def _zeros_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, 0, dtype)


@models(np.ones_like)
def _ones_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, 1, dtype)


@models(np.arange)
def _arange(*bounds: Any) -> Any:
    if dtype_of(bounds) is not INT:
        refuse("`np.arange` is compiled only for whole numbers")
    return array_of(range(*bounds), INT)


@models(np.count_nonzero)
def _count_nonzero(a: Any, axis: Any = None) -> Any:
    if axis is None:
        return cast(count_true(_array(a)), _COUNT)
    return (_array(a) != 0).sum(axis)


_COUNT = type(np.count_nonzero(np.ones(1)))


@models(np.flatnonzero)
def _flatnonzero(a: Any) -> Any:
    return _array(a).flatten().nonzero()[0]


@models(np.argwhere)
def _argwhere(a: Any) -> Any:
    places = _array(a).nonzero()
    made = new_array((len(places[0]), len(places)), INT, True, False)
    for axis in unrolled(len(places)):
        made[:, axis] = places[axis]
    return made


@models(np.where)
def _where(condition: Any, x: Any = ..., y: Any = ...) -> Any:
    if x is ...:
        return _array(condition).nonzero()
    test, yes, no = _array(condition), operand_of(x), operand_of(y)
    made = result_for(result_dtype(np.maximum, yes, no), test, yes, no)
    must_fit(made.dtype, yes, no)
    shape = made.shape
    test, yes, no = stretched(test, shape), stretched(yes, shape), stretched(no, shape)
    for index in range(made.size):
        made.cells[index] = cast(at(yes, index) if at(test, index) else at(no, index), made.dtype)
    return made


@models(np.maximum)
def _maximum(x1: Any, x2: Any) -> Any:
    return combined(max, x1, x2, np.maximum)


@models(np.minimum)
def _minimum(x1: Any, x2: Any) -> Any:
    return combined(min, x1, x2, np.minimum)


@models(np.logical_and)
def _logical_and(x1: Any, x2: Any) -> Any:
    return combined(lambda a, b: bool(a) & bool(b), x1, x2, np.logical_and)


@models(np.logical_or)
def _logical_or(x1: Any, x2: Any) -> Any:
    return combined(lambda a, b: bool(a) | bool(b), x1, x2, np.logical_or)


@models(np.logical_not)
def _logical_not(x: Any) -> Any:
    return combined(operator.eq, x, 0, np.equal)


@models(np.abs)
def _absolute(x: Any) -> Any:
    return abs(cast(x, dtype_of(x)) if is_number(x) else _array(x))


@models(np.sign)
def _sign(x: Any) -> Any:
    value = operand_of(x)
    return combined(lambda a, _: int(a > 0) - int(a < 0), value, value, np.subtract)


@models(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> Any:
    first, second = _array(a1), _array(a2)
    return first.shape == second.shape and bool((first == second).all())


@models(np.dot)
def _dot(a: Any, b: Any) -> Any:
    first, second = _array(a), _array(b)
    if first.ndim != 1 or second.ndim != 1 or result_dtype(operator.mul, first, second) is not INT:
        refuse("`np.dot` is compiled only for two rows of whole numbers: use sum() over zip()")
    if first.shape != second.shape:
        raise ValueError
    return (first * second).sum()


@models(np.flip)
def _flip(m: Any, axis: Any = None) -> Any:
    array = _array(m)
    start, steps = 0, ()
    for each in unrolled(array.ndim):
        is_flipped, step = axis is None or each == axis_of(array, axis), array.steps[each]
        start += (array.shape[each] - 1) * step * is_flipped
        steps = (*steps, -step if is_flipped else step)
    return view(array, start, array.shape, steps)


@models(np.flipud)
def _flipud(m: Any) -> Any:
    return _flip(m, 0)


@models(np.fliplr)
def _fliplr(m: Any) -> Any:
    return _flip(m, 1)


@models(np.rot90)
def _rot90(m: Any, k: Any = 1) -> Any:
    array, turns = _array(m), index_of(k) % 4
    if array.ndim != 2:
        refuse("`np.rot90` is compiled only for an array with two axes")
    if turns % 2:
        return (_flip(array, 1) if turns == 1 else _flip(array, 0)).T
    return _flip(array) if turns else array


@models(np.diag)
def _diag(v: Any, k: Any = 0) -> Any:
    if _array(v).ndim != 2:
        refuse("`np.diag` is compiled only to read a diagonal")
    return _array(v).diagonal(k)


@models(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array = _array(a)
    made = result_for(array.dtype, array)
    inner = 1 if axis is None else made.steps[axis_of(array, axis)]
    span = array.size if axis is None else inner * array.shape[axis_of(array, axis)]
    for index in range(array.size):
        place = index % span
        made.cells[index - place + (place + index_of(shift) * inner) % span] = at(array, index)
    return made


def _row_of_wholes(value: Any) -> Any:
    if _array(value).ndim != 1 or _array(value).dtype is FLOAT:
        refuse("this is compiled only for one row of whole numbers")
    return _array(value)


@models(np.sort)
def _sort(a: Any) -> Any:
    return array_of(sorted(_row_of_wholes(a)), _array(a).dtype)


@models(np.unique)
def _unique(ar: Any) -> Any:
    return array_of(sorted(set(_row_of_wholes(_array(ar).flatten()))), _array(ar).dtype)


@models(np.diff)
def _diff(a: Any) -> Any:
    return _row_of_wholes(a)[1:] - _array(a)[:-1]


@models(np.cumsum)
def _cumsum(a: Any) -> Any:
    row = _row_of_wholes(_array(a).flatten())
    return array_of([row[: end + 1].sum() for end in range(len(row))], INT)


@models(np.isin)
def _isin(element: Any, test_elements: Any) -> Any:
    array, wanted = _array(element), _array(test_elements)
    return array_of([cell in wanted for cell in array.flat], BOOL).reshape(array.shape)


@models(np.clip)
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if dtype_of((a, a_min, a_max)) is not INT:
        refuse("`np.clip` is compiled only for whole numbers")
    return _minimum(_maximum(a, a_min), a_max)


@models(np.concatenate)
def _concatenate(arrays: Any) -> Any:
    rows = [_array(each) for each in arrays]
    if rows[0].ndim != 1:
        refuse("`np.concatenate` is compiled only for single rows")
    return array_of([cell for row in rows for cell in row], dtype_of(rows))


@models(np.ndindex)
def _ndindex(*shape: Any) -> Any:
    lengths = as_shape(shape[0] if len(shape) == 1 else shape)
    return itertools.product(*map_fixed(lambda n: range(n if n >= 0 else None), lengths))


@models(np.ndenumerate)
def _ndenumerate(arr: Any) -> Any:
    array = _array(arr)
    return ((place, array[place]) for place in _ndindex(array.shape))
