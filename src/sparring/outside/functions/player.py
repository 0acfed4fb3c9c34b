"""Makes a player of a Python function. One that scores positions can search like any other."""

from functools import partial
from typing import Any

import numpy as np

from sparring.errors import InputError
from sparring.gamefile.layout import player_to_move
from sparring.games.encoding import Encoding, Viewpoint
from sparring.kernel.callback import Callback, call_python, callback
from sparring.kernel.compile import kernel
from sparring.kernel.types import Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.outside.functions.move_function import BotPlayer, MoveFunctionPlayer
from sparring.outside.functions.user_function import Form, UserFunction
from sparring.outside.routes import as_position
from sparring.players.failure import failure_at
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE, Player
from sparring.wording import counted


class PythonScorer(Scorer):
    function: Callback


@kernel
def _score(
    scorer: PythonScorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    call_python(scorer.function.identity, (parent, children), values[: len(children)])


def _score_inputs(
    function: UserFunction, encoding: Encoding, position: Position, children: Positions
) -> Floats:
    batch = encoding.inputs(children)

    def call() -> tuple[Any, Floats]:
        answer = function.target(batch)
        return answer, np.array(answer, np.float32)

    doing = f"on inputs of shape {batch.shape}"
    answer, scores = function.run(call, position, None, doing, prefers_this_thread=True)
    if scores.size != len(batch) or answer is None:
        given = "None" if answer is None else f"shape {scores.shape}"
        cause = f"must return one score for each of {counted(len(batch), 'position')}, not {given}"
        raise failure_at(function.game, position, f"{function.name} {cause}")
    return np.ravel(scores)


def _score_boards(function: UserFunction, position: Position, children: Positions) -> Floats:
    """Scores for the side that has just moved. The rules, not `function`, score finished games."""
    game, scores = function.game, np.zeros(len(children), np.float32)
    game.rules.outcomes(children, scores)
    unfinished = np.isinf(scores)
    turns = [(game.own_board(child), player_to_move(child)) for child in children[unfinished]]
    scores[unfinished] = function.run(
        lambda: [-float(function.target(*turn)) for turn in turns],
        position,
        None,
        "to give a number for the board after a move",
    )
    return scores


def _new_scorer(function: UserFunction, encoding: Encoding | None) -> Scorer:
    game, name = function.game, function.name

    def score(parent: bytes, children: bytes) -> bytes:
        position, rows = as_position(parent), as_position(children).reshape(-1, len(parent))
        if encoding is None:
            scores = _score_boards(function, position, rows)
        else:
            scores = _score_inputs(function, encoding, position, rows)
        if not np.isfinite(scores).all():
            raise failure_at(game, position, f"{name} returned a score that is NaN or infinite")
        if (largest := np.abs(scores).max()) > MAX_ESTIMATE:
            # All scores beyond the limit would tie.
            cause = f"{name} returned a score of size {largest:g}, over {MAX_ESTIMATE:g}: scale it"
            raise failure_at(game, position, cause)
        return scores.tobytes()

    return PythonScorer(
        viewpoint=Viewpoint.WAITING if encoding is None else encoding.viewpoint,
        score=_score,
        load=fixed_weights,
        function=callback(score),
    )


def function_player(function: UserFunction, encoding: str | None) -> Player:
    """The player of `function`, at one ply. `encoding` is only for the form f(inputs)."""
    game = function.game
    form, parameters = function.form()
    if form is Form.INPUTS:
        return GreedyPlayer(
            function.name, game, partial(_new_scorer, function, game.encoding(encoding))
        )
    if encoding is not None:
        raise InputError(f"{function.name} sees the board itself, so it takes no encoding")
    if form is Form.BOARD:
        return GreedyPlayer(function.name, game, partial(_new_scorer, function, None))
    return (BotPlayer if form is Form.STATE else MoveFunctionPlayer)(function, parameters)
