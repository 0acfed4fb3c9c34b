"""Makes a player of any Python function that scores a batch of encoded positions."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sparring.games.interface.encoding import Encoding
from sparring.games.interface.game import Game
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import FloatRows, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.failure import failure_at
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE

ScoreFunction = Callable[[FloatRows], ArrayLike]
"""From inputs of shape (positions, n_inputs) to a score each, from the encoding's viewpoint."""

# A user's function need not be safe for threads, and two players may share one model.
_ONE_AT_A_TIME = threading.RLock()


class PythonScorer(Scorer):
    function: Callback


@kernel
def _score(
    scorer: PythonScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    call_python(scorer.function.identity, (parent, children), values[: len(children)])


def _new_scorer(game: Game, function: ScoreFunction, encoding: Encoding, name: str) -> Scorer:
    def score(parent: bytes, children: bytes) -> bytes:
        position = np.frombuffer(parent, np.int8).copy()
        batch = encoding.inputs(np.frombuffer(children, np.int8).reshape(-1, len(parent)).copy())
        check_interrupt()
        try:
            with _ONE_AT_A_TIME:
                answer = function(batch)
                scores = np.array(answer, np.float32)
        except Exception as error:
            cause = f"{name} failed on inputs of shape {batch.shape}: {error!r}"
            raise failure_at(game, position, cause) from error
        if scores.size != len(batch) or answer is None:
            given = "None" if answer is None else f"shape {scores.shape}"
            cause = f"{name} must return one score for each of {len(batch)} positions, not {given}"
            raise failure_at(game, position, cause)
        if not np.isfinite(scores).all():
            raise failure_at(game, position, f"{name} returned a score that is NaN or infinite")
        if (largest := np.abs(scores).max()) > MAX_ESTIMATE:
            # All scores beyond the limit would tie.
            cause = f"{name} returned a score of size {largest:g}, over {MAX_ESTIMATE:g}: scale it"
            raise failure_at(game, position, cause)
        return scores.tobytes()

    return PythonScorer(
        viewpoint=encoding.viewpoint, score=_score, load=fixed_weights, function=callback(score)
    )


def function_player(
    game: Game, function: ScoreFunction, encoding: Encoding, name: str
) -> GreedyPlayer:
    """The one-ply player of `function`. It can search like any other."""
    return GreedyPlayer(name, game, partial(_new_scorer, game, function, encoding, name))
