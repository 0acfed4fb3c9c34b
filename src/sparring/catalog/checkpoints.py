"""Turns a user's list of checkpoints into the players and models that a diagnosis takes."""

from collections.abc import Sequence

from sparring.catalog.models import find_model
from sparring.catalog.player_names import read_player
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError
from sparring.games.domain import Domain
from sparring.models.model import Model
from sparring.players.greedy import GreedyPlayer
from sparring.players.player import Player

MAX_CHECKPOINTS = 1000


def _model(game: Domain, checkpoint: PlayerLike, player: Player) -> Model | None:
    """The weights behind a player, if it was given as a model, a model file or a run."""
    if isinstance(checkpoint, Model):
        return checkpoint
    path = read_player(checkpoint, game).path
    if (
        path
        and isinstance(player, GreedyPlayer)
        and (path.is_dir() or path.suffix == ".safetensors")
    ):
        return find_model(path, game)
    return None


def load_checkpoints(
    game: Domain, checkpoints: Sequence[PlayerLike], engine_timeout: float
) -> tuple[list[Player], list[Model]]:
    """The players, and their models. If any player has no model, the second list is empty."""
    if len(checkpoints) == 1:  # perhaps a run folder with a slip in its name
        find_player(game, checkpoints[0], engine_timeout=engine_timeout)
    if not 2 <= len(checkpoints) <= MAX_CHECKPOINTS:
        raise InputError(
            f"a diagnosis compares from 2 to {MAX_CHECKPOINTS:,} checkpoints of one run, oldest "
            f"first, and works best with five or more; this has {len(checkpoints):,}. "
            "For the strength of one player, use `sparring knowledge`"
        )
    players, models = [], []
    for number, checkpoint in enumerate(checkpoints, 1):
        try:
            # Functions that one factory made share a name, which a failure has to tell apart.
            name = f"checkpoint {number}" if callable(checkpoint) else None
            players.append(find_player(game, checkpoint, name=name, engine_timeout=engine_timeout))
        except InputError as error:
            raise InputError(f"checkpoint {number}: {error}") from None
        models.append(_model(game, checkpoint, players[-1]))
    return players, [model for model in models if model] if all(models) else []
