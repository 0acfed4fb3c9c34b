"""A turn as the page sees it: a position, its roll, and the moves."""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sparring.api.moves import judged_move
from sparring.catalog.boards import board_for
from sparring.errors import InputError, check_count
from sparring.games.interface.game import PASS, Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.players.player import Player

Json = dict[str, object]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Moment(Question):
    """A position, and where it stands in a game."""

    position: str = Field(pattern="^([0-9a-f]{2})+$")
    """Its bytes. A game's notation will not do, since it may leave out the seat."""
    roll: int | None = None
    """By default, the dice are thrown."""
    game: int = Field(default=0, ge=0, lt=2**53)
    ply: int = Field(default=0, ge=0, lt=2**53)
    """These two decide the dice, so that taking a move back does not change them."""


class Turns:
    """Answers questions about one game. Points are the first seat's, and values the mover's."""

    def __init__(self, game: Game, seed: int) -> None:
        stream_key(seed, "dice")  # refuses a bad seed now
        self.game, self.seed, self.board = game, seed, board_for(game)

    def position(self, token: str) -> Position:
        position = np.frombuffer(bytes.fromhex(token), np.int8).copy()
        self.game.check_position(position)
        return position

    def _roll(self, position: Position, moment: Moment) -> int:
        chances = self.game.chances(position)
        if moment.roll is None:
            dice = np.random.default_rng(stream_key(self.seed, "dice", moment.game, moment.ply))
            return int(dice.choice(len(chances), p=chances / chances.sum()))
        if not chances[check_count("the roll", moment.roll, least=0, most=len(chances) - 1)]:
            raise InputError("that roll is impossible in this position")
        return moment.roll

    def describe(self, moment: Moment) -> Json:
        game, board, position = self.game, self.board, self.position(moment.position)
        seat, points = int(position[-1]), game.outcome(position)
        if points is None and moment.ply >= game.rules.max_plies:
            points = 0
        turn: Json = {
            "position": moment.position,
            "text": game.format_position(position),
            "seat": seat,
            "stacks": board.stacks(position) if board else None,
            "drawing": None if board else game.draw(position),
            "tallies": board.tallies(position) if board else ("", ""),
            "points": None if points is None else (-points if seat else points) + 0,
        }
        if points is not None:
            return turn | {"roll": None, "dice": None, "passes": False, "moves": []}
        roll = self._roll(position, moment)
        names, children = game.named_moves(position, roll)
        passes = names == [PASS]
        moves = [
            {
                "name": name,
                "position": child.tobytes().hex(),
                "gesture": board.gesture(position, roll, child) if board and not passes else None,
            }
            for name, child in zip(names, children, strict=True)
        ]
        dice = game.format_roll(roll) if game.rules.max_rolls > 1 else None
        return turn | {"roll": roll, "dice": dice, "passes": passes, "moves": moves}

    def _choices(self, moment: Moment) -> tuple[Position, int, Positions]:
        position = self.position(moment.position)
        if self.game.outcome(position) is not None:
            raise InputError("the game is over")
        roll = self._roll(position, moment)
        return position, roll, self.game.children(position, roll)

    def steps(self, moment: Moment) -> list[Json]:
        return self.board.step_graph(*self._choices(moment)) if self.board else []

    def choose(self, moment: Moment, player: Player) -> int:
        """The index of the player's move."""
        position, roll, children = self._choices(moment)
        if len(children) == 1:
            return 0
        key = stream_key(self.seed, "choice", moment.game, moment.ply)
        return player.choose(position, roll, children, key)

    def judge(self, moment: Moment, player: Player) -> list[Json]:
        """Each move's index and value, best first."""
        position, _, children = self._choices(moment)
        judgement = player.judge(position, children)
        if judgement is None:
            raise InputError(f"{player.name} gives moves no values")
        ranked = {index: judged_move("", "", judgement, index) for index in judgement.ranking()}
        return [
            {"index": index, "value": move.value, "exact": move.exact, "proven": move.proven}
            for index, move in ranked.items()
        ]
