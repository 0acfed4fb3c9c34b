"""`exact`: a player's strength in a small game, with no sampling error."""

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.measure.exact import ExactResult, exact_result


def exact(game: GameLike, a: PlayerLike, b: PlayerLike = "random") -> ExactResult:
    """The chances of `a` against `b`, and its score against the opponent that exploits it best.

    The game may have up to five million positions. A player that draws lots other than between
    equal moves, as a tree search does, is refused, and so is one whose moves depend on the past.
    """
    game = load_board_game(game)
    return exact_result(game, find_player(game, a), find_player(game, b))
