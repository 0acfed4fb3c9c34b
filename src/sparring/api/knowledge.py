"""`knowledge`: how much search a player's evaluation is worth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sparring.api.fit import generate_records
from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant
from sparring.arena.ladder import DEFAULT_GAMES, ladder_strength
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.io.outputs import keeping
from sparring.measure.knowledge import (
    KnowledgeResult,
    MatchConditions,
    is_one_ply,
    measure_knowledge,
    usual_openings,
)
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.report.document import check_report_folder, write_report

MAX_PLAYERS = 28
LADDER_SECONDS, _TIMED_GAMES = 20.0, 256


def match_conditions(
    game: Game, games: int | None, openings: OpeningsLike, epsilon: float = 0.0, *,
    seed: int, workers: int | None, progress: Progress = silent,
) -> MatchConditions:  # fmt: skip
    openings = usual_openings(game) if openings is None else openings
    loop, pairs = plan_match(game, games, openings, seed, Variant(epsilon=epsilon))
    is_quick = is_one_ply(find_player(game, game.benchmark))
    timed = generate_records(
        game, game.benchmark if is_quick else "random", _TIMED_GAMES, seed=seed, workers=workers
    )
    return MatchConditions(loop, pairs, timed, workers, progress)


def _yardstick(game: Game, given: PlayerLike | None) -> Player | None:
    usual = game.yardstick or game.benchmark
    player = find_player(game, usual if given is None else given)
    if is_one_ply(player):
        return player
    if given is None:
        return None
    if isinstance(player, GreedyPlayer):
        raise InputError(f"give the yardstick without a depth, not as {player.name}: each is tried")
    raise InputError(f"the yardstick must score positions, and {player.name} does not")


def knowledge(
    game: GameLike,
    players: Sequence[PlayerLike],
    *,
    yardstick: PlayerLike | None = None,
    yardstick_depth: int | None = None,
    depth: int | None = None,
    opponent: PlayerLike | None = None,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    seconds: float = LADDER_SECONDS,
    out: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> KnowledgeResult:
    """Measure how much search each of `players` is worth.

    Each is placed on the ladder of `mcts:N`, in about `seconds` of CPU time. A player that scores
    positions and does not search is measured in two more ways. It meets `yardstick` at depths up to
    `yardstick_depth`, to find the depth that it equals. It also meets `opponent`, and is timed,
    while it searches to each depth up to `depth`. `games`, `openings` and `epsilon` apply to every
    match, with the whole ladder as one match. `out` is a folder for a report.

    The default `yardstick` is `discs` in Othello, and elsewhere the game's benchmark. Without dice,
    `yardstick_depth` is 8, `depth` is 4, `opponent` is the yardstick at depth 6, and these matches
    start from openings of up to 4 plies. With dice, both depths are 2 and `opponent` is the
    yardstick at depth 1. If the benchmark does not score positions, only the ladder is played,
    unless you give `yardstick`, `opponent` or `depth`. Without a yardstick, the default `opponent`
    is `mcts:100`.
    """
    if isinstance(players, str):
        raise InputError(f"knowledge takes a list of players, not the one name {players!r}")
    check_count("the number of players", len(players), most=MAX_PLAYERS)
    game = load_board_game(game)
    field = [find_player(game, each) for each in players]
    rival = None if opponent is None else find_player(game, opponent)
    ruler = _yardstick(game, yardstick)
    loop, _ = plan_match(game, 2, openings, seed, Variant(epsilon=epsilon))
    if out is not None:
        check_report_folder(Path(out), "knowledge")
    common: dict[str, Any] = {"workers": workers, "progress": progress}
    ladder_games = DEFAULT_GAMES if games is None else games
    climb = partial(ladder_strength, games=ladder_games, seconds=seconds, loop=loop, **common)
    conditions = partial(match_conditions, game, games, openings, epsilon, seed=seed, **common)
    depths = depth, yardstick_depth
    result = measure_knowledge(game, field, ruler, rival, *depths, seed, climb, conditions)
    if out is None:
        return result
    from sparring.report.knowledge import knowledge_report

    with keeping(result):
        written = write_report(knowledge_report(result), Path(out), "knowledge")
    return replace(result, report=written.report)
