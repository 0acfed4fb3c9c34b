"""The game that an engine keeps for its controller."""

import time
from collections.abc import Iterable

from sparring.builtin.othello.board import MOVER, WAITING
from sparring.builtin.othello.notation import COLOURS
from sparring.errors import InputError
from sparring.games.game import PASS, Game
from sparring.kernel.random import stream_key
from sparring.kernel.types import Position
from sparring.players.player import Player
from sparring.protocols.clock import Clock
from sparring.search.player import within


class EngineGame:
    """An Othello board and the player at it. A forced pass may be played or left out."""

    def __init__(self, game: Game, player: Player, seed: int) -> None:
        self.game, self.player, self._seed, self._games = game, player, seed, 0
        self.history = [game.start()]
        """The position at the start, and after each call of `play`."""
        self.clocks: dict[int, Clock] = {}
        """By seat, for those that play on the clock."""
        self._thought: dict[int, float] = {}

    @property
    def position(self) -> Position:
        return self.history[-1]

    def set_up(self, history: Iterable[Position]) -> None:
        self.history, self._games = list(history), self._games + 1

    def set_clocks(self, clocks: dict[int, Clock]) -> None:
        self.clocks, self._thought = clocks, {}
        if clocks:
            _ = within(self.player, 1).agent  # prepare the search now, before a move is timed

    def player_on_clock(self, position: Position) -> Player:
        """The player, with the time that the side to move in `position` can spend."""
        if (clock := self.clocks.get(int(position[-1]))) is None:
            return self.player
        discs = sum(int(word).bit_count() for word in position.view("u8")[[MOVER, WAITING]])
        return within(self.player, clock.share((64 - discs) // 2 + 1))

    def _options(self, position: Position) -> dict[str, Position]:
        return dict(zip(*self.game.named_moves(position), strict=True))

    def _turn_of(self, seat: int) -> Position:
        """The position in which `seat` moves next, or the final one."""
        options = self._options(self.position)
        if self.position[-1] == seat or not options:
            return self.position
        if PASS not in options:
            raise InputError(f"illegal move: it is {COLOURS[1 - seat]}'s turn")
        return options[PASS]

    def play(self, move: str, seat: int | None = None, seconds: float | None = None) -> None:
        """`move` is a square or `PASS`; by default, of whichever side can make it.

        It costs that side's clock `seconds`, or else the time that `choose` took over it.
        """
        if seat is None:
            must_pass = PASS in self._options(self.position)
            seat = int(self.position[-1]) ^ (must_pass and move != PASS)
        position = self._turn_of(seat)
        # A controller may go on until both sides have passed.
        options = self._options(position) or {PASS: position}
        if move not in options:
            raise InputError(f"illegal move: {COLOURS[seat]} can play {', '.join(options)}")
        self.history.append(options[move])
        thought = self._thought.pop(seat, 0.0)
        if seat in self.clocks:
            self.clocks[seat].charge(thought if seconds is None else seconds)

    def choose(self, seat: int | None = None, luck: int | None = None) -> str:
        """The player's move, which is not played. The stream `luck` breaks ties."""
        position = self.position if seat is None else self._turn_of(seat)
        names, children = self.game.named_moves(position)
        if len(names) < 2:
            return names[0] if names else PASS
        if luck is None:
            luck = stream_key(self._seed, "engine", self._games, len(self.history))
        started = time.perf_counter()
        choice = self.player_on_clock(position).choose(position, 0, children, luck)
        self._thought[int(position[-1])] = time.perf_counter() - started
        return names[choice]
