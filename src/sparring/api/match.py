"""`match`: two players meet."""

from collections.abc import Sequence

import numpy as np

from sparring.arena.match import MatchResult, pairs_for, play_pairs
from sparring.arena.ring import Ring, Variant, make_ring
from sparring.arena.sprt import check_hypotheses, run_sprt
from sparring.arena.workers import worker_count
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.openings import OpeningsLike, load_openings
from sparring.catalog.players import PlayerLike, load_player
from sparring.games.interface.domain import Domain
from sparring.kernel.random import stream_key
from sparring.players.engines.player import DEFAULT_TIMEOUT, engines_running
from sparring.progress import Progress, silent

DEFAULT_GAMES = 1000
DEFAULT_SPRT_CAP = 1_000_000


def plan_match(
    game: Domain,
    games: int | None,
    openings: OpeningsLike,
    seed: int,
    *,
    epsilon: float,
    random_plies: int,
    frozen_dice: int | None,
    may_stop_early: bool = False,
) -> tuple[Ring, int]:
    """Where to play, and how many pairs."""
    starts = load_openings(game, openings)
    if games is None:
        games = DEFAULT_GAMES if starts is None else 2 * len(starts)
    pairs = pairs_for(games)
    if starts is not None and (may_stop_early or pairs % len(starts)):
        # Neighbours in a list are alike, so its first part would be a biased sample.
        starts = np.random.default_rng(stream_key(seed, "openings")).permutation(starts)
    variant = Variant(
        epsilon=epsilon, openings=starts, random_plies=random_plies, frozen_dice=frozen_dice
    )
    return make_ring(game, variant), pairs


def match(
    game: GameLike,
    a: PlayerLike,
    b: PlayerLike,
    *,
    games: int | None = None,
    openings: OpeningsLike = None,
    epsilon: float = 0.0,
    random_plies: int = 0,
    frozen_dice: int | None = None,
    sprt: Sequence[float] | None = None,
    engine_timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> MatchResult:
    """Play `games`, in pairs with the same dice and the seats swapped, and report for `a`.

    An odd number is rounded up. The default is 1,000, or one pair from each of the `openings`,
    which are a number of plies or a file. Both sides move at random with probability `epsilon`, and
    for the first `random_plies`. `frozen_dice` numbers one dice sequence for every game.

    `sprt=(elo0, elo1)` stops once one of those leads for `a` is accepted, and gives an
    `SprtResult`; `games` is then a cap, a million by default.

    If an engine or a function fails, the `PlayerError` has the finished pairs as its `result`.

    The result depends on `seed` but not on `workers`, which is every core by default.
    """
    elos, key = None if sprt is None else check_hypotheses(sprt), stream_key(seed, "match")
    game = load_game(game)
    players = [load_player(game, side, engine_timeout=engine_timeout) for side in (a, b)]
    ring, pairs = plan_match(
        game,
        DEFAULT_SPRT_CAP if elos and games is None else games,
        openings,
        seed,
        epsilon=epsilon,
        random_plies=random_plies,
        frozen_dice=frozen_dice,
        may_stop_early=elos is not None,
    )
    agents = players[0].agent, players[1].agent
    with engines_running(*players):
        if elos is None:
            played = play_pairs(
                ring, *agents, range(pairs), key=key, workers=workers, progress=progress
            )
            return played.result()
        return run_sprt(
            lambda batch: play_pairs(ring, *agents, batch, key=key, workers=workers),
            elos,
            pairs,
            least_batch=worker_count(workers),
            progress=progress,
        )
