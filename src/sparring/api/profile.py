"""`profile`: how well a game suits self-play."""

from sparring.arena.game_loop import Variant
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.openings import OpeningsLike, load_openings
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError, check_count
from sparring.games.game import Game
from sparring.kernel.random import MAX_SEED
from sparring.measure.profile.profile import MIN_GAMES, Profile, measure_profile
from sparring.progress import Progress, silent

MAX_GAMES = 100_000


def profile(
    game: GameLike,
    *,
    player: PlayerLike | None = None,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    random_plies: int = 0,
    frozen_dice: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> Profile:
    """Measure six features that bear on how well `game` suits self-play.

    They are ergodicity, continuity, stochasticity, breadth, reversibility and the draw rate. Each
    is a mean over five probes, which are briefly trained players. `player` replaces the probes for
    reversibility and the draw rate. `openings`, `epsilon`, `random_plies` and `frozen_dice` are as
    in `match`. `games` is the size of a probe's matches, and the other samples grow with it. It
    is 1,000 by default, or less in a very large game. See docs/reference/profile.md.
    """
    game = load_game(game)
    if player is not None and not isinstance(game, Game):
        raise InputError(f"{game.name} is a direct contest: it has no positions for a player")
    variant = Variant(
        epsilon=epsilon,
        openings=load_openings(game, openings),
        random_plies=random_plies,
        frozen_dice=frozen_dice,
    )
    return measure_profile(
        game,
        variant,
        None if player is None else find_player(game, player),
        games=games
        if games is None
        else check_count("games", games, least=MIN_GAMES, most=MAX_GAMES),
        seed=check_count("seed", seed, least=0, most=MAX_SEED),
        workers=worker_count(workers),
        progress=progress,
    )
