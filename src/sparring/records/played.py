"""Records of games that players play in the arena."""

import numpy as np

from sparring.arena.ring import ANY_OPENING, PLIES, Ring, Trace, check_agents, new_trace
from sparring.arena.workers import share_work
from sparring.games.interface.game import Game
from sparring.games.interface.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve, thread_scratch
from sparring.kernel.random import draw
from sparring.kernel.types import Floats, Ints, Positions, Scratch
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.records.records import PASSED, Records, join_records


@kernel
def find_choices(
    rules: Rules, positions: Positions, rolls: Ints, choices: Ints, scratch: Scratch
) -> None:
    """Write the choice that leads from each of `positions` to the next, in a legal game."""
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    for ply in range(len(positions) - 1):
        choices[ply], reached = PASSED, positions[ply + 1].view(np.int64)
        for child in range(rules.moves(positions[ply], rolls[ply], children)):
            words, difference = children[child].view(np.int64), 0
            for word in range(len(words)):
                difference |= words[word] ^ reached[word]
            if difference == 0:
                choices[ply] = child


@kernel
def _play(
    ring: Ring,
    a: int,
    b: int,
    key: int,
    number: int,
    trace: Trace,
    points: Floats,
    scratch: Scratch,
) -> None:
    points[0] = ring.play(ring, a, b, 0, draw(key, number), ANY_OPENING, trace, scratch)


def play_records(
    ring: Ring,
    first: Player,
    second: Player,
    games: int,
    *,
    key: int,
    workers: int | None = None,
    progress: Progress = silent,
) -> Records:
    """`games` independent games from the stream `key`, with `first` in the first seat."""
    game, sides = first.game, (first.agent.address, second.agent.address)
    assert isinstance(game, Game)
    check_agents(ring, first.agent, second.agent)
    rules, batches = game.rules, {}

    def work(start: int, stop: int) -> None:
        trace, points = new_trace(game), np.empty((stop - start, 1), np.float32)
        starts, rolls, choices = [], [], []
        for number in range(start, stop):
            _play(ring, *sides, key, number, trace, points[number - start], thread_scratch())
            plies = trace.summary[PLIES]
            starts.append(trace.positions[0].copy())
            rolls.append(trace.rolls[:plies].copy())
            choices.append(np.empty(plies, np.int64))
            course = trace.positions[: plies + 1]
            find_choices(rules, course, rolls[-1], choices[-1], thread_scratch())
        batches[start] = Records.of(
            game,
            starts=starts,
            lengths=[len(course) for course in choices],
            rolls=np.concatenate(rolls),
            choices=np.concatenate(choices),
            results=points[:, 0],
            players=(first.name, second.name),
        )

    share_work(work, games, workers, lambda done: progress(done, games, "playing games"))
    return join_records([batches[start] for start in sorted(batches)])
