"""`knowledge`: how much search a player's evaluation is worth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparring.api.fit import generate_records
from sparring.api.match import plan_match
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.players import PlayerLike, builtin_players, load_player
from sparring.diagnose.knowledge import (
    Bench,
    Equivalence,
    SearchStep,
    equivalent_depth,
    search_curve,
)
from sparring.errors import InputError, check_count
from sparring.games.interface.game import Game
from sparring.kernel.random import stream_key
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.players.search.budget import MAX_DEPTH
from sparring.players.search.player import SearchPlayer, searching
from sparring.progress import Progress, silent
from sparring.report.document import Report, Section, check_report_folder, write_report
from sparring.tabular import Tabular

MAX_PLAYERS = 28
OPENING_PLIES = 4
_TIMED_GAMES = 256
# The depths of the players, of the yardstick at most, and of the common opponent.
_DEPTHS_WITHOUT_DICE, _DEPTHS_WITH_DICE = (4, 8, 6), (2, 2, 1)


@dataclass(frozen=True)
class PlayerKnowledge:
    player: str
    equivalent: Equivalence
    search: tuple[SearchStep, ...]


@dataclass(frozen=True)
class KnowledgeResult(Tabular):
    players: tuple[PlayerKnowledge, ...]
    yardstick: str
    opponent: str
    yardstick_search: tuple[SearchStep, ...]
    """What the yardstick itself gets for its depth and time."""
    report: Path | None = None

    def curves(self) -> dict[str, tuple[SearchStep, ...]]:
        """Each player's `search` by its name, and the yardstick's."""
        searches = {each.player: each.search for each in self.players}
        return searches | {self.yardstick: self.yardstick_search}

    def _entries(self) -> Iterator[dict[str, Any]]:
        for each in self.players:
            worth = {"depth": each.equivalent.depth, "interval": each.equivalent.interval}
            for step in each.search:
                timed = {"depth": step.depth, "seconds_per_move": step.seconds_per_move}
                yield {"player": each.player, "equivalent": worth, **timed, **vars(step.result)}


def make_bench(
    game: Game,
    games: int | None,
    openings: OpeningsLike,
    *,
    epsilon: float = 0.0,
    seed: int,
    workers: int | None,
    progress: Progress = silent,
) -> Bench:
    loop, pairs = plan_match(
        game, games, openings, seed, epsilon=epsilon, random_plies=0, frozen_dice=None
    )
    timed = generate_records(game, game.benchmark, _TIMED_GAMES, seed=seed, workers=workers)
    return Bench(loop, pairs, timed, workers, progress)


def _one_ply(game: Game, given: PlayerLike, role: str) -> Player:
    player = load_player(game, given)
    if isinstance(player, SearchPlayer):
        raise InputError(f"give {role} without a depth, not as {player.name}: the depth is varied")
    if not isinstance(player, GreedyPlayer):
        raise InputError(f"{role} must score positions, and {player.name} does not")
    return player


def _yardstick(game: Game, given: PlayerLike | None) -> Player:
    if given is None:
        given = "discs" if "discs" in builtin_players(game) else game.benchmark
        if not isinstance(load_player(game, given), GreedyPlayer):
            raise InputError(f"{game.name} has no built-in yardstick: name a model as --yardstick")
    return _one_ply(game, given, "the yardstick")


def _write_report(result: KnowledgeResult, out: Path) -> Path:
    from sparring.report.knowledge import ladder_plot, search_plot, search_table

    ladders = {each.player: each.equivalent for each in result.players}
    curves, opponent = result.curves(), result.opponent
    worth = "; ".join(f"{name}: {ladder}" for name, ladder in ladders.items())
    sections = [
        Section("Equivalent depth", [ladder_plot(ladders)]),
        Section("Depth and time", [search_plot(curves, opponent), search_table(curves, opponent)]),
    ]
    conclusion = f"The depth of {result.yardstick} that one ply equals. {worth}."
    report = Report("Knowledge against search", conclusion, sections)
    return write_report(report, out, "knowledge").report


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
    out: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> KnowledgeResult:
    """The depth of `yardstick` that each of `players` equals at one ply, up to `yardstick_depth`.

    Each also meets `opponent` at every depth up to `depth`, and is timed. `out` is a folder for a
    report with the figures. `games`, `openings` and `epsilon` apply to every match.

    The yardstick is Othello's disc count, or another game's benchmark. Without dice the depths are
    8 and 4, the opponent is the yardstick at 6, and the openings are those of 4 plies. With dice
    the depths are 2 and the opponent is the yardstick at 1.
    """
    if isinstance(players, str):
        raise InputError(f"knowledge takes a list of players, not the one name {players!r}")
    check_count("the number of players", len(players), most=MAX_PLAYERS)
    game = load_board_game(game)
    has_dice = game.rules.max_rolls > 1
    usual_depth, usual_deepest, rival_depth = (
        _DEPTHS_WITH_DICE if has_dice else _DEPTHS_WITHOUT_DICE
    )
    depth = check_count("depth", usual_depth if depth is None else depth, most=MAX_DEPTH)
    deepest = usual_deepest if yardstick_depth is None else yardstick_depth
    check_count("yardstick_depth", deepest, most=MAX_DEPTH)
    field, ruler = (
        [_one_ply(game, each, "a player") for each in players],
        _yardstick(game, yardstick),
    )
    rival_depth = min(rival_depth, deepest)
    rival = searching(ruler, rival_depth) if opponent is None else load_player(game, opponent)
    if openings is None and not has_dice:
        openings = OPENING_PLIES
    bench = make_bench(
        game, games, openings, epsilon=epsilon, seed=seed, workers=workers, progress=progress
    )
    if out is not None:
        check_report_folder(Path(out), "knowledge")
    key = stream_key(seed, "knowledge")
    names = [player.name for player in field]
    measured = tuple(
        PlayerKnowledge(
            f"{player.name} ({number})" if names.count(player.name) > 1 else player.name,
            equivalent_depth(bench, [player], ruler, deepest, key),
            search_curve(bench, [player], rival, range(1, depth + 1), key),
        )
        for number, player in enumerate(field, 1)
    )
    own = search_curve(bench, [ruler], rival, range(1, max(depth, rival_depth) + 1), key)
    result = KnowledgeResult(measured, ruler.name, rival.name, own)
    return result if out is None else replace(result, report=_write_report(result, Path(out)))
