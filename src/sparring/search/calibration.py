"""What a search within a budget learns first about its game and scorer, from a few quick games.

Scores come in any unit, so the scorer plays itself and its scores are fitted to the results. A
search that relies on a weak model is worse than one that knows nothing, so the scorer then plays
plain UCT to set `Calibration.trust`. The games are always the same, so a node budget is repeatable.
"""

import dataclasses
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparring.games.encoding import Viewpoint
from sparring.games.game import Game
from sparring.games.past import position_key
from sparring.games.rules import Rules, copy_position, roll_dice, seat_to_move
from sparring.kernel.compile import compile_now, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.random import below, draw, stream_key, uniform
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import highest, pick_best, rate_moves
from sparring.players.player import MAX_ESTIMATE
from sparring.search.mcts import Calibration, tree_agent
from sparring.search.searcher import Searcher, take_best
from sparring.search.selective import selective_agent
from sparring.search.state import UNLIMITED, new_state, take_step
from sparring.search.tactics import find_tactics

_SELF_PLAY_GAMES, _RANDOM_OPENING, _EPSILON, _LONGEST_GAME = 200, 6, 0.08, 2000
_MOST_POSITIONS = 400_000
"""Self-play ends early once it has scored this many positions."""
_TRUST_BY_PLAYOUTS = ((128, 8, 1.0), (32, 3, 0.7))
"""Rows of (least playouts, playouts per legal move, trust). A scorer earns a row's trust if,
without search, it beats UCT with the larger of those two numbers of playouts."""
_SOME_TRUST = 0.3
_EARLY_CORRELATION = 0.1
"""A scorer that fails against UCT still gets `_SOME_TRUST` if its scores in the first half of a
game correlate this well with the results."""
_SOME_CORRELATION = 0.15
"""Scores that correlate less well with the results are used only to rank the moves of a turn."""
_GOOD_CORRELATION = 0.4
"""If time runs out against UCT, a scorer needs this correlation to get more than `_SOME_TRUST`."""
_LEAST_TRUST = 0.001
"""The trust in a scorer that plays well, but whose scores do not predict the result."""
_USUAL_LOG_ODDS = 1.0
"""Such a scorer's priors are scaled so that this is the best move's median lead over the next."""
_CLEAR_LEAD, _MOST_GAMES = 5, 30
_MOST_WORK = 10_000_000
"""A match with UCT ends as if out of time once its playouts, times the legal moves, reach this."""
_TREE_NODES = 16
"""The tree search's simulations a move, in its match against the selective search."""
_SEARCH_GAMES = 16
_TREE_LEAD = 8
"""The tree search is chosen if its wins in that match exceed its losses by at least this."""
_POINTS, _PLIES, _MOVES = range(3)


@kernel
def _score_nothing(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    values[: len(children)] = 0


def blank_scorer() -> Scorer:
    """A scorer to which all unfinished positions are alike."""
    return Scorer(viewpoint=Viewpoint.WAITING, score=_score_nothing, load=fixed_weights)


@kernel
def _play_trial(
    scorer: Scorer, own: Searcher, searches: bool, rival: Searcher, rival_seat: int, rules: Rules,
    key: int, max_nanoseconds: int, scores: Doubles, sides: Doubles, leads: Doubles,
    totals: Doubles, scratch: Scratch,
) -> bool:  # fmt: skip
    """Play a game, and return whether there was time to. With no rival, some moves are random.

    For each ply it writes the move's score for the mover, the mover's side (1 for seat 0, else -1),
    and the best score's lead over the next. `totals[_POINTS]` is the result for seat 0.
    """
    state, scratch = new_state(rules, UNLIMITED, max_nanoseconds, scratch)
    current, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    room, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    values, scratch = carve(scratch, (rules.max_moves,), np.float64)
    points, scratch = carve(scratch, (1,), np.float32)
    position, opening = current[0], below(key, -1, _RANDOM_OPENING + 1 if rival_seat < 0 else 3)
    copy_position(rules.start, position)
    totals[:] = 0
    for ply in range(len(scores)):
        if not take_step(state):
            return False
        luck, seat = draw(key, ply), seat_to_move(position)
        state.keys[ply] = position_key(position)
        roll = roll_dice(rules, position, luck, 0, scratch)
        count = max(1, rules.moves(position, roll, room))
        rate_moves(scorer, rules, position, room[:count], values[:count], scratch)
        if count == 1 or ply < opening or (rival_seat < 0 and uniform(luck, 1) < _EPSILON):
            choice = below(luck, 2, count)
        elif seat == rival_seat or searches:
            agent, line = rival if seat == rival_seat else own, state.keys[: (ply + 1) * searches]
            choice = agent.choose(agent, rules, line, position, roll, room[:count], luck, scratch)
        else:
            choice = pick_best(values[:count], draw(luck, 3))
        scores[ply], sides[ply] = values[choice], 1 - 2 * seat
        leads[ply] = highest(values[:count])
        take_best(values[:count])
        leads[ply] -= highest(values[:count])
        totals[_PLIES], totals[_MOVES] = ply + 1, totals[_MOVES] + count
        copy_position(room[choice], position)
        if rules.outcomes(current, points):
            totals[_POINTS] = points[0] * (1 - 2 * seat_to_move(position))
            break
    return True


class _Trial(NamedTuple):
    points: float
    moves: float
    scores: Doubles
    sides: Doubles
    leads: Doubles

    def first_half(self) -> "_Trial":
        half = len(self.scores) // 2
        return self._replace(scores=self.scores[:half], sides=self.sides[:half])


def _trials(
    game: Game, scorer: Scorer, rival: Searcher | None, games: int, seconds: float,
    own: Searcher | None = None,
) -> Iterator[_Trial]:  # fmt: skip
    """Play up to `games` games, while there is time. A rival has seat 1, then seat 0, and so on.

    The other side plays by `scorer` at one ply, unless it has a search of its `own`.
    """
    rules, opponent, totals = game.rules, rival or _uct(game, 1), np.empty(3)
    compile_now(_play_trial)
    deadline = time.perf_counter() + seconds
    for number in range(games):
        by_ply = scores, sides, leads = np.empty((3, min(rules.max_plies, _LONGEST_GAME)))
        seat, key = (1 - number % 2 if rival else -1), stream_key(0, "guide", number)
        left = int(min((deadline - time.perf_counter()) * 1e9, UNLIMITED))
        opponent = dataclasses.replace(opponent, max_nanoseconds=left) if rival else opponent
        players = scorer, own or opponent, own is not None, opponent, seat
        if not with_scratch(_play_trial, *players, rules, key, left, scores, sides, leads, totals):
            return
        points, plies, moves = totals.tolist()
        yield _Trial(points, moves / plies, *by_ply[:, : int(plies) - 1])


def _uct(game: Game, playouts: int) -> Searcher:
    agent = tree_agent(game, blank_scorer(), Calibration(moves=game.rules.max_moves))
    return dataclasses.replace(agent, max_nodes=playouts)


def _fit(trials: list[_Trial]) -> tuple[float, float, float]:
    """The offset and scale that best turn scores into results, and how well they then correlate."""
    scores = np.concatenate([trial.scores for trial in trials])
    sides = np.concatenate([trial.sides for trial in trials])
    results = np.concatenate([np.sign(trial.points) * trial.sides for trial in trials])
    if not len(scores):
        return 0.0, 1.0, 0.0
    some = np.random.default_rng(0).permutation(len(scores))[:4000]
    scores, sides, results, fits = scores[some], sides[some], results[some], []
    for offset in (0.0, float(np.median(scores))):
        sizes = np.abs(scores - offset)
        scales = np.geomspace(0.25, 4, 20) / (np.median(sizes[sizes > 0]) if sizes.any() else 1.0)
        errors = np.square(np.tanh(scales[:, None] * (scores - offset)) - results).mean(axis=1)
        # An offset is penalised, since most scorers give 0 to a level position.
        fits.append((errors.min() + 0.02 * bool(offset), offset, float(scales[errors.argmin()])))
    _, offset, scale = min(fits)
    # Seen from one seat, so that knowing which seat usually wins counts for nothing.
    guesses, results = sides * np.tanh(scale * (scores - offset)), sides * results
    spread = guesses.std() * results.std()
    shared = np.mean((guesses - guesses.mean()) * results)
    return offset, scale, float(shared / spread) if spread > 1e-12 else 0.0


def _trust(game: Game, scorer: Scorer, moves: float, correlation: float, seconds: float) -> float:
    for fewest, each, trust in _TRUST_BY_PLAYOUTS:
        lead, games, work, playouts = 0, 0, 0.0, max(fewest, int(each * moves))
        for trial in _trials(game, scorer, _uct(game, playouts), _MOST_GAMES, seconds):
            lead, games = lead + int(np.sign(trial.points)) * (1 - 2 * (games % 2)), games + 1
            work += playouts * moves * len(trial.scores) / 2
            if abs(lead) == _CLEAR_LEAD or work > _MOST_WORK:
                break
        if abs(lead) < _CLEAR_LEAD and games < _MOST_GAMES:
            # Time ran out. With playouts this slow, a model need not prove that it beats them.
            return trust if lead >= 0 and correlation >= _GOOD_CORRELATION else _SOME_TRUST
        if lead > 0:
            return trust
    return 0.0


def _is_selective(game: Game, scorer: Scorer, known: Calibration, seconds: float) -> bool:
    """Alpha-beta gains more than the tree from a larger budget, so on this tiny one it need only
    keep up."""
    if not known.trust or known.offset or known.sharpness or not find_tactics(game).is_tactical:
        return False
    tree = dataclasses.replace(tree_agent(game, scorer, known), max_nodes=_TREE_NODES)
    # A simulation asks every move for its outcome, and takes as long as two nodes.
    own = dataclasses.replace(selective_agent(scorer, 1 / known.scale), max_nodes=2 * _TREE_NODES)
    trials = _trials(game, scorer, tree, _SEARCH_GAMES, seconds, own)
    lead = sum(np.sign(each.points) * (1 - 2 * (number % 2)) for number, each in enumerate(trials))
    return bool(lead > -_TREE_LEAD)


def calibrate(game: Game, scorer: Scorer | None, seconds: float = math.inf) -> Calibration:
    """Without a scorer only the game is measured. Each of up to four matches may take `seconds`."""
    trials, scored = [], 0.0
    games = _SELF_PLAY_GAMES if scorer else 2
    for trial in _trials(game, scorer or blank_scorer(), None, games, seconds):
        trials.append(trial)
        scored += trial.moves * len(trial.scores)
        if scored > _MOST_POSITIONS:
            break
    if not trials:
        return Calibration(moves=game.rules.max_moves, trust=1.0 if scorer else 0.0)
    moves = float(np.mean([trial.moves for trial in trials]))
    if scorer is None:
        return Calibration(moves=moves)
    offset, scale, correlation = _fit(trials)
    trust, sharpness = _trust(game, scorer, moves, correlation, seconds), 0.0
    # Late in a game even a count of discs predicts the result, though earlier it misleads.
    openings = [trial.first_half() for trial in trials]
    if not trust and _fit(openings)[2] >= _EARLY_CORRELATION:
        trust = _SOME_TRUST
    leads = np.concatenate([trial.leads for trial in trials])
    leads = leads[(leads > 0) & (leads < MAX_ESTIMATE)]
    # Some scores, as PUBEVAL's or those fitted to experts' moves, compare only within one turn.
    if trust > _SOME_TRUST and correlation < _SOME_CORRELATION and len(leads):
        trust, sharpness = _LEAST_TRUST, _USUAL_LOG_ODDS / float(np.median(leads))
    known = Calibration(
        moves=moves,
        has_margins=len({abs(trial.points) for trial in trials} - {0}) > 1,
        trust=trust,
        offset=offset,
        scale=scale,
        sharpness=sharpness,
    )
    return dataclasses.replace(known, is_selective=_is_selective(game, scorer, known, seconds))
