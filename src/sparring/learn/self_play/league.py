"""A pool of attackers and past champions for a learner to meet, as in a league (Vinyals 2019).

Training goes in seasons. At the end of each, an attacker is trained against the champion, and both
join the pool. In the next season, half of the learner's games are against that attacker and against
members drawn by their Nash weights (Lanctot and others 2017).
"""

from collections.abc import Callable, Iterator

import numpy as np

from sparring.arena.game_loop import make_loop
from sparring.arena.pairings import PairingRunner, all_against, repeated
from sparring.kernel.types import Floats
from sparring.learn.learner import State, Task
from sparring.statistics.intransitivity import logits, nash_average

MEMBERS = 8
_TURNS = 4
"""The number of turns in a season. Each turn has one opponent."""
_PAIRS = 10
Attack = Callable[[Floats, range], Floats]
"""`(weights, games)`: trains an attacker against `weights` in `games`, and gives its weights."""


class League:
    """The state lists members oldest first. `league_scores[a, b]` is a's score against b."""

    def __init__(self, task: Task, season: int, batch: int, attack: Attack) -> None:
        self._task, self._attack = task, attack
        self._turn = batch * max(1, season // _TURNS // batch)
        self.agent = task.new_agent()
        """The learner's opponent."""
        count = task.architecture.n_weights
        self._runner = PairingRunner(make_loop(task.game), task.new_agent, count, task.workers)

    def start(self, weights: Floats) -> State:
        return {"league_weights": weights[None].copy(), "league_scores": np.full((1, 1), 0.5)}

    def turns(self, games: range) -> Iterator[range]:
        """`games`, cut where the opponent changes."""
        while games:
            length = self._turn - games.start % self._turn
            yield games[:length]
            games = games[length:]

    def seat_opponent(self, state: State, game: int) -> None:
        turn, members = game // self._turn, state["league_weights"]
        number = len(members) - 1
        if turn % 2:
            mixture, _ = nash_average(logits(state["league_scores"]))
            number = self._task.generator("league", turn).choice(len(members), p=mixture)
        self.agent.load(self.agent, members[number])

    def recruit(self, state: State, games: int) -> int:
        """If a season ends at `games`, add two members. Give the number of games that this took."""
        if games % (season := _TURNS * self._turn):
            return 0
        members, scores = state["league_weights"], state["league_scores"]
        mixture, _ = nash_average(logits(scores))
        kept = np.sort(np.argsort(mixture.round(3), kind="stable")[2 - MEMBERS :])
        attack = range(games, games + season // 2)
        champion = state["weights"].copy()
        members = np.vstack([members[kept], champion, self._attack(champion, attack)])
        everyone = np.arange(len(members))
        pairings = repeated(all_against(everyone[-2:], everyone), _PAIRS)
        played = self._runner.play(members, pairings, key=self._task.key("league games", games))
        new = played.scores.reshape(2, len(members), -1).mean(axis=2)
        table = np.pad(scores[np.ix_(kept, kept)], (0, 2))
        table[:, -2:], table[-2:] = 1 - new.T, new
        state |= {"league_weights": members, "league_scores": (table + 1 - table.T) / 2}
        return len(attack) + 2 * len(pairings)
