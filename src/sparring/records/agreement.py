"""Asks a player what it would do in recorded positions."""

from dataclasses import dataclass

import numpy as np

from sparring.arena.workers import share_work
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import draw
from sparring.kernel.types import Indices, Positions, Scratch
from sparring.players.player import Mover, Player
from sparring.records.records import Records
from sparring.records.replay import replay


@dataclass(frozen=True)
class Agreement:
    """How often a player makes the recorded move. Forced moves are left out."""

    choices: int
    """The positions in which there was a choice."""
    matched: float | None
    """The share of them in which the player made the recorded move."""
    by_chance: float | None
    """The share that a random player would expect."""
    seconds_per_move: float | None
    """The CPU time to list the moves and choose one."""


@kernel
def _choose_moves(
    agent: Mover,
    rules: Rules,
    positions: Positions,
    rolls: Indices,
    key: int,
    first: int,
    last: int,
    counts: Indices,
    choices: Indices,
    scratch: Scratch,
) -> None:
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    no_line, scratch = carve(scratch, (0,), np.int64)
    for row in range(first, last):
        position, roll = positions[row], rolls[row]
        count = counts[row] = rules.moves(position, roll, children)
        if count > 1:
            luck = draw(key, row)
            choices[row] = agent.choose(
                agent, rules, no_line, position, roll, children[:count], luck, scratch
            )


def measure_agreement(player: Player, records: Records, *, key: int) -> Agreement:
    """How often `player` makes the moves of `records`, with ties broken from the stream `key`."""
    moves, agent, rules = replay(records, after=False), player.agent, records.game.rules
    assert isinstance(agent, Mover)
    counts, choices = np.zeros((2, len(moves.rolls)), np.int32)

    def work(first: int, last: int) -> None:
        rows = moves.positions, moves.rolls, key, first, last, counts, choices
        with_scratch(_choose_moves, agent, rules, *rows)

    work(0, 0)  # so that compiling is not timed
    seconds = share_work(work, len(counts), workers=1)
    free = counts > 1
    if not free.any():
        return Agreement(0, None, None, None)
    return Agreement(
        choices=int(free.sum()),
        matched=float(np.mean(choices[free] == moves.choices[free])),
        by_chance=float(np.mean(1 / counts[free])),
        seconds_per_move=seconds / int(free.sum()),
    )
