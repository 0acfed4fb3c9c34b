"""Text that a user pastes or lists: games in any format of records, or positions.

`moves`, `--openings` and the browser all read through here. A position is a game of no moves.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator

import numpy as np

from sparring.errors import InputError
from sparring.games.game import Game
from sparring.io.decoding import explained
from sparring.kernel.types import Position, Positions
from sparring.records.move_lists import MoveListReader
from sparring.records.records import NO_ROLL, Records, Rejection, join_records, number_games
from sparring.records.single_game import (
    Heading,
    RecordedGame,
    Walker,
    each_game,
    game_positions,
    gather,
)
from sparring.records.text import (
    marked_format,
    numbered_lines,
    plain_text,
    stream_text,
    text_blocks,
    usual_format,
)
from sparring.records.titles import is_prose, looks_like_data
from sparring.wording import counted

MAX_GAMES = 20_000
MAX_FAULTS = 1000
_PASTED = "the text"
_LONGEST_POSITION = 100_000
_LATER_MOVE = re.compile(r"\n(?= *(?!1\.)\d+\.)")
"""A line that starts with a move's number goes on with the game above it."""
_LIKE_A_BOARD = re.compile(r"/.*/|\s[XO]\s*$", re.IGNORECASE)

Located = tuple[Position, int | None]
"""A position, and the roll that is to be played in it if that is known."""


def _as_position(game: Game, text: str) -> Located:
    """`POSITION [DICE]`, in the game's own notation."""
    if len(text) > _LONGEST_POSITION:
        raise InputError(f"{text[:20]!r} begins a text that is too long to be a position")
    text, dice = game.split_roll(text)
    position = game.parse_position(text)
    return position, game.parse_roll(dice[:40]) if dice else game.roll_within(text)


def _is_title(line: str) -> bool:
    """Whether `line` is prose, or a separator such as a row of dashes that cannot be a board."""
    return is_prose(line) or not re.search(r"[\w./]", line)


def listed_positions(game: Game, text: str) -> Iterator[tuple[int, Position, int | None]]:
    """The line, position and roll of each entry in a list that has one a line.

    Titles may stand above the list, and comments after `#`. An entry may go on in a second line
    that leaves its position as it is, as a Match ID does.
    """
    latest, first_line, untitled = None, "", None
    for number, whole in numbered_lines(text_blocks(text)):
        if not (line := whole.partition("#")[0].strip()):
            continue
        try:
            located = _as_position(game, line)
        except InputError as error:
            if latest is None and _is_title(line):
                untitled = untitled or InputError(f"line {number}: {error}")
                continue
            with contextlib.suppress(InputError):
                position, roll = _as_position(game, f"{first_line}\n{line}")
                if latest and first_line and np.array_equal(position, latest[1]):
                    latest, first_line = (latest[0], position, roll), ""
                    continue
            raise InputError(f"line {number}: {error}") from None
        if latest:
            yield latest
        elif untitled and is_prose(line):
            raise untitled  # positions in words cannot be told from a title
        latest, first_line = (number, *located), line
    if latest:
        yield latest


def _too_many(source: str, most: int) -> InputError:
    return InputError(f"{source} has over {most:,} games or positions")


def _as_records(game: Game, located: Iterable[Located]) -> Records:
    positions, rolls = zip(*located, strict=True)
    walker, pending = Walker(game), [NO_ROLL if roll is None else roll for roll in rolls]
    results = [walker.result([position]) for position in game.check_positions(np.array(positions))]
    for index, (position, roll) in enumerate(zip(positions, rolls, strict=True)):
        if not np.isnan(results[index]):
            pending[index] = NO_ROLL
        elif roll is not None:
            walker.check_roll([position], roll)
    lengths = [0] * len(positions)
    return Records.of(
        game, starts=positions, lengths=lengths, results=results, pending_rolls=pending
    )


def _read_games(
    game: Game, text: str, source: str, most: int, most_faults: int, is_table: bool
) -> Records:
    """Reading stops soon after `most` games or `most_faults` faults."""
    parts, games, faults = [], 0, 0
    for records in stream_text(game, text_blocks(text), source, is_table=is_table):
        parts.append(records)
        games, faults = games + len(records), faults + len(records.rejections)
        if games > most:
            raise _too_many(source, most)
        if faults > most_faults:
            break
    return join_records(parts)


def _read_positions(game: Game, text: str, source: str, most: int) -> Records:
    """A list of positions, or one that is spread over lines."""
    located: list[Located] = []
    try:
        for _, position, roll in listed_positions(game, text) if "\n" in text.strip() else ():
            located.append((position, roll))
            if len(located) > most:
                break
    except InputError as error:
        with contextlib.suppress(InputError):
            return _as_records(game, [_as_position(game, _below_titles(text))])
        raise InputError(f"{source}, {error}") from None
    if len(located) > most:
        raise _too_many(source, most)
    try:
        return _as_records(game, located or [_as_position(game, text.partition("#")[0])])
    except InputError as error:
        place = "" if source == _PASTED else f"{source}: " if located else f"{source}, line 1: "
        raise InputError(f"{place}{error}") from None


def _read_move_lists(game: Game, text: str, source: str, most: int) -> Records | None:
    """A game's moves, or a position, on each line; or the moves of one game on several lines.

    None if the text seems to hold no moves.
    """
    reader, lines, games = MoveListReader(game), list[str](), list[RecordedGame]()
    text = _LATER_MOVE.sub(" ", re.sub("#.*", "", text))
    for number, whole in numbered_lines(text_blocks(text)):
        if not (line := whole.strip()):
            continue
        recorded = RecordedGame(game.start())
        try:
            if _LIKE_A_BOARD.search(line) and (board := _read_board(game, line)):
                recorded = board
            else:
                reader.read(line, recorded)
        except InputError as error:
            has_moves = any(each.choices for each in (*games, recorded))
            if not has_moves and "\n" in text.strip() and _is_title(line) and not games:
                continue
            with contextlib.suppress(InputError):
                rest = text.split("\n", number - 1)[-1]
                reader.read(" ".join([*lines, rest]), joined := RecordedGame(game.start()))
                return gather(game, [(Heading(), joined)])
            if not has_moves or _LIKE_A_BOARD.search(line):
                return None
            place = "" if source == _PASTED and not games else f"{source}, line {number}, "
            raise InputError(f"{place}move {recorded.next_move}: {error}") from None
        games.append(recorded)
        lines.append(line)
        if len(games) > most:
            raise _too_many(source, most)
    has_moves = any(each.choices or each.pending_roll != NO_ROLL for each in games)
    return gather(game, [(Heading(), each) for each in games]) if has_moves else None


def _read_board(game: Game, line: str) -> RecordedGame | None:
    try:
        return next(each_game(_as_records(game, [_as_position(game, line)])))[1]
    except InputError:
        return None


def _below_titles(text: str) -> str:
    lines = text.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip() and not is_prose(line)), 0)
    return "\n".join(lines[first:])


def _tells_more(rejection: Rejection, error: InputError) -> bool:
    """Whether a text is better described as a faulty game than as a faulty position."""
    reason = rejection.reason.partition(" (line ")[0]
    is_same_fault = reason in str(error) or f"move {rejection.move}" in str(error)
    return rejection.game is not None and not is_same_fault


def _parse(game: Game, text: str, source: str, strict: bool, most: int, is_table: bool) -> Records:
    most_faults = 0 if strict else MAX_FAULTS
    records = _read_games(game, text, source, most, most_faults, is_table)
    if not records.rejections:
        return records
    fault = InputError(str(records.rejections[0]))
    if "\0" not in text and not marked_format(game, text):
        try:
            return _read_positions(game, text, source, most)
        except InputError as error:
            fault = fault if _tells_more(records.rejections[0], error) else error
        if not usual_format(game) and (listed := _read_move_lists(game, text, source, most)):
            return listed
    if not len(records) or len(records.rejections) > most_faults:
        raise fault
    return records


def parse_pasted(
    game: Game,
    text: str,
    source: str = _PASTED,
    *,
    strict: bool = False,
    most: int = MAX_GAMES,
    is_table: bool = False,
) -> Records:
    """The games or positions in `text`: at least one and at most `most`, or an `InputError`.

    A few faulty games among good ones are left in `rejections`, unless `strict`.
    """
    if not (text := plain_text(text)).strip():
        raise InputError("paste a position or a game first")
    try:
        return next(number_games([_parse(game, text, source, strict, most, is_table)], ""))
    except InputError as error:
        raise InputError(explained(error, text)) from None


def pasted_line(game: Game, text: str) -> tuple[Positions, int | None]:
    """The one position in `text` or all those of its one game, and the roll in the last."""
    with contextlib.suppress(InputError):
        position, known = _as_position(game, text)
        if usual_format(game) and game.rules.max_rolls == 1:  # `text` may also be a list of moves
            with contextlib.suppress(InputError):
                return game_positions(parse_pasted(game, text, strict=True)), known
        return position[None], known
    records = parse_pasted(game, text, strict=True)
    if len(records) > 1:
        raise InputError(f"the text has {counted(len(records), 'game')} or positions: give one")
    roll = int(records.pending_rolls[0])
    return game_positions(records), None if roll == NO_ROLL else roll


def pasted_position(game: Game, text: str) -> Located:
    """The last position of `pasted_line`, and its roll."""
    line, roll = pasted_line(game, text)
    return line[-1], roll


def is_only_tags(game: Game, line: str) -> bool:
    """Whether `line` is like `[Event "?"]`, which by itself would be a game of no moves."""
    return line.strip()[:1] + line.strip()[-1:] == "[]" and bool(marked_format(game, line))


def may_span_lines(game: Game, line: str) -> bool:
    """Whether `line` may be a part of a longer paste, and so is no mistyped position."""
    is_labelled = re.match(r"\s*(?:[+;]|[XO]:|1[.)]\s*\d\d:|.{0,40}\bID\s*:)", line)
    is_heading = len(re.split(r"[\s,;]+", line.strip())) > 1 and not looks_like_data(line)
    has_words = is_heading and re.search(r"[^\W\d_]{4}", line) and is_prose(line)
    return bool(is_labelled or has_words or marked_format(game, line))
