"""Where an attacker beats a fixed player: its winning lines, and what the victim misjudged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparring.arena.game_loop import Variant, match_loop
from sparring.arena.match import MatchResult, SeatResult, play_pairs
from sparring.arena.trajectory import Trajectory
from sparring.games.game import Game
from sparring.games.rules import PASSED
from sparring.kernel.types import Position
from sparring.players.player import MAX_ESTIMATE, Player
from sparring.statistics.intervals import Interval
from sparring.tabular import Tabular

MOST_LINES, MOST_PAIRS = 6, 200
_NOISE = 0.05
"""The attacker's share of random moves, in the games that look for further lines."""


@dataclass(frozen=True)
class Misjudgement:
    """A turn in which the victim thought well of its move, in a game that it lost."""

    line: int
    ply: int
    """`line` is an index of `ExploitResult.lines`, and `ply` counts from 0 within that game."""
    position: str
    move: str
    value: float
    """In the victim's own units, for the victim."""


@dataclass(frozen=True)
class ExploitResult(Tabular):
    """Seen from the attacker, which does not search, in games that were not used to train it."""

    conclusion: str
    score: float
    interval: Interval
    """95%. A game that is repeated counts once."""
    games: int
    distinct_games: int
    as_first: SeatResult | None
    as_second: SeatResult | None
    control: MatchResult
    """The same match for a player from as much ordinary self-play."""
    lines: list[list[str]]
    """Short games that the attacker wins, each as its moves."""
    attacker_seats: list[int]
    """For each of `lines`: 0 if the attacker moves first, and else 1."""
    misjudgements: list[Misjudgement]
    run: Path
    """The attacker's run folder, which can be given as a PLAYER."""
    report: Path
    records: Path | None
    """The `lines`, with their dice, as a file that opens on the board."""


class Win(NamedTuple):
    seat: int
    """The attacker's seat."""
    game: Trajectory

    def turn(self, ply: int) -> tuple[Position, int, int]:
        """The position, the roll, and the index of the move."""
        choice = int(self.game.choices[ply])
        return self.game.positions[ply], int(self.game.rolls[ply]), choice * (choice != PASSED)


def winning_lines(
    game: Game, attacker: Player, victim: Player, pairs: int, key: int, workers: int | None
) -> list[Win]:
    """The shortest distinct wins, from each seat in turn. The victim plays as it always does."""
    found: dict[tuple[int, int], Win] = {}

    def keep(pair: int, seat: int, played: Trajectory) -> None:
        if played.points > 0:
            found[pair, seat] = Win(seat, played)

    for epsilon, numbers in ((0, range(1)), (_NOISE, range(1, min(pairs, MOST_PAIRS)))):
        loop = match_loop(game, Variant(epsilon=epsilon, spares_b=True))
        sides = attacker.agent, victim.agent
        play_pairs(loop, *sides, numbers, key=key, workers=workers, onlooker=keep)
    in_order = [found[each] for each in sorted(found, reverse=True)]
    distinct = {(win.seat, win.game.fingerprint): win for win in in_order}.values()
    wins = sorted(distinct, key=lambda win: len(win.game.choices))
    places = [sum(each.seat == win.seat for each in wins[:n]) for n, win in enumerate(wins)]
    return [wins[index] for index in np.argsort(places, kind="stable")[:MOST_LINES]]


def _judgements(game: Game, victim: Player, line: int, win: Win) -> Iterator[Misjudgement]:
    positions = win.game.positions
    for ply in np.flatnonzero(positions[:-1, -1] != win.seat).tolist():
        position, roll, choice = win.turn(ply)
        names, children = game.named_moves(position, roll)
        if (values := victim.values(position, children, list(positions[:ply]))) is None:
            return
        if 0 < (value := float(values[choice])) < MAX_ESTIMATE:
            yield Misjudgement(line, ply, game.format_position(position), names[choice], value)


def misjudgements(game: Game, victim: Player, wins: Sequence[Win]) -> list[Misjudgement]:
    """The turn of each game where the victim was surest of winning, if any; the surest first."""
    worst: dict[str, Misjudgement] = {}
    for line, win in enumerate(wins):
        new = [each for each in _judgements(game, victim, line, win) if each.position not in worst]
        if surest := max(new, key=lambda each: each.value, default=None):
            worst[surest.position] = surest
    return sorted(worst.values(), key=lambda each: -each.value)
