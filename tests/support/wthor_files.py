"""Writes WTHOR files from the federation's layout, with none of the reader's code."""

import struct

# Black's disc difference is in each name.
WIPEOUT_64 = "d3c3b3d2e1d6d7e3f4"
DRAW_WITH_A_PASS = (
    "d3c5f6f5f4c3c4d2e2b4d1f3b5e3f2f1a4d6e6e7f7b6e8c6b3a5d7a3e1a6"
    "g1a2c2c7b8d8c8g8g6h6g5h5g4h4h3g7h8f8h7a8a7b7a1b2g3g2h2h1c1b1"
)
UNFINISHED = "f5d6c3d3c4"


def header(games=0, *, names=0, year=1990, board=8, puzzles=0, empties=24):
    return struct.pack("<4BIHH4B", 20, 24, 1, 1, games, names, year, board, puzzles, empties, 0)


def game_bytes(transcript, *, tournament=0, black=0, white=1, score=32, theoretical=32):
    squares = zip(transcript[::2], transcript[1::2], strict=True)
    moves = bytes(10 * int(row) + ord(column) - ord("a") + 1 for column, row in squares)
    return struct.pack("<3H2B60s", tournament, black, white, score, theoretical, moves)


def games_file(*games, **fields):
    """Each game is a transcript, or the bytes of one."""
    packed = [game_bytes(game) if isinstance(game, str) else game for game in games]
    return header(len(games), **fields) + b"".join(packed)


def names_file(names, size):
    packed = (name.encode("latin-1").ljust(size, b"\0") for name in names)
    return header(names=len(names), year=0) + b"".join(packed)
