"""A run's champions against an opponent that had no part in it."""

from dataclasses import dataclass
from functools import cached_property

from sparring.arena.game_loop import benchmark_loop
from sparring.arena.ladder import LadderStrength, highest_rung, ladder_strength
from sparring.arena.match import MatchResult, Onlooker, Pairs, join_pairs, play_pairs
from sparring.arena.trajectory import Trajectory
from sparring.diagnose.allowance import Allowance
from sparring.diagnose.history import History
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.players import random
from sparring.players.player import Player
from sparring.search.player import PlayoutPlayer

_MARKS = {0: 1, 0.25: 1, 0.5: 3, 0.75: 1, 1: 3}
"""The number of matches to play, by the share of the run at which the champions are taken."""
_LADDER_SHARE, _SHARE = 0.12, 0.15
_RUNGS, _LOWEST_RUNG, _LEAST_PAIRS = (16, 32, 64), 8, 24


@dataclass(frozen=True)
class ChampionResult:
    step: int
    result: MatchResult


class OutsideOpponent:
    def __init__(
        self, history: History, pairs: int, allowance: Allowance, key: int, workers: int
    ) -> None:
        self._history, self._wanted, self._allowance = history, pairs, allowance
        self._key, self._workers = key, workers
        self._loop, self._latest = benchmark_loop(history.game), history.player(history.steps[-1])

    @cached_property
    def ladder(self) -> LadderStrength | None:
        """The latest champion's place on the ladder. A direct contest has none."""
        if not isinstance(self._history.game, Game):
            return None
        strength = ladder_strength(
            self._latest,
            key=stream_key(self._key, "ladder"),
            games=2 * self._wanted,
            seconds=_LADDER_SHARE * self._allowance.seconds,
            workers=self._workers,
        )
        self._allowance.was_short |= strength.ran_out_of_time
        return strength

    def _play(
        self, a: Player, b: Player, pairs: int, purpose: str, onlooker: Onlooker | None = None
    ) -> Pairs:
        options = {"key": stream_key(self._key, purpose), "workers": self._workers}
        return play_pairs(self._loop, a.agent, b.agent, range(pairs), **options, onlooker=onlooker)  # type: ignore[arg-type]

    def _affordable(self, rival: Player) -> int:
        seconds = self._play(self._latest, rival, 2, "pace").cpu_seconds / 2
        return self._allowance.count(self._wanted, _SHARE, (sum(_MARKS.values()) + 2) * seconds)

    @cached_property
    def _rival(self) -> tuple[Player, int]:
        """The opponent and the pairs in a match. MCTS equals the champion, if time allows."""
        game, ladder = self._history.game, self.ladder
        if ladder is None or game.benchmark != "random":
            builtin = game.parts("players").get(game.benchmark, random).create(game)
            return builtin, self._affordable(builtin)
        assert isinstance(game, Game)
        rungs = [n for n in _RUNGS if n <= (ladder.playouts or n)] or [_LOWEST_RUNG]
        least = min(_LEAST_PAIRS, self._wanted)
        playouts, pairs = highest_rung(
            rungs, lambda n: self._affordable(PlayoutPlayer(game, n)), least
        )
        return PlayoutPlayer(game, playouts), int(pairs)

    @property
    def name(self) -> str:
        return self._rival[0].name

    @cached_property
    def _latest_games(self) -> tuple[Pairs, list[tuple[int, Trajectory]]]:
        (rival, pairs), games = self._rival, {}

        def keep(pair: int, seat: int, game: Trajectory) -> None:
            games[pair, seat] = game

        is_watched = isinstance(self._history.game, Game)
        played = self._play(self._latest, rival, pairs, "latest", keep if is_watched else None)
        return played, [(seat, games[pair, seat]) for pair, seat in sorted(games)]

    @property
    def latest_pairs(self) -> Pairs:
        return self._latest_games[0]

    @property
    def latest_games(self) -> list[tuple[int, Trajectory]]:
        """The latest champion's games against the opponent, each with the champion's seat."""
        return self._latest_games[1]

    @cached_property
    def against_itself(self) -> Pairs:
        rival, pairs = self._rival
        return self._play(rival, rival, max(2, pairs // 2), "itself")

    @cached_property
    def marks(self) -> dict[float, ChampionResult]:
        """The champions' results, by the share of the run."""
        (rival, pairs), history, played = self._rival, self._history, dict[int, Pairs]()
        marks = {}
        for share, matches in sorted(_MARKS.items(), key=lambda mark: -mark[1]):
            steps = history.stretch(share)
            for step in (step for step in steps if step not in played):
                count = max(1, matches * pairs // len(steps))
                played[step] = self._play(history.player(step), rival, count, f"step {step}")
            middle = steps[-1] if share == 1 else steps[len(steps) // 2]
            marks[share] = ChampionResult(
                middle, join_pairs([played[step] for step in steps]).result()
            )
        return dict(sorted(marks.items()))
