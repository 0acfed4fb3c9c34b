"""What a search within a budget learns first about its game and scorer, from a few quick games.

Scores come in any unit, and a model may know nothing. So the scorer plays itself, with some random
moves, and its scores along the way are set against the results. So are random playouts from the
same positions. The games are always the same, so a node budget repeats.
"""

import math
from dataclasses import dataclass

import numpy as np

from sparring.games.interface.encoding import Viewpoint
from sparring.games.interface.rules import Rules, copy_position, roll_dice, seat_to_move
from sparring.kernel.compile import compile_now, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import below, draw, stream_key, uniform
from sparring.kernel.types import Doubles, FloatRows, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import pick_best, rate_moves
from sparring.players.player import MAX_ESTIMATE
from sparring.players.search.context import STOPPED, UNLIMITED, new_context, take_step
from sparring.players.search.playout import play_out, playout_style

_GAMES, _FEWEST_GAMES, _SAMPLES, _PLAYOUTS = 128, 16, 6, 4
_RANDOM_OPENING, _EPSILON, _LONGEST_GAME = 6, 0.08, 2000
_MOST_WORK = 1_500_000
"""The games end early once about so many positions have been made."""
_SCORE, _PLAYED_OUT, _POINTS, _MOVES, _COLUMNS = range(5)
# The model's correlation with the results, as a share of that of playouts.
_USELESS, _RELIABLE = 0.6, 1.15


@dataclass(frozen=True)
class Guide:
    trust: float
    """From 0 for a scorer that adds nothing to playouts, to 1 for one that needs none."""
    scale: float
    """A score s stands for an expected result of tanh(`scale` × s)."""
    moves: float
    """The mean number of moves in a turn."""
    has_margins: bool
    """Whether some wins were worth more points than others."""


@kernel
def _score_nothing(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    values[: len(children)] = 0


def blank_scorer() -> Scorer:
    """A scorer to which all unfinished positions are alike."""
    return Scorer(viewpoint=Viewpoint.WAITING, score=_score_nothing, load=fixed_weights)


@kernel
def _sample_games(
    scorer: Scorer, rules: Rules, style: int, key: int, games: int, playouts: int,
    max_nanoseconds: int, samples: FloatRows, scratch: Scratch,
) -> int:  # fmt: skip
    """Write `_SAMPLES` rows for each game, all seen from seat 0; return how many there are."""
    longest = min(rules.max_plies, _LONGEST_GAME)
    context, scratch = new_context(UNLIMITED, max_nanoseconds, scratch)
    line, scratch = carve(scratch, (longest + 1, len(rules.start)), np.int8)
    scores, scratch = carve(scratch, (longest + 1,), np.float64)
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    values, scratch = carve(scratch, (rules.max_moves,), np.float64)
    points, scratch = carve(scratch, (1,), np.float32)
    rows, work = 0, 0
    for game in range(games):
        luck, plies, moves, result = draw(key, game), 0, 0, 0.0
        copy_position(rules.start, line[0])
        while plies < longest and take_step(context):
            position, turn = line[plies], draw(luck, plies)
            count = max(
                1, rules.moves(position, roll_dice(rules, position, turn, 0, scratch), children)
            )
            rate_moves(scorer, rules, position, children[:count], values[:count], scratch)
            is_random = plies < game % (_RANDOM_OPENING + 1) or uniform(turn, 1) < _EPSILON
            choice = (
                below(turn, 2, count) if is_random else pick_best(values[:count], draw(turn, 3))
            )
            plies, moves = plies + 1, moves + count
            copy_position(children[choice], line[plies])
            scores[plies] = values[choice] * (1 - 2 * seat_to_move(position))
            if rules.outcomes(line[plies : plies + 1], points):
                result = points[0] * (1 - 2 * seat_to_move(line[plies]))
                break
        for sample in range(_SAMPLES if plies > 1 else 0):
            row, choices = samples[rows + sample], draw(luck, -1 - sample)
            ply, total = 1 + int((sample + uniform(choices, -1)) / _SAMPLES * (plies - 1)), 0.0
            for playout in range(playouts):
                total += play_out(rules, style, line[ply], draw(choices, playout), context, scratch)
            row[_SCORE], row[_PLAYED_OUT], row[_POINTS] = scores[ply], total, result
            row[_MOVES] = moves / plies
        if context[STOPPED]:
            break
        rows += _SAMPLES * (plies > 1)
        work += moves + _SAMPLES * playouts * plies
        if work > _MOST_WORK and game + 1 >= _FEWEST_GAMES:
            break
    return rows


def _sample(rules: Rules, scorer: Scorer, games: int, playouts: int, seconds: float) -> Doubles:
    compile_now(_sample_games)
    samples = np.zeros((games * _SAMPLES, _COLUMNS), np.float32)
    key, nanoseconds = stream_key(0, "guide"), int(min(seconds * 1e9, UNLIMITED))
    style = playout_style(rules)
    rows = with_scratch(
        _sample_games, scorer, rules, style, key, games, playouts, nanoseconds, samples
    )
    return samples[:rows].astype(np.float64)


def _correlation(first: Doubles, second: Doubles) -> float:
    spread = first.std() * second.std()
    return float(np.mean((first - first.mean()) * second) / spread) if spread > 1e-12 else 0.0


def _fit_scale(scores: Doubles, results: Doubles) -> float:
    """By least squares, within a wide range around the usual size of a score."""
    usual = np.abs(scores[scores != 0])
    scales = np.geomspace(0.1, 4, 60) / (np.median(usual) if len(usual) else 1.0)
    errors = np.square(np.tanh(scales[:, None] * scores) - results).mean(axis=1)
    return float(scales[errors.argmin()])


def measure_guide(rules: Rules, scorer: Scorer | None, seconds: float = math.inf) -> Guide:
    """Without a scorer only the game is measured. With too little time, trust is a half."""
    if scorer is None:
        samples = _sample(rules, blank_scorer(), 2, 0, seconds)
    else:
        samples = _sample(rules, scorer, _GAMES, _PLAYOUTS, seconds)
    scores, played_out, points, moves = samples.T
    scores, results = np.clip(scores, -MAX_ESTIMATE, MAX_ESTIMATE), np.sign(points)
    breadth = float(moves.mean()) if len(moves) else float(rules.max_moves)
    has_margins = len(np.unique(np.abs(points[points != 0]))) > 1
    if scorer is None or not len(samples):
        return Guide(0.0 if scorer is None else 0.5, 1.0, breadth, has_margins)
    scale = _fit_scale(scores, results)
    if len(samples) < _FEWEST_GAMES * _SAMPLES:
        return Guide(0.5, scale, breadth, has_margins)
    skill = _correlation(np.tanh(scale * scores), results)
    # Below two standard errors a correlation may be chance, however badly playouts do.
    rival = max(_correlation(played_out, results), 4 / math.sqrt(len(samples)))
    trust = (skill / rival - _USELESS) / (_RELIABLE - _USELESS)
    return Guide(min(max(trust, 0.0), 1.0), scale, breadth, has_margins)
