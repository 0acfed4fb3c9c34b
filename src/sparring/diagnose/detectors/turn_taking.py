"""`turn-taking`: the seat decides the result, through early moves that throw the game.

With the seats swapped in every pair, the players then take turns to win (Blair & Pollack, section
4.2, after Angeline 1994). A seat that the rules favour is not this fault, so the losing seat must
also have had a better early move.
"""

import dataclasses
from typing import Any

import numpy as np

from sparring.arena.match import Pairs
from sparring.diagnose.finding import Reading, above, both, points
from sparring.diagnose.replay import Replay, SelfPlayMatch, spread
from sparring.games.game import Game
from sparring.kernel.types import Doubles, Position, Positions
from sparring.players.player import Player
from sparring.statistics.intervals import mean_interval, score_interval
from sparring.wording import share

THRESHOLD = 0.4
"""The lead of the winning seat, as a share of the games: 70–30 if none is drawn."""
THROWN = 0.15
"""The score that a better early move would have saved."""
EARLY_PLIES = 6
_CHAMPIONS, _MOVES, _PLAYOUTS = 16, 12, 24


def _seat_lead(played: Pairs) -> float:
    """The share of games that the first seat wins, less that of the second."""
    return float(np.mean(np.sign(played.points) * (1, -1)))


def _play_out(replay: Replay, champion: Player, starts: Positions, seat: int, key: int) -> Doubles:
    """The score of `seat` from each start, in self-play with noise.

    Without noise, any other move in a game like Othello would merely give another arbitrary result.
    """
    variant = dataclasses.replace(replay.noisy, openings=starts, random_plies=0, frozen_dice=None)
    playouts = min(_PLAYOUTS, max(4, replay.pairs // 3))
    played = replay.match(champion, champion, playouts * len(starts), key, variant)
    scores: Doubles = played.scores[:, seat].reshape(-1, len(starts)).mean(axis=0, dtype=np.float64)
    return scores


def _early_moves(
    replay: Replay, champion: Player, seat: int, step: int
) -> list[tuple[Position, int, Position]]:
    """Each early (position, roll, result) of one game in which `champion` chooses for `seat`."""
    (played,) = replay.watch(champion, champion, 1, replay.key("early moves", step), replay.variant)
    moves = []
    for ply, roll in enumerate(played.rolls[: replay.variant.random_plies + EARLY_PLIES].tolist()):
        position, result = played.positions[ply : ply + 2]
        children = replay.board_game.children(position, roll)
        if position[-1] != seat or len(children) < 2 or ply < replay.variant.random_plies:
            continue
        # A random move that the variant forced is not the champion's doing.
        values = champion.values(position, np.vstack([result, children]))
        if values is not None and np.isclose(values[0], values.max(), atol=1e-6):
            moves.append((position, roll, result))
    return moves


def _worst_move(replay: Replay, step: int, seat: int) -> dict[str, Any] | None:
    """The early move that costs a champion most, with its cost measured again on fresh games."""
    game, champion, suspects = replay.board_game, replay.player(step), []
    rng = np.random.default_rng(replay.key("other moves", step))
    for index, (position, roll, result) in enumerate(_early_moves(replay, champion, seat, step)):
        starts = np.vstack([result, rng.permutation(game.children(position, roll))[:_MOVES]])
        scores = _play_out(replay, champion, starts, seat, replay.key("playouts", step, index))
        suspects.append(
            (scores.max() - scores[0], position, roll, starts[[0, int(scores.argmax())]])
        )
    if not suspects:
        return None
    _, position, roll, starts = max(suspects, key=lambda suspect: suspect[0])
    again = np.repeat(starts, 6, axis=0)
    scores = _play_out(replay, champion, again, seat, replay.key("playouts again", step))
    played, better = scores.reshape(2, -1).mean(axis=1).tolist()
    names, children = game.named_moves(position, roll)
    move, other = (names[(children == start).all(axis=1).argmax()] for start in starts)
    found = {"step": step, "position": game.format_position(position), "move": move}
    return found | {"score": played, "better_move": other, "better_score": better}


def _thrown(
    replay: Replay, matches: list[SelfPlayMatch]
) -> tuple[bool | None, str, dict[str, Any]]:
    """Whether the losing seat throws the games of `matches` away."""
    matches = [matches[index] for index in spread(range(len(matches)), _CHAMPIONS)]
    found = [
        _worst_move(replay, match.step, int(_seat_lead(match.played) > 0)) for match in matches
    ]
    costs = [move["better_score"] - move["score"] if move else 0.0 for move in found]
    cost, interval = float(np.mean(costs)), mean_interval(costs) or (-1.0, 1.0)
    words = (
        f" One better move in the first {EARLY_PLIES} plies would gain the losing seat "
        f"{points(cost, interval)}; over {100 * THROWN:.0f} is a fault."
    )
    # A seat that the rules favour has a cost of 0, so that is what the interval must exclude.
    is_thrown = True if cost > THROWN and interval[0] > 0 else above(interval, THROWN)
    example = found[int(np.argmax(costs))]
    if example and is_thrown:
        words += (
            f" In the position {example['position']}, the champion from step {example['step']:,} "
            f"plays {example['move']} and scores {example['score']:.0%}, where "
            f"{example['better_move']} scores {example['better_score']:.0%}."
        )
    elif is_thrown is False:
        words += " So no single early move throws the game: the rules may favour that seat."
    return is_thrown, words, {"thrown": cost, "thrown_interval": interval, "example": example}


def detect(replay: Replay) -> Reading:
    replay.needs_training_games()
    # Each match has its own winning seat, since a run may go from one to the other.
    leads = np.array([_seat_lead(match.played) for match in replay.late_matches])
    value, interval = float(np.abs(leads).mean()), score_interval(np.abs(leads))
    random_lead = _seat_lead(replay.random_play)
    baseline = abs(random_lead)
    evidence = (
        f"Between successive late champions, one seat's wins less the other's are "
        f"{share(value, interval)} of the games, against {baseline:.0%} between random players; "
        f"over {THRESHOLD:.0%} is a fault."
    )
    details: dict[str, Any] = {
        "steps": [match.step for match in replay.self_play_matches],
        "first_seat_lead": [_seat_lead(match.played) for match in replay.self_play_matches],
        "random_lead": random_lead,
    }
    detected = above(interval, THRESHOLD)
    decided = [
        b for b, lead in zip(replay.late_matches, leads, strict=True) if abs(lead) > THRESHOLD
    ]
    if detected is not False and not isinstance(replay.game, Game):
        detected = None
        evidence += " A direct contest has no moves to examine."
    elif detected is not False and decided:
        is_thrown, words, more = _thrown(replay, decided)
        detected, evidence = both(detected, is_thrown), evidence + words
        details |= more
    return Reading(detected, evidence, value, interval, baseline, THRESHOLD, details)
