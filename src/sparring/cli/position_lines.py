"""Positions on standard input: one a line, or one game or position that is spread over lines."""

import sys
from collections.abc import Callable

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.io.decoding import decode, explained
from sparring.records.pasted import is_only_tags, may_span_lines, pasted_position

MAX_BYTES = 10_000_000
"""The limit for one line, or for one game or position that is spread over lines."""


def _read(read: Callable[[int], bytes]) -> str:
    if len(data := read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"a game or position on standard input has at most {MAX_BYTES:,} bytes")
    return decode(data)


def _is_the_rest_of(game: Game, first: str, whole: str) -> bool:
    """Whether `whole` adds nothing to the position in its `first` line, as a diagram does."""
    try:
        return np.array_equal(game.parse_position(whole), pasted_position(game, first)[0])
    except InputError:
        return False


def answer_lines(game: Game, answer: Callable[[str], None]) -> None:
    """Answer each line before reading the next, so that a program can ask one thing at a time.

    If the first or second line cannot be read and looks like part of a longer text, the whole input
    is read as one game or position.
    """
    first, answered, number = "", 0, 0
    while line := _read(sys.stdin.buffer.readline):
        number += 1
        if not line.strip():
            continue
        if not answered and is_only_tags(game, line):
            answer("\n" * (number - 1) + line + _read(sys.stdin.buffer.read))
            return
        try:
            if is_only_tags(game, line):
                raise InputError("a game with tags must be the whole input")
            answer(line)
        except InputError as error:
            if answered < 2 and may_span_lines(game, line):
                rest = _read(sys.stdin.buffer.read)
                if answered and _is_the_rest_of(game, first, first + line + rest):
                    return
                if not answered and rest.strip():
                    answer("\n" * (number - 1) + line + rest)
                    return
            raise InputError(f"line {number}: {explained(error, line)}") from None
        first, answered = line, answered + 1
