"""All that one trained player's games show about its game, measured within a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sparring.arena.game_loop import GameLoop, Variant, match_loop, with_noise
from sparring.arena.ladder import ladder_strength
from sparring.arena.match import Onlooker, Pairs, join_pairs, play_pairs
from sparring.arena.trajectory import Trajectory
from sparring.games.game import PASS, Game, distinct_name
from sparring.games.past import Ending
from sparring.games.rules import PASSED
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position
from sparring.measure.playtest.staller import staller
from sparring.measure.reversibility.estimates import openness
from sparring.measure.reversibility.playouts import Playouts
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import CompiledPlayer
from sparring.players.random import RandomPlayer
from sparring.progress import Progress
from sparring.search.budget import MAX_SECONDS
from sparring.search.levels import Level, blurred_agent
from sparring.search.player import searching
from sparring.statistics.intervals import Interval, pooled_share, score_interval

RANDOM, TRAINED = "random", "trained"
_BLURRED = {"careless": Level(1, 1.2), "casual": Level(1, 0.5)}
_SEARCHES = {TRAINED: Level(1, 0.12)} | {
    f"{nodes:,} nodes": Level(nodes, blur) for nodes, blur in ((16, 0.1), (128, 0.07), (1024, 0.05))
}
"""Without dice the blur is what varies the games. Unlike random moves, it costs little strength."""
_DICE_SEARCH_COST = 10
_BALANCE, _DEPTH, _OPENINGS, _STALLING, _DRAMA, _LADDER = 0.36, 0.2, 0.29, 0.05, 0.05, 0.05
"""Each measurement's share of the time."""
_TOP_SHARES = 0.25, 0.5
"""The shares of a measurement's time that go to the two highest levels."""
_LEAST_GAMES, _MOST_PAIRS, _TIMED_PAIRS = 24, 100_000, 100
_GAMES_AN_OPENING, _MOST_OPENINGS = 12, 500
_STAGES, _PLAYOUTS, _DRAMA_GAMES = np.linspace(0.1, 0.9, 5), 24, 100
MOST_NAMED = 120


@dataclass(frozen=True)
class Figure:
    """A share from 0 to 1, with its 95% interval."""

    score: float
    interval: Interval
    games: int


@dataclass(frozen=True)
class LevelTrial:
    """A level of skill against itself."""

    name: str
    first_seat: Figure
    distinct_games: int
    endings: tuple[int, ...]
    """The first seat's wins, the second's, draws by the rules, by repetition, and at the limit."""
    lengths: tuple[int, ...]
    """The lengths of some of the games, in plies."""
    against_lower: tuple[float, ...]
    """`Pairs.evidence` against the level before."""


@dataclass(frozen=True)
class FirstMove:
    move: str
    dice: str | None
    chance: float
    """The probability of that roll."""
    twin: int
    """Moves with the same number are mirror images, and share their games."""
    first_seat: Figure


@dataclass(frozen=True)
class Stalling:
    """One seat plays only to reach the turn limit or a draw by repetition."""

    success: Figure
    plies: int = 0
    """The length of the shortest game in which the seat succeeded."""
    moves: tuple[str, ...] = ()
    """Up to `MOST_NAMED` of that game's moves."""


@dataclass(frozen=True)
class Trial:
    strength: str
    """The strength of the player without search, in words."""
    playouts: int
    """The fewest playouts with which MCTS may match that player."""
    levels: tuple[LevelTrial, ...]
    upsets: Figure
    """What random play scores against the level `TRAINED`."""
    opening_level: str
    first_moves: tuple[FirstMove, ...]
    stalling: tuple[Stalling, Stalling]
    """By seat."""
    open_share: Figure | None
    """The share of a game's length for which each side still wins 15% of the playouts."""


def _named(game: Game, played: Trajectory) -> tuple[str, ...]:
    names = []
    for ply, roll in enumerate(played.rolls[:MOST_NAMED].tolist()):
        position, child = played.positions[ply : ply + 2]
        name = PASS if played.choices[ply] == PASSED else game.name_move(position, roll, child)
        names.append(f"{game.format_roll(roll)}: {name}" if game.rules.max_rolls > 1 else name)
    return tuple(names)


def _first_seat_points(pairs: Pairs) -> np.ndarray:
    points: np.ndarray = pairs.points * (1, -1)
    return points


class _Trial:
    def __init__(self, player: GreedyPlayer, seconds: float, seed: int, progress: Progress) -> None:
        self.player, self.game, self.seconds = player, player.game, seconds
        self.key, self._progress, self._spent = partial(stream_key, seed), progress, 0.0
        self.loop = match_loop(self.game)
        self.agents, self.costs = dict[str, CompiledPlayer](), dict[str, float]()
        """By level, from the lowest: its player, and the CPU seconds of one of its games."""
        cost = 0.0
        for name, growth, make in self._ladder():
            if growth and growth * cost * _LEAST_GAMES > _TOP_SHARES[-1] * _BALANCE * seconds:
                break
            agent = self.agents[name] = make()
            timed = self.play(f"timing/{name}", self.loop, agent, agent, 0.002)
            cost = self.costs[name] = max(timed.cpu_seconds / timed.points.size, 1e-7)

    def _ladder(self) -> list[tuple[str, float, Callable[[], CompiledPlayer]]]:
        """Each level's name, cost as a multiple of the one before (0: always played), and maker."""
        player, has_dice = self.player, self.game.rules.max_rolls > 1
        ladder: list[tuple[str, float, Callable[[], CompiledPlayer]]]
        ladder, nodes = [(RANDOM, 0, RandomPlayer(RANDOM, self.game).compile_agent)], 1
        for name, level in (_BLURRED if has_dice else _BLURRED | _SEARCHES).items():
            growth, nodes = level.simulations / nodes * (level.simulations > 1), level.simulations
            # A time limit, though never reached, keeps the search's calibration short.
            ladder.append((name, growth, partial(blurred_agent, player, level, MAX_SECONDS)))
        if has_dice:
            ladder.append((TRAINED, 0, player.compile_agent))
            ladder.append(("2 plies", _DICE_SEARCH_COST, searching(player, 2).compile_agent))
        return ladder

    def play(
        self, purpose: str, loop: GameLoop, a: CompiledPlayer, b: CompiledPlayer, share: float,
        onlooker: Onlooker | None = None, step: int = 1,
    ) -> Pairs:  # fmt: skip
        """As many pairs as fit that share of the time, in multiples of `step`.

        `onlooker` is shown the first few.
        """
        loop, key = replace(loop, is_self_play=a is b), self.key(f"playtest/{purpose}")
        parts, done, spent, count = list[Pairs](), 0, 0.0, step
        while count > 0:
            watching = onlooker if done < _TIMED_PAIRS else None
            numbers = range(done, done + count)
            parts.append(play_pairs(loop, a, b, numbers, key=key, workers=1, onlooker=watching))
            done, spent = done + count, spent + parts[-1].cpu_seconds
            self._spent += parts[-1].cpu_seconds
            self._progress(int(1000 * min(self._spent / self.seconds, 1)), 1000, "")
            afforded = (share * self.seconds - spent) * done / max(spent, 1e-6)
            count = int(min(afforded, done, _MOST_PAIRS - done)) // step * step
        return join_pairs(parts)

    def _level(self, name: str, share: float, lower: str | None) -> LevelTrial:
        agent, lengths = self.agents[name], list[int]()

        def note(pair: int, seat: int, played: Trajectory) -> None:
            lengths.append(len(played.choices))

        pairs = self.play(f"balance/{name}", self.loop, agent, agent, _BALANCE * share, note)
        result, points = pairs.result(), _first_seat_points(pairs)
        assert result.first_seat_score is not None and result.first_seat_interval
        is_drawn = (points == 0) & (pairs.endings == Ending.BY_RULES)
        early = (pairs.endings == ending for ending in (Ending.REPEATED, Ending.CUT_OFF))
        endings = tuple(int(marks.sum()) for marks in (points > 0, points < 0, is_drawn, *early))
        evidence = np.zeros(0)
        if lower:
            rivals = agent, self.agents[lower]
            evidence = self.play(f"depth/{name}", self.loop, *rivals, _DEPTH * share).evidence()
        first_seat = Figure(result.first_seat_score, result.first_seat_interval, result.games)
        return LevelTrial(
            name,
            first_seat,
            result.distinct_games,
            endings,
            tuple(lengths),
            tuple(evidence.tolist()),
        )

    def levels(self) -> tuple[LevelTrial, ...]:
        names = list(self.agents)
        shares = [(1 - sum(_TOP_SHARES)) / (len(names) - 2)] * (len(names) - 2) + [*_TOP_SHARES]
        return tuple(map(self._level, names, shares, [None, *names]))

    def upsets(self) -> Figure:
        rivals = self.agents[RANDOM], self.agents[TRAINED]
        result = self.play("upsets", self.loop, *rivals, 0.01).result()
        return Figure(result.score, result.interval, result.games)

    def _best_level(self, games: int, share: float) -> str | None:
        """The highest level at which `games` games fit the `share` of the time."""
        names = list(self.agents)[list(self.agents).index(TRAINED) :]
        fitting = [name for name in names if games * self.costs[name] <= share * self.seconds]
        return fitting[-1] if fitting else None

    def first_moves(self) -> tuple[str, tuple[FirstMove, ...]]:
        game, start, moves = self.game, self.game.start(), []
        twins, starts = dict[bytes, int](), list[Position]()
        for roll, chance in enumerate(game.chances(start).tolist()):
            names, children = game.named_moves(start, roll) if chance else ([], start[None][:0])
            images = game.symmetric_positions(children) if chance else children
            for index, child in enumerate(children):
                twin = twins.setdefault(min(map(bytes, images[:, index])), len(twins))
                starts += [child] * (twin == len(starts))
                dice = game.format_roll(roll) if game.rules.max_rolls > 1 else None
                moves.append((distinct_name(names, index), dice, chance, twin))
        level = self._best_level(_GAMES_AN_OPENING * len(starts), _OPENINGS)
        if level is None or not 1 < len(starts) <= _MOST_OPENINGS:
            return "", ()
        loop, agent = match_loop(game, Variant(openings=np.array(starts))), self.agents[level]
        pairs = self.play("openings", loop, agent, agent, _OPENINGS, step=len(starts))
        scores, figures = (np.sign(_first_seat_points(pairs)) + 1) / 2, []
        for twin, child in enumerate(starts):
            own = pairs.openings == twin
            is_over = game.outcome(child) is not None
            distinct = None if is_over else len(np.unique(pairs.fingerprints[own]))
            interval = score_interval(scores[own], distinct)
            figures.append(Figure(float(scores[own].mean()), interval, int(own.sum())))
        return level, tuple(FirstMove(*move, figures[move[-1]]) for move in moves)

    def stalling(self) -> tuple[Stalling, Stalling]:
        # A game that is stalled may be many times as long as usual.
        agent = self.agents[self._best_level(10 * _LEAST_GAMES, _STALLING) or TRAINED]
        shortest = dict[int, Trajectory]()

        def note(pair: int, seat: int, played: Trajectory) -> None:
            if played.ending != Ending.BY_RULES:
                shortest[seat] = min(shortest.get(seat, played), played, key=lambda t: len(t.rolls))

        pairs = self.play("stalling", self.loop, staller(agent), agent, _STALLING, note)

        def in_seat(seat: int) -> Stalling:
            marks = pairs.endings[:, seat] != Ending.BY_RULES
            distinct = len(np.unique(pairs.fingerprints[:, seat]))
            success = Figure(float(marks.mean()), score_interval(marks, distinct), len(marks))
            if (played := shortest.get(seat)) is None:
                return Stalling(success)
            return Stalling(success, len(played.rolls), _named(self.game, played))

        return in_seat(0), in_seat(1)

    def open_share(self) -> Figure | None:
        """A playout starts halfway through a game, on average."""
        cost = self.costs[TRAINED] * len(_STAGES) * _PLAYOUTS / 2
        if (count := min(_DRAMA_GAMES, int(_DRAMA * self.seconds / cost))) < 2:
            return None
        play = Playouts(self.game, with_noise(self.game, Variant()), self.player, workers=1)
        played = play.record(range(count), self.game.rules.max_plies, self.key("playtest/drama"))
        games = np.repeat(np.arange(count), len(_STAGES))
        moves = (played.lengths[:, None] * _STAGES).astype(np.int64).ravel()
        key = self.key("playtest/playouts")
        points = play.play_out(played.positions[games, moves], moves, _PLAYOUTS, key)
        return Figure(*pooled_share(openness(points), np.ones(len(games)), games), count)


def run_trial(player: GreedyPlayer, seconds: float, seed: int, progress: Progress) -> Trial:
    """On one core, in about `seconds` of CPU time."""
    trial = _Trial(player, seconds, seed, progress)
    key = trial.key("playtest/ladder")
    strength = ladder_strength(player, key=key, seconds=_LADDER * seconds, workers=1)
    return Trial(
        strength.sentence,
        strength.interval[0],
        trial.levels(),
        trial.upsets(),
        *trial.first_moves(),
        trial.stalling(),
        trial.open_share(),
    )
