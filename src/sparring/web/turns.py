"""A turn as the page sees it: a position, its roll, and the moves."""

import functools
from collections import Counter
from dataclasses import asdict
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from sparring.analysis.analyst import Analyst, gives_values
from sparring.analysis.rolls import outlook
from sparring.analysis.scale import measure_scale
from sparring.analysis.verdict import assess
from sparring.api.moves import judged_move
from sparring.catalog.boards import board_for
from sparring.errors import InputError, check_count
from sparring.games.game import PASS, Game
from sparring.games.past import Past, ending_at
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position, Positions
from sparring.players.chances import move_chances
from sparring.players.player import Player
from sparring.records.records import PLAYED_ENDINGS

Json = dict[str, object]
NO_MOVES: Json = {"roll": None, "dice": None, "passes": False, "moves": []}
_VARIED_PLIES, _RANDOM_PLIES = 6, 2
_KEPT_PLIES = 20_000


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


Token = Annotated[str, Field(pattern="^([0-9a-f]{2})+$")]
"""A position's bytes. A game's notation will not do, since it may leave out the seat."""


class Course(Question):
    """A game so far: its start, and a roll and a move's index for each ply."""

    start: Token
    plies: list[Annotated[list[int], Field(min_length=2, max_length=2)]] = Field(max_length=100_000)


class Moment(Question):
    """A position, and where it stands in a game."""

    position: Token
    past: Course | None = None
    """The game that led to `position`."""
    roll: int | None = None
    """If None, the dice are thrown."""
    thrown: int | None = Field(default=None, ge=0)
    """The roll that another variation had at this ply. Without `roll`, it is reused if possible."""
    game: int = Field(default=0, ge=0, lt=2**53)
    ply: int = Field(default=0, ge=0, lt=2**53)
    """`game` and `ply` seed the dice, so that taking a move back does not change them."""


class Turns:
    """Answers questions about one game. Points are the first seat's, and values the mover's."""

    def __init__(self, game: Game, seed: int) -> None:
        stream_key(seed, "dice")  # refuses a bad seed now
        self.game, self.seed, self.board = game, seed, board_for(game)
        self._child = functools.lru_cache(_KEPT_PLIES)(self._find_child)

    def position(self, token: str) -> Position:
        position = np.frombuffer(bytes.fromhex(token), np.int8).copy()
        self.game.check_position(position)
        return position

    def _find_child(self, token: str, roll: int, choice: int) -> tuple[str, Position] | None:
        children = self.game.children(self.position(token), roll)
        if not 0 <= choice < len(children):
            return None
        return children[choice].tobytes().hex(), children[choice].copy()

    def line(self, course: Course) -> list[Position]:
        """The start, and the position after each ply."""
        token, positions = course.start, [self.position(course.start)]
        for roll, choice in course.plies:
            if (child := self._child(token, roll, choice)) is None:
                raise InputError(f"ply {len(positions)} of this game is illegal")
            token = child[0]
            positions.append(child[1])
        return positions

    def _past(self, moment: Moment) -> Past:
        return self.line(moment.past)[:-1] if moment.past else ()

    def _roll(self, position: Position, moment: Moment) -> int:
        chances = self.game.chances(position)
        if moment.roll is None:
            if moment.thrown is not None and chances[moment.thrown : moment.thrown + 1].any():
                return moment.thrown
            dice = np.random.default_rng(stream_key(self.seed, "dice", moment.game, moment.ply))
            return int(dice.choice(len(chances), p=chances / chances.sum()))
        if not chances[check_count("the roll", moment.roll, least=0, most=len(chances) - 1)]:
            raise InputError("that roll is impossible in this position")
        return moment.roll

    def _moves(
        self, position: Position, roll: int, names: list[str], children: Positions
    ) -> list[Json]:
        board, tokens = self.board, [child.tobytes().hex() for child in children]
        if board is None or names == [PASS]:
            return [
                {"name": name, "position": token, "clicks": [], "changes": []}
                | ({} if board else {"drawing": self.game.draw(child)})
                for name, token, child in zip(names, tokens, children, strict=True)
            ]
        clicks, moves = board.clicks(position, roll, children), list[Json]()
        names, alike = board.move_names(names, clicks), Counter(map(tuple, clicks))
        for name, token, child, places in zip(names, tokens, children, clicks, strict=True):
            move: Json = {"name": name, "position": token, "clicks": places}
            move["gesture"] = board.gesture(position, roll, child)
            move["changes"] = board.changes(position, child)
            if places and alike[tuple(places)] > 1:
                move["face"] = board.faces(child).get(places[-1])  # as for a promotion
            moves.append(move)
        return moves

    def describe(self, moment: Moment, past: Past | None = None) -> Json:
        game, board, position = self.game, self.board, self.position(moment.position)
        seat, points = int(position[-1]), game.outcome(position)
        ending = ending_at(game.rules, self._past(moment) if past is None else past, position)
        points = 0 if ending else points
        turn: Json = {
            "position": moment.position,
            "text": game.format_position(position),
            "seat": seat,
            "stacks": board.stacks(position) if board else None,
            "faces": board.faces(position) if board else {},
            "numbers": board.numbers(position) if board else {},
            "drawing": None if board and not board.needs_drawing else game.draw(position),
            "tallies": board.tallies(position) if board else ("", ""),
            "ending": PLAYED_ENDINGS[ending] if ending else None,
            "points": None if points is None else (-points if seat else points) + 0,
        }
        if points is not None:
            return turn | NO_MOVES | {"isStuck": bool(board and board.is_stuck(position))}
        roll = self._roll(position, moment)
        names, children = game.named_moves(position, roll)
        passes = names == [PASS]
        moves = self._moves(position, roll, names, children)
        dice = game.format_roll(roll) if np.count_nonzero(game.chances(position)) > 1 else None
        turn["numbers"] = board.written(position, dice) if board else {}
        return turn | {"roll": roll, "dice": dice, "passes": passes, "moves": moves}

    def _choices(self, moment: Moment) -> tuple[Position, int, Positions]:
        position = self.position(moment.position)
        if self.game.outcome(position) is not None:
            raise InputError("the game is over")
        roll = self._roll(position, moment)
        return position, roll, self.game.children(position, roll)

    def steps(self, moment: Moment) -> list[Json]:
        return self.board.step_graph(*self._choices(moment)) if self.board else []

    def _varied(
        self, player: Player, position: Position, children: Positions, past: Past, ply: int
    ) -> list[int]:
        """The moves from which to pick an opening move at random; none after the opening."""
        if self.game.rules.max_rolls > 1 or ply >= _VARIED_PLIES:
            return []
        if not gives_values(player):
            return list(range(len(children))) if ply < _RANDOM_PLIES else []
        # Ask the player itself, since a review would add the solver's proofs to its values.
        judgement = player.judge(position, children, past=past)
        scale = measure_scale(self.game, player)
        assert judgement is not None
        ranking = judgement.ranking()
        if judgement.proven(ranking[0]):
            return []
        found = {index: assess(judgement, ranking[0], index, scale) for index in ranking}
        return [index for index, move in found.items() if not move.verdict and not move.remark]

    def choose(self, moment: Moment, player: Player, *, varied: bool = False) -> int:
        """The index of the player's move."""
        position, roll, children = self._choices(moment)
        if len(children) == 1:
            return 0
        key, past = stream_key(self.seed, "choice", moment.game, moment.ply), self._past(moment)
        if varied and (sound := self._varied(player, position, children, past, moment.ply)):
            return int(np.random.default_rng(key).choice(sound))
        return player.choose(position, roll, children, key, past)

    def review(self, moment: Moment, player: Player) -> Json:
        """The ranked moves and their scale; with dice, also the luck and the pre-roll value."""
        position, roll, children = self._choices(moment)
        analyst = Analyst(self.game, player)
        review, ranked = analyst.review(position, children, self._past(moment)), []
        judgement = review.judgement
        chances = move_chances(player, position, children, judgement)
        for index in review.ranking:
            move = asdict(judged_move("", "", judgement, index, chances.get(index)))
            best, found = review.assess(index)
            facts = {key: move[key] for key in ("value", "exact", "proven", "chances")}
            verdict = found._asdict() | {"worth": found.value, "better": best}
            ranked.append({"index": index, **verdict, **facts})
        scale, has_dice = analyst.scale, self.game.rules.max_rolls > 1
        return {
            "moves": ranked,
            "win": scale.win,
            "inPoints": scale.in_points,
            "rechecks": analyst.rechecks,
            "luck": analyst.luck(position, roll) if has_dice else None,
            "before": asdict(outlook(self.game, analyst.quick, position)) if has_dice else None,
        }
