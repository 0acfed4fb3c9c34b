"""`moves`: the legal moves of a position, ranked by a player."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass
from functools import partial

from sparring.analysis.analyst import gives_values
from sparring.analysis.rolls import outlook
from sparring.catalog.boards import board_html
from sparring.catalog.games import GameLike, load_board_game
from sparring.catalog.players import PlayerLike, find_player
from sparring.errors import InputError
from sparring.games.past import ending_at
from sparring.outside.engines.player import engines_running
from sparring.outside.picking import PickingPlayer
from sparring.players.chances import Chances, move_chances
from sparring.players.player import Judgement, check_top
from sparring.records.pasted import pasted_line
from sparring.tabular import Tabular


@dataclass(frozen=True)
class Move:
    move: str
    position: str
    """The position after the move, in the game's first notation."""
    value: float | None
    """For the side that makes the move; None without a player that scores moves."""
    exact: bool
    """Whether `value` is the game's final points under best play; with dice, their mean."""
    proven: str | None = None
    """A certain "win" or "loss". `value` is then in points, and ranks beyond every estimate.

    Unless it is also exact, a deeper search may find a wider margin.
    """
    plies: float | None = None
    """The number of plies, this move included, within which a proven result comes."""
    chances: Chances | None = None
    """The chances of the side that makes the move, if the player's model predicts them."""


@dataclass(frozen=True)
class MoveList(Tabular):
    ROWS = "moves"

    position: str
    dice: str | None
    moves: tuple[Move, ...]
    """Best first, given a player. One `pass` if there is no legal move; none if finished."""
    finished: bool
    points: float | None
    """In a finished game, the result for the side that would be next to move."""
    board: InitVar[Callable[[], str]] = str
    """Draws the position for a notebook. As an `InitVar`, it stays out of JSON and pickles."""
    nodes: int | None = None
    """The size of the search: the positions whose moves it listed, or a tree's simulations."""
    value: float | None = None
    """If the dice were not given: the value for the side about to roll. `moves` is then empty."""
    chances: Chances | None = None
    """The chances that go with `value`, also for the side that is about to roll."""

    def __post_init__(self, board: Callable[[], str]) -> None:
        object.__setattr__(self, "_heading", board)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_heading"}


def judged_move(
    name: str,
    position: str,
    judgement: Judgement | None,
    index: int,
    chances: Chances | None = None,
) -> Move:
    if judgement is None:
        return Move(name, position, None, exact=False)
    proven, plies = judgement.proven(index), None
    if proven and judgement.plies is not None:
        plies = round(float(judgement.plies[index]), 2)
    exact = bool(judgement.exact[index])
    return Move(name, position, judgement.points(index), exact, proven, plies, chances)


def moves(
    game: GameLike,
    position: str | None = None,
    *,
    dice: str | int | None = None,
    player: PlayerLike | None = None,
    top: int | None = None,
) -> MoveList:
    """List each distinct move from `position`, or from the start.

    A game with dice needs `dice`, or else a `player`, who then values the position before the roll.
    `position` may include its roll. It may also be the moves from the start, or one game in any
    text format of records, and the player then knows the earlier positions. `top=N` keeps only
    `player`'s N best moves, which makes a search quicker.
    """
    game = load_board_game(game)
    if check_top(top) and player is None:
        raise InputError("top keeps the best moves, so it needs a player to rank them")
    judge = None if player is None else find_player(game, player)
    # Read from text, the start allows any roll, though the rules may restrict a game's first.
    line, roll = pasted_line(
        game, game.format_position(game.start()) if position is None else position
    )
    past, parent = line[:-1], line[-1]
    roll = roll if dice is None else game.parse_roll(str(dice)[:40])
    text, shown_dice = (
        game.format_position(parent),
        None if roll is None else game.format_roll(roll),
    )
    board = partial(board_html, game, parent)
    if ending_at(game.rules, past, parent) is not None:
        points = game.outcome(parent) or 0.0
        return MoveList(text, shown_dice, (), finished=True, points=points, board=board)
    if roll is None and len(game.chances(parent)) > 1:
        if judge is None or not gives_values(judge):
            raise InputError(f"{game.name} needs the dice, as in --dice {game.format_roll(1)}")
        before = outlook(game, judge, parent, past)
        return MoveList(text, None, (), False, None, board, **vars(before))
    if roll is not None and roll >= len(game.chances(parent)):
        raise InputError(f"the roll {shown_dice} is impossible in this position")
    names, children = game.named_moves(parent, roll or 0)
    with engines_running(judge):
        judgement = judge.judge(parent, children, top, past) if judge else None
        order = judgement.ranking() if judgement else list(range(len(names)))
        if isinstance(judge, PickingPlayer) and not judgement and len(names) > 1:
            order.insert(0, order.pop(judge.choose(parent, roll or 0, children, 0, past)))
    chances = move_chances(judge, parent, children, judgement) if judge and judgement else {}
    ranked = tuple(
        judged_move(names[n], game.format_position(children[n]), judgement, n, chances.get(n))
        for n in order[:top]
    )
    nodes = judgement.nodes if judgement else None
    return MoveList(text, shown_dice, ranked, False, None, board=board, nodes=nodes)
