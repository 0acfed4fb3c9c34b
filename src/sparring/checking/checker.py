"""The random-play checker that every game shares, built in or not."""

import math
from dataclasses import dataclass, field

import numpy as np

from sparring.checking.rule_times import rule_shares
from sparring.checking.time_shares import function_shares
from sparring.errors import InputError
from sparring.gamefile.compiler.runtime.entries import TOLERANCE
from sparring.gamefile.contest import FileContest
from sparring.gamefile.faults import GameFault
from sparring.gamefile.game import FileGame
from sparring.gamefile.interpreted import shown
from sparring.gamefile.omissions import ALONE, ignored_names, is_stuck, stuck_fault, turns_alone
from sparring.games.contest import Contest
from sparring.games.game import Game
from sparring.games.random_play import random_turns
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles, Position, Positions
from sparring.progress import Progress

USUAL_GAMES = 50
_ENOUGH_MOVES, _LEAST_GAMES = 100_000, 5
"""By default a large game gets fewer games: those in which so many moves have been listed."""
_INTERPRETED_GAMES = 10
"""The number of games played before compiling, since Python explains a fault better than Numba."""
_CANARY = 0x5A
_TIMED_TURNS = 300


@dataclass
class Survey:
    """What the checker saw in its random games."""

    lengths: list[int] = field(default_factory=list)
    most_moves: int = 0
    listed_moves: int = 0
    capped: int = 0
    stuck: list[Position] = field(default_factory=list)
    """Where neither player could move, in the games that were capped."""
    notes: list[str] = field(default_factory=list)
    turns: list[tuple[Position, int]] = field(default_factory=list)
    """The first positions and their rolls, to time the rules on."""
    rule_shares: dict[str, float] = field(default_factory=dict)
    function_shares: dict[str, float] = field(default_factory=dict)


def _fault(game: Game, position: Position, cause: str, roll: int | None = None) -> GameFault:
    rolled = "" if roll is None or game.rules.max_rolls == 1 else f", roll {game.format_roll(roll)}"
    return GameFault(f"{game.name}: {cause}\nPosition: {game.format_position(position)}{rolled}")


def _never_ends(game: FileGame, position: Position) -> GameFault:
    if is_stuck(game.declared, position):
        return stuck_fault(game.declared, position)
    return game.declared.never_ends(position)


def _play_interpreted(game: FileGame, random: np.random.Generator) -> None:
    position = game.declared.rehearsal(random, game.declared.max_plies)[-1]
    if game.interpreted.outcome(position) is None and not game.declared.may_reach_cap:
        raise _never_ends(game, position)


def _check_position(game: Game, position: Position) -> None:
    text = game.format_position(position)
    try:
        game.check_position(position)
        pasted = game.parse_position(text)
    except InputError as error:
        raise _fault(game, position, f"play reaches a position that is refused: {error}") from None
    if game.format_position(pasted) != text or game.outcome(pasted) != game.outcome(position):
        raise _fault(game, position, "this position's text is read back as another position")
    game.draw(position)
    if math.isnan(game.outcome(position) or 0):
        raise _fault(game, position, "the outcome is not a number")


def _check_encodings(game: Game, positions: Positions) -> None:
    for encoding in game.encodings:
        sizes = np.ones(encoding.width, np.int64)  # an unused byte must be 0
        for cell in encoding.cells:
            sizes[cell.byte] = len(cell.inputs)
        for row, byte in np.argwhere(encoding.cell_values(positions) >= sizes)[:1]:
            cause = f"byte {byte} of the encoding {encoding.name} is out of range"
            raise _fault(game, positions[row], cause)


def _checked_children(game: Game, position: Position, roll: int, spare: Positions) -> Positions:
    """`spare` has twice the rows that the rules may use, so that an overrun shows and is safe."""
    limit, given = game.rules.max_moves, position.copy()
    count = game.rules.moves(given, roll, spare[:limit])
    if count > limit or (spare[limit] != _CANARY).any():
        raise _fault(game, position, f"too many moves for the buffer of {limit:,}", roll)
    children = spare[: max(count, 1)].copy()
    names, again = game.named_moves(position, roll)
    if not np.array_equal(given, position) or not np.array_equal(children, again):
        raise _fault(game, position, "listing the moves changes the position or the moves", roll)
    if len({child.tobytes() for child in children}) < len(children):
        raise _fault(game, position, "two moves with the same result are both listed", roll)
    if len(set(names)) != len(children):
        cause = f"each move needs a name of its own, but they are {shown(names)}"
        raise _fault(game, position, cause, roll)
    return children


class _CheckedGame:
    """Answers as `game` does, or raises a `GameFault`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._comparison = game.comparison if isinstance(game, FileGame) else None
        self._spare = np.full((2 * game.rules.max_moves, len(game.start())), _CANARY, np.int8)

    def outcome(self, position: Position) -> float | None:
        if self._comparison:
            self._comparison.outcome(position)
        _check_position(self._game, position)
        return self._game.outcome(position)

    def chances(self, position: Position) -> Doubles:
        self._game.phases(position[None])  # for any fault that it raises
        chances = self._game.chances(position)
        if not (chances >= 0).all() or not abs(chances.sum() - 1) <= TOLERANCE:
            cause = f"the probabilities {shown(chances)} do not sum to 1"
            raise _fault(self._game, position, cause)
        return chances

    def children(self, position: Position, roll: int) -> Positions:
        game = self._game
        if len(game.chances(position)) > 1 and game.parse_roll(game.format_roll(roll)) != roll:
            raise _fault(game, position, "this roll's text is read back as another roll", roll)
        if self._comparison:
            self._comparison.turn(position, roll)
        children = _checked_children(game, position, roll, self._spare)
        if isinstance(game, FileGame) and game.looks.has_clicks:
            for move in game.interpreted.listed_moves(position, roll):
                game.looks.move_cells(position, roll, move)
        _check_encodings(game, children)
        return children


def _check_one_game(game: Game, random: np.random.Generator, survey: Survey) -> None:
    *played, last = random_turns(_CheckedGame(game), game.start(), game.rules.max_plies, random)
    survey.lengths.append(plies := len(played))
    survey.turns += [(t.position, t.roll) for t in played[: _TIMED_TURNS - len(survey.turns)]]
    survey.most_moves = max([survey.most_moves, *(len(turn.children) for turn in played)])
    survey.listed_moves += sum(len(turn.children) for turn in played)
    if last.points is None:
        if not isinstance(game, FileGame):
            raise _fault(game, last.position, f"the game never ends: it has lasted {plies:,} turns")
        if not game.declared.may_reach_cap:
            raise _never_ends(game, last.position)
        survey.capped += 1
        survey.stuck += [last.position] if is_stuck(game.declared, last.position) else []


def check_game(game: Game, asked: int | None, seed: int, progress: Progress) -> Survey:
    """Play random games one checked step at a time, and raise a `GameFault` at the first fault."""
    random, survey = np.random.default_rng(stream_key(seed, "check")), Survey()
    games = asked or USUAL_GAMES
    if isinstance(game, FileGame):
        game.warns_of_omissions = False  # they are faults or notes here
        for _ in range(min(games, _INTERPRETED_GAMES)):
            _play_interpreted(game, random)
        survey.notes += game.declared.misspellings() + ignored_names(game.declared)
    while (done := len(survey.lengths) + 1) <= games:
        _check_one_game(game, random, survey)
        if not asked and done == _LEAST_GAMES and survey.listed_moves:
            games = min(games, max(done, done * _ENOUGH_MOVES // survey.listed_moves))
        progress(done, games, "")
    if survey.capped:
        survey.notes += [f"{survey.capped} of {games} games were cut short at MAX_PLIES, as draws."]
    if survey.stuck:
        example = game.format_position(survey.stuck[0])
        survey.notes += [f"In {len(survey.stuck)} of them neither player can move, as in {example}"]
    if isinstance(game, FileGame) and (alone := turns_alone(game)):
        if alone > 1:
            raise game.file.fault("play", ALONE)
        survey.notes += ["Player -1 never gets a turn: the first move ends the game."]
    positions, rolls = map(np.array, zip(*survey.turns, strict=True))
    survey.rule_shares = rule_shares(game, positions, rolls)
    if isinstance(game, FileGame):
        plies = min(game.declared.max_plies, _TIMED_TURNS)
        survey.function_shares = function_shares(
            lambda: [game.declared.rehearsal(random, plies) for _ in range(min(games, 3))],
            game.interpreted.program.paths,
        )
    return survey


def check_contest(contest: Contest, games: int, seed: int, progress: Progress) -> Survey:
    """Play contests between zeros, as learning starts, and between ever larger random weights."""
    random = np.random.default_rng(stream_key(seed, "check"))
    for done in range(games):
        scale = contest.random_scale * (0, 1, 1, 10)[done % 4]
        weights = random.normal(0, scale, (2, contest.n_weights)).astype(np.float32)
        key, given = stream_key(seed, "check", done), weights.copy()
        first, second = given
        interpreted = (
            contest.interpreted_play(first, second, key)
            if isinstance(contest, FileContest)
            else None
        )
        points, again = (with_scratch(contest.play, first, second, key) for _ in range(2))
        if not math.isfinite(points):
            cause = f"the points are {points}"
        elif again != points or not np.array_equal(given, weights):
            cause = "playing changes the weights, or the same contest has two results"
        elif interpreted is not None and not math.isclose(
            interpreted, points, rel_tol=1e-6, abs_tol=1e-9
        ):
            gives = f"Python gives {interpreted}, compiled code {points}"
            cause = f"contest differs once compiled: {gives}"
        else:
            progress(done + 1, games, "")
            continue
        players = f"first = {shown(weights[0])}\nsecond = {shown(weights[1])}"
        raise GameFault(f"{contest.name}: {cause}\n{players}")
    return Survey()
