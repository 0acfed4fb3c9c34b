"""`missed-tactics`: the player overlooks a move that wins at once, or one that it must block."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sparring.diagnose.finding import DoesNotApply, Reading, above
from sparring.diagnose.replay import Replay
from sparring.diagnose.trend import AHEAD
from sparring.games.game import Game
from sparring.kernel.types import Position, Positions
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import MAX_ESTIMATE
from sparring.search.calibration import blank_scorer
from sparring.search.player import SearchPlayer
from sparring.statistics.intervals import pooled_share
from sparring.wording import share

THRESHOLD = 0.6
"""A share of the misses that random moves would make in the same positions."""
OFTEN = 0.25
"""The number of misses a game below which they hardly hold a player back."""
_LEAST_CHANCES, _MOST_CHANCES, _EXAMPLES, _SHARE = 10, 300, 3, 0.05


@dataclass(frozen=True)
class Tactic:
    """A turn with a win or a block to find."""

    kind: str
    game: int
    position: Position
    roll: int
    played: int
    right: int
    is_missed: bool
    wrong_share: float
    """The share of the turn's moves that miss the win or the block."""


class _TacticFinder:
    """Knows only the rules."""

    def __init__(self, game: Game) -> None:
        self._game, self._now = game, GreedyPlayer("rules", game, blank_scorer)
        self._reply, self._further = (SearchPlayer("rules", game, blank_scorer, n) for n in (2, 3))

    def chance(self, position: Position, children: Positions) -> tuple[str, np.ndarray] | None:
        """The tactic to find, "win" or "block", and a mask of the moves that do it; or None."""
        now = self._now.judge(position, children)
        assert now is not None
        if (wins := now.values > MAX_ESTIMATE).any():
            return None if wins.all() else ("win", wins)
        replied = self._reply.judge(position, children)
        safe = replied.values > -MAX_ESTIMATE
        # Where the game ends soon whatever is played, as on a full board, there is no threat.
        if safe.all() or replied.exact.all() or 2 * safe.sum() > len(safe):
            return None
        return "block", safe

    def wins_anyway(self, position: Position, child: Position) -> bool:
        return bool(self._further.values(position, child[None])[0] > MAX_ESTIMATE)


def _chances(replay: Replay) -> Iterator[Tactic]:
    game = replay.board_game
    finder, games = _TacticFinder(game), replay.outside_opponent.latest_games
    finder.chance(game.start(), game.children(game.start()))  # so that compiling is not timed
    is_over = replay.allowance.timer(_SHARE)
    for number, (seat, played) in enumerate(games):
        if number and is_over():
            return
        for ply in np.flatnonzero(played.positions[:-1, -1] == seat).tolist():
            position, roll, choice = (
                played.positions[ply],
                int(played.rolls[ply]),
                int(played.choices[ply]),
            )
            children = game.children(position, roll)
            if len(children) > 1 and (found := finder.chance(position, children)):
                kind, good = found
                if game.benchmark_epsilon:  # the move that was played may be a random one
                    choice = replay.latest.choose(
                        position, roll, children, replay.key("tactics", number, ply)
                    )
                is_missed = not (good[choice] or finder.wins_anyway(position, children[choice]))
                right = int(good.argmax())
                yield Tactic(
                    kind, number, position, roll, choice, right, is_missed, 1 - good.mean()
                )


def _example(game: Game, chance: Tactic) -> dict[str, str | None]:
    names, _ = game.named_moves(chance.position, chance.roll)
    return {
        "kind": chance.kind,
        "position": game.format_position(chance.position),
        "dice": game.format_roll(chance.roll) if game.rules.max_rolls > 1 else None,
        "played": names[chance.played],
        "right": names[chance.right],
    }


def detect(replay: Replay) -> Reading:
    chances = list(itertools.islice(_chances(replay), _MOST_CHANCES))
    # A scorer always takes a win, since Sparring values finished games for it.
    if isinstance(replay.latest, GreedyPlayer):
        chances = [chance for chance in chances if chance.kind == "block"]
    if len(chances) < _LEAST_CHANCES:
        raise DoesNotApply("its games had too few wins at once to find, or losses to block")
    missed = np.array([chance.is_missed for chance in chances], float)
    by_luck = float(np.mean([chance.wrong_share for chance in chances]))
    games = np.array([chance.game for chance in chances])
    value, interval = pooled_share(missed, np.ones(len(missed)), games)
    counts = {
        kind: [int(sum(c.is_missed for c in own)), len(own)]
        for kind in ("win", "block")
        if (own := [chance for chance in chances if chance.kind == kind])
    }
    told = {"win": "chances to win at once", "block": "chances to block an immediate threat"}
    listed = " and ".join(f"{n:,} of {all_:,} {told[kind]}" for kind, (n, all_) in counts.items())
    evidence = (
        f"Against {replay.outside_opponent.name}, the latest champion misses {listed}. That is "
        f"{share(value, interval)}, where random moves would miss {by_luck:.0%}; over "
        f"{THRESHOLD * by_luck:.0%} is a fault."
    )
    shown = {
        c.position.tobytes(): c
        for c in sorted(chances, key=lambda c: c.kind, reverse=True)
        if c.is_missed
    }
    examples = [_example(replay.board_game, chance) for chance in list(shown.values())[:_EXAMPLES]]
    for example in examples[:1]:
        aim = "wins" if example["kind"] == "win" else "blocks"
        evidence += (
            f" In the position {example['position']} it plays {example['played']}, where "
            f"{example['right']} {aim}."
        )
    details = {"missed": counts, "examples": examples}
    limit, a_game = THRESHOLD * by_luck, missed.sum() / (games.max() + 1)
    if (detected := above(interval, limit)) is not False and a_game < OFTEN:
        detected = False
        evidence += f" But that is only {a_game:.2f} misses a game, and a fault takes {OFTEN}."
    if detected and replay.history.is_run and above(replay.gains[1].interval, AHEAD):
        detected = None
        evidence += " But the run is still improving, so more training may mend that."
    return Reading(detected, evidence, value, interval, by_luck, limit, details)
