"""Opens the model in a model file or a run folder."""

from pathlib import Path

from sparring.builtin.othello.league import league_request, read_league
from sparring.catalog.games import GameLike, load_board_game, load_game, stored_game
from sparring.catalog.named_files import warn_if_also_a_path
from sparring.errors import InputError
from sparring.models.file import read_model, stored_rules
from sparring.models.model import Model
from sparring.players.builtin import best
from sparring.runs.folder import LATEST_MODEL, read_description


def load_model(path: str | Path, game: GameLike | None = None) -> Model:
    """The model in a file, or a run folder's latest champion.

    It must have been made for `game`, which may be left out if it is a built-in one. An Othello
    League file is `FILE.player`, or `FILE.player:negation` if White should minimise its value.
    With a game, `best` is the model that is shipped for it.
    """
    is_best = isinstance(path, str) and path.strip().lower() == "best"
    if is_best and game is not None and load_game(game).name in best.GAMES:
        warn_if_also_a_path(str(path))
        return best.shipped_model(load_board_game(game))
    if league := league_request(path):
        return read_league(league[0], load_game("othello" if game is None else game), league[1])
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
    return read_model(path, load_game(game))
