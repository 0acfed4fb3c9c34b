"""Blair & Pollack's hill-climber (section 3): a champion meets one mutant of itself at a time."""

from typing import Literal

import numpy as np
from pydantic import Field

from sparring.arena.game_loop import ANY_OPENING, GameLoop
from sparring.arena.trajectory import Trajectories, new_trajectories
from sparring.games.domain import Domain
from sparring.kernel.compile import compile_now, inline, kernel
from sparring.kernel.interrupt import allow_interrupt
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import add_noise, draw
from sparring.kernel.structs import Struct
from sparring.kernel.types import Floats, Ints, Scratch
from sparring.learn.learner import Learner, State, Task
from sparring.learn.settings import Count, Counts, EvolutionSettings
from sparring.models.architecture import Architecture
from sparring.players.player import CompiledPlayer

_GAMES_BETWEEN_INTERRUPTS = 256


class HillClimbSettings(EvolutionSettings):
    sigma: float = Field(0.05, gt=0, le=1e6, description="The noise that is added to each weight.")
    blend: float = Field(
        0.05, gt=0, le=1, description="How far a winner moves the champion; 1 replaces it."
    )
    pairs: int = Field(2, gt=0, le=10**6, description="Pairs of games in a contest, at the start.")
    paired: bool = Field(True, description="Give both games of a pair the same dice.")
    gate: Literal["all-but-one", "majority"] = Field(
        "all-but-one", description="The games that a challenger must win: 3 of 4, 5 of 6; or most."
    )
    schedule: Literal["adaptive", "fixed", "none"] = Field(
        "adaptive", description="When a contest grows by one pair."
    )
    milestones: Counts = Field(
        (10_000, 70_000), description="Fixed schedule: the generations at which contests grow."
    )
    window: Count = Field(1000, description="Adaptive schedule: generations between its decisions.")
    success_limit: float = Field(
        0.15, gt=0, lt=1, description="Adaptive schedule: contests grow above this success rate."
    )

    def without_effect(self, game: Domain, architecture: Architecture) -> dict[str, str]:
        needs = {"milestones": "fixed", "window": "adaptive", "success_limit": "adaptive"}
        return super().without_effect(game, architecture) | {
            name: f"with the schedule {self.schedule!r}: it is for {schedule!r}"
            for name, schedule in needs.items()
            if schedule != self.schedule
        }


class _Climb(Struct):
    loop: GameLoop
    champion: CompiledPlayer
    challenger: CompiledPlayer
    opponent: CompiledPlayer
    has_opponent: bool
    played: Trajectories
    sigma: float
    blend: float
    paired: bool
    noise_key: int
    contest_key: int


@inline
def _contest(
    climb: _Climb, key: int, games: int, needed: float, scratch: Scratch
) -> tuple[bool, int]:
    """Whether the challenger scores `needed` out of `games`, and the games played to decide it."""
    loop, score = climb.loop, 0.0
    for game in range(games):
        if (game + 1) % _GAMES_BETWEEN_INTERRUPTS == 0:
            allow_interrupt()
        a, b, seat, credit = climb.challenger, climb.champion, game % 2, 0.5
        if climb.has_opponent:
            # Each meets the opponent from the same seat, and the champion's loss counts as a win.
            if game % 2:
                a, credit = b, -0.5
            b, seat = climb.opponent, (game // 2 + key) % 2
        dice = draw(key, game // 2 if climb.paired else game)
        loop.play(loop, a, b, seat, dice, ANY_OPENING, climb.played, 0, scratch)
        score += 0.5 + credit * np.sign(climb.played.points[0])
        if score >= needed or score + (games - 1 - game) < needed:
            return score >= needed, game + 1
    return False, games


@kernel
def _climb(
    climb: _Climb,
    weights: Floats,
    first: int,
    last: int,
    games: int,
    needed: float,
    tally: Ints,
    scratch: Scratch,
) -> None:
    """Run generations `first` to `last`, and write their successes and games into `tally`."""
    mutant, scratch = carve(scratch, (len(weights),), np.float32)
    climb.champion.load(climb.champion, weights)
    for generation in range(first, last):
        add_noise(weights, climb.sigma, draw(climb.noise_key, generation), mutant)
        climb.challenger.load(climb.challenger, mutant)
        passed, played = _contest(
            climb, draw(climb.contest_key, generation), games, needed, scratch
        )
        tally[0] += passed
        tally[1] += played
        if passed:
            for index in range(len(weights)):
                weights[index] = (1 - climb.blend) * weights[index] + climb.blend * mutant[index]
            climb.champion.load(climb.champion, weights)


class HillClimb(Learner):
    """Co-evolution by hill-climbing, as in HC-Gammon. With dice, the defaults are the paper's."""

    method = "hill-climb"
    default_steps = 100_000
    settings_class = HillClimbSettings
    settings: HillClimbSettings

    def __init__(self, task: Task, settings: HillClimbSettings) -> None:
        super().__init__(task, settings)
        champion, challenger = task.new_agent(), task.new_agent()
        self._climb = _Climb(
            loop=task.loop,
            champion=champion,
            challenger=challenger,
            opponent=task.opponent.agent if task.opponent else champion,
            has_opponent=task.opponent is not None,
            played=new_trajectories(1),
            sigma=settings.sigma,
            blend=settings.blend,
            paired=settings.paired,
            noise_key=task.key("mutation"),
            contest_key=task.key("contest"),
        )
        compile_now(_climb)

    def start(self) -> State:
        return {
            "weights": self.task.initial_weights(),
            "pairs": np.array([self.settings.pairs]),
            "window_successes": np.zeros(1, np.int64),
            "sample_tally": np.zeros(2, np.int64),  # successes and challengers
        }

    def advance(self, state: State, steps: range) -> int:
        first, played = steps.start, 0
        while first < steps.stop:
            last, games = min(steps.stop, self._next_decision(first)), 2 * int(state["pairs"][0])
            tally, needed = np.zeros(2, np.int64), self._needed(games)
            with_scratch(_climb, self._climb, state["weights"], first, last, games, needed, tally)
            state["window_successes"] += tally[0]
            state["sample_tally"] += tally[0], last - first
            self._anneal(state, last)
            first, played = last, played + int(tally[1])
        return played

    def _needed(self, games: int) -> float:
        """The score that a challenger must reach, with a draw as half."""
        majority = games / 2 + 0.5
        return majority if self.settings.gate == "majority" else max(majority, games - 1.0)

    def _next_decision(self, generation: int) -> int:
        window_end = (generation // self.settings.window + 1) * self.settings.window
        return min([window_end, *(mark for mark in self.settings.milestones if mark > generation)])

    def _anneal(self, state: State, generations: int) -> None:
        settings = self.settings
        if settings.schedule == "fixed":
            state["pairs"] += settings.milestones.count(generations)
        if generations % settings.window == 0:
            if settings.schedule == "adaptive":
                state["pairs"] += (
                    state["window_successes"] / settings.window > settings.success_limit
                )
            state["window_successes"][:] = 0

    def champion(self, state: State) -> Floats:
        return state["weights"]

    def measure(self, state: State) -> dict[str, float | None]:
        successes, challengers = state["sample_tally"].tolist()
        state["sample_tally"][:] = 0
        rate = successes / challengers if challengers else None
        return {"success_rate": rate, "pairs": int(state["pairs"][0])}


LEARNER = HillClimb
