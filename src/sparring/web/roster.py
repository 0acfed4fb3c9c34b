"""The players on offer. They are listed as the server starts, and a request picks one by index."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sparring.analysis.analyst import gives_values
from sparring.catalog.evaluators import TRUSTED, judging_depth, playout_judge
from sparring.catalog.player_names import MCTS, builtin_players, read_player
from sparring.catalog.players import PlayerLike, load_player
from sparring.errors import check_count, unknown_name
from sparring.games.game import Game
from sparring.players.from_model import model_player
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.runs.folder import open_run
from sparring.search.budget import parse_budget
from sparring.search.levels import LEVELS, LevelPlayer, has_levels, source_name
from sparring.search.player import GuidedPlayer, SearchPlayer, searching
from sparring.wording import counted

MAX_DEPTH_WITH_DICE = 3
MAX_DEPTH_WITHOUT_DICE = 10
BUDGETS = ("5000n", "50000n", "20ms", "200ms", "2s", "mcts:600")
"""What a player that can search may be given in place of a depth."""
_PLAYOUTS = ("100", "1000", "10000", "200ms")
_LEVEL_SECONDS = (0.5, 1, 2, 4, 8)
"""The time limit for a move at each of `LEVELS`. Only games with slow rules reach it."""
_BUILT_IN = "Built in"


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    group: str
    load: Callable[[], Player]
    depth: int
    """The depth that the page proposes."""
    max_depth: int
    """0 for a player that cannot search, or that sets its own depth."""
    judges: bool
    """Whether it gives moves values, and is not weak on purpose."""

    @property
    def budgets(self) -> tuple[str, ...]:
        return BUDGETS if self.max_depth else ()


def _at_level(player: Player, level: str) -> Player:
    return LevelPlayer(player, level, _LEVEL_SECONDS[LEVELS.index(level)])


class Roster:
    """The given players, the built-in ones, the champions of run folders, and the levels."""

    def __init__(self, game: Game, given: Sequence[PlayerLike] = ()) -> None:
        self.game, has_dice = game, game.rules.max_rolls > 1
        self._max_depth = MAX_DEPTH_WITH_DICE if has_dice else MAX_DEPTH_WITHOUT_DICE
        self._coaching_depth = judging_depth(game)
        self.given = [load_player(game, player) for player in given]
        self.entries = [self._entry(player, "Yours") for player in self.given]
        preferred = [*TRUSTED, game.benchmark, *builtin_players(game)]
        names = [name for name in dict.fromkeys(preferred) if name in builtin_players(game)]
        judge = next((name for name in names if name in TRUSTED), "") or playout_judge(game).name
        trees = [f"{MCTS}:{amount}" for amount in _PLAYOUTS]
        names = list(dict.fromkeys([*(name for name in names if name != MCTS), *trees, judge]))
        built_in = {name: self._entry(load_player(game, name), _BUILT_IN) for name in names}
        self.entries += built_in.values()
        for source, player in zip(given, self.given, strict=True):
            self.entries += self._champions(source, player)
        # A newly trained player is the default opponent, but a trusted built-in one coaches better.
        own = [] if judge in TRUSTED else self.entries[: len(given)]
        self.coach = self.entries.index(next((e for e in own if e.judges), built_in[judge]))
        levels = self._levels([*self.given, built_in[judge].load(), built_in[trees[0]].load()])
        self.entries += levels.values()
        self.opponent = 0 if given or judge in TRUSTED else self.entries.index(levels["medium"])
        self.player = functools.lru_cache(maxsize=8)(self._player)

    def _entry(self, player: Player, group: str) -> Entry:
        depth = player.depth if isinstance(player, SearchPlayer) else 1
        can_search = isinstance(player, GreedyPlayer) and not isinstance(player, GuidedPlayer)
        max_depth = max(depth, self._max_depth) if can_search else 0
        judges = gives_values(player) and not isinstance(player, LevelPlayer)
        return Entry(player.name, group, lambda: player, depth, max_depth, judges)

    def _levels(self, players: list[Player]) -> dict[str, Entry]:
        """The entry for each level of the first of `players` that has levels."""
        sources = (each.source if isinstance(each, LevelPlayer) else each for each in players)
        source = next(filter(has_levels, sources))
        group = f"Levels of {source_name(source)}"
        return {
            level: Entry(level, group, functools.partial(_at_level, source, level), 1, 0, False)
            for level in LEVELS
        }

    def _champions(self, source: PlayerLike, player: Player) -> Iterator[Entry]:
        folder = read_player(source, self.game).path
        if not (folder and folder.is_dir() and isinstance(player, GreedyPlayer)):
            return
        run = open_run(folder)

        def load(step: int) -> Player:
            return model_player(run.champion(self.game, step))

        for step in reversed(run.champion_steps):
            trained = counted(step, run.unit.removesuffix("s"))
            name, group = f"{folder.name} after {trained}", f"Checkpoints of {folder}"
            yield Entry(name, group, functools.partial(load, step), 1, self._max_depth, True)

    def coaching_depth(self, entry: Entry) -> int:
        return max(entry.depth, min(self._coaching_depth, entry.max_depth))

    def _player(self, place: int, depth: int, budget: str | None = None) -> Player:
        entry = self.entries[check_count("the player", place, least=0, most=len(self.entries) - 1)]
        if budget is not None:
            if budget in LEVELS and entry.max_depth:
                return _at_level(entry.load(), budget)
            if budget not in entry.budgets:
                raise unknown_name(f"budget for {entry.name}", budget[:20], entry.budgets)
            return searching(entry.load(), parse_budget(budget))
        check_count(f"the depth of {entry.name}", depth, most=max(entry.max_depth, 1))
        return entry.load() if depth == entry.depth else searching(entry.load(), depth)
