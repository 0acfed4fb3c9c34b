"""The strongest players that Sparring has trained, by self-play alone. `recipes/` retrains them."""

from functools import partial
from pathlib import Path

from sparring.builtin.backgammon.bear_off import with_bear_off
from sparring.games.game import Game
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.models.scorer import Scorer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player
from sparring.players.screening import screened

GAMES = ("backgammon", "othello")
_SHIPPED = Path(__file__).parents[1] / "shipped"
_MOST_MOVES = 12
"""Against self-play's 8, that halves the points which the screen costs."""


def shipped_model(game: Game) -> Model:
    return read_model(_SHIPPED / f"{game.name}.safetensors", game)


def _backgammon_scorer(model: Model, screen: Model) -> Scorer:
    return screened(with_bear_off(model.new_scorer()), screen.new_scorer(), _MOST_MOVES)


def create(game: Game) -> Player:
    model = shipped_model(game)
    if game.name != "backgammon":
        return GreedyPlayer("best", game, model.new_scorer)
    screen = read_model(_SHIPPED / "backgammon-screen.safetensors", game)
    return GreedyPlayer("best", game, partial(_backgammon_scorer, model, screen))
