"""Backgammon as text: Position IDs, XGIDs, dice and moves."""

import base64
import re
from collections import Counter
from collections.abc import Iterator

from sparring.errors import InputError
from sparring.games.backgammon.board import BAR, MOVER, OFF, ROLLS, WAITING, make_position
from sparring.kernel.types import Position, Positions

# GNU Backgammon shows a Match ID after a colon. It holds the cube and score, which play no part.
_POSITION_ID = re.compile(
    r"(?i:position\s*id\s*:?\s*)?([A-Za-z0-9+/]{14})(?:==)?(?::[A-Za-z0-9+/]{12})?"
)
_XGID = re.compile(
    r"(?i:xgid\s*=\s*)?(?P<board>[-A-Za-z]{26})"
    r"(?::\d+:-?[01]:(?P<turn>-?1)(?::(?P<dice>\w*)(?::\d+)*)?)?"
)
_ROLL = re.compile(r"([1-6])[-,/ ]*([1-6])")
_ID_BYTES = 10

Step = tuple[int, int, bool]
"""A checker's start, its end, and whether it hits there."""


def parse_position(text: str) -> Position:
    """The position in a GNU Backgammon Position ID or an XGID."""
    if match := _POSITION_ID.fullmatch(text.strip()):
        return _from_position_id(match[1])
    if match := _XGID.fullmatch(text.strip()):
        return _from_xgid(match["board"], upper_case_moves=match["turn"] != "-1")
    raise InputError(
        f"{text[:80]!r} is neither a Position ID (14 characters, as in 4HPwATDgc/ABMA) "
        "nor an XGID (as in XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10)"
    )


def _from_position_id(identifier: str) -> Position:
    # From the lowest bit: a 1 for each checker and a 0 to close each point, the waiting side first.
    key = int.from_bytes(base64.b64decode(identifier + "=="), "little")
    counts = [len(run) for run in f"{key:0{8 * _ID_BYTES}b}"[::-1].split("0")]
    if len(counts) <= 2 * BAR or any(counts[2 * BAR :]):
        raise InputError(f"impossible position: {identifier} holds too many checkers or points")
    return make_position(mover=counts[BAR : 2 * BAR], waiting=counts[:BAR])


def format_position(position: Position) -> str:
    """The Position ID."""
    counts = position.tolist()
    points = counts[WAITING + 1 : WAITING + BAR + 1] + counts[MOVER + 1 : MOVER + BAR + 1]
    key = int("".join("1" * count + "0" for count in points)[::-1], 2)
    return base64.b64encode(key.to_bytes(_ID_BYTES, "little")).decode().rstrip("=")


def _from_xgid(board: str, *, upper_case_moves: bool) -> Position:
    # Character p is the upper-case side's point p: its bar comes last, and the other side's first.
    if board[0].isupper() or board[BAR].islower():
        raise InputError("impossible position: the XGID has a checker on the other side's bar")
    upper = [ord(letter) - ord("A") + 1 if letter.isupper() else 0 for letter in board[1:]]
    lower = [ord(letter) - ord("a") + 1 if letter.islower() else 0 for letter in board[-2::-1]]
    return make_position(upper, lower) if upper_case_moves else make_position(lower, upper, seat=1)


def roll_in_xgid(text: str) -> int | None:
    """The roll in an XGID, unless its field holds 00 or a cube action."""
    match = _XGID.fullmatch(text.strip())
    dice = match["dice"] if match else None
    return parse_roll(dice) if dice and dice.isdecimal() and int(dice) else None


def parse_roll(text: str) -> int:
    if not (match := _ROLL.fullmatch(text.strip())):
        raise InputError(f"impossible roll {text[:20]!r}: give two dice from 1 to 6, as in 62")
    low, high = sorted(map(int, match.groups()))
    return ROLLS.index((high, low))


def format_roll(roll: int) -> str:
    return "{}{}".format(*ROLLS[roll])


def find_steps(position: Position, roll: int, child: Position) -> list[Step]:
    """The steps, one a die and in a playable order, of the legal move that leads to `child`."""
    high, low = ROLLS[roll]
    gained = (child[WAITING : WAITING + BAR + 1] - position[MOVER : MOVER + BAR + 1]).tolist()
    hit = {
        point
        for point in range(1, BAR)
        if position[WAITING + BAR - point] > child[MOVER + BAR - point]
    }
    blocked = {point for point in range(1, BAR) if child[MOVER + BAR - point]}

    def plays(dice: list[int], gained: list[int]) -> Iterator[list[tuple[int, int]]]:
        if not any(gained):
            yield []
            return
        # The rearmost point that lost a checker must be a source, and can be played first.
        source = max(point for point, change in enumerate(gained) if change)
        for die in dict.fromkeys(dice):
            target = max(source - die, OFF)
            if gained[source] < 0 and target not in blocked:
                left, dice_left = gained.copy(), dice.copy()
                left[source] += 1
                left[target] -= 1
                dice_left.remove(die)
                yield from ([(source, target), *rest] for rest in plays(dice_left, left))

    dice = [high] * 4 if high == low else [high, low]
    pairs = next(play for play in plays(dice, gained) if hit <= {end for _, end in play})
    ends = [end for _, end in pairs]
    return [
        (start, end, end in hit and end not in ends[:index])
        for index, (start, end) in enumerate(pairs)
    ]


def _point_name(point: int) -> str:
    return {BAR: "bar", OFF: "off"}.get(point, str(point))


def format_steps(steps: list[Step]) -> str:
    """Steps as players write them: `24/13`, `bar/22* 13/11(2)`, `4/2*/off`."""
    paths: list[list[int]] = []
    for start, end, _ in steps:
        if path := next((path for path in paths if path[-1] == start), None):
            path.append(end)
        else:
            paths.append([start, end])
    hit = {end for _, end, hits in steps if hits}
    # A point on the way is named only for a hit that no checker ending there accounts for.
    unexplained, routes = hit - {path[-1] for path in paths}, Counter[tuple[int, ...]]()
    for start, *middle, end in paths:
        routes[start, *(point for point in middle if point in unexplained), end] += 1
        unexplained -= set(middle)
    words = []
    for start, *stops in sorted(routes, reverse=True):
        names = [_point_name(stop) + "*" * (stop in hit) for stop in stops]
        hit -= set(stops)
        times = routes[start, *stops]
        words.append("/".join([_point_name(start), *names]) + (f"({times})" if times > 1 else ""))
    return " ".join(words)


def name_moves(position: Position, roll: int, children: Positions) -> list[str]:
    return [format_steps(find_steps(position, roll, child)) for child in children]
