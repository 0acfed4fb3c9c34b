"""Sparring's own format, for any game: JSON Lines, with a header and then a line a game.

    {"format": "sparring-games", "version": 1, "game": {"name": "othello", …}}
    {"players": ["a", "b"], "result": null, "moves": ["f5", "d6"]}

Moves and rolls are in the game's notation, passes included. `result` is there for other readers;
here the rules decide it.
"""

import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.models.file import check_format, check_rules
from sparring.records.filters import LAST_YEAR
from sparring.records.records import ENDINGS, NO_ROLL, Records, Rejection
from sparring.records.single_game import (
    Heading,
    Reading,
    RecordedGame,
    Turn,
    Walker,
    gather_batches,
    named_games,
    plain_name,
)
from sparring.records.text import numbered_lines
from sparring.records.titles import looks_like_data

SUFFIXES = WRITES = (".jsonl",)
MARK = re.compile(r'\{\s{0,8}"\w{1,20}"\s{0,8}:')
FORMAT_VERSION = 1
_MOST_POINTS = 1e30
_as_json = json.JSONEncoder(ensure_ascii=False).encode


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
        rolls = [game.parse_roll(roll[:40]) for roll in _texts(entry, "rolls", [""] * len(moves))]
    heading = Heading((first, second), str(entry.get("tournament", "")), year)
    recorded = RecordedGame(start, ending=entry.get("ending", ""))
    if recorded.ending not in ENDINGS:
        raise InputError(f'"ending" must be one of {", ".join(ENDINGS[1:])}')
    if (awarded := entry.get("awarded")) is not None:
        if type(awarded) not in (int, float) or not abs(awarded) < _MOST_POINTS:
            raise InputError('"awarded" must be a number of points')
        recorded.awarded = awarded
    doubles, plies = entry.get("doubles", []), range(len(moves) + 1)
    if not isinstance(doubles, list) or not all(
        type(n) in (int, float) and n in plies for n in doubles
    ):
        raise InputError('"doubles" must list how many plies came before each')
    recorded.doubles = tuple(sorted(map(int, doubles)))
    if (pending := entry.get("pending_roll")) is not None:
        recorded.pending_roll = game.parse_roll(str(pending)[:40])
    return heading, recorded, list(zip(rolls, moves, strict=True))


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


def _readings(game: Game, blocks: Iterable[str], source: str) -> Iterator[Reading]:
    walker, has_header, number = Walker(game), False, 0
    for place, line in numbered_lines(blocks):
        if not line.strip() or line.lstrip()[0] == "#":
            continue
        entry, recorded = _entry(line), None
        if entry is None and not (has_header or "{" in line):
            if looks_like_data(line):
                yield Rejection(source, f"line {place} looks like a game, but is not JSON")
            continue
        try:
            if not has_header or "format" in (entry or ()):
                _check_header(game, entry or {})
                has_header = True
                continue
        except InputError as error:
            rest = f" (line {place}; nothing after it is read)" * has_header
            yield Rejection(source, plain_name(str(error)) + rest, games=0)
            return
        number += 1
        try:
            if entry is None:
                raise InputError("its line is cut off, or is not a JSON object")
            heading, recorded, turns = _read_game(game, entry)
            walker.follow(recorded, turns)
        except InputError as error:
            yield Rejection(source, str(error), number, recorded.next_move if recorded else None)
        else:
            yield heading, recorded


def parse(game: Game, blocks: Iterable[str], source: str) -> Iterator[Records]:
    return gather_batches(game, _readings(game, blocks, source))


def write(game: Game, batches: Iterable[Records]) -> Iterator[str]:
    header = {"format": "sparring-games", "version": FORMAT_VERSION, "game": game.identity}
    yield _as_json(header) + "\n"
    usual_start = game.rules.start.tobytes()
    for heading, recorded, moves in itertools.chain.from_iterable(map(named_games, batches)):
        entry: dict[str, Any] = {"players": heading.players}
        entry |= {key: value for key in ("tournament", "year") if (value := getattr(heading, key))}
        entry["result"] = None if math.isnan(recorded.result) else recorded.result + 0
        if recorded.start.tobytes() != usual_start:
            entry |= {
                "start": game.format_position(recorded.start),
                "seat": int(recorded.start[-1]),
            }
        if recorded.ending:
            entry["ending"] = recorded.ending
        if not math.isnan(recorded.awarded):
            entry["awarded"] = recorded.awarded
        if recorded.doubles:
            entry["doubles"] = recorded.doubles
        if recorded.pending_roll != NO_ROLL:
            entry["pending_roll"] = game.format_roll(recorded.pending_roll)
        if game.rules.max_rolls > 1:
            entry["rolls"] = [game.format_roll(roll) for roll in recorded.rolls]
        yield _as_json(entry | {"moves": moves}) + "\n"
