"""A position in as few words as its cells allow. Unlike a hash, such a key is never shared."""

import numpy as np

from sparring.kernel.compile import inline
from sparring.kernel.random import draw
from sparring.kernel.structs import Struct
from sparring.kernel.types import Ints, Position
from sparring.kernel.vectors import set_word, word_at

_EACH_BYTE = 0x0101010101010101
_TOP_BITS = np.uint64(0x80 * _EACH_BYTE)


class Packing(Struct):
    """The low bits of each byte tell its value, so several words of a position can overlap."""

    bits: int
    overlap: int
    """The number of words of the position that share one word of the key."""
    words: int
    mask: int
    bias: int
    """The negative of the lowest value, repeated in each byte."""


def new_packing(width: int, low: int, high: int) -> Packing:
    """For positions of `width` bytes, which hold `low` to `high`."""
    bits = next(n for n in (1, 2, 4, 8) if max(high, 1) - low < 1 << n)
    mask, bias = (-1, 0) if bits == 8 else (((1 << bits) - 1) * _EACH_BYTE, -low * _EACH_BYTE)
    return Packing(bits=bits, overlap=8 // bits, words=-(-width * bits // 64), mask=mask, bias=bias)


@inline
def pack(packing: Packing, position: Position, key: Ints) -> None:
    word, shift, packed = 0, 0, np.uint64(0)
    for index in range(len(position) >> 3):
        packed |= (word_at(position, index) & np.uint64(packing.mask)) << np.uint64(shift)
        key[word], shift = np.int64(packed), shift + packing.bits
        if shift == 8:
            word, shift, packed = word + 1, 0, np.uint64(0)


@inline
def unpack(packing: Packing, key: Ints, position: Position) -> None:
    mask, bias = np.uint64(packing.mask), np.uint64(packing.bias)
    for index in range(len(position) >> 3):
        shift = np.uint64(index % packing.overlap * packing.bits)
        cells = np.uint64(key[index // packing.overlap]) >> shift & mask
        if bias:
            # The top bits keep one byte's subtraction from borrowing of the next.
            cells = (((cells + bias) & mask | _TOP_BITS) - bias) ^ _TOP_BITS
        set_word(position, index, cells)


@inline
def place_of(key: Ints, salt: int, places: int) -> int:
    """Where to look for `key` first, among fewer than 2³¹ places."""
    for word in range(len(key)):
        salt = draw(salt ^ key[word], word)
    return (salt >> 31) * places >> 32


@inline
def starts_with(row: Ints, key: Ints) -> bool:
    difference = 0
    for word in range(len(key)):
        difference |= row[word] ^ key[word]
    return difference == 0
