"""A run's champions, brought back to play each other. Detectors see a run only through these."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sparring.arena.game_loop import NOISE, GameLoop, Variant, make_loop, match_loop, with_noise
from sparring.arena.match import MatchResult, Pairs, join_pairs, play_pairs, seconds_a_pair
from sparring.arena.pairings import PairingRunner, repeated
from sparring.arena.play import list_games, watch_games
from sparring.arena.survey import survey
from sparring.arena.trajectory import Trajectory
from sparring.diagnose.allowance import Allowance
from sparring.diagnose.finding import DoesNotApply
from sparring.diagnose.history import History, late_rows
from sparring.diagnose.outside_opponent import OutsideOpponent
from sparring.diagnose.tournament import FIELD, Tournament, pick_field, play_tournament
from sparring.games.game import Game
from sparring.games.rules import UNFINISHED
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.models.architecture import Evaluator
from sparring.models.model import Model
from sparring.players import random as random_player
from sparring.players.from_model import model_player
from sparring.players.player import Player
from sparring.wording import counted

Meeting = tuple[int, int]
"""The steps of two champions. Results are seen from the first."""

LATE_MATCHES, EARLY_MATCHES = 24, 12
_LEAST_MATCH_PAIRS = 10
_MOST_WEIGHTS_AT_ONCE = 20_000_000
_MATCHES_SHARE, _OTHER_MATCHES = 0.25, 100
_MOST_TURNS = 300


def spread(rows: range, most: int) -> list[int]:
    """At most `most` of `rows`, evenly spaced and ending with the last."""
    places = np.linspace(len(rows) - 1, 0, min(most, len(rows))).round().astype(int)
    return [rows[place] for place in places[::-1]]


@dataclasses.dataclass(frozen=True, eq=False)
class SelfPlayMatch:
    """A champion against the one before it: the nearest thing to its training games."""

    meeting: Meeting
    played: Pairs

    @property
    def step(self) -> int:
        return self.meeting[0]


class Choice(NamedTuple):
    """A position and its unfinished children, which if possible all have the same side to move."""

    position: Position
    children: Positions


class Replay:
    real = Variant()
    """The game from its own start, with no random moves."""
    has_trials = False
    """Whether the run is short, and can be trained again to test a finding."""

    def __init__(
        self,
        history: History,
        *,
        pairs: int,
        allowance: Allowance,
        seed: int,
        workers: int,
        keeps_pairs: bool = False,
    ) -> None:
        """`pairs` is the length of a match. It is cut to fit `allowance`, unless `keeps_pairs`."""
        self.history, self.allowance, self.workers = history, allowance, workers
        self.game, self.steps, self.player = history.game, history.steps, history.player
        self.late = late_rows(self.steps)
        """The rows of `steps` that are judged."""
        self.variant = history.variant or with_noise(self.game, Variant())
        self._seed, self.wanted_pairs, self._keeps_pairs = seed, pairs, keeps_pairs

    @cached_property
    def latest(self) -> Player:
        return self.player(self.steps[-1])

    @cached_property
    def seconds_a_pair(self) -> float:
        """The time that the latest champion takes for a pair of games against itself."""
        loop, by_clock = make_loop(self.game, self.noisy), not self.history.plays_by_model
        return seconds_a_pair(loop, self.latest.agent, by_clock=by_clock)

    @cached_property
    def pairs(self) -> int:
        if self._keeps_pairs:
            return self.wanted_pairs
        field = min(FIELD, len(self.steps))
        matches = field * (field + 8) // 2 + _OTHER_MATCHES * field // FIELD + 20
        return self.allowance.count(
            self.wanted_pairs, _MATCHES_SHARE, matches * self.seconds_a_pair
        )

    @property
    def board_game(self) -> Game:
        if not isinstance(self.game, Game):
            raise DoesNotApply("a direct contest has no moves or positions")
        return self.game

    def needs_training_games(self) -> None:
        if not self.history.is_run:
            raise DoesNotApply("it needs to know how the training games were played")

    def learnt_model(self, step: int) -> tuple[Model, Evaluator]:
        """The model at `step` and its architecture, for detectors that need a gradient learner."""
        if self.history.model is None:
            raise DoesNotApply("it needs weights, so all the players must be models of one shape")
        if self.history.is_run and "learning_rate" not in self.history.log:
            raise DoesNotApply("the run logs no learning rate, so it follows no gradient")
        model, _ = self.history.model(step), self.board_game
        assert isinstance(model.architecture, Evaluator)
        return model, model.architecture

    @cached_property
    def random(self) -> Player:
        return random_player.create(self.game)

    def key(self, purpose: str, *indices: int) -> int:
        return stream_key(self._seed, f"diagnose/{purpose}", *indices)

    def _loop(self, variant: Variant) -> GameLoop:
        """A contest without luck has one result, which is certain, so its repeats all count."""
        return (match_loop if isinstance(self.game, Game) else make_loop)(self.game, variant)

    def meet(
        self, meetings: Sequence[Meeting], pairs: int, purpose: str, variant: Variant | None = None
    ) -> list[Pairs]:
        """A match for each meeting, by default as in training. Each purpose has its own dice."""
        variant, model = variant or self.variant, self.history.model
        if not (model and self.history.plays_by_model):
            return [
                self.match(self.player(a), self.player(b), pairs, self.key(purpose, row), variant)
                for row, (a, b) in enumerate(meetings)
            ]
        latest = model(self.steps[-1])
        loop, size = self._loop(variant), len(latest.weights)
        runner = PairingRunner(loop, model_player(latest).compile_agent, size, self.workers)
        at_once, matches = max(1, _MOST_WEIGHTS_AT_ONCE // (2 * size)), []
        for first in range(0, len(meetings), at_once):
            steps, sides = np.unique(meetings[first : first + at_once], return_inverse=True)
            vectors = [model(int(step)).weights for step in steps]
            pairings = np.column_stack([sides, first + np.arange(len(sides))])
            played = runner.play(vectors, repeated(pairings, pairs), key=self.key(purpose))
            spans = (slice(start, start + pairs) for start in range(0, len(played.points), pairs))
            matches += [dataclasses.replace(played.select(span), cpu_seconds=0) for span in spans]
        return matches

    def match(self, a: Player, b: Player, pairs: int, key: int, variant: Variant) -> Pairs:
        """Pair i starts from the variant's opening i."""
        loop = self._loop(variant)
        return play_pairs(loop, a.agent, b.agent, range(pairs), key=key, workers=self.workers)

    def watch(
        self, a: Player, b: Player, games: int, key: int, variant: Variant
    ) -> list[Trajectory]:
        """Games with fresh dice each, in which the seats alternate."""
        keys = [stream_key(key, "game", index) for index in range(games)]
        listed = list_games(keys, np.arange(games) % 2)
        return list(watch_games(make_loop(self.game, variant), a.agent, b.agent, listed))

    @cached_property
    def choices(self) -> list[Choice]:
        """A sample from the latest champion's games against itself, with some random moves."""
        game, key, found, mixed = self.board_game, self.key("choices"), [], []
        games = self.watch(self.latest, self.latest, min(40, 2 * self.pairs), key, self.noisy)
        turns = [turn for one in games for turn in zip(one.positions, one.rolls, strict=False)]
        for index in np.random.default_rng(key).permutation(len(turns))[:_MOST_TURNS]:
            position, roll = turns[index]
            children = game.children(position, int(roll))
            points = np.empty(len(children), np.float32)
            game.rules.outcomes(children, points)
            children = children[points == UNFINISHED]
            if len(children) and len(alike := children[children[:, -1] == children[0, -1]]) > 1:
                found.append(Choice(position, alike))
            elif len(children) > 1:
                mixed.append(Choice(position, children))
        if not found + mixed:
            raise DoesNotApply("the games had no choice between moves that play on")
        return found or mixed

    @cached_property
    def outside_opponent(self) -> OutsideOpponent:
        key, pairs = self.key("yardstick"), self.wanted_pairs
        return OutsideOpponent(self.history, pairs, self.allowance, key, self.workers)

    @cached_property
    def tournament(self) -> Tournament:
        """The master tournament of the trained champions."""
        return play_tournament(
            pick_field(self.history.trained, self.key("field")),
            lambda meetings: self.meet(meetings, self.pairs, "tournament", self.measuring),
        )

    @cached_property
    def gains(self) -> tuple[MatchResult, MatchResult]:
        """The latest champions against the one from the start, and those from halfway."""
        latest, halfway = self.history.stretch(1), self.history.stretch(0.5)
        whole, late = (
            self.meet(list(zip(latest, rivals, strict=False)), pairs, purpose, self.measuring)
            for rivals, pairs, purpose in (
                (self.steps[:1] * len(latest), 5 * self.pairs // len(latest) + 1, "whole gain"),
                (halfway, 15 * self.pairs // len(latest), "late gain"),
            )
        )
        return join_pairs(whole).result(), join_pairs(late).result()

    @property
    def late_gain(self) -> MatchResult:
        """The gain since halfway: in a run's own training games, or else as the game is played."""
        return self.gains[1] if self.history.is_run else self.against_halfway[self.steps[-1]]

    @cached_property
    def against_halfway(self) -> dict[int, MatchResult]:
        """Results of champions along the run against those from halfway, `as_played`, by step."""
        halfway, results = self.history.stretch(0.5), {}
        marks = [self.history.stretch(share)[0] for share in (0, 0.25, 0.75)]
        for step, pairs in [*((step, 2) for step in marks), (self.steps[-1], 10)]:
            meetings = [(step, other) for other in halfway]
            count = pairs * self.pairs // len(halfway) + 1
            played = self.meet(meetings, count, f"halfway {step}", self.as_played)
            results[step] = join_pairs(played).result()
        return results

    @cached_property
    def against_random(self) -> Pairs:
        key = self.key("against random")
        return self.match(self.latest, self.random, 10 * self.pairs, key, self.real)

    def _against_predecessors(self, rows: list[int], purpose: str) -> list[SelfPlayMatch]:
        meetings = [(self.steps[row], self.steps[row - 1]) for row in rows]
        pairs = max(self.pairs, _LEAST_MATCH_PAIRS) if self._keeps_pairs else self.pairs
        return list(map(SelfPlayMatch, meetings, self.meet(meetings, pairs, purpose)))

    @cached_property
    def _late_matches(self) -> list[SelfPlayMatch]:
        return self._against_predecessors(spread(self.late, LATE_MATCHES), "late bouts")

    @property
    def late_matches(self) -> list[SelfPlayMatch]:
        """Self-play in the second half of the run, which is the part that is judged."""
        if not self.history.is_self_play:
            raise DoesNotApply("the run learned from a fixed opponent, so it had no self-play")
        return self._late_matches

    @cached_property
    def self_play_matches(self) -> list[SelfPlayMatch]:
        """Self-play from the whole run, for figures."""
        early = spread(range(1, self.late.start), EARLY_MATCHES)
        return self._against_predecessors(early, "early bouts") + self.late_matches

    @cached_property
    def random_play(self) -> Pairs:
        """Random against random, as in training."""
        key = self.key("random play")
        return self.match(self.random, self.random, 5 * self.pairs, key, self.variant)

    @cached_property
    def noisy(self) -> Variant:
        """The run's variant, with at least `NOISE` random moves."""
        if not isinstance(self.game, Game):
            return self.variant
        return dataclasses.replace(self.variant, epsilon=max(NOISE, self.variant.epsilon))

    @cached_property
    def as_played(self) -> Variant:
        """The game as it is really played, but for the few moves that keep games from repeating."""
        if not isinstance(self.game, Game) or self.game.rules.max_rolls > 1:
            return self.real
        return Variant(random_plies=survey(self.game).opening_plies)

    @property
    def as_played_note(self) -> str:
        plies = self.as_played.random_plies
        return f"that open with {counted(plies, 'random move')}" if plies else "from the real start"

    @cached_property
    def measuring(self) -> Variant:
        """The variant for comparing strength: training's, with noise if most games would repeat."""
        if not self.history.is_run:
            return self.variant
        is_varied = np.median([match.played.repeats.share for match in self._late_matches]) > 0.5
        return self.variant if is_varied else self.noisy

    @property
    def has_luck(self) -> bool:
        """Whether more games between the same two players would tell more, as in training."""
        scores = [match.played.scores.mean() for match in self._late_matches]
        return (
            self.measuring.epsilon == self.variant.epsilon
            and not np.isin(scores, (0, 0.5, 1)).all()
        )

    @property
    def measuring_note(self) -> str:
        if not (epsilon := self.measuring.epsilon):
            return ""
        if self.history.variant and epsilon == self.history.variant.epsilon:
            return f" As in training, {epsilon:.0%} of the moves in those games were random."
        return f" To keep those games from repeating, {epsilon:.0%} of their moves were random."
