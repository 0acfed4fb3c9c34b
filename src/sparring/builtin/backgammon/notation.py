"""Backgammon as text: Position IDs, XGIDs, dice and moves."""

import base64
import re
from collections import Counter
from collections.abc import Iterator

from sparring.builtin.backgammon.board import BAR, MOVER, OFF, ROLLS, WAITING, make_position
from sparring.errors import InputError
from sparring.kernel.types import Position, Positions

_BASE64 = "[A-Za-z0-9+/]"
_POSITION = rf"(?P<position>{_BASE64}{{14}})(?:==)?"
_MATCH = rf"(?P<match>{_BASE64}{{12}})"
_LABEL = r"(?i:(?:gnu backgammon\s++)?(?:position|gnubg)\s*+id\s*+:?\s*+)"
_MATCH_LABEL = r"(?i:match\s*+id\s*+:?\s*+)"
# A Match ID holds the dice. Its cube and score play no part.
_GNUBG_IDS = (
    re.compile(rf"{_LABEL}?{_POSITION}(?:(?:[\s,;]*+{_MATCH_LABEL}|\s*+:\s*+|\s++){_MATCH})?"),
    re.compile(rf"(?:{_LABEL}|{_MATCH_LABEL})?{_MATCH}(?:[\s,;]*+{_LABEL}|:){_POSITION}"),
)
_XGID = re.compile(
    r"(?i:xgid\s*+[=:]\s*+)?(?P<board>[-A-Za-z]{26})"
    r"(?::\d+:-?[01]:(?P<turn>-?1)(?::(?P<dice>\w{0,8})(?::\d+)*)?)?"
)
# Both programs copy a position with a diagram below its ID, and perhaps an analysis.
_DIAGRAM = re.compile(r"\+-?1[23]-1[14]-1[05]-|\+24-23-22-|\+-1--2--3-")
_ANOTHER_ID = re.compile(rf"(?i:xgid\s*+[=:]|position\s*+id)|^\s?{_BASE64}{{14}}(?::|$)", re.M)
_DICE_BIT = 15
_ROLL = re.compile(r"([1-6])[-,/ ]*([1-6])")
_ID_BYTES = 10

Step = tuple[int, int, bool]
"""A checker's start, its end, and whether it hits there."""


def _find_id(text: str) -> re.Match[str] | None:
    """The one ID that `text` is, or that it begins with above a diagram."""
    text = text.strip()
    for pattern in (_XGID, *_GNUBG_IDS[::-1]):
        if found := pattern.fullmatch(text):
            return found
        if (found := pattern.match(text)) and re.match(r"[ \t]*+[\r\n]", text[found.end() :]):
            below = text[found.end() :]
            if _DIAGRAM.search(below) and not _ANOTHER_ID.search(below):
                return found
    return None


def parse_position(text: str) -> Position:
    """The position in a GNU Backgammon Position ID or an XGID."""
    if (found := _find_id(text)) and found.re is _XGID:
        return _from_xgid(found["board"], upper_case_moves=found["turn"] != "-1")
    if found:
        return _from_position_id(found["position"])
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


def roll_within(text: str) -> int | None:
    """The roll in an XGID or a Match ID, unless the dice are yet to be thrown."""
    if not (found := _find_id(text)):
        return None
    if found.re is _XGID:
        dice = found["dice"] or ""  # a letter stands for a cube action
    else:
        # Three bits a die (GNU Backgammon's manual, "A technical description of the Match ID").
        key = int.from_bytes(base64.b64decode(found["match"] or ""), "little") >> _DICE_BIT
        dice = f"{key & 7}{key >> 3 & 7}"
    return parse_roll(dice) if dice.isdecimal() and int(dice) else None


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
