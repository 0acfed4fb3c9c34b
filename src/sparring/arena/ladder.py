"""Strength on a ladder that every game has: plain MCTS with 1, 2, 4, 8, … playouts a move.

It is Alanjawi's measure of knowledge in search, made general. The player climbs from the cheap
rungs, and then plays most of its games at those where it scores about half.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sparring.arena.game_loop import GameLoop, make_loop
from sparring.arena.match import MatchResult, Pairs, join_pairs, pairs_for, play_pairs
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.outside.engines.player import engines_running
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.search.player import PlayoutPlayer
from sparring.statistics.threshold import threshold_quantiles
from sparring.wording import counted

DEFAULT_GAMES, MOST_PLAYOUTS = 200, 2**17
# A level is the logarithm of a rung's playouts, to base 2.
_FIRST_LEVEL, _LONGEST_STEP, _BEYOND_THE_ENDS = 3, 2, 4
_CLIMBING_PAIRS, _PAIRS = 2, 4
_GAMES_TO_AFFORD = 24
"""A new rung is tried only if there is time for so many games on it."""
MCTS_EXPLAINED = (
    "MCTS, or Monte Carlo tree search, knows only the rules, and a playout is a random game."
)


@dataclass(frozen=True)
class Rung:
    playouts: int
    result: MatchResult


@dataclass(frozen=True)
class LadderStrength:
    """The playouts a move with which `mcts:N` would score half against a player."""

    playouts: int | None
    """None if that is beyond the highest rung that it met."""
    interval: tuple[int, int | None]
    """95%. The upper end is None likewise."""
    games: int
    rungs: tuple[Rung, ...]
    ran_out_of_time: bool
    """Whether the time limit, and so the machine, decided which games were played."""

    @property
    def sentence(self) -> str:
        """As in "about as strong as MCTS with 3,000 playouts a move"."""
        if self.playouts is None:
            playouts = counted(self.interval[0], "playout")
            return f"at least as strong as MCTS with {playouts} a move"
        if self.playouts == 1:
            return "no stronger than MCTS with 1 playout a move, which is nearly random play"
        return f"about as strong as MCTS with {counted(self.playouts, 'playout')} a move"

    @property
    def doubt(self) -> str:
        """The interval and the games behind it."""
        low, high = self.interval
        span = f"{low:,} or more" if high is None else f"{low:,} to {high:,}"
        return f"95% interval: {span}, from {counted(self.games, 'game')}"

    def __str__(self) -> str:
        return f"{self.sentence} ({self.doubt})"


def highest_rung(
    rungs: Sequence[int], games_afforded: Callable[[int], float], least_games: int
) -> tuple[int, float]:
    """The highest of `rungs` that leaves time for `least_games`, or the lowest; with its games."""
    for rung in sorted(rungs, reverse=True):
        if (games := games_afforded(rung)) >= least_games:
            break
    return rung, games


def _playouts(level: float) -> int:
    """To two figures, which is more than a ladder can tell."""
    return max(1, round(float(f"{2**level:.2g}")))


def _quantiles(played: dict[int, Pairs]) -> list[float]:
    games = [pairs.points.size for pairs in played.values()]
    scores = [pairs.scores.mean() for pairs in played.values()]
    span = (-_BEYOND_THE_ENDS, max(played) + 2 * _BEYOND_THE_ENDS)
    quantiles: list[float] = threshold_quantiles(list(played), games, scores, span).tolist()
    return quantiles


def _strength(played: dict[int, Pairs], ran_out_of_time: bool) -> LadderStrength:
    (low, middle, high), top = _quantiles(played), max(played)
    # Half a level past the last rung is still measured; further on, the curve is only a guess.
    return LadderStrength(
        playouts=_playouts(middle) if middle <= top + 0.5 else None,
        interval=(
            _playouts(low) if low < top else 2**top,
            _playouts(high) if high <= top + 2 and middle <= top + 0.5 else None,
        ),
        games=sum(pairs.points.size for pairs in played.values()),
        rungs=tuple(Rung(2**level, played[level].result()) for level in sorted(played)),
        ran_out_of_time=ran_out_of_time,
    )


def ladder_strength(
    player: Player,
    *,
    key: int,
    games: int = DEFAULT_GAMES,
    seconds: float | None = None,
    most_playouts: int = MOST_PLAYOUTS,
    loop: GameLoop | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> LadderStrength:
    """Measure any player of a board game in up to `games` games, and about `seconds` of waiting.

    Unless the time runs out, the result depends on the stream `key` alone, whatever the workers.
    """
    if seconds is not None and not seconds > 0:
        raise InputError(f"the time for the ladder must be above 0 seconds, not {seconds!r}")
    highest = check_count("most_playouts", most_playouts).bit_length() - 1
    game = player.game
    assert isinstance(game, Game)
    loop, wanted = loop or make_loop(game), pairs_for(games)
    played: dict[int, Pairs] = {}
    level, done, ran_out = min(_FIRST_LEVEL, highest), 0, False
    # No games, so that compiling is not timed.
    play_pairs(loop, player.agent, PlayoutPlayer(game, 1).agent, range(0), key=key, workers=1)
    started, costs = time.perf_counter(), {}
    with engines_running(player):
        while done < wanted:
            rival, before = PlayoutPlayer(game, 2**level), time.perf_counter()
            count = min(_PAIRS if level in played else _CLIMBING_PAIRS, wanted - done)
            numbers = range(done, done + count)
            pairs = play_pairs(loop, player.agent, rival.agent, numbers, key=key, workers=workers)
            played[level] = join_pairs([played[level], pairs]) if level in played else pairs
            done, now = done + count, time.perf_counter()
            costs[level] = (now - before) / (2 * count)
            progress(2 * done, 2 * wanted, f"{player.name} against {rival.name}")
            # The rungs on both sides of the estimate take turns, which measures the slope too.
            aim = _quantiles(played)[1] + (0.5 if done // _PAIRS % 2 else -0.5)
            next_level = min(max(round(aim), 0), max(played) + _LONGEST_STEP, highest)
            left = math.inf if seconds is None else seconds - (now - started)
            levels = range(min(next_level, max(played)), next_level + 1)
            level, afforded = highest_rung(
                levels, partial(_games_in, left, costs), _GAMES_TO_AFFORD
            )
            ran_out |= level < next_level
            if done < wanted and afforded < _PAIRS:
                return _strength(played, True)
    return _strength(played, ran_out)


def _games_in(seconds: float, costs: dict[int, float], level: int) -> float:
    """A game at `level` costs the player's own time, and the rival's, which goes by playouts."""
    top, own = max(costs), min(costs.values())
    return seconds / (own + (costs[top] - own) * 2.0 ** (level - top))
