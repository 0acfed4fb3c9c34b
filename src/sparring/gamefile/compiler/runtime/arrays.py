"""NumPy's arrays. `operators` indexes them by numbers and slices, and the rest is here."""

import operator
from typing import Any

import numpy as np

from sparring.gamefile.compiler.primitives import (
    CHANGES_A_CONSTANT,
    as_dtype,
    cast,
    class_of,
    dtype_of,
    give_up,
    is_constant,
    is_fixed,
    is_number,
    models,
    new_cells,
    pack,
    refuse,
    result_dtype,
    shifted,
    size,
    spend,
    unrolled,
)
from sparring.gamefile.compiler.runtime.numbers import index_of
from sparring.gamefile.compiler.runtime.sequences import each_argument, map_fixed, place_in

BOOL, INT, FLOAT = np.dtype(bool), np.dtype(np.int64), np.dtype(float)


def _surely(truth: Any) -> Any:
    return is_constant(truth) and truth


def _product(shape: Any) -> Any:
    return shape[0] * _product(shape[1:]) if shape else 1


def _steps(shape: Any) -> Any:
    return (_product(shape[1:]), *_steps(shape[1:])) if shape else ()


def as_shape(given: Any) -> Any:
    if is_number(given):
        return as_shape((given,))
    if not is_fixed(given):
        refuse("a shape must be a number, or a tuple that is written out")
    return map_fixed(lambda n: index_of(None if class_of(n) is bool else n), given)


def new_array(shape: Any, dtype: Any, is_zero: Any = False, is_in_order: Any = True) -> Any:
    if not shape:
        refuse("an array without axes is not compiled")
    if any(length < 0 for length in each_argument(shape)):
        raise ValueError
    cells = new_cells(dtype, _product(shape), is_zero)
    return pack(np.ndarray, cells, shape, _steps(shape), False, True, is_in_order, dtype)


def view(array: Any, start: Any, shape: Any, steps: Any, is_in_order: Any = True) -> Any:
    traits = array.is_board, array.is_writable, array.is_in_order and is_in_order
    return pack(np.ndarray, shifted(array.cells, start), shape, steps, *traits, array.dtype)


def offset(array: Any, index: Any) -> Any:
    """Where the cell lies that is number `index`, counted row by row."""
    if _surely(array.steps == _steps(array.shape)):
        return index
    found, last = 0, len(array.shape) - 1
    for back in unrolled(last):
        found += index % array.shape[last - back] * array.steps[last - back]
        index //= array.shape[last - back]
    return found + index * array.steps[0]


def at(operand: Any, index: Any) -> Any:
    return operand if is_number(operand) else operand.cells[offset(operand, index)]


def _shape_of(items: Any) -> Any:
    if is_number(items) or isinstance(items, np.ndarray):
        return () if is_number(items) else items.shape
    if not isinstance(items, (list, tuple, range)):
        refuse("an array is compiled only from numbers, lists, tuples and arrays")
    if not items:
        give_up("NumPy is given an empty list")
    return (len(items), *_shape_of(items[0]))


def _fill_from(array: Any, items: Any) -> None:
    if is_number(items) or len(items) != len(array):
        raise ValueError
    for index, item in enumerate(items):
        if array.ndim > 1:
            _fill_from(array[index], item)
        else:
            array[index] = item if is_number(item) else give_up("the rows are not equally deep")


def copy_as(array: Any, dtype: Any, is_in_order: Any) -> Any:
    made = new_array(array.shape, dtype, False, is_in_order)
    for index in range(array.size):
        made.cells[index] = cast(at(array, index), dtype)
    return made


def _checked_like(array: Any, made: Any) -> Any:
    """A copy of the board, or of a part of it, is checked as the board is."""
    traits = array.is_board, True, made.is_in_order
    return pack(np.ndarray, made.cells, made.shape, made.steps, *traits, made.dtype)


def copy_with_layout(array: Any) -> Any:
    return copy_as(array, array.dtype, array.is_in_order)


@models(np.array)
def to_array(items: Any, dtype: Any = None) -> Any:
    kind = dtype_of(items) if dtype is None else as_dtype(dtype)
    if isinstance(items, np.ndarray):
        return copy_as(items, kind, items.is_in_order)
    _fill_from(made := new_array(_shape_of(items), kind), items)
    return made


def operand_of(value: Any) -> Any:
    return value if is_number(value) or isinstance(value, np.ndarray) else to_array(value)


def _common_shape(first: Any, second: Any) -> Any:
    if not first or not second:
        return first + second
    a, b = first[-1], second[-1]
    if a != b and a != 1 and b != 1:
        raise ValueError
    return (*_common_shape(first[:-1], second[:-1]), b if a == 1 else a)


def stretched(operand: Any, shape: Any) -> Any:
    """NumPy's broadcasting."""
    if is_number(operand):
        return operand
    lacking, steps = len(shape) - operand.ndim, ()
    if lacking < 0:
        give_up("an array is stored in one with fewer axes")
    for axis in unrolled(len(shape)):
        length = 1 if axis < lacking else operand.shape[axis - lacking]
        if length != 1 and length != shape[axis]:
            raise ValueError
        is_kept = axis >= lacking and length == shape[axis]
        steps = (*steps, operand.steps[axis - lacking] if is_kept else 0)
    return view(operand, 0, shape, steps)


def result_for(dtype: Any, *operands: Any) -> Any:
    shape, is_in_order = (), True
    for operand in each_argument(operands):
        if not is_number(operand):
            shape = _common_shape(shape, operand.shape)
            is_in_order = is_in_order and operand.is_in_order
    return new_array(shape, dtype, False, is_in_order)


def each(operation: Any, array: Any) -> Any:
    if not isinstance(array, np.ndarray):
        refuse("a number or an array is needed here")
    made = result_for(result_dtype(operation, array), array)
    for index in range(made.size):
        made.cells[index] = cast(operation(at(array, index)), made.dtype)
    return made


def must_fit(dtype: Any, *operands: Any) -> None:
    """NumPy converts each plain number, even one that no cell of the result depends on."""
    for operand in each_argument(operands):
        if dtype is not BOOL and is_number(operand):
            cast(operand, dtype)


def combined(operation: Any, first: Any, second: Any, like: Any = None) -> Any:
    """The result has the type that the operation `like` would give, or else `operation`."""
    a, b = operand_of(first), operand_of(second)
    if operation is operator.matmul:
        refuse("`@` is not compiled: use sum() over zip()")
    dtype = result_dtype(operation if like is None else like, a, b)
    if operation is operator.pow and dtype is FLOAT:
        refuse("`**` is not compiled for an array of decimal numbers")
    must_fit(dtype, a, b)
    if is_number(a) and is_number(b):
        return cast(operation(a, b), dtype)
    made = result_for(dtype, a, b)
    a, b = stretched(a, made.shape), stretched(b, made.shape)
    for index in range(made.size):
        made.cells[index] = cast(operation(at(a, index), at(b, index)), dtype)
    return made


def in_place(operation: Any, array: Any, other: Any) -> Any:
    result = combined(operation, array, other)
    if result.dtype is not array.dtype or result.ndim != array.ndim:
        refuse("this would change the array's type of number or its shape")
    assign(array, result)
    return array


def _stored(array: Any, value: Any) -> Any:
    if not array.is_writable:
        give_up(CHANGES_A_CONSTANT)
    if class_of(value) is float and array.is_board and value % 1:
        raise ValueError
    return cast(value, array.dtype)


def _source(value: Any, shape: Any) -> Any:
    """A copy, since it may overlap the target."""
    return value if is_number(value) else stretched(to_array(value), shape)


def assign(array: Any, value: Any) -> None:
    if not array.shape:
        array.cells[0] = _stored(array, value)
        return
    must_fit(array.dtype, value)
    source = _source(value, array.shape)
    if not array.is_writable:
        give_up(CHANGES_A_CONSTANT)
    for index in range(array.size):
        array.cells[offset(array, index)] = _stored(array, at(source, index))


def _selected(array: Any, index: Any) -> Any:
    """The offsets of the cells that a mask selects, or a list of numbers for each axis."""
    parts = index if isinstance(index, tuple) else (index,)
    first = operand_of(parts[0])
    if len(parts) == 1 and first.dtype is BOOL and first.ndim == array.ndim:
        if first.shape != array.shape:
            raise IndexError
        return array_of([offset(array, n) for n in range(array.size) if at(first, n)], INT)
    if len(parts) != array.ndim:
        refuse("an index with a list must have a number or a list for each axis")
    offsets: Any = 0
    for axis in unrolled(len(parts)):
        length, step = array.shape[axis], array.steps[axis]
        part = operand_of(parts[axis])
        if is_number(part):
            if array.is_board and not is_constant(part) and part < 0:
                raise IndexError
            offsets = offsets + place_in(part, length) * step
        else:
            places = result_for(INT, part)
            for n in range(places.size):
                places.cells[n] = np.int64(place_in(at(part, n), length) * step)
            offsets = offsets + places
    return offsets


def array_of(numbers: Any, dtype: Any) -> Any:
    """As `np.array` of a flat list, which may be empty."""
    made = new_array((len(numbers),), dtype, True)
    for index in range(len(numbers)):
        made.cells[index] = cast(numbers[index], dtype)
    return made


def without(items: Any, axis: Any) -> Any:
    return items[:axis] + items[axis + 1 :]


def axis_of(array: Any, axis: Any) -> Any:
    if not is_constant(axis):
        refuse("an axis must be one number, and a constant")
    return place_in(axis, array.ndim)


def _reduced(array: Any, axis: Any, dtype: Any, reduce: Any) -> Any:
    axis = None if axis is None else axis_of(array, axis)
    if axis is None or array.ndim == 1:
        return cast(reduce(array), dtype)
    if not array.shape[axis] and dtype is not BOOL:
        give_up("an array is reduced along an axis that has no cells")
    rest = view(array, 0, without(array.shape, axis), without(array.steps, axis))
    made = result_for(dtype, rest)
    for index in range(made.size):
        line = view(array, offset(rest, index), (array.shape[axis],), (array.steps[axis],))
        made.cells[index] = cast(reduce(line), dtype)
    return made


def count_true(array: Any) -> Any:
    found = size(0)
    for index in range(array.size):
        found = size(found + bool(at(array, index)))
    return found


def _has(array: Any, truth: Any) -> Any:
    """It never stops early, which lets it run in vector instructions."""
    found = False
    for index in range(array.size):
        found |= bool(at(array, index)) == truth
    return found


def _total(array: Any) -> Any:
    total = 0.0 if array.dtype is FLOAT else 0
    for index in range(array.size):
        total += at(array, index).item()
        is_in_turn = array.dtype is not FLOAT or (array.ndim == 1 and array.size < 8)
        if not is_in_turn and (at(array, index) * 1024 % 1 or abs(total) > 2**40):
            give_up("NumPy rounds a sum of decimal numbers in its own way: use Python's sum()")
    return total


def _place_of_best(array: Any, is_better: Any) -> Any:
    best = place_in(0, array.size)
    for index in range(1, array.size):
        best = index if is_better(at(array, index), at(array, best)) else best
    return best


@models(np.ndarray)
class Array:
    cells: Any
    shape: Any
    steps: Any
    """How many cells lie between neighbours along each axis."""
    is_board: Any
    """Whether a computed negative index is a fault, as in the board and its slices and copies."""
    is_writable: Any
    is_in_order: Any
    """Whether NumPy's own array surely lies row by row, so that it has the views that this has."""
    dtype: Any

    @property
    def ndim(self) -> Any:
        return len(self.shape)

    @property
    def size(self) -> Any:
        return _product(self.shape)

    @property
    def T(self) -> Any:
        return view(self, 0, self.shape[::-1], self.steps[::-1], self.ndim == 1)

    @property
    def flat(self) -> Any:
        return (at(self, index) for index in range(self.size))

    def __len__(self) -> Any:
        return self.shape[0]

    def __bool__(self) -> Any:
        if self.size != 1:
            raise ValueError
        return self.cells[0]

    def __iter__(self: Any) -> Any:
        if not is_constant(len(self)):
            spend(len(self))
        for index in range(len(self)):
            yield self[index]

    def __contains__(self: Any, value: Any) -> Any:
        return (self == value).any()

    def __getitem__(self: Any, index: Any) -> Any:
        if is_number(index) or isinstance(index, slice):
            return self[index]
        offsets = _selected(self, index)
        made = new_array(offsets.shape, self.dtype, False, offsets.ndim == 1)
        for n in range(made.size):
            made.cells[n] = self.cells[at(offsets, n)]
        return _checked_like(self, made)

    def __setitem__(self, index: Any, value: Any) -> None:
        offsets = _selected(self, index)
        source = _source(value, offsets.shape)
        _stored(self, value if is_number(value) else 0)
        for n in range(offsets.size):
            self.cells[at(offsets, n)] = _stored(self, at(source, n))

    def fill(self, value: Any) -> None:
        assign(self, value if is_number(value) else refuse("`fill` takes a number"))

    def copy(self) -> Any:
        return _checked_like(self, copy_as(self, self.dtype, True))

    def astype(self, dtype: Any) -> Any:
        return copy_as(self, as_dtype(dtype), self.is_in_order)

    def flatten(self) -> Any:
        return copy_as(self, self.dtype, True).ravel()

    def ravel(self) -> Any:
        return self.reshape(self.size)

    def reshape(self, *shape: Any) -> Any:
        given, final = as_shape(shape[0] if len(shape) == 1 else shape), ()
        for length in each_argument(given):
            final = (*final, self.size // -_product(given) if length == -1 else length)
        if _product(final) != self.size or any(length < 0 for length in each_argument(final)):
            raise ValueError
        if self.is_in_order and self.steps == _steps(self.shape):
            return view(self, 0, final, _steps(final))
        if self.is_writable or not self.is_board:
            give_up("NumPy may give a view or a copy here: if a copy will do, call copy() first")
        # Nothing changes this board, so a copy that cannot be changed either stands for both.
        cells = copy_as(self, self.dtype, True).cells
        return pack(np.ndarray, cells, final, _steps(final), True, False, False, self.dtype)

    def transpose(self) -> Any:
        return self.T

    def diagonal(self, offset: Any = 0) -> Any:
        (rows, columns), (down, across) = self.shape, self.steps
        first = max(-index_of(offset), 0), max(index_of(offset), 0)
        count = max(min(rows - first[0], columns - first[1]), 0)
        cells = shifted(self.cells, first[0] * down + first[1] * across)
        return pack(np.ndarray, cells, (count,), (down + across,), False, False, False, self.dtype)

    def trace(self, offset: Any = 0) -> Any:
        return self.diagonal(offset).sum()

    def tolist(self: Any) -> Any:
        return [item.item() if self.ndim == 1 else item.tolist() for item in self]

    def nonzero(self) -> Any:
        found, lists = [n for n in range(self.size) if at(self, n)], ()
        for axis in unrolled(self.ndim):
            step, length = _product(self.shape[axis + 1 :]), self.shape[axis]
            made = array_of([n // step % length for n in found], INT)
            lists = (*lists, view(made, 0, made.shape, made.steps, self.ndim == 1))
        return lists

    def any(self, axis: Any = None) -> Any:
        return _reduced(self, axis, BOOL, lambda line: _has(line, True))

    def all(self, axis: Any = None) -> Any:
        return _reduced(self, axis, BOOL, lambda line: not _has(line, False))

    def sum(self, axis: Any = None) -> Any:
        if isinstance(cast(0, self.dtype), np.unsignedinteger):
            refuse("the sum of an unsigned array is not compiled: use astype(int)")
        dtype = FLOAT if self.dtype is FLOAT else INT
        return _reduced(self, axis, dtype, count_true if self.dtype is BOOL else _total)

    def argmax(self, axis: Any = None) -> Any:
        return _reduced(self, axis, INT, lambda line: _place_of_best(line, operator.gt))

    def argmin(self, axis: Any = None) -> Any:
        return _reduced(self, axis, INT, lambda line: _place_of_best(line, operator.lt))

    def max(self, axis: Any = None) -> Any:
        return _reduced(self, axis, self.dtype, lambda line: at(line, line.argmax()))

    def min(self, axis: Any = None) -> Any:
        return _reduced(self, axis, self.dtype, lambda line: at(line, line.argmin()))


@models(np.flatiter)
class FlatCells:
    """What `array.flat[index]` indexes."""

    array: Any

    def __getitem__(self, index: Any) -> Any:
        return at(self.array, place_in(index, self.array.size))

    def __setitem__(self, index: Any, value: Any) -> None:
        place = offset(self.array, place_in(index, self.array.size))
        self.array.cells[place] = _stored(self.array, value)
