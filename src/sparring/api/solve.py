"""`solve`: the value of a position under best play, and of each move."""

import math
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, SparringError, check_positive
from sparring.games.game import Game, distinct_name
from sparring.games.past import ending_at, line_of
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer
from sparring.progress import Progress, silent
from sparring.records.pasted import pasted_line
from sparring.solving.searching import Bounds
from sparring.solving.solver import GIGABYTE, MEMORY, Attempt, compile_solver
from sparring.tabular import Tabular

DEFAULT_MINUTES, MAX_MINUTES = 3.0, 100_000
_MAX_GIGABYTES = 1024
_DIGITS = 9
_UNGUIDED_SHARE = 0.05
"""The share of the time that the search runs for before a guide is trained."""
_TRAINING_SHARE = 0.1
_LEAST_TRAINING = 5.0
"""No guide is trained if its share of the time is fewer seconds than this."""
_MOVES_FACTOR = 10
"""Once a position is solved, its moves get this multiple of its time, plus `_MOVES_SECONDS`."""
_MOVES_SECONDS = 10.0


@dataclass(frozen=True)
class SolvedMove:
    """A move, with `value`, its bounds and `plies` as in `Solution`, for the side that makes it."""

    move: str
    dice: str | None
    position: str
    """The position after the move."""
    value: float | None
    at_least: float | None
    at_most: float | None
    plies: int | None
    best: bool
    """Whether it is proven that no move with this roll is worth more."""


@dataclass(frozen=True)
class Solution(Tabular):
    """Only what is proven, under the game's turn limit and its rule of repetition."""

    ROWS = "moves"

    position: str
    dice: str | None
    solved: bool
    value: float | None
    """The mean points for the side to move under best play; with dice, to within 10⁻⁹ of a win."""
    at_least: float | None
    at_most: float | None
    """`at_least` and `at_most` are the proven bounds on `value`; None where there is no bound."""
    plies: int | None
    """Without dice: the number of plies within which the winner can force its points."""
    moves: tuple[SolvedMove, ...]
    """By roll, and best first. There are none if the game is over."""
    positions: int
    """The number of positions that were searched or listed."""
    cpu_seconds: float
    conclusion: str


def _figures(
    bounds: Bounds, later: int = 0
) -> tuple[float | None, float | None, float | None, int | None]:
    least, most = (
        round(end, _DIGITS) + 0.0 if math.isfinite(end) else None
        for end in (bounds.least, bounds.most)
    )
    plies = None if bounds.plies is None else bounds.plies + later
    return least if bounds.is_exact else None, least, most, plies


def _proven(bounds: Bounds, has_dice: bool) -> str:
    """The proven result in words, such as "wins within 5 plies"; "" if nothing is proven."""
    least, most = bounds.least, bounds.most
    if has_dice:
        if bounds.is_exact:
            return f"gets {least:+.6g} points on average"
        return f"gets {least:+.6g} to {most:+.6g} points" if math.isfinite(most - least) else ""
    if least > 0 or most < 0:
        verb, points = ("wins", least) if least > 0 else ("loses", -most)
        margin = f" by {'at least ' * (not bounds.is_exact)}{points:g}"
        plies = "1 ply" if bounds.plies == 1 else f"{bounds.plies} plies"
        return (
            verb
            + margin * (points != 1 or not bounds.is_exact)
            + f" within {plies}" * bool(bounds.plies)
        )
    if least == 0 or most == 0:
        return "draws" if least == most else "does not lose" if least == 0 else "does not win"
    return ""


def _conclusion(attempt: Attempt, has_dice: bool) -> str:
    proven = _proven(attempt.value, has_dice)
    if attempt.value.is_exact:
        return f"Solved: under best play the side to move {proven}."
    cause = attempt.obstacle or "the time ran out"
    so_far = f"It is proven that the side to move {proven}" if proven else "Its value is unknown"
    return f"Not solved: {cause}. {so_far}."


def _listed_moves(game: Game, attempt: Attempt) -> tuple[SolvedMove, ...]:
    listed = []
    for roll, moves in attempt.moves.items():
        names, children = game.named_moves(attempt.position, roll)
        dice = game.format_roll(roll) if game.rules.max_rolls > 1 else None
        found = []
        for index, bounds in enumerate(moves):
            rivals = [other.most for other in moves if other is not bounds]
            is_best = round(bounds.least, _DIGITS) >= round(max(rivals, default=-math.inf), _DIGITS)
            name, text = distinct_name(names, index), game.format_position(children[index])
            delay = math.copysign(bounds.plies or 0, bounds.least)
            move = SolvedMove(name, dice, text, *_figures(bounds, 1), is_best)
            found.append(((not is_best, -bounds.most, -bounds.least, delay, index), move))
        listed += [move for _, move in sorted(found)]
    return tuple(listed)


def _guide(game: Game, player: PlayerLike) -> Scorer:
    loaded = find_player(game, player)
    if not isinstance(loaded, GreedyPlayer):
        raise InputError(f"a guide must score positions, as a model does: {loaded.name} does not")
    return loaded.new_scorer()


def _trained_guide(game: Game, seconds: float, seed: int, progress: Progress) -> Scorer | None:
    from sparring.api.train import train

    with tempfile.TemporaryDirectory(prefix="sparring-") as folder:
        run = Path(folder, "guide")
        try:
            train(game, minutes=seconds / 60, out=run, seed=seed, workers=1, progress=progress)
        except SparringError:
            return None  # a fault of the rules will show in the search too
        return _guide(game, run)


def _work(game: Game, attempt: Attempt, seconds: float, seed: int, progress: Progress) -> None:
    started, deadline = time.perf_counter(), seconds
    searches, has_dice = attempt.searches, game.rules.max_rolls > 1
    may_train = _TRAINING_SHARE * seconds >= _LEAST_TRAINING and not game.is_interpreted

    def report(status: str) -> float:
        spent = time.perf_counter() - started
        progress(int(min(spent, deadline)), math.ceil(deadline), status)
        return spent

    for _ in attempt.spells():
        proven = _proven(attempt.value, has_dice)
        spent = report(
            f"{attempt.positions:,} positions" + f"; the side to move {proven}" * bool(proven)
        )
        if attempt.value.is_exact:
            deadline = min(deadline, (1 + _MOVES_FACTOR) * spent + _MOVES_SECONDS)
            may_train &= deadline > spent + 3 * _TRAINING_SHARE * seconds
        if spent > deadline:
            break
        if searches and not searches.guide and may_train and spent > _UNGUIDED_SHARE * seconds:

            def training(done: int, total: int, status: str) -> None:
                report("training a model to order the moves")

            searches.guide = _trained_guide(game, _TRAINING_SHARE * seconds, seed, training)
            may_train = False
    attempt.read_table()


def solve(
    game: GameLike,
    position: str | None = None,
    *,
    dice: str | int | None = None,
    minutes: float = DEFAULT_MINUTES,
    memory: float = MEMORY / GIGABYTE,
    guide: PlayerLike | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Solution:
    """Prove the value of `position`, or of the start, within `minutes` and `memory` in gigabytes.

    If `position` is the moves from the start, those moves count towards the turn limit and
    `REPEATS`. Without `dice`, the value is that before the roll, and the moves of every roll are
    listed.

    A model as `guide` orders the moves, which changes the speed and never a value. The default is
    the game's `best`, if it has one. Otherwise a guide is trained from `seed` if the search turns
    out to be long.
    """
    seconds = 60 * check_positive("minutes", minutes, MAX_MINUTES)
    room = int(GIGABYTE * check_positive("memory", memory, _MAX_GIGABYTES))
    game = load_board_game(game)
    line, roll = (game.start()[None], None) if position is None else pasted_line(game, position)
    has_dice, parent = game.rules.max_rolls > 1, line[-1]
    roll = roll if dice is None else game.parse_roll(str(dice)[:40])
    text, shown = game.format_position(parent), None if roll is None else game.format_roll(roll)
    if ending_at(game.rules, line[:-1], parent) is not None:
        points = (game.outcome(parent) or 0.0) + 0
        over = f"The game is over, with {points:+g} points for the side to move."
        return Solution(text, shown, True, points, points, points, 0, (), 0, 0.0, over)
    if roll is not None and not game.chances(parent)[roll : roll + 1].any():
        raise InputError(f"the roll {shown} is impossible in this position")
    guide = "best" if guide is None and not has_dice and "best" in game.parts("players") else guide
    scorer = None if guide is None else _guide(game, guide)
    compile_solver()
    attempt = Attempt(game, parent, line_of(game.check_positions(line)), roll, room)
    if attempt.searches:
        attempt.searches.guide = scorer
    started = time.thread_time()
    _work(game, attempt, seconds, seed, progress)
    return Solution(
        text,
        shown,
        attempt.value.is_exact,
        *_figures(attempt.value),
        _listed_moves(game, attempt),
        attempt.positions,
        round(time.thread_time() - started, 3),
        _conclusion(attempt, has_dice),
    )
