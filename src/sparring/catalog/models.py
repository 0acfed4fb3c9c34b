"""Opens the model in a model file or a run folder."""

from pathlib import Path

from sparring.catalog.games import GameLike, load_game, stored_game
from sparring.errors import InputError
from sparring.models.file import FORMAT_VERSION, read_model, read_tensors
from sparring.models.model import Model
from sparring.runs.folder import LATEST_MODEL, read_description


def load_model(path: str | Path, game: GameLike | None = None) -> Model:
    """The model in a file, or a run folder's latest champion.

    It must have been made for `game`, which may be left out if it is a built-in one.
    """
    path = Path(path)
    if path.is_dir():
        read_description(path)
        path = path / LATEST_MODEL
    if game is None:
        identity = read_tensors(path, "model", FORMAT_VERSION)[0].get("game")
        game = stored_game(identity) if isinstance(identity, dict) else None
    if game is None:
        raise InputError(f"{path} was not made for a built-in game: say which game to load it for")
    return read_model(path, load_game(game))
