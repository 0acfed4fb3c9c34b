"""A run's champions, brought back to play each other. Detectors see a run only through these."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.match import MatchResult, Pairs, play_pairs
from sparring.arena.pairings import Venue, repeated
from sparring.arena.play import list_games, watch_games
from sparring.arena.trajectory import Trajectory
from sparring.diagnose.finding import DoesNotApply
from sparring.diagnose.tournament import Tournament, pick_field, play_tournament
from sparring.games.interface.domain import Domain
from sparring.games.interface.game import Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles
from sparring.players.builtin import random as random_player
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.runs.folder import Run

Metrics = Mapping[str, Doubles]
Meeting = tuple[int, int]
"""The steps of two champions. Results are seen from the first."""

LATE_BOUTS, EARLY_BOUTS = 24, 12
NOISE = 0.1
"""How often both sides move at random where repeated games would hide the answer."""
_LEAST_BOUT_PAIRS = 10
_MOST_WEIGHTS_AT_ONCE, _CHAMPIONS_IN_MEMORY = 20_000_000, 40


def late_rows(metrics: Metrics) -> range:
    """The rows of the metrics table that belong to the second half of the run."""
    steps = metrics["step"]
    return range(int(np.searchsorted(steps, steps[-1] / 2, side="right")), len(steps))


def spread(rows: range, most: int) -> list[int]:
    """At most `most` of `rows`, evenly spaced and ending with the last."""
    places = np.linspace(len(rows) - 1, 0, min(most, len(rows))).round().astype(int)
    return [rows[place] for place in places[::-1]]


@dataclasses.dataclass(frozen=True, eq=False)
class Bout:
    """A champion against the one before it: the nearest thing to its training games."""

    meeting: Meeting
    played: Pairs

    @property
    def step(self) -> int:
        return self.meeting[0]


class Replay:
    def __init__(
        self,
        run: Run,
        game: Domain,
        variant: Variant,
        *,
        is_self_play: bool,
        pairs: int,
        seed: int,
        workers: int,
    ) -> None:
        """`variant` is the one that the run trained in, and `pairs` the length of a match."""
        self.game, self.variant, self.pairs = game, variant, pairs
        self.is_self_play = is_self_play
        self.metrics, self.steps = run.metrics, run.champion_steps
        self._seed, self._workers = seed, workers
        self._champion = lru_cache(_CHAMPIONS_IN_MEMORY)(lambda step: run.champion(game, step))
        self._latest = self._champion(self.steps[-1])

    @property
    def board_game(self) -> Game:
        if not isinstance(self.game, Game):
            raise DoesNotApply("a direct contest has no moves or positions")
        return self.game

    @cached_property
    def random(self) -> Player:
        return random_player.create(self.game)

    def key(self, purpose: str, *indices: int) -> int:
        return stream_key(self._seed, f"diagnose/{purpose}", *indices)

    def player(self, step: int) -> Player:
        return model_player(self._champion(step))

    def meet(
        self, meetings: Sequence[Meeting], pairs: int, purpose: str, variant: Variant | None = None
    ) -> list[Pairs]:
        """A match for each meeting, by default as in training. Each purpose has its own dice."""
        loop, size = make_loop(self.game, variant or self.variant), len(self._latest.weights)
        venue = Venue(loop, model_player(self._latest).compile_agent, size, self._workers)
        at_once, matches = max(1, _MOST_WEIGHTS_AT_ONCE // (2 * size)), []
        for first in range(0, len(meetings), at_once):
            steps, sides = np.unique(meetings[first : first + at_once], return_inverse=True)
            vectors = [self._champion(int(step)).weights for step in steps]
            pairings = np.column_stack([sides, first + np.arange(len(sides))])
            played = venue.play(vectors, repeated(pairings, pairs), key=self.key(purpose))
            spans = (slice(start, start + pairs) for start in range(0, len(played.points), pairs))
            matches += [Pairs(played.points[span], played.fingerprints[span], 0) for span in spans]
        return matches

    def match(self, a: Player, b: Player, pairs: int, key: int, variant: Variant) -> Pairs:
        """Pair i starts from the variant's opening i."""
        loop = make_loop(self.game, variant)
        return play_pairs(loop, a.agent, b.agent, range(pairs), key=key, workers=self._workers)

    def watch(
        self, a: Player, b: Player, games: int, key: int, variant: Variant
    ) -> list[Trajectory]:
        """Games with fresh dice each, in which the seats alternate."""
        keys = [stream_key(key, "game", index) for index in range(games)]
        listed = list_games(keys, np.arange(games) % 2)
        return list(watch_games(make_loop(self.game, variant), a.agent, b.agent, listed))

    @cached_property
    def tournament(self) -> Tournament:
        """The master tournament of the trained champions."""
        return play_tournament(
            pick_field(self.steps[1:], self.key("field")),
            lambda meetings: self.meet(meetings, self.pairs, "tournament", self.measuring),
        )

    @property
    def halfway(self) -> int:
        return self.steps[late_rows(self.metrics).start - 1]

    @cached_property
    def gains(self) -> tuple[MatchResult, MatchResult]:
        """The latest champion against the one from the start, and the one from halfway."""
        meetings = [(self.steps[-1], step) for step in (self.steps[0], self.halfway)]
        whole, late = self.meet(meetings, 20 * self.pairs, "gains", self.measuring)
        return whole.result(), late.result()

    def _bouts(self, rows: list[int], purpose: str) -> list[Bout]:
        meetings = [(self.steps[row], self.steps[row - 1]) for row in rows]
        pairs = max(self.pairs, _LEAST_BOUT_PAIRS)
        return list(map(Bout, meetings, self.meet(meetings, pairs, purpose)))

    @cached_property
    def _late_bouts(self) -> list[Bout]:
        return self._bouts(spread(late_rows(self.metrics), LATE_BOUTS), "late bouts")

    @property
    def late_bouts(self) -> list[Bout]:
        """Self-play in the second half of the run, which is the part that is judged."""
        if not self.is_self_play:
            raise DoesNotApply("the run learned from a fixed opponent, so it had no self-play")
        return self._late_bouts

    @cached_property
    def bouts(self) -> list[Bout]:
        """From the whole run, for figures."""
        early = spread(range(1, late_rows(self.metrics).start), EARLY_BOUTS)
        return self._bouts(early, "early bouts") + self.late_bouts

    @cached_property
    def random_play(self) -> Pairs:
        """Random against random, as in training."""
        key = self.key("random play")
        return self.match(self.random, self.random, 5 * self.pairs, key, self.variant)

    @cached_property
    def noisy(self) -> Variant:
        """The run's variant, with at least `NOISE` random moves."""
        return dataclasses.replace(self.variant, epsilon=max(NOISE, self.variant.epsilon))

    @cached_property
    def measuring(self) -> Variant:
        """Where strength is compared: as in training, or with noise if most games would repeat."""
        results = [bout.played.result() for bout in self._late_bouts]
        is_varied = np.median([result.distinct_games / result.games for result in results]) > 0.5
        return self.variant if is_varied or not isinstance(self.game, Game) else self.noisy

    @property
    def has_luck(self) -> bool:
        """Whether more games between the same two players would tell more, as in training."""
        is_decided = np.isin(self.tournament.scores, (0, 0.5, 1)).all()
        return self.measuring.epsilon == self.variant.epsilon and not is_decided

    @property
    def measuring_note(self) -> str:
        if self.measuring.epsilon == self.variant.epsilon:
            return ""
        return f" Games would repeat, so {NOISE:.0%} of the moves in these were random."
