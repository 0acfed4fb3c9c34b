"""`tournament`: every player meets every other, or the first meets the rest."""

from collections.abc import Sequence
from dataclasses import replace

from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant
from sparring.arena.survey import plies_for_variety
from sparring.arena.tournament import TournamentResult, play_tournament
from sparring.catalog.engine_options import EngineOptions
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.openings import OpeningsLike
from sparring.catalog.players import PlayerLike, find_players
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
    random_plies: int | None = None,
    frozen_dice: int | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    engine_options: EngineOptions = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> TournamentResult:
    """Play a `match` of `games` between every two `players`, with these options, and rate them.

    In a `gauntlet` only the first player's matches are played.

    If two of the players would only repeat their games, and no option varies them, every game opens
    with a few random moves. The result's `random_plies` says how many; pass `random_plies=0` to
    have none.

    If an engine or a function fails, the `PlayerError` has a `PartialTournament` as its `result`.
    """
    if isinstance(players, str):
        raise InputError(f"a tournament takes a list of players, not the one name {players!r}")
    check_count("the number of players", len(players), least=2, most=MAX_PLAYERS)
    game = load_game(game)
    field = find_players(game, players, engine_timeout, engine_options)
    variant = Variant(epsilon=epsilon, random_plies=random_plies or 0, frozen_dice=frozen_dice)
    if random_plies is None and openings is None:
        # The least random pairing sets the random plies for all, so that one rating scale fits.
        first, *others = (player.agent for player in field)
        steadiest = sorted([first, *others], key=lambda agent: agent.fresh_luck)[:2]
        if gauntlet:
            steadiest = [first, min(others, key=lambda agent: agent.fresh_luck)]
        variant = replace(variant, random_plies=plies_for_variety(game, variant, *steadiest))
    loop, pairs = plan_match(game, games, openings, seed, variant)
    return play_tournament(
        field, loop, pairs, gauntlet=gauntlet, seed=seed, workers=workers, progress=progress
    )
