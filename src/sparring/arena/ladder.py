"""Strength on a ladder that every game has: plain MCTS with 1, 2, 4, 8, … playouts a move.

It is Alanjawi's measure of knowledge in search, made general. The player climbs from the cheap
rungs, and then plays most of its games at those where it scores about half.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import GameLoop, match_loop
from sparring.arena.match import MatchResult, Pairs, join_pairs, pairs_for, play_pairs
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.kernel.types import FloatRows
from sparring.outside.engines.player import engines_running
from sparring.outside.picking import PickingPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.search.player import PlayoutPlayer
from sparring.statistics.threshold import Threshold, find_threshold
from sparring.wording import counted

DEFAULT_GAMES, MOST_PLAYOUTS = 200, 2**17
# A level is the logarithm of a rung's playouts, to base 2.
_TICKS = 1000
_LONGEST_STEP = 2
_CLEAR_LEVEL = 4
"""Lower rungs differ little, so even a weak player meets this level, to show that skill counts."""
_PAIRS_TO_AFFORD = 4
"""A new rung is tried only if there is time for this many pairs on it."""
_BATCH_SHARE = 8
"""A batch, after which the strength is estimated again, is the pairs so far divided by this."""
_VAGUE = 16
"""An estimate is called rough if the ends of its interval differ by more than this factor."""
MCTS_EXPLAINED = (
    "MCTS, or Monte Carlo tree search, knows only the rules, and a playout is a random game."
)

Meeting = Callable[[int, range], tuple[Pairs, float]]
"""`(playouts, pairs)`: plays those pairs on that rung, and gives the seconds that they cost."""


@dataclass(frozen=True)
class Rung:
    playouts: int
    result: MatchResult


@dataclass(frozen=True)
class LadderStrength:
    """The playouts a move with which `mcts:N` would score half against a player."""

    playouts: int | None
    """None if that is beyond the highest rung that it met, or if its games cannot tell."""
    interval: tuple[int, int | None]
    """95%. It is 1 at the bottom, or None at the top, where the games set no bound."""
    games: int
    rungs: tuple[Rung, ...]
    ran_out_of_time: bool
    """Whether the time limit, and so the machine's speed, decided which games were played."""
    unbeaten: bool
    """Whether it never lost a pair: a game from each seat, taken together."""

    @property
    def _losses(self) -> int:
        return sum(rung.result.losses for rung in self.rungs)

    @property
    def sentence(self) -> str:
        """As in "about as strong as MCTS with 3,000 playouts a move"."""
        low, high = self.interval
        if (low, high) == (1, None):
            return "of unknown strength: its games against MCTS are too few or too even to tell"
        if self.unbeaten and not self._losses:
            most = counted(self.rungs[-1].playouts, "playout")
            return f"unbeaten: it never lost to MCTS, with up to {most} a move"
        if self.playouts is None or self.unbeaten:
            return f"at least as strong as {_rival(low)}"
        if self.playouts == 1 and high is not None:
            return f"no stronger than {_rival(high)}" + ", which is nearly random play" * (high < 3)
        about = "very roughly" if high is None or high > _VAGUE * low else "about"
        return f"{about} as strong as {_rival(self.playouts)}"

    @property
    def doubt(self) -> str:
        """The interval and the games behind it."""
        (low, high), games = self.interval, f"from {counted(self.games, 'game')}"
        if (low, high) == (1, None):
            return games
        if self.unbeaten and self._losses:
            return (
                f"with 95% confidence, {games}; against up to {self.rungs[-1].playouts:,} playouts "
                f"it lost {self._losses:,}, but won with the seats swapped"
            )
        if self.unbeaten:
            return f"95% interval: it equals {low:,} playouts or more, {games}"
        span = f"{low:,} or more" if high is None else f"{low:,} to {high:,}"
        return f"95% interval: {span}, {games}"

    def is_below(self, playouts: int) -> bool:
        """Whether the games show the player to be weaker than MCTS with `playouts`."""
        return self.interval[1] is not None and self.interval[1] < playouts

    def __str__(self) -> str:
        return f"{self.sentence} ({self.doubt})"


def _rival(playouts: int) -> str:
    return f"MCTS with {counted(playouts, 'playout')} a move"


def highest_rung(
    rungs: Sequence[int], games_afforded: Callable[[int], float], least_games: int
) -> tuple[int, float]:
    """The highest of `rungs` that leaves time for `least_games`, or the lowest; with its games."""
    for rung in sorted(rungs, reverse=True):
        if (games := games_afforded(rung)) >= least_games:
            break
    return rung, games


def _playouts(level: float) -> int:
    """A level's playouts, to two significant figures, which is finer than a ladder can measure."""
    return max(1, round(float(f"{2**level:.2g}")))


class _Climb:
    """The pairs so far, and what they say of where to play next."""

    def __init__(self, seconds: float, highest: int) -> None:
        self._seconds_left, self._highest = seconds, highest
        self._played, self._spent = dict[int, Pairs](), dict[int, float]()
        self._batches = 0
        self.ran_out_of_time = False

    def add(self, level: int, pairs: Pairs, seconds: float) -> None:
        played = self._played
        played[level] = join_pairs([played[level], pairs]) if level in played else pairs
        self._spent[level] = self._spent.get(level, 0) + seconds
        self._seconds_left -= seconds
        self._batches += 1

    def _leads(self) -> dict[int, FloatRows]:
        return {level: np.sign(pairs.points).sum(axis=1) for level, pairs in self._played.items()}

    def _is_unbeaten(self) -> bool:
        return all(leads.min() >= 0 for leads in self._leads().values())

    def _pairs_afforded(self, level: int) -> float:
        """A pair costs the player's own time, and the rival's, which goes by its playouts."""
        costs = {each: self._spent[each] / len(self._played[each].points) for each in self._spent}
        top, own = max(costs), min(costs.values())
        cost = costs.get(level, own + (costs[top] - own) * 2.0 ** (level - top))
        return self._seconds_left / max(cost, 1e-9)

    def _within_reach(self, aim: float) -> int:
        """The level nearest to `aim`, unless that is a new one for which there is no time."""
        top = max(self._played)
        # The lowest rung makes no playouts, so step up by one only, to learn what they cost.
        wanted = round(min(max(aim, 0), top + (_LONGEST_STEP if top else 1), self._highest))
        levels = range(min(wanted, top), wanted + 1)
        level, _ = highest_rung(levels, self._pairs_afforded, _PAIRS_TO_AFFORD)
        self.ran_out_of_time |= level < wanted
        return level

    def _next_level(self) -> int:
        """Every other batch is at the estimate. The rest, above and below it, measure the slope."""
        top, leads, side = max(self._played), self._leads(), (1, 0, -1, 0)[self._batches % 4]
        if self._is_unbeaten():
            level = self._within_reach(top + (_LONGEST_STEP if leads[top].any() else 1))
            if level > top or side:
                return level
            # Ties at the top prove nothing, and wins further down raise the lower bound.
            return self._within_reach(find_threshold(leads).low + 1)
        low, middle, high = np.clip(find_threshold(leads), -1, top + 2 * _LONGEST_STEP).tolist()
        if side > 0:
            return self._within_reach(max(middle + 1, (middle + high) / 2, _CLEAR_LEVEL))
        return self._within_reach(min(middle - 1, (low + middle) / 2) if side else middle)

    def next_batch(self, most: int) -> tuple[int, int]:
        """A level, and up to `most` pairs to play there; none if the time is up."""
        if not self._played:
            return 0, 1
        level = self._next_level()
        wanted = most if level <= max(self._played) else 1
        count = int(min(wanted, max(self._pairs_afforded(level), 0)))
        self.ran_out_of_time |= count < wanted
        return level, count

    def strength(self) -> LadderStrength:
        played, top = self._played, max(self._played)
        found: Threshold = find_threshold(self._leads())
        # Half a level past the last rung is still measured; further on, the curve is only a guess.
        is_placed = found.likeliest <= top + 0.5
        low = _playouts(found.low) if found.low < top else 2**top
        high = _playouts(found.high) if is_placed and found.high <= top + 2 else None
        return LadderStrength(
            playouts=_playouts(found.likeliest) if is_placed and (high or low > 1) else None,
            interval=(low, high),
            games=sum(pairs.points.size for pairs in played.values()),
            rungs=tuple(Rung(2**level, played[level].result()) for level in sorted(played)),
            ran_out_of_time=self.ran_out_of_time,
            unbeaten=self._is_unbeaten(),
        )


def climb_ladder(
    meet: Meeting, pairs: int, seconds: float = math.inf, most_playouts: int = MOST_PLAYOUTS
) -> LadderStrength:
    """Play up to `pairs` pairs, choosing the rung for each, or fewer if the `seconds` run out."""
    climb, done = _Climb(seconds, most_playouts.bit_length() - 1), 0
    while done < pairs:
        level, count = climb.next_batch(min(1 + done // _BATCH_SHARE, pairs - done))
        if not count:
            break
        climb.add(level, *meet(2**level, range(done, done + count)))
        done += count
    return climb.strength()


def ladder_strength(
    player: Player,
    *,
    key: int,
    games: int = DEFAULT_GAMES,
    seconds: float = math.inf,
    most_playouts: int = MOST_PLAYOUTS,
    loop: GameLoop | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> LadderStrength:
    """Measure any player of a board game in up to `games` games, and about `seconds` of CPU time.

    An engine or a function may do its work elsewhere, so the wait for it counts too. Unless the
    time runs out, the result depends on the stream `key` alone, whatever the workers.
    """
    if not seconds > 0:
        raise InputError(f"the time for the ladder must be above 0 seconds, not {seconds!r}")
    game = player.game
    assert isinstance(game, Game)
    loop, wanted, rivals = loop or match_loop(game), pairs_for(games), {1: PlayoutPlayer(game, 1)}
    costs = list[float]()

    def meet(playouts: int, numbers: range) -> tuple[Pairs, float]:
        if playouts not in rivals:
            rivals[playouts] = PlayoutPlayer(game, playouts, like=rivals[1])
        sides = player.agent, rivals[playouts].agent
        started = time.perf_counter()
        pairs = play_pairs(loop, *sides, numbers, key=key, workers=workers)
        waited = (time.perf_counter() - started) * isinstance(player, PickingPlayer)
        costs.append(max(pairs.cpu_seconds, waited))
        # Higher rungs cost far more, so time shows the progress better than games, if limited.
        done = min(1, sum(costs) / seconds) or numbers.stop / wanted
        status = f"{player.name} against {rivals[playouts].name}"
        progress(round(_TICKS * done), _TICKS, status)
        return pairs, costs[-1]

    # No games, so that compiling is not timed.
    play_pairs(loop, player.agent, rivals[1].agent, range(0), key=key, workers=1)
    with engines_running(player):
        return climb_ladder(meet, wanted, seconds, check_count("most_playouts", most_playouts))
