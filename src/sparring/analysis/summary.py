"""Each player's figures, and the analysis as a whole."""

import dataclasses
import heapq
import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.analysis.games import GameAnalysis, MoveAnalysis
from sparring.analysis.scale import Scale
from sparring.analysis.sentences import who_played_better, who_won
from sparring.analysis.verdict import VERDICTS, limits
from sparring.games.rules import PASSED
from sparring.records.records import Rejection
from sparring.statistics.intervals import Interval
from sparring.statistics.losses import LossTally
from sparring.tabular import Tabular, html_table
from sparring.wording import counted


@dataclass(frozen=True)
class PlayerAnalysis(Tabular):
    name: str
    games: int
    moves: int
    """Passes are not counted."""
    mean_loss: float
    """The mean loss of a move, in the analysis's `unit`."""
    interval: Interval | None
    """95%. None if no move lost anything."""
    decisions: int
    """The moves that were not forced."""
    loss_per_decision: float
    inaccuracies: int
    mistakes: int
    blunders: int
    solved_moves: int
    """The moves left out of the means, because their losses are in points and the `unit` is not."""
    solved_loss: float
    """The points that they lost in all."""
    luck: float | None
    """The total luck of the player's rolls; None without dice."""


@dataclass(frozen=True, repr=False)
class Analysis(Tabular):
    """`to_frame` has a row a move."""

    evaluator: str
    unit: str
    limits: dict[str, float]
    """The least loss that earns each verdict."""
    players: tuple[PlayerAnalysis, ...]
    """Those with most moves first."""
    games: tuple[GameAnalysis, ...]
    rejected: int = 0
    rejections: tuple[Rejection, ...] = ()
    report: Path | None = None
    """The HTML page, if one was written."""

    def __repr__(self) -> str:
        return f"<Analysis: {self.conclusion}>"

    @property
    def conclusion(self) -> str:
        moves = counted(sum(player.moves for player in self.players), "move")
        games = counted(len(self.games), "game")
        judged = f"{self.evaluator} judged {moves} in {games}. Losses are in {self.unit}."
        return " ".join(filter(None, (who_won(self.games), who_played_better(self.games), judged)))

    def _entries(self) -> Iterator[dict[str, Any]]:
        for game in self.games:
            for move in game.moves:
                yield {"file": game.file, "game": game.number, **vars(move)}

    def _repr_html_(self) -> str:
        table = html_table([row for player in self.players for row in player.to_rows()])
        heading = f"<p>{html.escape(self.conclusion)}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}</div>'

    def worst(self, count: int = 10) -> list[tuple[GameAnalysis, MoveAnalysis]]:
        """The largest errors, the worst first."""
        errors = (
            (-float(game.plies["severity"][ply]), index, ply)
            for index, game in enumerate(self.games)
            for ply in np.flatnonzero(game.plies["verdict"]).tolist()
        )
        found = [(self.games[index], ply) for _, index, ply in heapq.nsmallest(count, errors)]
        return [(game, game.move_at(ply, game.positions)) for game, ply in found]


def _player(
    name: str, sittings: list[tuple[GameAnalysis, int]], scale: Scale, *, one_unit: bool
) -> PlayerAnalysis:
    tally, verdicts, luck = LossTally(), np.zeros(len(VERDICTS), int), 0.0
    moves = decisions = solved_moves = 0
    solved_loss = 0.0
    for game, seat in sittings:
        plies = game.plies[game.plies["seat"] == seat]
        luck += float(plies["luck"].sum(dtype=np.float64))
        plies = plies[plies["choice"] != PASSED]
        losses, is_apart = plies["loss"].astype(np.float64), _solved(plies) & (not one_unit)
        tally.add(losses[~is_apart])
        verdicts += np.bincount(plies["verdict"], minlength=len(VERDICTS))
        moves, decisions = moves + len(plies), decisions + int(np.sum(~plies["forced"]))
        solved_moves += int(is_apart.sum())
        solved_loss += float(losses[is_apart].sum())
    inaccuracies, mistakes, blunders = verdicts[1:].tolist()
    return PlayerAnalysis(
        name=name,
        games=len({id(game) for game, _ in sittings}),
        moves=moves,
        mean_loss=tally.mean,
        interval=tally.interval(),
        decisions=decisions,
        loss_per_decision=tally.total / max(decisions - solved_moves, 1),
        inaccuracies=inaccuracies,
        mistakes=mistakes,
        blunders=blunders,
        solved_moves=solved_moves,
        solved_loss=solved_loss,
        luck=luck if scale.has_dice else None,
    )


def _solved(plies: NDArray[np.void]) -> NDArray[np.bool_]:
    solved: NDArray[np.bool_] = plies["solved"] & ~plies["forced"]
    return solved


def summarise(evaluator: str, scale: Scale, games: Sequence[GameAnalysis]) -> Analysis:
    sittings = defaultdict(list)
    for game in games:
        for seat, name in enumerate(game.players):
            sittings[name].append((game, seat))
    all_solved = all((game.plies["solved"] | game.plies["forced"]).all() for game in games)
    one_unit = scale.in_points or all_solved
    players = [_player(name, own, scale, one_unit=one_unit) for name, own in sittings.items()]
    shares = zip(filter(None, VERDICTS), limits(scale), strict=True)
    return Analysis(
        evaluator=evaluator,
        unit="points" if one_unit else scale.unit,
        limits={verdict: round(share * scale.win, 6) for verdict, share in shares},
        players=tuple(sorted(players, key=lambda player: -player.moves)),
        games=tuple(games),
    )


def game_summary(game: GameAnalysis) -> dict[str, Any]:
    """One game as JSON values."""
    moves = game.moves
    names = "file", "number", "players", "result", "ending", "awarded"
    heading = {name: getattr(game, name) for name in names}
    return heading | {
        "losses": [move.loss for move in moves],
        "moves": [vars(move) for move in moves],
    }


def without_games(analysis: Analysis) -> dict[str, Any]:
    """The rest of an analysis as JSON values."""
    rest = dataclasses.asdict(dataclasses.replace(analysis, games=()))
    return {name: value for name, value in rest.items() if name != "games"}
