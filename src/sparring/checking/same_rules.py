"""Compares two games on random play, to see whether one can stand for the other."""

import math

import numpy as np

from sparring.errors import InputError
from sparring.gamefile.game import FileGame
from sparring.gamefile.interpreted import shown
from sparring.games.contest import Contest
from sparring.games.game import Game
from sparring.games.random_play import random_turns
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import stream_key
from sparring.kernel.types import Doubles, Position, Positions
from sparring.progress import Progress


def _shape(game: Game) -> dict[str, object]:
    facts: dict[str, object] = {}
    if isinstance(game, FileGame):
        layout = game.layout
        facts = {"the board's shape": layout.shape, "VALUES": f"{layout.low} to {layout.high}"}
    return facts | {
        "the start": game.format_position(game.start()),
        "MAX_PLIES": game.rules.max_plies,
        "REPEATS": game.rules.repeats or "not set",
    }


class _Pair:
    def __init__(self, old: Game, new: Game) -> None:
        self._games = old, new
        self._names = (old.name, new.name) if old.name != new.name else ("the old", "the new")

    def refusal(self, cause: str, position: Position | None = None) -> InputError:
        old, new = self._games
        message = f"{new.name} does not play as {old.name} does: {cause}"
        if position is not None:
            message += f"\nPosition: {old.format_position(position)}\n{old.draw(position)}"
        return InputError(message)

    def both(self, what: str, first: object, second: object) -> str:
        return f"{what} is {first} in {self._names[0]}, but {second} in {self._names[1]}"

    def outcome(self, position: Position) -> float | None:
        first, second = (game.outcome(position) for game in self._games)
        if first != second and (first is None or second is None or not np.isclose(first, second)):
            sign = 1 - 2 * int(position[-1])
            points = [p if p is None else f"{p * sign + 0:g}" for p in (first, second)]
            raise self.refusal(self.both("the first player's outcome", *points), position)
        return first

    def chances(self, position: Position) -> Doubles:
        first, second = (game.chances(position) for game in self._games)
        if first.shape != second.shape or not np.allclose(first, second):
            cause = self.both("the chance of each roll", shown(first), shown(second))
            raise self.refusal(cause, position)
        return first

    def children(self, position: Position, roll: int) -> Positions:
        """The two games may list the moves in different orders, and under different names."""
        listed = [game.children(position, roll) for game in self._games]
        reached = [{child.tobytes() for child in children} for children in listed]
        for game, name, own, other in zip(
            self._games, self._names, reached, reached[::-1], strict=True
        ):
            for child in (np.frombuffer(row, np.int8) for row in sorted(own - other)):
                names, children = game.named_moves(position, roll)
                move = names[int((children == child).all(axis=1).argmax())]
                rolled = f"with the roll {game.format_roll(roll)}, " * (game.rules.max_rolls > 1)
                cause = f"{rolled}only in {name} does a move ({move}) lead to "
                raise self.refusal(cause + game.format_position(child), position)
        return listed[0]


def compare_games(old: Game, new: Game, games: int, seed: int, progress: Progress) -> Positions:
    """Check that dice, moves and outcomes agree in random games, and return the positions met.

    An `InputError` shows the first difference.
    """
    pair, random = _Pair(old, new), np.random.default_rng(stream_key(seed, "same rules"))
    first, second = _shape(old), _shape(new)
    for what in (name for name in first if first[name] != second.get(name, first[name])):
        raise pair.refusal(pair.both(what, first[what], second[what]))
    if not np.array_equal(old.start(), new.start()):
        raise pair.refusal("they store a position in different ways")
    compared = []
    for done in range(games):
        turns = random_turns(pair, old.start(), old.rules.max_plies, random)
        compared += [turn.position for turn in turns]
        progress(done + 1, games, "")
    return np.array(compared)


def compare_contests(old: Contest, new: Contest, games: int, seed: int, progress: Progress) -> None:
    """As `compare_games`, for contests between random weights of several sizes."""
    heading = f"{new.name} does not play as {old.name} does"
    if old.n_weights != new.n_weights:
        raise InputError(
            f"{heading}: a player has {new.n_weights:,} weights, not {old.n_weights:,}"
        )
    random = np.random.default_rng(stream_key(seed, "same rules"))
    for done in range(games):
        scale, key = old.random_scale * (0.1, 1, 10)[done % 3], stream_key(seed, "same rules", done)
        first, second = random.normal(0, scale, (2, old.n_weights)).astype(np.float32)
        before, after = (with_scratch(contest.play, first, second, key) for contest in (old, new))
        if not math.isclose(before, after, rel_tol=1e-6, abs_tol=1e-9):
            players = f"first = {shown(first)}\nsecond = {shown(second)}"
            raise InputError(f"{heading}: the points are {after:g}, not {before:g}\n{players}")
        progress(done + 1, games, "")
