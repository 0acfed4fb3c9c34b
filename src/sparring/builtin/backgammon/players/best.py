"""The strongest network that Sparring has trained, by self-play alone. `recipes/` retrains it."""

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

MODEL = Path(__file__).with_name("backgammon.safetensors")
_SCREEN = MODEL.with_name("backgammon-screen.safetensors")
_MOST_MOVES = 12
"""The moves that the screen passes. With 12 it costs half the points that the default of 8 does."""


def _new_scorer(model: Model, screen: Model) -> Scorer:
    return screened(with_bear_off(model.new_scorer()), screen.new_scorer(), _MOST_MOVES)


def create(game: Game) -> Player:
    model, screen = read_model(MODEL, game), read_model(_SCREEN, game)
    return GreedyPlayer("best", game, partial(_new_scorer, model, screen))
