"""`exact`: a player's strength in a small game, with no sampling error."""

from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.measure.exact import ExactResult, exact_result


def exact(game: GameLike, a: PlayerLike, b: PlayerLike = "random") -> ExactResult:
    """The chances of `a` against `b`, and its score against the opponent that exploits it best.

    The game may have up to five million positions. A player is refused if it makes random choices
    other than to break ties, as a tree search does, or if its moves depend on the clock or on
    earlier moves.
    """
    game = load_board_game(game)
    return exact_result(game, find_player(game, a), find_player(game, b))
