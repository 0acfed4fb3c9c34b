"""Plays recorded games through, to give their positions."""

from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError
from sparring.games.rules import PASSED, Rules, copy_position
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.types import Indices, Ints, Positions, Scratch
from sparring.records.records import Records

_ALL_LEGAL = -1


@dataclass(frozen=True, eq=False)
class Moves:
    """Every recorded move in order, with passes left out. Each array has a row a move."""

    positions: Positions
    """Before or after the move, as was asked."""
    games: Indices
    """The index of its game."""
    numbers: Indices
    """The move's number within its game, from 1."""
    rolls: Indices
    choices: Indices
    counts: Indices
    """How many moves there were to choose from."""


@kernel
def _replay(
    rules: Rules,
    starts: Positions,
    lengths: Ints,
    rolls: Indices,
    choices: Indices,
    after: bool,
    positions: Positions,
    games: Indices,
    numbers: Indices,
    counts: Indices,
    scratch: Scratch,
) -> int:
    """Returns the first game that the rules contradict, or `_ALL_LEGAL`."""
    current, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    points, scratch = carve(scratch, (1,), np.float32)
    position, ply, row = current[0], 0, 0
    for game in range(len(starts)):
        copy_position(starts[game], position)
        first_row = row
        for _ in range(lengths[game]):
            roll, choice = rolls[ply], choices[ply]
            if rules.outcomes(current, points) or not 0 <= roll < rules.max_rolls:
                return game
            count = rules.moves(position, roll, children)
            if not (0 <= choice < count or (count == 0 and choice == PASSED)):
                return game
            if count:
                copy_position(children[choice] if after else position, positions[row])
                games[row], numbers[row], counts[row] = game, row - first_row + 1, count
                row += 1
            copy_position(children[max(choice, 0)], position)
            ply += 1
    return _ALL_LEGAL


def replay(records: Records, *, after: bool = True) -> Moves:
    """Each move with the position that it leads to, or with `after=False` the one it is made in."""
    rules, moved = records.game.rules, records.choices != PASSED
    positions = np.empty((records.moves, len(rules.start)), np.int8)
    games, numbers, counts = np.empty((3, len(positions)), np.int32)
    plies = records.starts, records.lengths, records.rolls, records.choices
    faulty = with_scratch(_replay, rules, *plies, after, positions, games, numbers, counts)
    if faulty != _ALL_LEGAL:
        raise InputError(f"game {faulty + 1} of these records breaks the rules")
    return Moves(positions, games, numbers, records.rolls[moved], records.choices[moved], counts)
