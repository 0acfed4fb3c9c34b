"""WTHOR, the database format of the Fédération Française d'Othello.

A game file is a header and 68 bytes a game. Players and tournaments are numbers, whose names are in
`WTHOR.JOU` and `WTHOR.TRN` in the same folder. Some collections call those `WTH.JOU` and `WTH.TRN`.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.builtin.othello.formats._squares import NO_MOVE, SQUARES, follow_squares
from sparring.builtin.othello.notation import square_name
from sparring.errors import InputError
from sparring.games.game import Game
from sparring.records.records import STOPPED, Records, Rejection
from sparring.wording import counted

SUFFIXES = (".wtb",)
COMPANIONS = (".jou", ".trn")

MAX_GAMES = 10_000_000
MOVES = 60
PLAYERS, TOURNAMENTS = "WTHOR.JOU", "WTHOR.TRN"
NAME_BYTES = {PLAYERS: 20, TOURNAMENTS: 26}
HEADER = np.dtype(
    [
        ("date", "u1", 4),
        ("games", "<u4"),
        ("names", "<u2"),
        ("year", "<u2"),
        ("board_size", "u1"),
        ("puzzles", "u1"),
        ("solved_empties", "u1"),
        ("reserved", "u1"),
    ]
)
GAME = np.dtype(
    [
        ("tournament", "<u2"),
        ("players", "<u2", 2),
        ("score", "u1"),
        ("theoretical", "u1"),
        ("moves", "u1", MOVES),
    ]
)
_USUAL_EMPTIES = 22

# A move is 10 × row + column, both from 1, and 0 pads the game.
_SQUARE_OF = np.full(256, SQUARES, np.uint8)
_SQUARE_OF[[10 * (square // 8) + square % 8 + 11 for square in range(SQUARES)]] = range(SQUARES)
_SQUARE_OF[0] = NO_MOVE


def _names(folder: Path, file_name: str, numbers: NDArray[Any]) -> NDArray[np.object_]:
    """The name for each of `numbers`; empty where the folder's list is missing or too short."""
    files = {path.name.upper(): path for path in sorted(folder.iterdir(), reverse=True)}
    spellings = file_name, file_name.replace("WTHOR", "WTH")
    paths = [files[name] for name in spellings if name in files]
    size, data = NAME_BYTES[file_name], b""
    if paths:
        with paths[0].open("rb") as file:
            data = file.read(HEADER.itemsize + size * 2**16)[HEADER.itemsize :]
    used, places = np.unique(numbers, return_inverse=True)
    texts = (data[size * number : size * (number + 1)].split(b"\0")[0] for number in used.tolist())
    names = ["".join(filter(str.isprintable, text.decode("latin-1"))).strip() for text in texts]
    return np.array(names, object)[places].reshape(numbers.shape)


def _wrong_layout(header: Any) -> str | None:
    size = header["board_size"]
    if size == 10:
        return "it holds 10×10 games, and only 8×8 can be read"
    if header["puzzles"] == 1:
        return "it holds puzzles, not games"
    if size not in (0, 8) or header["puzzles"] or header["solved_empties"] > MOVES:
        return "its header is not that of a WTHOR game file"
    return None


def _wrong_length(path: Path, claimed: int, whole: int, spare: int) -> list[Rejection]:
    """`whole` games were read, and `spare` bytes follow them."""
    if whole < claimed:
        reason = f"the file is truncated: it holds {whole:,} of its {counted(claimed, 'game')}"
        move = max(0, spare - (GAME.itemsize - MOVES)) + 1
        return [Rejection(str(path), reason, whole + 1, move, games=claimed - whole)]
    if spare:
        reason = (
            f"it has {counted(spare, 'byte')} after the {counted(claimed, 'game')} in its header"
        )
        return [Rejection(str(path), reason, whole + 1, games=spare // GAME.itemsize)]
    return []


def _illegal(code: int) -> str:
    square = int(_SQUARE_OF[code])
    if square < SQUARES:
        return f"{square_name(square)} is not a legal move"
    return f"{code} is not a square" if code else "a move is missing, though more follow"


def _theoretical(games: NDArray[Any], solved_after: int, finished: NDArray[np.bool_]) -> Any:
    """Black's disc difference with perfect play, or NaN where the file cannot know it."""
    discs = games["theoretical"].astype(np.float32)
    reached = finished | (np.count_nonzero(games["moves"], axis=1) >= solved_after)
    # A program that solves nothing leaves every score at 0.
    return np.where(reached & (discs <= SQUARES) & discs.any(), 2 * discs - SQUARES, np.nan)


def read(game: Game, path: Path) -> Records:
    with path.open("rb") as file:
        head = file.read(HEADER.itemsize)
        if len(head) < HEADER.itemsize:
            reason = f"the file is truncated: it has {counted(len(head), 'byte')} of a WTHOR header"
            return Records.of(game, rejections=[Rejection(str(path), reason)])
        header = np.frombuffer(head, HEADER)[0]
        claimed = int(header["games"])
        if claimed > MAX_GAMES:
            raise InputError(
                f"{path}: its header claims {claimed:,} games, over the limit of {MAX_GAMES:,}: "
                "it is damaged, or not a WTHOR file"
            )
        if layout := _wrong_layout(header):
            return Records.of(game, rejections=[Rejection(str(path), layout, games=claimed or 1)])
        size = path.stat().st_size - HEADER.itemsize
        games = np.fromfile(file, GAME, min(claimed, size // GAME.itemsize))
    followed = follow_squares(game, np.ascontiguousarray(_SQUARE_OF[games["moves"]]))
    rejections = [
        Rejection(str(path), _illegal(games["moves"][index, move - 1]), index + 1, move)
        for index, move in enumerate(followed.faults.tolist())
        if move
    ]
    solved_after = MOVES - (int(header["solved_empties"]) or _USUAL_EMPTIES)
    stated = np.where(games["score"] <= SQUARES, 2.0 * games["score"] - SQUARES, np.nan)
    is_stopped = np.isnan(followed.results) & ~np.isnan(stated)
    return Records.of(
        game,
        lengths=followed.lengths,
        choices=followed.choices,
        results=followed.results,
        theoretical=_theoretical(games, solved_after, ~np.isnan(followed.results)),
        solved_after=solved_after,
        years=header["year"],
        players=_names(path.parent, PLAYERS, games["players"]),
        tournaments=_names(path.parent, TOURNAMENTS, games["tournament"]),
        endings=np.array(["", STOPPED], object)[is_stopped.astype(int)],
        awarded=np.where(is_stopped, stated, np.nan),
        rejections=rejections + _wrong_length(path, claimed, len(games), size - games.nbytes),
    ).where(followed.faults == 0)
