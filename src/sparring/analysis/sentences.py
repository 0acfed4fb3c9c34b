"""Who won an analysed game, and who played better."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from sparring.analysis.games import GameAnalysis
from sparring.games.rules import PASSED
from sparring.records.records import CUT_OFF, DROPPED, REPEATED, RESIGNED
from sparring.wording import counted

_ALIKE = 0.9
"""One player counts as better only if its mean loss is under this share of the other's."""
_DRAWS = {CUT_OFF: "A draw at the limit on turns.", REPEATED: "A draw by repetition."}
_GIVEN_UP = {DROPPED: "dropped the cube", RESIGNED: "resigned"}


def _names(game: GameAnalysis) -> tuple[str, str]:
    first, second = game.players
    return (f"{first} (first)", f"{second} (second)") if first == second else (first, second)


def _points(game: GameAnalysis) -> float | None:
    """The first seat's points. The record's own award is preferred, since it counts the cube."""
    return game.result if game.awarded is None else game.awarded


def result_in_words(game: GameAnalysis) -> str:
    if (points := _points(game)) is None:
        return f"A player {_GIVEN_UP[game.ending]}." if game.ending in _GIVEN_UP else "Unfinished."
    if not points:
        return _DRAWS.get(game.ending, "A draw.")
    winner, loser = _names(game)[:: 1 if points > 0 else -1]
    size = counted(round(abs(points), 2) if points % 1 else int(abs(points)), "point")
    margin = f" {size}" if game.game.has_gammons else f" by {size}" * (abs(points) != 1)
    how = f": {loser} {_GIVEN_UP[game.ending]}" if game.ending in _GIVEN_UP else ""
    return f"{winner} won{margin}{how}."


def who_won(games: Sequence[GameAnalysis]) -> str:
    """The result of one game, or the wins of the two players of several."""
    if len(games) == 1:
        return result_in_words(games[0])
    wins = Counter({name: 0 for game in games for name in game.players})
    wins.update(game.players[points < 0] for game in games if (points := _points(game)))
    if len(wins) != 2 or not wins.total():
        return ""
    (leader, most), (other, fewest) = wins.most_common()
    return f"{leader} won {counted(most, 'game')}, and {other} won {fewest:,}."


def _loser_without_luck(games: Sequence[GameAnalysis]) -> str | None:
    """The loser of a single game without dice, who must have erred or begun at a disadvantage."""
    game, *others = games
    if others or not game.result or game.game.rules.max_rolls > 1:
        return None
    return _names(game)[game.result > 0]


def who_played_better(games: Sequence[GameAnalysis]) -> str:
    """Players are ranked by mean loss as a share of a win, a scale that solved moves have too."""
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for game in games:
        for seat, name in enumerate(_names(game) if len(games) == 1 else game.players):
            plies = game.plies[game.plies["seat"] == seat]
            moves = np.sum(plies["choice"] != PASSED)
            totals[name] += plies["severity"].sum(), moves, plies["luck"].sum()
    means = {name: lost / moves for name, (lost, moves, _) in totals.items() if moves}
    if len(means) < 2:
        return ""
    better, other, *rest = sorted(means, key=means.__getitem__)
    if rest:
        return f"Of {len(means):,} players, {better} had the smallest mean loss a move."
    is_clear = means[better] < _ALIKE * means[other]
    if is_clear and better == _loser_without_luck(games):
        return f"{better} made the smaller errors, of those that the judge sees."
    words = f"{better} played better" if is_clear else "Both played about equally well"
    if totals[better][2] == totals[other][2]:
        return f"{words}."
    luckier = max(means, key=lambda name: totals[name][2])
    return f"{words}, and {'' if is_clear and luckier == better else luckier + ' '}was luckier."
