"""Collects positions for each move number and phase, however rare."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.errors import InputError
from sparring.kernel.random import stream_key
from sparring.kernel.types import Ints, Position, Positions
from sparring.measure.reversibility.playouts import Playouts
from sparring.progress import Progress

MAX_PHASES = 6
_CENSUS_GAMES = 10_000
"""The number of games followed to the last move number, even where no position is wanted."""
_BATCH_GAMES, _BATCH_BYTES = 2000, 64 << 20


@dataclass(frozen=True, eq=False)
class Stratum:
    """Positions at one move number and in one phase, each from another game."""

    move: int
    phase: str
    share_of_games: float
    positions: Positions
    games: Ints


def collect(
    play: Playouts,
    moves: Sequence[int],
    size: int,
    most_games: int,
    seed: int,
    progress: Progress,
) -> tuple[list[Stratum], int]:
    """Up to `size` positions for each of `moves` and each phase, and how many games that took."""
    game, key = play.game, stream_key(seed, "reversibility/games")
    rng = np.random.default_rng(stream_key(seed, "reversibility/picks"))
    kept = defaultdict[tuple[int, str], list[tuple[int, Position]]](list)
    watched, seen = Counter[int](), Counter[tuple[int, str]]()
    phases: dict[str, None] = {}
    batch = int(np.clip(_BATCH_BYTES // ((moves[-1] + 1) * len(game.start())), 1, _BATCH_GAMES))
    wanted, played = list(moves), 0
    while wanted and played < most_games:
        progress(played, most_games, "collecting positions")
        games = range(played, min(most_games, played + batch))
        sampled = play.record(games, wanted[-1] + 1, key)
        watched.update(dict.fromkeys(wanted, len(games)))
        for move in (move for move in wanted if move < sampled.lengths.max()):
            # Shuffled, so that neighbouring move numbers do not share all their games.
            live = rng.permutation(np.flatnonzero(sampled.lengths > move))
            names = game.phases(sampled.positions[live, move])
            for phase in sorted(set(names.tolist())):
                found, phases[phase] = live[names == phase], None
                seen[move, phase] += len(found)
                for index in found[: size - len(kept[move, phase])]:
                    kept[move, phase].append((games[index], sampled.positions[index, move].copy()))
            if len(phases) > MAX_PHASES:
                raise InputError(f"{game.name} names over {MAX_PHASES} phases: {list(phases)[:9]}")
        played = games.stop
        if played >= _CENSUS_GAMES:
            wanted = [m for m in moves if any(seen[m, phase] < size for phase in phases)]
    strata = [
        Stratum(
            move,
            phase,
            seen[move, phase] / watched[move],
            np.array([position for _, position in kept[move, phase]]),
            np.array([number for number, _ in kept[move, phase]]),
        )
        for phase in phases
        for move in moves
        if seen[move, phase]
    ]
    return strata, played
