"""The strongest players that Sparring has trained, by self-play alone. `recipes/` retrains them."""

from pathlib import Path

from sparring.games.interface.game import Game
from sparring.models.file import read_model
from sparring.models.model import Model
from sparring.players.bear_off import with_bear_off
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player

GAMES = ("backgammon", "othello")
_ENDGAMES = {"backgammon": with_bear_off}


def shipped_model(game: Game) -> Model:
    return read_model(Path(__file__).parents[1] / "shipped" / f"{game.name}.safetensors", game)


def create(game: Game) -> Player:
    model, with_endgame = shipped_model(game), _ENDGAMES.get(game.name, lambda scorer: scorer)
    return GreedyPlayer("best", game, lambda: with_endgame(model.new_scorer()))
