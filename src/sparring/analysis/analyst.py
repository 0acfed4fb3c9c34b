"""One evaluator's opinion of single turns. `sparring analyse` and the board both ask it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from sparring.analysis.rolls import roll_values
from sparring.analysis.scale import measure_scale
from sparring.analysis.verdict import UNPROVEN, Assessment, assess
from sparring.errors import InputError
from sparring.games.game import Game
from sparring.games.past import Past
from sparring.kernel.types import Position, Positions
from sparring.players.chances import one_ply
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE, Judgement, Player
from sparring.search.budget import Budget
from sparring.search.player import PlayoutPlayer, searching
from sparring.search.prover import prover_for

_RIVALS = 2
"""The number of best moves that a doubtful move is rechecked against."""
_DOUBTFUL = 0.02
"""The least loss that is rechecked, as a share of a win."""
_SHARE_FOR_A_ROLL = 1 / 8
_STANDARD_ERRORS = 2.5
"""A loss by playouts is an error only beyond this many standard errors of a move's mean result."""


def gives_values(player: Player) -> bool:
    return type(player).values is not Player.values


def _with_proofs(opinion: Judgement, proofs: Judgement) -> Judgement:
    """`opinion`, with the values from `proofs` wherever those are more certain."""
    is_news = (np.abs(proofs.values) > MAX_ESTIMATE) & (np.abs(opinion.values) <= MAX_ESTIMATE)
    is_news |= proofs.exact & ~opinion.exact
    if not is_news.any():
        return opinion
    assert proofs.plies is not None
    return replace(
        opinion,
        values=np.where(is_news, proofs.values, opinion.values),
        exact=np.where(is_news, proofs.exact, opinion.exact),
        plies=np.where(is_news, proofs.plies, 0.0 if opinion.plies is None else opinion.plies),
    )


def _fewer_playouts(player: Player) -> Player:
    if not (isinstance(player, PlayoutPlayer) and player.budget.nodes):
        return player
    return searching(player, Budget(nodes=math.ceil(player.budget.nodes * _SHARE_FOR_A_ROLL)))


class Analyst:
    """Whatever is cheap to solve is solved, and `player` judges the rest."""

    def __init__(self, game: Game, player: Player) -> None:
        if not gives_values(player):
            raise InputError(
                f"{player.name} picks moves but gives them no values, so it cannot judge them"
            )
        self.game, self.player, self.scale = game, player, measure_scale(game, player)
        self.quick = one_ply(player) or _fewer_playouts(player)
        """Judges luck, for which every roll has to be played."""
        self.rechecks = (
            self.scale.has_dice and type(player) is GreedyPlayer and player.depth is None
        )
        """Whether a move that seems an error at one ply is judged again at two."""
        self.name = player.name + " (errors rechecked at two plies)" * self.rechecks
        self._prover = prover_for(game)

    def review(self, position: Position, children: Positions, past: Past = ()) -> "TurnReview":
        """`children` are all the legal moves, or the one pass."""
        judgement = proofs = self._prover.judge(position, children, past)
        if judgement is None or not judgement.exact.all():
            opinion = self._opinion(position, children, past)
            judgement = _with_proofs(opinion, proofs) if proofs else opinion
        return TurnReview(self, position, children, judgement, judgement.ranking())

    def _opinion(self, position: Position, children: Positions, past: Past) -> Judgement:
        """The player's judgement, without its penalty for repeating a position while ahead.

        A repetition loses nothing, so it gets its estimate back, but stays behind a leading new
        move.
        """
        opinion = self.player.judge(position, children, past=past)
        assert opinion is not None
        if self.scale.has_dice or not len(past):
            return opinion
        values, seen = opinion.values, {earlier.tobytes() for earlier in past}
        is_return = np.array([child.tobytes() in seen for child in children])
        is_shunned = is_return & (values > 0) & (values <= MAX_ESTIMATE)
        if not is_shunned.any():
            return opinion
        own, lead = self.player.values(position, children), values[~is_return].max(initial=0)
        assert own is not None
        own = np.minimum(own, np.nextafter(lead, 0) if lead else MAX_ESTIMATE)
        is_shunned &= (own > values) & (own < MAX_ESTIMATE)
        return replace(opinion, values=np.where(is_shunned, own, values))

    def luck(self, position: Position, roll: int) -> float:
        """How much more the roll is worth to the mover than the average one, at one ply."""
        odds, values = roll_values(self.game, self.quick, position)
        in_own_units = self.scale.win / measure_scale(self.game, self.quick).win
        return float(values[roll] - odds @ values) * in_own_units


@dataclass(frozen=True, eq=False)
class TurnReview:
    """The moves of one turn. A verdict does not depend on which others were asked for."""

    analyst: Analyst
    position: Position
    children: Positions
    judgement: Judgement
    ranking: list[int]
    _rechecked: dict[int, float] = field(default_factory=dict)

    def assess(self, move: int) -> tuple[int, Assessment]:
        """The index of the best move, and how `move` compares with it."""
        analyst, judgement, ranking = self.analyst, self.judgement, self.ranking
        found = assess(judgement, ranking[0], move, analyst.scale)
        is_certain = found.solved or found.remark not in (None, UNPROVEN)
        if isinstance(analyst.player, PlayoutPlayer) and not is_certain:
            noise = _STANDARD_ERRORS * math.sqrt(len(ranking) / max(judgement.nodes, 1))
            found = found._replace(verdict=found.verdict if found.severity >= noise else None)
        if not analyst.rechecks or found.severity < _DOUBTFUL or judgement.exact.any():
            return ranking[0], found
        # The best of many rough estimates is likely to be too high, and so is the loss.
        rivals = list(dict.fromkeys([move, *ranking[:_RIVALS]]))
        values = np.array([self._at_two_plies(index) for index in rivals])
        values = (values + judgement.values[rivals]) / 2  # odd and even plies err in opposite ways
        best = int(values.argmax())
        deeper = Judgement(values, np.zeros(len(values), bool))
        return rivals[best], assess(deeper, best, 0, analyst.scale)

    def _at_two_plies(self, move: int) -> float:
        if move not in self._rechecked:
            child = self.children[move]
            odds, values = roll_values(self.analyst.game, self.analyst.quick, child)
            sign = 1 if child[-1] == self.position[-1] else -1
            self._rechecked[move] = sign * float(odds @ values)
        return self._rechecked[move]
