"""`check`: look for faults in a game by playing it at random."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.arena.game_loop import make_loop
from sparring.arena.match import pairs_for, play_pairs
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.players import find_player
from sparring.checking.checker import USUAL_GAMES, check_contest, check_game
from sparring.errors import check_count
from sparring.gamefile.contest import FileContest
from sparring.gamefile.game import FileGame
from sparring.gamefile.structure import FoundStructure
from sparring.games.contest import Contest
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.games.past import Ending
from sparring.kernel.random import stream_key
from sparring.progress import Progress, silent
from sparring.wording import counted

FAST_GAMES_EACH = 400
"""The number of games played at full speed for each one that is checked step by step."""
PYTHON_GAMES_EACH = 2
"""Replaces `FAST_GAMES_EACH` for a game file that cannot be compiled."""
_ENOUGH_GAMES = 100
"""In fewer games than this, even a seat that wins one game in twenty may well win none."""
_TINY = 0.01


@dataclass(frozen=True)
class CheckResult:
    """A check that found no fault."""

    game: str
    version: str
    games: int
    """The games checked step by step. They give the lengths and `most_moves` (None in contests)."""
    mean_plies: float | None
    longest_plies: int | None
    most_moves: int | None
    fast_games: int
    """The games played at full speed. They give the results and the speed."""
    first_seat_wins: int
    draws: int
    """Includes the games that were `cut_off`."""
    cut_off: int
    """The games that reached the limit on turns."""
    second_seat_wins: int
    games_per_second: float
    """On one core."""
    notes: tuple[str, ...]
    """Remarks on behaviour that is allowed, but may not be what the game's author meant."""
    obstacle: str | None = None
    """What keeps a game file from being compiled, if it runs as plain Python."""
    rule_shares: dict[str, float] = field(default_factory=dict, compare=False)
    """The shares of the time that go to `moves and play`, `outcome` and `dice`, largest first."""
    function_shares: dict[str, float] = field(default_factory=dict, compare=False)
    """Each game-file function's share of the time as plain Python, without the others it calls."""
    structure: FoundStructure | None = None
    """What the rules of a game file show about its board."""


def _notes_on_results(game: Domain, points: NDArray[Any]) -> Iterator[str]:
    wins, losses = (points > 0).any(), (points < 0).any()
    if not (wins and losses) and points.size >= _ENOUGH_GAMES:
        who = "The second seat never" if wins else "The first seat never" if losses else "Nobody"
        games = counted(points.size, "random game")
        yield f"{who} won in {games}. Unless the game is so uneven, check the outcome."
    # Some libraries ask for a draw to be written as one tiny number, since 0 means "not over".
    tiny = np.unique(abs(points[abs(points) <= _TINY]))
    if isinstance(game, Game) and len(tiny) == 1 and 0 < tiny[0] < abs(points).max():
        count = counted(int((abs(points) == tiny[0]).sum()), "game")
        yield (
            f"An outcome of {tiny[0]:g} counts as a win, and ended {count}. "
            "If it means a draw, return 0."
        )


def check(
    game: GameLike,
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> CheckResult:
    """Play random games, and raise an `InputError` that names the first fault in the rules.

    A game file is run both as Python and compiled, and the two must agree. By default 50 `games`
    are checked step by step, or as few as 5 of a game with very many moves.
    """
    games = games if games is None else check_count("games", games, most=100_000)
    workers, key, game = worker_count(workers), stream_key(seed, "fast check"), load_game(game)
    if isinstance(game, Contest):
        survey = check_contest(game, games := games or USUAL_GAMES, seed, progress)
    else:
        assert isinstance(game, Game)
        survey = check_game(game, games, seed, progress)
        games = len(survey.lengths)
    obstacle = game.obstacle if isinstance(game, FileGame | FileContest) else None
    fast_games = games * (PYTHON_GAMES_EACH if obstacle else FAST_GAMES_EACH)
    agent, pairs = find_player(game, "random").agent, range(pairs_for(fast_games))
    played = play_pairs(
        make_loop(game), agent, agent, pairs, key=key, workers=workers, progress=progress
    )
    points = played.points * np.array([1, -1])  # for the first seat
    wins, losses = int((points > 0).sum()), int((points < 0).sum())
    return CheckResult(
        game=game.name,
        version=game.version,
        games=games,
        mean_plies=float(np.mean(survey.lengths)) if survey.lengths else None,
        longest_plies=max(survey.lengths, default=None),
        most_moves=survey.most_moves or None,
        fast_games=points.size,
        first_seat_wins=wins,
        draws=points.size - wins - losses,
        cut_off=int((played.endings == Ending.CUT_OFF).sum()),
        second_seat_wins=losses,
        games_per_second=points.size / max(played.cpu_seconds, 1e-6),
        notes=(*survey.notes, *_notes_on_results(game, points)),
        obstacle=str(obstacle) if obstacle else None,
        rule_shares=survey.rule_shares,
        function_shares=survey.function_shares,
        structure=game.structure.describe() if isinstance(game, FileGame) else None,
    )
