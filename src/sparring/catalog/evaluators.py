"""The player that judges moves when the user names none."""

from sparring.analysis.summary import LOOKAHEAD
from sparring.catalog.player_names import builtin_players
from sparring.catalog.players import find_player
from sparring.games.game import Game
from sparring.players.player import Player
from sparring.search.calibration import blank_scorer
from sparring.search.player import SearchPlayer

TRUSTED = ("best", "perfect")


def judging_depth(game: Game) -> int:
    """A depth at which a whole game takes about a second."""
    return 1 if game.rules.max_rolls > 1 else 4


def lookahead(game: Game) -> Player:
    """For a game that nobody has learned yet: it sees wins and losses, and nothing else."""
    return SearchPlayer(LOOKAHEAD, game, blank_scorer, max(2, judging_depth(game)))


def default_evaluator(game: Game) -> Player:
    name = next((name for name in TRUSTED if name in builtin_players(game)), None)
    if name is None:
        return lookahead(game)
    depth = judging_depth(game)
    return find_player(game, name, depth=depth if depth > 1 else None)
