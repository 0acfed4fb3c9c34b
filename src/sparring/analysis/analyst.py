"""One evaluator's opinion of single turns. `sparring analyse` and the board both ask it."""

import numpy as np

from sparring.analysis.rolls import roll_values
from sparring.analysis.scale import measure_scale
from sparring.analysis.verdict import Assessment, assess
from sparring.errors import InputError
from sparring.games.game import Game
from sparring.kernel.types import Position, Positions
from sparring.players.chances import one_ply
from sparring.players.player import Judgement, Player

_RIVALS = 2
_DOUBTFUL = 0.02
"""The share of a win from which a loss is rechecked, against so many of the best moves."""


def gives_values(player: Player) -> bool:
    return type(player).values is not Player.values


class Analyst:
    def __init__(self, game: Game, player: Player, *, rechecks: bool = False) -> None:
        """With `rechecks`, a move that seems an error at one ply is judged again at two."""
        if not gives_values(player):
            raise InputError(
                f"{player.name} picks moves but gives them no values, so it cannot judge them"
            )
        self.game, self.player, self.scale = game, player, measure_scale(game, player)
        self.quick = one_ply(player) or player
        """Judges luck, for which every roll has to be played."""
        self._rechecks = rechecks and self.scale.has_dice and self.quick is player
        self.name = player.name + " (errors rechecked at two plies)" * self._rechecks

    def judge(self, position: Position, children: Positions) -> Judgement:
        judgement = self.player.judge(position, children)
        assert judgement is not None
        return judgement

    def assess(self, position: Position, children: Positions, move: int) -> tuple[int, Assessment]:
        """The index of the best move, and how `move` compares with it."""
        judgement = self.judge(position, children)
        ranking = judgement.ranking()
        found = assess(judgement, ranking[0], move, self.scale)
        if not self._rechecks or found.severity < _DOUBTFUL or judgement.exact.any():
            return ranking[0], found
        # The best of many rough estimates is likely to be too high, and so is the loss.
        rivals = list(dict.fromkeys([move, *ranking[:_RIVALS]]))
        values = np.array([self._after_reply(position, children[index]) for index in rivals])
        values = (values + judgement.values[rivals]) / 2  # odd and even plies err in opposite ways
        best = int(values.argmax())
        deeper = Judgement(values, np.zeros(len(values), bool))
        return rivals[best], assess(deeper, best, 0, self.scale)

    def _after_reply(self, position: Position, child: Position) -> float:
        odds, values = roll_values(self.game, self.quick, child)
        return float(odds @ values) * (1 if child[-1] == position[-1] else -1)

    def luck(self, position: Position, roll: int) -> float:
        """How much more the roll is worth to the mover than the average one, at one ply."""
        odds, values = roll_values(self.game, self.quick, position)
        in_own_units = self.scale.win / measure_scale(self.game, self.quick).win
        return float(values[roll] - odds @ values) * in_own_units
