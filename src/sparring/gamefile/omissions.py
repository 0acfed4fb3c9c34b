"""Finds flaws that no single rule shows: a stuck game, a player with no turn, a hidden board."""

import contextlib
from collections.abc import Iterator

import numpy as np

from sparring.errors import warn
from sparring.gamefile.declarations import Declarations
from sparring.gamefile.faults import GameFault
from sparring.games.game import Game
from sparring.games.random_play import Turn, random_turns
from sparring.kernel.types import Position

ALONE = (
    "player -1 never gets a turn in random play, so a score says nothing about a second player. "
    "play gives the turn to the player that it returns, or to the opponent if it returns nothing"
)
_TURNS = 400
"""The turns that are sampled before any command. They take some hundredths of a second."""
_INTERPRETED_MOVES = 1500
"""A further limit on that sample, in moves listed, for rules that run as Python."""


def _is_pass(turn: Turn) -> bool:
    return len(turn.children) == 1 and np.array_equal(turn.children[0][:-1], turn.position[:-1])


def is_stuck(declared: Declarations, position: Position) -> bool:
    """Whether both players must pass, whatever they roll, in a game that is not over."""
    rules = declared.interpreted
    return not any(
        rules.outcome(each) is not None
        or any(rules.every_move(each, int(roll)) for roll in np.flatnonzero(rules.chances(each)))
        for each in (position, rules.passed(position))
    )


def stuck_fault(declared: Declarations, position: Position) -> GameFault:
    cause = "neither player can move in this position, so outcome must give a result (0 is a draw)"
    return declared.interpreted.call("outcome", position).fault(cause)


def _sample(game: Game, effort: int = 1) -> Iterator[Turn]:
    """Turns of random games, which are the same every time."""
    random, turns, moves = np.random.default_rng(0), 0, 0
    while True:
        for turn in random_turns(game, game.start(), game.rules.max_plies, random):
            turns, moves = turns + 1, moves + len(turn.children) * game.is_interpreted
            if turns > effort * _TURNS or moves > effort * _INTERPRETED_MOVES:
                return
            yield turn


def turns_alone(game: Game) -> int:
    """The plies of the longest of many random games, if player -1 never moves in them; else 0."""
    plies, longest = 0, 0
    for turn in _sample(game, effort=10):
        if not len(turn.children):
            plies, longest = 0, max(longest, plies)
        elif turn.position[-1]:
            return 0
        else:
            plies += 1
    return longest


def ignored_names(declared: Declarations) -> list[str]:
    """A note, if the file tries to hide part of the board."""
    names = [name for name in ("HIDDEN", "observation") if declared.declares(name)]
    do = "do" if len(names) > 1 else "does"
    note = f"{' and '.join(names)} {do} nothing: both players see the whole board."
    return [note] if names else []


def warn_of_omissions(game: Game, declared: Declarations) -> None:
    """Warn of these flaws, which make a score mean little. `check` looks for them harder."""
    for note in ignored_names(declared):
        warn(f"{game.name}: {note}")
    with contextlib.suppress(GameFault):  # it is reported when real play meets it
        turns = list(_sample(game))
        # With MAX_PLIES the author may mean such games to be drawn.
        passes = {turn.position.tobytes(): turn.position for turn in turns if _is_pass(turn)}
        stuck = (p for p in passes.values() if not declared.may_reach_cap and is_stuck(declared, p))
        if (position := next(stuck, None)) is not None:
            warn(f"Some games never end, and count as draws. {stuck_fault(declared, position)}")
        if turns_alone(game) > 1:
            warn(f"{game.name}: {ALONE}")
