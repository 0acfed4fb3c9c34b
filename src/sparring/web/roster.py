"""The players on offer. They are listed as the server starts, and a request gives a place."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sparring.catalog.players import PlayerLike, builtin_players, load_player
from sparring.errors import check_count
from sparring.games.interface.game import Game
from sparring.models.architecture import make_architecture
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.players.search.player import GuidedPlayer, SearchPlayer, searching
from sparring.runs.folder import open_run

MAX_DEPTH_WITH_DICE = 3
MAX_DEPTH_WITHOUT_DICE = 10
_COACHING_DEPTH_WITHOUT_DICE = 4
_BUILT_IN, _LOOKAHEAD = "Built in", "lookahead"


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    group: str
    load: Callable[[], Player]
    depth: int
    """The depth that the page proposes."""
    max_depth: int
    """0 for a player that cannot search, or whose depth is its own affair."""
    judges: bool
    """Whether it gives moves values."""


class Roster:
    """The given players, the champions of those that are run folders, and the built-in ones."""

    def __init__(self, game: Game, given: Sequence[PlayerLike] = ()) -> None:
        self.game, has_dice = game, game.rules.max_rolls > 1
        self._max_depth = MAX_DEPTH_WITH_DICE if has_dice else MAX_DEPTH_WITHOUT_DICE
        self._coaching_depth = 1 if has_dice else _COACHING_DEPTH_WITHOUT_DICE
        self.given = [load_player(game, player) for player in given]
        self.entries = [self._entry(player, "Yours") for player in self.given]
        preferred = ["best", "perfect", game.benchmark, *builtin_players(game)]
        names = dict.fromkeys(name for name in preferred if name in builtin_players(game))
        built_in = [self._entry(load_player(game, name), _BUILT_IN) for name in names]
        if not any(entry.max_depth for entry in built_in):
            built_in.insert(0, self._entry(self._lookahead(), _BUILT_IN))
        self.entries += built_in
        for source, player in zip(given, self.given, strict=True):
            self.entries += self._champions(source, player)
        # A player that was just trained is the one to meet, but seldom the one to learn from.
        coaches = [e for e in built_in if e.name in ("best", "perfect")] + self.entries
        self.coach = self.entries.index(next(entry for entry in coaches if entry.judges))
        self.player = functools.lru_cache(maxsize=8)(self._player)

    def _entry(self, player: Player, group: str) -> Entry:
        depth = player.depth if isinstance(player, SearchPlayer) else 1
        can_search = isinstance(player, GreedyPlayer) and not isinstance(player, GuidedPlayer)
        judges = type(player).values is not Player.values
        max_depth = max(depth, self._max_depth) if can_search else 0
        return Entry(player.name, group, lambda: player, depth, max_depth, judges)

    def _lookahead(self) -> Player:
        """For a game that nobody has learned yet: it sees wins and losses, and nothing else."""
        blank = make_architecture("linear", self.game, {})
        model = Model(self.game, blank, np.zeros(blank.n_weights, np.float32))
        return SearchPlayer(_LOOKAHEAD, self.game, model.new_scorer, max(2, self._coaching_depth))

    def _champions(self, source: PlayerLike, player: Player) -> Iterator[Entry]:
        if not isinstance(source, str | Path) or not isinstance(player, GreedyPlayer):
            return
        folders = (Path(name) for name in (str(source), str(source).rpartition("@")[0]) if name)
        if (folder := next((path for path in folders if path.exists()), None)) is None:
            return
        if not folder.is_dir() or str(folder).lower() in builtin_players(self.game):
            return
        run = open_run(folder)

        def load(step: int) -> Player:
            return model_player(run.champion(self.game, step))

        for step in reversed(run.champion_steps):
            name, group = f"{folder.name} after {step:,} {run.unit}", f"Checkpoints of {folder}"
            yield Entry(name, group, functools.partial(load, step), 1, self._max_depth, True)

    def coaching_depth(self, entry: Entry) -> int:
        return max(entry.depth, min(self._coaching_depth, entry.max_depth))

    def _player(self, place: int, depth: int) -> Player:
        entry = self.entries[check_count("the player", place, least=0, most=len(self.entries) - 1)]
        check_count(f"the depth of {entry.name}", depth, most=max(entry.max_depth, 1))
        return entry.load() if depth == entry.depth else searching(entry.load(), depth)
