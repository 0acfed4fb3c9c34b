"""A brief attack on a champion: a copy of it learns to beat it, from the real start."""

from dataclasses import dataclass

import numpy as np

from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.match import MatchResult
from sparring.diagnose.replay import Replay
from sparring.games.game import Game
from sparring.learn.learner import Task
from sparring.learn.methods.td import Attacker
from sparring.models.kinds.linear import Linear
from sparring.models.kinds.mlp import Network
from sparring.models.kinds.ntuple import NTuple
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.wording import counted, share

BEATEN = 0.6
"""An attack succeeds above this score, which is more than further training would bring."""
_SHARE, _GAMES_A_PAIR, _LEAST_GAMES, _STAGES = 0.1, 400, 200, 20


@dataclass(frozen=True)
class Attack:
    """Seen from the attacker. Neither side searches."""

    training_games: int
    result: MatchResult
    """From fresh games, which had no part in training the attacker or picking it."""
    has_dice: bool

    @property
    def succeeds(self) -> bool:
        """Without dice a winning line is proof, though so few games have a wide interval."""
        return (self.result.interval[0] if self.has_dice else self.result.score) > BEATEN

    def in_words(self) -> str:
        result, learnt = self.result, f"An attacker that learnt from {self.training_games:,} games"
        seats = [seat.score for seat in (result.as_first, result.as_second) if seat]
        if all(score in (0, 0.5, 1) for score in seats) and not self.has_dice:
            lines = counted(result.distinct_games, "distinct game")
            return f"{learnt} against it always {by_seat(result)}, in {lines}."
        score = share(result.score, result.interval)
        return f"{learnt} against it scores {score} in {result.games:,} more."


def by_seat(result: MatchResult) -> str:
    """For a match whose games are the same in each seat: `wins moving first and draws …`."""
    assert result.as_first and result.as_second
    seats = result.as_first, result.as_second
    first, second = (("loses", "draws", "wins")[round(2 * seat.score)] for seat in seats)
    if first == second:
        return f"{first} in both seats"
    return f"{first} moving first and {second} moving second"


def brief_attack(replay: Replay, victim: Model) -> Attack | None:
    """None if `td` cannot train on from the `victim`, or if there is no time for enough games."""
    game, architecture = replay.game, victim.architecture
    if not (isinstance(game, Game) and isinstance(architecture, Network | NTuple | Linear)):
        return None
    wanted = _GAMES_A_PAIR * replay.wanted_pairs
    games = replay.allowance.count(wanted, _SHARE, replay.seconds_a_pair, 1)
    if games < _LEAST_GAMES:
        return None
    task = Task(game, make_loop(game), architecture, replay.key("attack") >> 1, 1, None, victim)
    target, pairs = model_player(victim), max(2, games // (8 * _STAGES))
    attackers = [
        model_player(Model(game, architecture, weights))
        for weights in Attacker(task).stages(victim.weights, range(games), _STAGES)
    ]
    # A line that has been found may be lost again, so the best stage is picked.
    key = replay.key("picking an attacker")
    scores = [replay.match(each, target, pairs, key, Variant()).scores.mean() for each in attackers]
    best = attackers[len(scores) - 1 - int(np.argmax(scores[::-1]))]
    played = replay.match(best, target, max(10, games // 20), replay.key("attacked"), Variant())
    return Attack(games, played.result(), game.rules.max_rolls > 1)
