"""`knowledge`: how much search a player's evaluation is worth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparring.api.fit import generate_records
from sparring.api.match import plan_match
from sparring.arena.ladder import DEFAULT_GAMES, LadderStrength, ladder_strength
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.player_names import builtin_players
from sparring.catalog.players import PlayerLike, load_player
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.kernel.random import stream_key
from sparring.measure.knowledge import (
    Equivalence,
    MatchConditions,
    SearchStep,
    equivalent_depth,
    search_curve,
)
from sparring.outside.engines.player import engines_running
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.progress import Progress, silent
from sparring.report.document import Report, Section, check_report_folder, write_report
from sparring.search import mcts_player as mcts
from sparring.search.budget import MAX_DEPTH
from sparring.search.player import SearchingPlayer, searching
from sparring.tabular import Tabular

MAX_PLAYERS = 28
OPENING_PLIES = 4
LADDER_SECONDS = 20.0
_TIMED_GAMES, _MOST_OPENINGS = 256, 5000
# The depths of the players, of the yardstick at most, and of the common opponent.
_DEPTHS_WITHOUT_DICE, _DEPTHS_WITH_DICE = (4, 8, 6), (2, 2, 1)


@dataclass(frozen=True)
class PlayerKnowledge:
    player: str
    equivalent: Equivalence | None
    """None without a yardstick, or for a player that is more than a scorer of positions."""
    search: tuple[SearchStep, ...]
    ladder: LadderStrength | None = None


@dataclass(frozen=True)
class KnowledgeResult(Tabular):
    players: tuple[PlayerKnowledge, ...]
    yardstick: str | None
    opponent: str | None
    yardstick_search: tuple[SearchStep, ...]
    """What the yardstick itself gets for its depth and time."""
    report: Path | None = None

    def curves(self) -> dict[str, tuple[SearchStep, ...]]:
        """Each player's `search` by its name, and the yardstick's."""
        searches = {each.player: each.search for each in self.players if each.search}
        return searches | ({self.yardstick: self.yardstick_search} if self.yardstick else {})

    def _entries(self) -> Iterator[dict[str, Any]]:
        for each in self.players:
            row: dict[str, Any] = {"player": each.player}
            if ladder := each.ladder:
                row["ladder"] = {
                    name: vars(ladder)[name] for name in ("playouts", "interval", "games")
                }
            if worth := each.equivalent:
                row["equivalent"] = {"depth": worth.depth, "interval": worth.interval}
            for step in each.search:
                timed = {"depth": step.depth, "seconds_per_move": step.seconds_per_move}
                yield row | timed | vars(step.result)
            if not each.search:
                yield row


def make_bench(
    game: Game,
    games: int | None,
    openings: OpeningsLike,
    *,
    epsilon: float = 0.0,
    seed: int,
    workers: int | None,
    progress: Progress = silent,
) -> MatchConditions:
    loop, pairs = plan_match(
        game, games, openings, seed, epsilon=epsilon, random_plies=0, frozen_dice=None
    )
    is_quick = _is_one_ply(load_player(game, game.benchmark))
    timed = generate_records(
        game, game.benchmark if is_quick else "random", _TIMED_GAMES, seed=seed, workers=workers
    )
    return MatchConditions(loop, pairs, timed, workers, progress)


def _is_one_ply(player: Player) -> bool:
    return isinstance(player, GreedyPlayer) and not isinstance(player, SearchingPlayer)


def _yardstick(game: Game, given: PlayerLike | None) -> Player | None:
    usual = "discs" if "discs" in builtin_players(game) else game.benchmark
    player = load_player(game, usual if given is None else given)
    if _is_one_ply(player):
        return player
    if given is None:
        return None
    if isinstance(player, GreedyPlayer):
        raise InputError(f"give the yardstick without a depth, not as {player.name}: it is varied")
    raise InputError(f"the yardstick must score positions, and {player.name} does not")


def _usual_openings(game: Game) -> int | None:
    """`OPENING_PLIES`, or fewer where that would give too many."""
    if game.rules.max_rolls > 1:
        return None
    moves = len(game.children(game.start()))
    return max(plies for plies in range(1, OPENING_PLIES + 1) if moves**plies <= _MOST_OPENINGS)


def _write_report(result: KnowledgeResult, out: Path) -> Path:
    from sparring.report.knowledge import ladder_plot, playout_plot, search_plot, search_table

    strengths = {each.player: each.ladder for each in result.players if each.ladder}
    conclusion = " ".join(f"{name} is {strength}." for name, strength in strengths.items())
    sections = [Section("Equivalent playouts", [playout_plot(strengths)])]
    if depths := {each.player: each.equivalent for each in result.players if each.equivalent}:
        worth = "; ".join(f"{name}: {depth}" for name, depth in depths.items())
        conclusion += f" The depth of {result.yardstick} that one ply equals. {worth}."
        sections.append(Section("Equivalent depth", [ladder_plot(depths)]))
    if opponent := result.opponent:
        curves = result.curves()
        plot, table = search_plot(curves, opponent), search_table(curves, opponent)
        sections.append(Section("Depth and time", [plot, table]))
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
    seconds: float = LADDER_SECONDS,
    out: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> KnowledgeResult:
    """The playouts of `mcts:N` that each of `players` equals, found in about `seconds` for each.

    A player that scores positions and has no `@` also gets the depth of `yardstick` that its one
    ply equals, up to `yardstick_depth`. It meets `opponent` at every depth up to `depth`, and is
    timed. `out` is a folder for a report with the figures. `games`, `openings` and `epsilon` apply
    to every match, and the ladder of playouts counts as one.

    The yardstick is Othello's disc count, or another game's benchmark. Without dice the depths are
    8 and 4, the opponent is the yardstick at 6, and the openings are those of 4 plies. With dice
    the depths are 2 and the opponent is the yardstick at 1. A game with no yardstick gets only
    the playouts, unless `depth` or `opponent` is given; the opponent is then `mcts:100`.
    """
    if isinstance(players, str):
        raise InputError(f"knowledge takes a list of players, not the one name {players!r}")
    check_count("the number of players", len(players), most=MAX_PLAYERS)
    game = load_board_game(game)
    has_dice, wants_depths = game.rules.max_rolls > 1, (depth, opponent) != (None, None)
    usual_depth, usual_deepest, rival_depth = (
        _DEPTHS_WITH_DICE if has_dice else _DEPTHS_WITHOUT_DICE
    )
    depth = check_count("depth", usual_depth if depth is None else depth, most=MAX_DEPTH)
    deepest = usual_deepest if yardstick_depth is None else yardstick_depth
    check_count("yardstick_depth", deepest, most=MAX_DEPTH)
    field, ruler = [load_player(game, each) for each in players], _yardstick(game, yardstick)
    rival, rival_depth = (
        None if opponent is None else load_player(game, opponent),
        min(rival_depth, deepest),
    )
    if not any(map(_is_one_ply, field)):
        ruler = rival = None
    elif rival is None and (ruler or wants_depths):
        rival = searching(ruler, rival_depth) if ruler else mcts.create(game, 100)
    loop, _ = plan_match(game, 2, openings, seed, epsilon=epsilon, random_plies=0, frozen_dice=None)
    if rival:
        openings = _usual_openings(game) if openings is None else openings
        bench = make_bench(
            game, games, openings, epsilon=epsilon, seed=seed, workers=workers, progress=progress
        )
    if out is not None:
        check_report_folder(Path(out), "knowledge")
    key, names = stream_key(seed, "knowledge"), [player.name for player in field]

    def measure(number: int, player: Player) -> PlayerKnowledge:
        name = f"{player.name} ({number})" if names.count(player.name) > 1 else player.name
        ladder = ladder_strength(
            player, key=stream_key(seed, "ladder"), games=DEFAULT_GAMES if games is None else games,
            seconds=seconds, loop=loop, workers=workers, progress=progress,
        )  # fmt: skip
        if not rival or not _is_one_ply(player):
            return PlayerKnowledge(name, None, (), ladder)
        worth = equivalent_depth(bench, [player], ruler, deepest, key) if ruler else None
        curve = search_curve(bench, [player], rival, range(1, depth + 1), key)
        return PlayerKnowledge(name, worth, curve, ladder)

    with engines_running(rival):
        measured = tuple(measure(*entry) for entry in enumerate(field, 1))
        depths = range(1, max(depth, rival_depth) + 1)
        own = search_curve(bench, [ruler], rival, depths, key) if ruler and rival else ()
    result = KnowledgeResult(
        measured, ruler.name if ruler else None, rival.name if rival else None, own
    )
    return result if out is None else replace(result, report=_write_report(result, Path(out)))
