"""A player whose moves come from another process."""

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from sparring.games.game import Game
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position, Positions
from sparring.outside.engines.process import EngineFault, EngineProcess
from sparring.outside.picking import PickingPlayer
from sparring.players.failure import check_timeout, failure_at
from sparring.players.player import Player
from sparring.search.budget import Budget


class Session(ABC):
    """A conversation with one process. Its methods raise `EngineFault`."""

    farewell: str

    def __init__(self, process: EngineProcess) -> None:
        self.process = process

    @abstractmethod
    def greet(self) -> None: ...

    @abstractmethod
    def choose(self, position: Position, roll: int, children: Positions, key: int) -> int:
        """As `Mover.choose`."""


AnySession = TypeVar("AnySession", bound=Session)


class EnginePlayer(PickingPlayer, Generic[AnySession]):
    """A player that starts one engine process for each thread, when the thread first needs it."""

    def __init__(self, name: str, game: Game, timeout: float) -> None:
        super().__init__(name, game)
        self.timeout = check_timeout(timeout)
        self._forget_processes()

    def _forget_processes(self) -> None:
        self._sessions: dict[threading.Thread, AnySession] = {}
        self._users, self._lock = 0, threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts processes of its own."""
        return super().__getstate__() | {"_sessions": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget_processes()

    @abstractmethod
    def new_session(self) -> AnySession: ...

    @abstractmethod
    def at_depth(self, depth: int | Budget) -> "EnginePlayer[AnySession]": ...

    def pick(self, position: Position, roll: int, children: Positions, key: int) -> int:
        with self.session(position, roll) as session:
            return session.choose(position, roll, children, key)

    @contextlib.contextmanager
    def session(self, position: Position, roll: int | None) -> Iterator[AnySession]:
        """This thread's session, for a question about `position`."""
        check_interrupt()
        thread = threading.current_thread()
        with self._lock:
            if thread not in self._sessions:
                ended = next((other for other in self._sessions if not other.is_alive()), None)
                if ended is not None:
                    self._sessions[thread] = self._sessions.pop(ended)
            session = self._sessions.get(thread)
        try:
            if session is None:
                session = self.new_session()
                with self._lock:
                    self._sessions[thread] = session
                session.greet()
            yield session
        except BaseException as error:
            # Drop the session, since the engine's next answer could be to the interrupted question.
            with self._lock:
                self._sessions.pop(thread, None)
            if session is not None:
                session.process.kill()
            if isinstance(error, EngineFault):
                place = position if error.position is None else error.position
                raise failure_at(self.game, place, f"{self.name} {error}", roll) from None
            raise

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Stop the processes when the outermost such block ends. Otherwise they last until exit."""
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with contextlib.ExitStack() as stops, self._lock:
                self._users -= 1
                while self._sessions and not self._users:
                    session = self._sessions.popitem()[1]
                    stops.callback(session.process.stop, session.farewell)


@contextlib.contextmanager
def engines_running(*players: Player | None) -> Iterator[None]:
    """`EnginePlayer.running`, for those of `players` that are engines."""
    with contextlib.ExitStack() as blocks:
        for player in players:
            if isinstance(player, EnginePlayer):
                blocks.enter_context(player.running())
        yield
