"""Games and positions into the page as pasted text, and out of it as a file."""

import numpy as np

from sparring.errors import InputError, check_count
from sparring.games.interface.game import Game
from sparring.kernel.types import Position
from sparring.records.records import Records
from sparring.records.single_game import game_positions, record_game
from sparring.records.text import format_records, parse_records, text_formats
from sparring.web.turns import Json, Moment, Turns

MAX_PLIES = 2000
MAX_LISTED_GAMES = 500


def file_formats(game: Game) -> dict[str, str]:
    """The suffix of each format that a game can be downloaded in."""
    return {name: module.SUFFIXES[0] for name, module in text_formats(game).items()}


def _parse_position(game: Game, text: str) -> tuple[Position, int | None]:
    """A position, with the roll that is in it or follows it."""
    text, roll = game.split_roll(text)
    return game.parse_position(text), game.parse_roll(roll) if roll else game.roll_within(text)


def _recorded_game(turns: Turns, records: Records, index: int, number: int) -> Json:
    check_count("the game", index, least=0, most=len(records) - 1)
    length = check_count("a game's plies", records.lengths[index], least=0, most=MAX_PLIES)
    plies = slice(first := int(records.lengths[:index].sum()), first + length)
    rolls = [*records.rolls[plies].tolist(), None]
    moments = (
        Moment(position=position.tobytes().hex(), roll=roll, game=number, ply=ply)
        for ply, (position, roll) in enumerate(
            zip(game_positions(records, index), rolls, strict=True)
        )
    )
    return {
        "turns": [turns.describe(moment) for moment in moments],
        "choices": np.maximum(records.choices[plies], 0).tolist(),
        "games": records.players[:MAX_LISTED_GAMES].tolist(),
        "names": records.players[index].tolist(),
        "faults": [str(rejection) for rejection in records.rejections[:3]],
    }


def read_pasted(turns: Turns, text: str, index: int, number: int) -> Json:
    """Game `index` of those in `text`, or else its position. `number` decides further dice."""
    text = text.lstrip("\ufeff").strip()
    if not text:
        raise InputError("paste a position or a game first")
    records = parse_records(turns.game, text)
    if len(records) and records.lengths.any():
        return _recorded_game(turns, records, index, number)
    try:
        position, roll = _parse_position(turns.game, text)
    except InputError:
        if len(records):
            return _recorded_game(turns, records, index, number)
        if records.rejections and (records.rejections[0].move or "\n" in text):
            raise InputError(str(records.rejections[0])) from None
        raise
    turn = turns.describe(Moment(position=position.tobytes().hex(), roll=roll, game=number))
    return {"turns": [turn], "choices": [], "games": [], "names": ["", ""], "faults": []}


def write_game(
    turns: Turns, start: str, plies: list[list[int]], names: list[str], form: str
) -> str:
    """The text of the game that goes on from `start` by a roll and a move's index at each ply."""
    game, positions = turns.game, [turns.position(start)]
    for roll, choice in plies:
        children = game.children(positions[-1], roll)
        if not 0 <= choice < len(children):
            raise InputError(f"ply {len(positions)} of this game is illegal")
        positions.append(children[choice])
    rolls = [roll for roll, _ in plies]
    recorded = record_game(game, positions, rolls, players=(names[0], names[1]))
    return format_records(recorded, form)
