"""Games and positions into the page as pasted text, and out of it as a file."""

import math
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from sparring.errors import check_count
from sparring.games.game import Game
from sparring.records.pasted import parse_pasted
from sparring.records.records import NO_ROLL, Records
from sparring.records.single_game import game_positions, record_game
from sparring.records.text import format_records, text_formats
from sparring.web.turns import NO_MOVES, Course, Json, Moment, Turns
from sparring.wording import counted

MAX_PLIES = 2000
MAX_LISTED_GAMES = 500
_MOST_NOTES = 3


class Ending(BaseModel):
    """How a pasted game that stops early ended. The page sends it back to be saved."""

    reason: Literal["dropped cube", "resignation", "stopped"]
    points: float | None = Field(gt=-1e30, lt=1e30)
    doubles: list[int] = Field([], max_length=MAX_PLIES)


class Played(Course):
    names: list[str] = Field(min_length=2, max_length=2)
    format: str
    pending: int | None = None
    """The roll that waits to be played at the end."""
    ending: Ending | None = None


def file_formats(game: Game) -> dict[str, str]:
    """The suffix of each format that a game can be downloaded in."""
    return {name: module.SUFFIXES[0] for name, module in text_formats(game).items()}


def _notes(records: Records) -> list[str]:
    """Notes for the user on what was left out of a pasted text, and its warnings."""
    notes = [f"Left out: {rejection}" for rejection in records.rejections[:_MOST_NOTES]]
    if more := len(records.rejections[_MOST_NOTES:]):
        notes.append(f"Left out: {counted(more, 'more faulty game')}")
    if len(records) > MAX_LISTED_GAMES:
        notes.append(f"The menu lists the first {MAX_LISTED_GAMES} of {len(records):,} games")
    return [*notes, *records.warnings[:_MOST_NOTES]]


def read_pasted(turns: Turns, text: str, index: int, number: int) -> Json:
    """Game `index` of those in `text`, or its position. `number` seeds any further dice."""
    records = parse_pasted(turns.game, text)
    check_count("the game", index, least=0, most=len(records) - 1)
    length = check_count("a game's plies", records.lengths[index], least=0, most=MAX_PLIES)
    plies = slice(first := int(records.lengths[:index].sum()), first + length)
    pending, reason = int(records.pending_rolls[index]), records.endings[index]
    rolls = [*records.rolls[plies].tolist(), None if pending == NO_ROLL else pending]
    positions, line = game_positions(records, index), list[Json]()
    for ply, (position, roll) in enumerate(zip(positions, rolls, strict=True)):
        moment = Moment(position=position.tobytes().hex(), roll=roll, game=number, ply=ply)
        line.append(turns.describe(moment, positions[:ply]))
    ending = None
    if reason and line[-1]["points"] is None:
        awarded = float(records.awarded[index])
        ending = {"reason": reason, "points": None if math.isnan(awarded) else awarded}
        ending["doubles"] = records.doubles[index]
        if pending == NO_ROLL:
            line[-1] |= NO_MOVES
        ending["dice"] = line[-1]["dice"]
    first_games = records.numbers[:MAX_LISTED_GAMES].tolist(), records.players.tolist()
    listed = zip(*first_games, strict=False)
    return {
        "turns": line,
        "choices": np.maximum(records.choices[plies], 0).tolist(),
        "ending": ending,
        "games": [{"number": number, "names": names} for number, names in listed],
        "names": records.players[index].tolist(),
        "notes": _notes(records),
    }


def write_game(turns: Turns, played: Played) -> str:
    rolls, (first, second), ending = [roll for roll, _ in played.plies], played.names, played.ending
    recorded = record_game(
        turns.game, turns.line(played), rolls, players=(first, second), pending_roll=played.pending
    )
    if ending and not recorded.finished[0]:
        recorded.endings[0], recorded.doubles[0] = ending.reason, tuple(ending.doubles)
        recorded.awarded[0] = math.nan if ending.points is None else ending.points
    return format_records(recorded, played.format)
