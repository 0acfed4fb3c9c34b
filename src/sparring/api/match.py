"""`match`: two players meet."""

from sparring.arena.match import MatchResult, pairs_for, play_pairs
from sparring.arena.ring import Variant, make_ring
from sparring.catalog.games import GameLike, load_game
from sparring.catalog.players import PlayerLike, load_player
from sparring.kernel.random import stream_key
from sparring.progress import Progress, silent


def match(
    game: GameLike,
    a: PlayerLike,
    b: PlayerLike,
    *,
    games: int = 1000,
    epsilon: float = 0.0,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> MatchResult:
    """Play `games`, in pairs with the same dice and the seats swapped, and report for `a`.

    An odd number is rounded up. Both sides move at random with probability `epsilon`. The result
    depends on `seed` but not on `workers`, which is every core by default.
    """
    pairs, key = range(pairs_for(games)), stream_key(seed, "match")
    game = load_game(game)
    agents = load_player(game, a).agent, load_player(game, b).agent
    ring = make_ring(game, Variant(epsilon=epsilon))
    return play_pairs(ring, *agents, pairs, key=key, workers=workers, progress=progress).result()
