"""`tournament`: every player meets every other, or the first meets the rest."""

from collections.abc import Sequence

from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant
from sparring.arena.tournament import TournamentResult, play_tournament
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, check_count
from sparring.players.failure import DEFAULT_TIMEOUT
from sparring.progress import Progress, silent

MAX_PLAYERS = 64


def tournament(
    game: GameLike,
    players: Sequence[PlayerLike],
    *,
    gauntlet: bool = False,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    random_plies: int = 0,
    frozen_dice: int | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> TournamentResult:
    """Play a `match` of `games` between every two `players`, with these options, and rate them.

    In a `gauntlet` only the first player's matches are played.

    If an engine or a function fails, the `PlayerError` has a `PartialTournament` as its `result`.
    """
    if isinstance(players, str):
        raise InputError(f"a tournament takes a list of players, not the one name {players!r}")
    check_count("the number of players", len(players), least=2, most=MAX_PLAYERS)
    game = load_game(game)
    field = [find_player(game, player, engine_timeout=engine_timeout) for player in players]
    variant = Variant(epsilon=epsilon, random_plies=random_plies, frozen_dice=frozen_dice)
    loop, pairs = plan_match(game, games, openings, seed, variant)
    return play_tournament(
        field, loop, pairs, gauntlet=gauntlet, seed=seed, workers=workers, progress=progress
    )
