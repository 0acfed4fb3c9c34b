"""The strongest n-tuples that Sparring has trained, by self-play. `recipes/` retrains them."""

from pathlib import Path

from sparring.games.game import Game
from sparring.models.file import read_model
from sparring.players.from_model import model_player
from sparring.players.player import Player

MODEL = Path(__file__).with_name("othello.safetensors")


def create(game: Game) -> Player:
    return model_player(read_model(MODEL, game), "best")
