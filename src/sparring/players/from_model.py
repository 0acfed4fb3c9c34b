"""Makes a player of any model."""

from sparring.games.contest import Contest
from sparring.games.game import Game
from sparring.models.model import Model
from sparring.players.contestant import ContestPlayer
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player


def model_player(model: Model, name: str = "model") -> Player:
    """The one-ply player of a board game's model, or the contestant of a genome."""
    if isinstance(model.game, Contest):
        return ContestPlayer(name, model.game, model.weights)
    assert isinstance(model.game, Game)
    return GreedyPlayer(name, model.game, model.new_scorer)
