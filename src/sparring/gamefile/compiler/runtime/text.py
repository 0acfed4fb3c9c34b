"""Strings, as sequences of code points."""

from typing import Any

from sparring.gamefile.compiler.primitives import (
    cast,
    class_of,
    give_up,
    is_number,
    is_plain_number,
    models,
    new,
    outlined,
    refuse,
    same_object,
    shifted,
    size,
)
from sparring.gamefile.compiler.runtime.numbers import index_of
from sparring.gamefile.compiler.runtime.sequences import Joinable, as_kind, place_in


def codes(text: Any) -> Any:
    if not isinstance(text, str):
        refuse("a string is needed here")
    for at in range(text.length):
        yield text.buffer[at]


def _ascii(text: Any) -> Any:
    for code in codes(text):
        if code > 127:
            give_up("this string has letters beyond ASCII")
        yield code


def _is_space(code: Any) -> Any:
    return 9 <= code <= 13 or 28 <= code <= 32


def _from_codes(items: Any) -> Any:
    return as_kind(str, [size(code) for code in items])


def _part(text: Any, start: Any, count: Any) -> Any:
    made = new(str)
    made.length, made.buffer, made.is_constant = size(count), shifted(text.buffer, start), False
    return made


@models(str)
class Text(Joinable):
    def __iter__(self: Any) -> Any:
        for at in range(self.length):
            yield _part(self, at, 1)

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            return Joinable.__getitem__(self, index)
        return _part(self, place_in(index, self.length), 1)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, str):
            return False
        if self.is_constant and other.is_constant:
            return same_object(self, other)  # equal constants are laid out once
        return len(self) == len(other) and self._has_at(0, other)

    def _has_at(self: Any, start: Any, part: Any) -> Any:
        if start < 0 or start + len(part) > self.length:
            return False
        for at, code in enumerate(codes(part)):
            if self.buffer[start + at] != code:
                return False
        return True

    def _compare(self: Any, other: Any, compare: Any) -> Any:
        if not isinstance(other, str):
            return NotImplemented
        return compare(list(codes(self)), list(codes(other)))

    def _find(self: Any, part: Any, start: Any) -> Any:
        for at in range(start, self.length + 1):
            if self._has_at(at, part):
                return at
        return -1

    def find(self: Any, part: Any) -> Any:
        return self._find(part, 0)

    def __contains__(self: Any, part: Any) -> Any:
        return self.find(part) >= 0

    def index(self: Any, part: Any) -> Any:
        if (at := self.find(part)) < 0:
            raise ValueError
        return at

    def count(self: Any, part: Any) -> Any:
        return len(self._split(part)) - 1 if part else self.length + 1

    def split(self: Any, sep: Any = None) -> Any:
        if sep is not None:
            return self._split(sep)
        spaced = _from_codes(32 if _is_space(code) else code for code in _ascii(self))
        return [word for word in spaced._split(" ") if word]

    def replace(self: Any, old: Any, other: Any) -> Any:
        return Text.join(other, self._split(old))

    def strip(self: Any) -> Any:
        kept = [at for at, code in enumerate(_ascii(self)) if not _is_space(code)]
        return _part(self, kept[0], kept[-1] + 1 - kept[0]) if kept else ""

    @outlined
    def _split(self: Any, sep: Any) -> Any:
        if not sep:
            give_up("`split` is given an empty separator")
        parts, start = [], size(0)
        while (end := self._find(sep, start)) >= 0:
            parts.append(_part(self, start, end - start))
            start = size(end + len(sep))
        return [*parts, _part(self, start, self.length - start)]

    def startswith(self: Any, prefix: Any) -> Any:
        return self._has_at(0, prefix)

    def endswith(self: Any, suffix: Any) -> Any:
        return self._has_at(self.length - len(suffix), suffix)

    def join(self: Any, parts: Any) -> Any:
        joined: Any = []
        for at, part in enumerate(list(parts)):
            joined.extend(codes(self if at else ""))
            joined.extend(codes(part))
        return as_kind(str, joined)

    def upper(self: Any) -> Any:
        return _from_codes(code - 32 * (97 <= code <= 122) for code in _ascii(self))

    def lower(self: Any) -> Any:
        return _from_codes(code + 32 * (65 <= code <= 90) for code in _ascii(self))

    def isupper(self: Any) -> Any:
        return self == self.upper() != self.lower()

    def islower(self: Any) -> Any:
        return self == self.lower() != self.upper()

    def isalpha(self: Any) -> Any:
        return self.length > 0 and all(97 <= code <= 122 for code in codes(self.lower()))

    def isdigit(self: Any) -> Any:
        return self.length > 0 and all(48 <= code <= 57 for code in _ascii(self))


@outlined
def _digits(number: Any, base: Any, prefix: Any) -> Any:
    left, backwards = abs(number), []
    while left or not backwards:
        backwards.append(48 + left % base)
        left //= base
    return "-" * (number < 0) + prefix + _from_codes(reversed(backwards))


@models(str)
def to_text(value: Any = "") -> Any:
    if isinstance(value, str):
        return value
    if value is None:
        return "None"
    if not is_plain_number(value) or class_of(value) is float:
        refuse("only strings and whole numbers become text in compiled rules")
    if class_of(value) is bool:
        return "True" if value else "False"
    return _digits(int(value), 10, "")


@models(bin)
def _bin(number: Any) -> Any:
    return _digits(index_of(number), 2, "0b")


@models(int)
def _int(value: Any = 0) -> Any:
    if is_number(value):
        return cast(value, int)
    if value is None:
        raise TypeError
    digits, number = value[1:] if to_text(value).startswith("-") else value, 0
    if not digits.isdigit():
        give_up("this string is not just digits")
    for code in codes(digits):
        number = 10 * number + code - 48
    return number if len(digits) == len(value) else -number


@models(ord)
def _ord(letter: Any) -> Any:
    (code,) = codes(letter)
    return code


@models(chr)
def _chr(code: Any) -> Any:
    if not 0 <= index_of(code) < 0x110000:
        raise ValueError
    return _from_codes([int(code)])
