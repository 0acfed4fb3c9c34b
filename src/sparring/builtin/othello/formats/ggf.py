"""Othello games in the Generic Game Format of the GGS server and NBoard.

A game is `(;GM[Othello]…BO[8 board side]B[f5/evaluation/time]W[d6]…;)`, where `*` is Black.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from sparring.builtin.othello.formats._text import Written, check_batches, final_margin, named_games
from sparring.games.game import PASS, Game
from sparring.records.records import RESIGNED, STOPPED, Records
from sparring.records.sgf import NUMBERED_ROOT
from sparring.records.single_game import Heading, RecordedGame
from sparring.records.titles import looks_like_data, year_in

SUFFIXES = WRITES = (".ggf",)
MARK = re.compile(rf"\(\s{{0,8}};(?=\s{{0,8}}[A-Za-z]{{1,8}}\s?\[)(?!{NUMBERED_ROOT})")

_PART = re.compile(r"(\(\s{0,8};)|(;\s{0,8}\))|([A-Za-z]{1,8})\s{0,8}\[([^\]]*)\]?|\Z")
_STRAY = ""
"""The property name that is given to text outside any property."""
_SEATS = {"B": 0, "W": 1}
_RESULT = re.compile(r"([-+]?\d{1,2}(?:\.\d{1,9})?)(?::([rts]))?")
"""Black's margin, and whether by resignation, on time or by agreement."""
_Property = tuple[str, str]


def _games(text: str) -> Iterator[tuple[list[_Property], bool]]:
    """Each game's properties, and whether it is closed."""
    properties: list[_Property] = []
    is_open, end = False, 0
    for part in _PART.finditer(text):
        between, end = text[end : part.start()].strip(), part.end()
        if is_open and re.search(r"[a-hA-H][1-8]", between):
            properties.append((_STRAY, between))
        elif between and looks_like_data(between):
            yield [(_STRAY, between)], True
        opens, closes, name, value = part.groups()
        if name:
            properties.append((name.upper(), value.strip()))
            continue
        has_moves = any(name in _SEATS or name == "BO" for name, _ in properties)
        if is_open or has_moves or (closes and properties):
            yield properties, bool(closes)
        properties, is_open = [], bool(opens)


def _other_game(tags: dict[str, str]) -> str | None:
    if tags.get("GM", "othello").lower() not in ("othello", "reversi"):
        return f"it is a game of {tags['GM'][:20]!r}, not of Othello"
    size = re.match(r"\d{1,3}", tags.get("BO", "")) or re.search(r"\d{1,3}", tags.get("TY", ""))
    if size and size[0] != "8":
        return f"its board has size {size[0]}, and only 8×8 can be read"
    if re.fullmatch(r"[skbwr\d]*a[skbwr\d]*", tags.get("TY", "")[:20].lower()):
        return "it is a game of anti-Othello, in which the fewest discs win"
    return None


def _written(game: Game, properties: Sequence[_Property], is_closed: bool) -> Written:
    tags = dict(properties)
    players, date = (tags.get("PB", ""), tags.get("PW", "")), tags.get("DT", "")
    written = Written(Heading(players, year=year_in(date)), fault=_other_game(tags))
    if result := _RESULT.fullmatch(tags.get("RE", "").lower()):
        written.awarded = float(result[1])
        # Programs write a plain 0 for a game that still goes on.
        if result[2] or written.awarded:
            written.ending = RESIGNED if result[2] == "r" else STOPPED
    if "BO" in tags and not written.fault:
        written.set_start(game, tags["BO"].removeprefix("8"))
    for name, value in properties:
        if name == _STRAY and not written.fault:
            written.fault = f"cannot read {value[:12]!r} as a move in GGF, such as B[f5]"
        elif name in _SEATS:
            written.add_move_of(_SEATS[name], "".join(value.partition("/")[0].split()))
    if sum(name in ("GM", "BO") for name, _ in properties) > len(tags.keys() & {"GM", "BO"}):
        written.fault = written.fault or "it runs into the next game, without ;) and (; between"
    if not (is_closed or written.fault):
        written.fault = "the game is cut off before its closing ;)"
    return written


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    games = (_written(game, *found) for found in _games("".join(blocks)))
    return check_batches(game, games, source)


def _format_result(recorded: RecordedGame) -> str:
    margin = final_margin(recorded)
    if math.isnan(margin):
        return "?"
    reason = ":r" if recorded.ending == RESIGNED else ":s" * bool(recorded.ending and not margin)
    return f"{margin + 0:+.3f}{reason}"


def write(game: Game, batches: Iterable[Records]) -> Iterator[str]:
    yield ""
    for heading, recorded, names in named_games(batches):
        marks, side = game.format_position(recorded.start).replace("X", "*").split()
        # Few readers know GGF's escapes, so a name's brackets become round ones.
        black, white = (name.translate(str.maketrans("[]", "()")) for name in heading.players)
        properties = [
            ("GM", "Othello"),
            ("PC", "Sparring"),
            *([("DT", str(heading.year))] if heading.year else []),
            ("PB", black),
            ("PW", white),
            ("RE", _format_result(recorded)),
            ("TI", "0"),
            ("TY", "8"),
            ("BO", " ".join(["8", *re.findall(".{8}", marks), side])),
        ]
        for ply, name in enumerate(names, int(recorded.start[-1])):
            properties.append(("BW"[ply % 2], "PA" if name == PASS else name.upper()))
        yield f"(;{''.join(f'{name}[{value}]' for name, value in properties)};)\n"
