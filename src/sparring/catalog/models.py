"""Opens the model in a model file or a run folder."""

from pathlib import Path

from sparring.catalog.games import GameLike, load_game, stored_game
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.catalog.player_names import model_formats, split_model_option
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.models.file import read_model, stored_rules
from sparring.models.model import Model
from sparring.runs.folder import LATEST_MODEL, read_description


def load_model(path: str | Path, game: GameLike | None = None) -> Model:
    """The model in a file, or a run folder's latest champion.

    It must have been made for `game`, which may be left out if it is a built-in one. An Othello
    League file is `FILE.player`, or `FILE.player:negation` if White should minimise its value.
    With a game, `best` is the model that is shipped for it.
    """
    return find_model(path, None if game is None else load_game(game))


def find_model(path: str | Path, game: Domain | None) -> Model:
    """`load_model`, for a game that is loaded."""
    if game and isinstance(path, str):
        player = game.parts("players").get(path.strip().lower())
        if shipped := getattr(player, "MODEL", None):
            warn_if_also_a_path(path)
            return read_model(shipped, game)
    if found := split_model_option(str(path)):
        form = model_formats()[(file := Path(found[0])).suffix.lower()]
        model: Model = form.module.read(file, game or load_game(form.game), found[1])
        return model
    path = Path(path)
    if path.is_dir():
        read_description(path)
        path = path / LATEST_MODEL
    if game is None:
        game = stored_game(stored_rules(path))
    if game is None:
        raise InputError(
            f"{path} was not made for a built-in game: say which game, as in --game FILE.py"
        )
    return read_model(path, game)
