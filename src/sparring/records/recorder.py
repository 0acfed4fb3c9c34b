"""Writes the games of a match to a file while they are played.

Naming a move can cost far more than playing it. So one thread writes the games in order, and the
players wait if they get ahead of it: memory stays flat, the file keeps pace with the match, and
little is left to write if the match is cut short. Ctrl-C never interrupts the writing thread, and
nothing here takes a lock that Ctrl-C on another thread could leave held.
"""

import contextlib
import math
import tempfile
import time
from array import array
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from types import ModuleType

from sparring.arena.trajectory import Trajectory
from sparring.arena.workers import start_work
from sparring.errors import SparringError, warn
from sparring.games.game import Game
from sparring.io.outputs import Output
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Indices, Position
from sparring.records.records import PLAYED_ENDINGS, Records
from sparring.records.single_game import BATCH, Heading, RecordedGame, Walker, gather
from sparring.signals import sigterm_as_ctrl_c
from sparring.wording import counted

_BACKLOG_SECONDS = 0.5
"""The players may run ahead of the writer by as many games as it writes in this time."""
_POLL_SECONDS = 0.02


class Recorder:
    """An `Onlooker` of a match between `players`, to be used within `recording`."""

    _writing: Future[int]

    def __init__(
        self, game: Game, players: tuple[str, str], form: ModuleType, output: Output, workers: int
    ) -> None:
        a, b = players
        self._game, self._names = game, (a, b) if a != b else (f"{a} (A)", f"{b} (B)")
        self._form, self._output, self._workers = form, output, workers
        self._unwritten: dict[tuple[int, int], tuple[Position, Indices, Indices, float, str]] = {}
        self._openings: dict[bytes, RecordedGame] = {}
        self._waits_from: float = workers
        """A worker that has played this pair, or a later one, waits."""
        self._is_over, self._has_stopped = False, False
        self._wanted: int | None = None

    def __call__(self, pair: int, a_seat: int, game: Trajectory) -> None:
        if self._has_stopped:  # the writing has failed, but the match still has a result to give
            return
        result = -game.points if a_seat else game.points
        start, ending = game.positions[0].copy(), PLAYED_ENDINGS[game.ending]
        self._unwritten[pair, a_seat] = start, game.rolls, game.choices, result, ending
        while a_seat and pair >= self._waits_from:
            time.sleep(_POLL_SECONDS)
            check_interrupt()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """End the block with `save`. Whatever cuts it short, the finished pairs are saved."""
        with sigterm_as_ctrl_c(), ThreadPoolExecutor(1) as thread:
            try:
                self._writing = start_work(thread, self._write)
                try:
                    yield
                finally:
                    if not self._is_over:
                        self._save_finished()
            finally:
                self._is_over = True

    def save(self, games: int | None = None) -> int:
        """Finish the file with the first `games` games, or all. Returns how many it holds."""
        self._wanted, self._is_over = games, True
        return self._writing.result()

    def _save_finished(self) -> None:
        try:
            if games := self.save():
                warn(f"the match was cut short: {self._output.path} has {counted(games, 'game')}")
        except (SparringError, OSError) as error:
            warn(str(error))  # What ended the match is still the error to raise.

    def _opening(self, start: Position) -> RecordedGame:
        """Moves from the game's own start to `start`, if the game can find some."""
        if (key := start.tobytes()) not in self._openings:
            opening, line = RecordedGame(start), self._game.opening_line(start)
            if line is not None:
                opening = Walker(self._game).trace(line, [0] * (len(line) - 1))
            self._openings[key] = opening
        return self._openings[key]

    def _take(self, pairs: range | list[int]) -> Records:
        games = []
        for pair in pairs:
            for a_seat in (0, 1):
                start, rolls, choices, result, ending = self._unwritten.pop((pair, a_seat))
                before = self._opening(start)
                heading = Heading((self._names[a_seat], self._names[1 - a_seat]))
                plies = before.rolls + rolls.tolist(), before.choices + choices.tolist()
                games.append((heading, RecordedGame(before.start, *plies, result, ending=ending)))
        return gather(self._game, games)

    def _batches(self) -> Iterator[Records]:
        """The finished pairs in order. Only a match that is cut short leaves gaps among them."""
        first = 0
        while not self._is_over:
            last = first
            while (last, 1) in self._unwritten and last - first < BATCH // 2:
                last += 1
            if last == first:
                time.sleep(_POLL_SECONDS)
                continue
            started = time.perf_counter()
            yield self._take(range(first, last))
            pairs_a_second = (last - first) / (time.perf_counter() - started + 1e-6)
            first = last
            self._waits_from = last + max(self._workers, pairs_a_second * _BACKLOG_SECONDS)
            if (last, 1) not in self._unwritten:
                time.sleep(_POLL_SECONDS)  # each batch has an overhead, so let games accumulate
        yield self._take(sorted(pair for pair, a_seat in list(self._unwritten) if a_seat))

    def _write(self) -> int:
        path = self._output.path
        try:
            # A nameless temporary file leaves nothing behind, even if the process is killed.
            with tempfile.TemporaryFile(dir=path.parent) as spool:
                ends = array("q")  # the byte offsets at which the header and each game end
                for text in self._form.write(self._game, self._batches()):
                    ends.append(spool.write(text.encode()) + (ends[-1] if ends else 0))
                games = len(ends) - 1 if self._wanted is None else self._wanted
                if games:
                    spool.truncate(ends[games])
                    spool.seek(0)
                    self._output.write(spool)
                return games
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            self._has_stopped, self._waits_from = True, math.inf
