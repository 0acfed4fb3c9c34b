"""Search with no pruning but the candidates', and a small game with every awkward kind of turn."""

import functools
import math

import numpy as np

from sparring.games.game import Game
from sparring.games.rules import UNFINISHED, Rules, no_dice
from sparring.kernel.compile import kernel
from sparring.kernel.random import below, draw
from sparring.kernel.types import Doubles, Floats, Position, Positions, Scratch
from sparring.kernel.vectors import set_word, word_at
from sparring.models.scorer import Scorer, fixed_weights
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE, WIN

AGE, LAST_AGE = 8, 6


@kernel
def _moves(position: Position, roll: int, children: Positions) -> int:
    key = draw(np.int64(word_at(position, 0)), roll)
    count = below(key, 0, 7)
    for index in range(max(count, 1)):
        set_word(children, 2 * index, draw(key, 1 + index))
        set_word(children, 2 * index + 1, position[AGE] + 1)
        is_extra_turn = count > 0 and below(key, 10 + index, 4) == 0
        children[index, 15] = position[15] if is_extra_turn else 1 - position[15]
    return count


@kernel
def _outcomes(positions: Positions, points: Floats) -> int:
    finished = 0
    for index in range(len(positions)):
        key, points[index] = np.int64(word_at(positions, 2 * index)), UNFINISHED
        if positions[index, AGE] >= LAST_AGE or below(key, 20, 8) == 0:
            points[index] = below(key, 21, 5) - 2
            finished += 1
    return finished


@kernel
def _loaded_die(position: Position, probabilities: Doubles) -> int:
    probabilities[0], probabilities[1], probabilities[2] = 0.25, 0.0, 0.75
    return 3


@kernel
def _guess(
    scorer: Scorer, parent: Position, children: Positions, values: Floats, scratch: Scratch
) -> None:
    for index in range(len(children)):
        values[index] = below(np.int64(word_at(children, 2 * index)), 22, 9) - 4


class Thicket(Game):
    """A random tree with passes, extra turns, draws and tied estimates. A position is a key."""

    name, version, encodings = "thicket", "1", ()

    def __init__(self, dice):
        self.dice = dice

    def compile_rules(self):
        return Rules(
            start=self.parse_position("1"),
            max_moves=6,
            max_rolls=3 if self.dice else 1,
            max_plies=LAST_AGE,
            chances=_loaded_die if self.dice else no_dice,
            moves=_moves,
            outcomes=_outcomes,
        )

    def parse_position(self, text):
        return np.array([int(text), 0]).view(np.int8)

    def format_position(self, position):
        return position.tobytes().hex()

    draw = format_position

    def name_moves(self, position, roll, children):
        return [str(index) for index in range(len(children))]

    def guesser(self, viewpoint):
        return GreedyPlayer(
            "guess", self, lambda: Scorer(viewpoint=viewpoint, score=_guess, load=fixed_weights)
        )


def minimax(game):
    """Gives the mover's points after a move, with no pruning; with dice, their mean."""

    def after(position, child):
        return (1 if child[-1] == position[-1] else -1) * worth(child.tobytes())

    @functools.cache
    def worth(key):
        position = np.frombuffer(key, np.int8).copy()
        if (points := game.outcome(position)) is not None:
            return points
        return sum(
            chance * max(after(position, child) for child in game.children(position, roll))
            for roll, chance in enumerate(game.chances(position))
            if chance
        )

    return after


class Reference:
    """Minimax, or expectimax, over a one-ply player's values."""

    def __init__(self, player, candidates=None):
        self.player, self.game, self.candidates = player, player.game, candidates

    def values(self, position, depth, roll=0):
        self.largest, self.stake, self.guesses = 1.0, 1.0, 0
        values = self._moves(position, roll, depth, False, None)
        if self.candidates and self.largest > 1:
            self.stake = self.largest
            values = self._moves(position, roll, depth, False, None)
        return values

    def _moves(self, position, roll, depth, after_pass, candidates):
        names, children = self.game.named_moves(position, roll)
        is_pass = names == ["pass"]
        depth -= after_pass or not is_pass
        scores = self.player.values(position, children)
        kept = np.argsort(-scores, kind="stable")[:candidates]
        values, solved = [], []
        for index, (child, score) in enumerate(zip(children, scores, strict=True)):
            before = self.guesses
            if self.game.outcome(child) is not None:
                values.append(score)
            elif depth == 0:
                values.append(score)
                self.largest, self.guesses = max(self.largest, abs(score)), self.guesses + 1
            elif index in kept:
                sign = 1 if child[-1] == position[-1] else -1
                values.append(sign * self._position(child, depth, is_pass))
            else:
                self.guesses += 1
            if self.guesses == before:
                solved.append(len(values) - 1)
        gambles = [values[n] for n in solved if abs(values[n]) < MAX_ESTIMATE]
        for n in solved:
            sign, worth = np.sign(values[n]), abs(values[n]) - WIN + (self.stake - 1)
            if abs(values[n]) > MAX_ESTIMATE and any(sign * each > worth for each in gambles):
                values[n] = sign * worth
        return values

    def _position(self, position, depth, after_pass):
        rolls = [
            (chance, max(self._moves(position, roll, depth, after_pass, self.candidates)))
            for roll, chance in enumerate(self.game.chances(position))
            if chance
        ]
        results = {np.sign(best) * (abs(best) > MAX_ESTIMATE) for _, best in rolls}
        worth = WIN if results in ({1}, {-1}) else self.stake - 1
        return sum(
            chance * (math.copysign(abs(v) - WIN + worth, v) if abs(v) > MAX_ESTIMATE else v)
            for chance, v in rolls
        )


def certain_result(game, position, child):
    """The mover's "win" or "loss" after a move if no roll can change it, and else None."""
    results = {1: "win", -1: "loss", 0: None}

    def after(position, child):
        return (1 if child[-1] == position[-1] else -1) * sign(child)

    def sign(position):
        if (points := game.outcome(position)) is not None:
            return np.sign(points)
        signs = {
            max(after(position, child) for child in game.children(position, int(roll)))
            for roll in np.flatnonzero(game.chances(position))
        }
        return signs.pop() if len(signs) == 1 else 0

    return results[after(position, child)]
