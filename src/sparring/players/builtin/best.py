"""The strongest players that Sparring has trained, by self-play alone. `recipes/` retrains them."""

from functools import partial
from pathlib import Path

from sparring.games.interface.game import Game
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.models.scorer import Scorer
from sparring.players.bear_off import with_bear_off
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player

GAMES = ("backgammon", "othello")
_ENDGAMES = {"backgammon": with_bear_off}


def shipped_model(game: Game) -> Model:
    return read_model(Path(__file__).parents[1] / "shipped" / f"{game.name}.safetensors", game)


def _new_scorer(model: Model) -> Scorer:
    return _ENDGAMES.get(model.game.name, lambda scorer: scorer)(model.new_scorer())


def create(game: Game) -> Player:
    return GreedyPlayer("best", game, partial(_new_scorer, shipped_model(game)))
