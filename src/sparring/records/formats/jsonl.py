"""Sparring's own format, for any game: JSON Lines, with a header and then a line a game.

    {"format": "sparring-games", "version": 1, "game": {"name": "othello", …}}
    {"players": ["a", "b"], "result": null, "moves": ["f5", "d6"]}

Moves and rolls are in the game's notation, passes included. `result` is there for other readers;
here the rules decide it.
"""

import json
import math
import re
from pathlib import Path
from typing import Any

from sparring.errors import InputError, check_count
from sparring.games.interface.game import Game
from sparring.models.file import check_format, check_rules
from sparring.records.filters import LAST_YEAR
from sparring.records.records import Records, Rejection
from sparring.records.single_game import (
    Heading,
    RecordedGame,
    Turn,
    Walker,
    each_game,
    gather,
    plain_name,
)

GAMES = ()
SUFFIXES = WRITES = (".jsonl",)
MARK = re.compile(r'\{\s{0,8}"\w{1,20}"\s{0,8}:')
FORMAT_VERSION = 1


def _texts(entry: dict[str, Any], key: str, default: list[str] | None = None) -> list[str]:
    texts = entry.get(key, default)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError(f'"{key}" must be a list of strings')
    if default is not None and len(texts) != len(default):
        raise InputError(f'"{key}" must have {len(default):,} entries, not {len(texts):,}')
    return texts


def _read_game(game: Game, entry: dict[str, Any]) -> tuple[Heading, RecordedGame, list[Turn]]:
    first, second = _texts(entry, "players", ["", ""])
    year = check_count('"year"', entry.get("year", 0), least=0, most=LAST_YEAR)
    start, moves = game.start(), _texts(entry, "moves")
    if "start" in entry:
        start = game.parse_position(str(entry["start"]))
        start[-1] = check_count('"seat"', entry.get("seat", int(start[-1])), least=0, most=1)
        game.check_position(start)
    rolls = [0] * len(moves)
    if game.rules.max_rolls > 1:
        rolls = [game.parse_roll(roll) for roll in _texts(entry, "rolls", [""] * len(moves))]
    heading = Heading((first, second), str(entry.get("tournament", "")), year)
    return heading, RecordedGame(start), list(zip(rolls, moves, strict=True))


def _entry(line: str) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None


def _check_header(game: Game, header: dict[str, Any]) -> None:
    check_format(header, Path("it"), "games", FORMAT_VERSION)
    try:
        check_rules(header["game"], game, "it")
    except (AttributeError, LookupError, TypeError):
        raise InputError("its header does not say which game it holds") from None


def parse(game: Game, text: str, source: str) -> Records:
    walker, has_header = Walker(game), False
    kept: list[tuple[Heading, RecordedGame]] = []
    rejections: list[Rejection] = []
    for line in filter(str.strip, text.split("\n")):
        entry, number, recorded = _entry(line), len(kept) + len(rejections) + 1, None
        if entry is None and (line.lstrip()[0] == "#" or not (has_header or "{" in line)):
            continue
        try:
            if not has_header or "format" in (entry or ()):
                _check_header(game, entry or {})
                has_header = True
                continue
        except InputError as error:
            rejections.append(Rejection(source, plain_name(str(error)), games=0))
            break
        try:
            if entry is None:
                raise InputError("its line is cut off, or is not a JSON object")
            heading, recorded, turns = _read_game(game, entry)
            walker.follow(recorded, turns)
            kept.append((heading, recorded))
        except InputError as error:
            move = recorded.next_move if recorded else None
            rejections.append(Rejection(source, str(error), number, move))
    return gather(game, kept, rejections)


def write(records: Records) -> str:
    game, walker = records.game, Walker(records.game)
    entries: list[dict[str, Any]] = [
        {"format": "sparring-games", "version": FORMAT_VERSION, "game": game.identity}
    ]
    for heading, recorded in each_game(records):
        entry: dict[str, Any] = {"players": heading.players}
        entry |= {key: value for key in ("tournament", "year") if (value := getattr(heading, key))}
        entry["result"] = None if math.isnan(recorded.result) else recorded.result + 0
        if (recorded.start != game.rules.start).any():
            entry |= {
                "start": game.format_position(recorded.start),
                "seat": int(recorded.start[-1]),
            }
        if game.rules.max_rolls > 1:
            entry["rolls"] = [game.format_roll(roll) for roll in recorded.rolls]
        entries.append(entry | {"moves": [move for _, move in walker.turns(recorded)]})
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
