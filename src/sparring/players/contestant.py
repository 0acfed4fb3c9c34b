"""The player of a direct contest: a fixed weight vector, or a random one."""

import numpy as np

from sparring.errors import InputError
from sparring.games.contest import Contest
from sparring.kernel.compile import kernel
from sparring.kernel.types import Floats
from sparring.players.player import CompiledPlayer, Player


class Contestant(CompiledPlayer):
    """With `fresh_luck` it plays new random weights in every contest."""

    weights: Floats


@kernel
def _load(agent: Contestant, weights: Floats) -> None:
    if len(weights) != len(agent.weights):
        raise InputError("the model has another number of weights")
    for index in range(len(agent.weights)):
        agent.weights[index] = weights[index]


class ContestPlayer(Player):
    """Plays `weights`, or at random if they are None."""

    game: Contest

    def __init__(self, name: str, game: Contest, weights: Floats | None) -> None:
        super().__init__(name, game)
        self._weights = weights

    def compile_agent(self) -> Contestant:
        at_random = self._weights is None
        weights = np.zeros(self.game.n_weights) if self._weights is None else self._weights
        return Contestant(load=_load, fresh_luck=at_random, weights=weights.astype(np.float32))
