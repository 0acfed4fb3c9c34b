"""An engine's process: sends and reads lines under a time limit, and cleans up when it ends."""

import contextlib
import os
import queue
import re
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from sparring.errors import InputError
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position
from sparring.outside.engines.process_tree import start_tree

MAX_LINE_BYTES = 1 << 20
_LOG_BYTES, _LOG_LINES = 600, 5
_POLL_SECONDS, _EXIT_SECONDS = 0.05, 1.0
_CHUNK_BYTES, _WAITING_CHUNKS = 1 << 16, 64
_Chunks = queue.Queue[tuple[object, bytes]]
"""Chunks of output, each with the stream that it came from. An empty chunk ends its stream."""


class EngineFault(Exception):
    """What an engine did wrong, in words that follow its name."""

    def __init__(self, cause: str, position: Position | None = None) -> None:
        super().__init__(cause)
        self.position = position
        """Where it happened, if that is before the position that the engine was asked about."""


def program_path(name: str) -> str | None:
    """Look for `name` on the PATH, beside Sparring's own command, and in Debian's game folders."""
    folders = (*os.get_exec_path(), sysconfig.get_path("scripts"), "/usr/games", "/usr/local/games")
    name, path = os.path.expanduser(name), os.pathsep.join(folders)  # noqa: PTH111
    # Before Python 3.12, `which` adds no suffix to a name that has a folder.
    return shutil.which(name, path=path) or shutil.which(f"{name}.exe", path=path)


def find_program(name: str, advice: str = "") -> str:
    if (found := program_path(name)) is None:
        raise InputError(f"the engine {name!r} is not found, or is not executable{advice}")
    return found


def _pass_on(stream: Any, chunks: _Chunks, has_ended: threading.Event) -> None:
    """Copy `stream` to `chunks`, on a thread: Windows has no timed wait on one or more pipes."""
    with stream:
        data = b"\n"
        while data:
            try:
                data = stream.read(_CHUNK_BYTES)
            except OSError:
                data = b""
            while not has_ended.is_set():
                with contextlib.suppress(queue.Full):
                    chunks.put((stream, data), timeout=_POLL_SECONDS)
                    break


class EngineProcess:
    """Runs `command` without a shell. One thread talks to it at a time.

    With `own_home`, the process's HOME is an empty folder that is deleted when the process ends.
    """

    def __init__(
        self,
        command: Sequence[str],
        timeout: float,
        environment: Mapping[str, str] | None = None,
        *,
        own_home: bool = False,
    ) -> None:
        self._timeout, self._request, self._sent_at = timeout, "", time.monotonic()
        self._unread, self._log, self._has_exited = b"", b"", False
        self._chunks: _Chunks = queue.Queue(_WAITING_CHUNKS)
        self._ending, self._has_ended = contextlib.ExitStack(), threading.Event()
        self._ending.callback(self._has_ended.set)
        self.kill = weakref.finalize(self, self._ending.close)
        variables = {**os.environ, **(environment or {})}
        if own_home:
            home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            variables["HOME"] = self._ending.enter_context(home)
        try:
            self._process = start_tree(command, variables, self._ending)
        except OSError as error:
            self.kill()
            raise EngineFault(f"could not start: {error.strerror}") from error
        self.pid = self._process.pid
        self._requests: Any = self._process.stdin
        self._replies = self._listen_to(self._process.stdout)
        self._listen_to(self._process.stderr)

    def _listen_to(self, stream: object) -> object:
        given = stream, self._chunks, self._has_ended
        threading.Thread(target=_pass_on, args=given, name="engine", daemon=True).start()
        return stream

    def talk_over(self, port: int) -> None:
        """From now on, use the loopback `port` on which the engine has said that it listens."""
        try:
            connection = socket.create_connection(("127.0.0.1", port), self._timeout)
        except OSError as error:
            raise self.fault(f"took no connection on port {port}: {error}") from error
        with connection:  # it stays open until both of its files are closed
            connection.settimeout(None)
            self._requests = self._ending.enter_context(connection.makefile("wb", buffering=0))
            self._replies = self._listen_to(connection.makefile("rb", buffering=0))
        self._unread = self._log = b""

    def send(self, text: str, request: str | None = None) -> None:
        """Send `text` and start the timeout. In error messages, `request` stands for `text`."""
        self._request, self._sent_at = request or repr(text), time.monotonic()
        # If the engine has gone, the wait for its answer finds that out.
        with contextlib.suppress(OSError):
            self._requests.write(f"{text}\n".encode())

    def expect(self, pattern: re.Pattern[str], *, keep_talk: bool = True) -> re.Match[str]:
        """The next line of its replies that `pattern` matches from the start.

        With `keep_talk`, the lines before it may be quoted in a `fault`.
        """
        while True:
            *lines, self._unread = self._unread.split(b"\n")
            for number, line in enumerate(lines, 1):
                if found := pattern.match(line.decode(errors="replace").strip("\0 \t\r")):
                    self._unread = b"\n".join([*lines[number:], self._unread])
                    return found
                if keep_talk and line.strip():
                    self._note(line + b"\n")
            if len(self._unread) > MAX_LINE_BYTES:
                raise self.fault(f"answered {self._request} with an endless line")
            self._receive()

    def _receive(self) -> None:
        check_interrupt()
        try:
            stream, data = self._chunks.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            # A child may hold the pipe open, so poll for an exit. Wait one more round for output.
            is_gone, self._has_exited = self._has_exited, self._process.poll() is not None
        else:
            is_gone = stream is self._replies and not data
            if stream is self._replies:
                self._unread += data
            else:
                self._note(data)
        if is_gone:
            raise self.fault(f"{self._how_it_ended()} before it answered {self._request}")
        if time.monotonic() - self._sent_at > self._timeout:
            raise self.fault(
                f"gave no answer to {self._request} within {self._timeout:g} s "
                "(--engine-timeout allows more)"
            )

    def _note(self, data: bytes) -> None:
        self._log = (self._log + data)[-_LOG_BYTES:]

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        with contextlib.suppress(queue.Empty):
            for _ in range(_WAITING_CHUNKS):
                self._note(self._chunks.get(timeout=_POLL_SECONDS)[1])
        return f"exited with status {status}" if status >= 0 else f"died of signal {-status}"

    def fault(self, cause: str, position: Position | None = None) -> EngineFault:
        """A fault that gives `cause`, and the engine's latest output other than its answers."""
        text = (self._log + self._unread[-_LOG_BYTES:]).decode(errors="replace")
        lines = ["".join(filter(str.isprintable, line)) for line in text.splitlines()]
        shown = "".join(f"\n  {line}" for line in list(filter(None, lines))[-_LOG_LINES:])
        return EngineFault(f"{cause}. It last wrote:{shown}" if shown else cause, position)

    def stop(self, farewell: str) -> None:
        """Give the engine a moment to exit by itself, as it may have something to save."""
        try:
            self.send(farewell)
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                self._process.stdin.close()  # type: ignore[union-attr]
                self._process.wait(_EXIT_SECONDS)
        finally:
            self.kill()
