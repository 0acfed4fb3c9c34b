"""A small model, the screen, says which moves are worth a large model's time.

GNU Backgammon's pruning networks do the same. A screen's scores are logits, as `distil` learns.
"""

import numpy as np

from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import carve
from sparring.kernel.types import FloatRows, Floats, Ints, Position, Positions, Scratch
from sparring.models.scorer import Scorer
from sparring.players.greedy import ScreenedScorer, keep_best, rate_moves

MOST_MOVES = 8
MARGIN = 5.0
"""A screen passes no move whose logit is further than this behind the best."""


class _Screened(ScreenedScorer):
    full: Scorer
    screen: Scorer
    most: int


@kernel
def _shortlist(
    scorer: _Screened, rules: Rules, position: Position, children: Positions, kept: Positions,
    places: Ints, scratch: Scratch,
) -> int:  # fmt: skip
    logits, scratch = carve(scratch, (len(children),), np.float64)
    rate_moves(scorer.screen, rules, position, children, logits, scratch)
    return keep_best(logits, scorer.most, MARGIN, children, kept, places)


@kernel
def _score(
    scorer: _Screened, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    scorer.full.score(scorer.full, parent, children, values, scratch)


@kernel
def _outputs(
    scorer: _Screened, parent: Position, children: Positions, outputs: FloatRows, scratch: Scratch
) -> None:
    scorer.full.outputs(scorer.full, parent, children, outputs, scratch)


@kernel
def _load(scorer: _Screened, weights: Floats) -> None:
    scorer.full.load(scorer.full, weights)


def screened(full: Scorer, screen: Scorer, most: int = MOST_MOVES) -> ScreenedScorer:
    """`full`, with the same values. A player chooses only among the moves that `screen` passes."""
    return _Screened(
        viewpoint=full.viewpoint,
        score=_score,
        load=_load,
        n_weights=full.n_weights,
        n_outputs=full.n_outputs,
        outputs=_outputs,
        outcomes=full.outcomes,
        shortlist=_shortlist,
        full=full,
        screen=screen,
        most=most,
    )
