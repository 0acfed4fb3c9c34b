"""An engine's process: lines in and out under a time limit, and an end that leaves nothing."""

import contextlib
import os
import re
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from sparring.errors import InputError
from sparring.kernel.interrupt import check_interrupt
from sparring.kernel.types import Position

MAX_LINE_BYTES = 1 << 20
_LOG_BYTES, _LOG_LINES = 600, 5
_POLL_SECONDS, _EXIT_SECONDS = 0.05, 1.0
# It leads the engine's process group, and ends the group when its own input closes. So even a
# Sparring that is killed outright leaves no engine behind, nor any child of one.
_KEEPER = (sys.executable, "-I", "-S", "-c", "import os; os.read(0, 1); os.killpg(0, 9)")


class EngineFault(Exception):
    """What an engine did wrong, in words that follow its name."""

    def __init__(self, cause: str, position: Position | None = None) -> None:
        super().__init__(cause)
        self.position = position
        """Where it happened, if that is before the position that the engine was asked about."""


def find_program(name: str, advice: str = "") -> str:
    """On the PATH, beside Sparring's own command, or in Debian's folders for games."""
    folders = (*os.get_exec_path(), sysconfig.get_path("scripts"), "/usr/games", "/usr/local/games")
    found = shutil.which(os.path.expanduser(name), path=os.pathsep.join(folders))  # noqa: PTH111
    if found is None:
        raise InputError(f"the engine {name!r} is not found, or is not executable{advice}")
    return found


def _end_group(processes: list[subprocess.Popen[bytes]], channels: contextlib.ExitStack) -> None:
    # The keeper has not been waited for, so its number cannot have passed to another group.
    with contextlib.suppress(OSError):
        os.killpg(processes[0].pid, signal.SIGKILL)
    for process in processes:
        process.kill()
        with process:  # closes its pipes, and waits
            pass
    channels.close()


class EngineProcess:
    """Runs `command` without a shell. One thread talks to it at a time.

    With `own_home`, its home is an empty folder that goes when it does.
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
        self._unread, self._log = b"", b""
        self._channels = contextlib.ExitStack()
        variables = {**os.environ, **(environment or {})}
        if own_home:
            variables["HOME"] = self._channels.enter_context(tempfile.TemporaryDirectory())
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        keeper = subprocess.Popen(
            _KEEPER, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0
        )
        processes = [keeper]
        self.kill = weakref.finalize(self, _end_group, processes, self._channels)
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=variables,
                process_group=keeper.pid,
            )
        except OSError as error:
            self.kill()
            raise EngineFault(f"could not start: {error.strerror}") from error
        processes.append(self._process)
        self._requests: Any = self._process.stdin
        self._replies: Any = self._process.stdout
        self._selector = self._channels.enter_context(selectors.DefaultSelector())
        for stream in (self._replies, self._process.stderr):
            self._selector.register(stream, selectors.EVENT_READ)  # type: ignore[arg-type]

    def talk_over(self, port: int) -> None:
        """From now on, use the loopback `port` on which the engine has said that it listens."""
        try:
            connection = socket.create_connection(("127.0.0.1", port), self._timeout)
        except OSError as error:
            raise self.fault(f"took no connection on port {port}: {error}") from error
        self._requests = self._replies = self._channels.enter_context(connection)
        self._selector.register(connection, selectors.EVENT_READ)
        self._unread = self._log = b""

    def send(self, text: str, request: str | None = None) -> None:
        """Start the clock. `request` names what is asked, if `text` is no good for a message."""
        self._request, self._sent_at = request or repr(text), time.monotonic()
        # If the engine has gone, the wait for its answer finds that out.
        with contextlib.suppress(ConnectionError):
            os.write(self._requests.fileno(), f"{text}\n".encode())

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
        ready = self._selector.select(_POLL_SECONDS)
        is_gone = not ready and self._process.poll() is not None
        is_late = time.monotonic() - self._sent_at > self._timeout
        for source, _ in ready:
            try:
                data = os.read(source.fd, 1 << 16)
            except ConnectionError:
                data = b""
            if source.fileobj is self._replies:
                self._unread += data
                is_gone |= not data
            else:
                self._note(data)
            if not data:
                self._selector.unregister(source.fileobj)
        if is_gone:
            raise self.fault(f"{self._ending()} before it answered {self._request}")
        if is_late:
            raise self.fault(
                f"gave no answer to {self._request} within {self._timeout:g} s "
                "(--engine-timeout allows more)"
            )

    def _note(self, data: bytes) -> None:
        self._log = (self._log + data)[-_LOG_BYTES:]

    def _ending(self) -> str:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        for source, _ in self._selector.select(0):
            self._note(os.read(source.fd, 1 << 16))
        return f"exited with status {status}" if status >= 0 else f"died of signal {-status}"

    def fault(self, cause: str, position: Position | None = None) -> EngineFault:
        """`cause`, and the last that the engine wrote apart from its answers."""
        text = (self._log + self._unread[-_LOG_BYTES:]).decode(errors="replace")
        lines = ["".join(filter(str.isprintable, line)) for line in text.splitlines()]
        shown = "".join(f"\n  {line}" for line in list(filter(None, lines))[-_LOG_LINES:])
        return EngineFault(f"{cause}. It last wrote:{shown}" if shown else cause, position)

    def stop(self, farewell: str) -> None:
        """Give the engine a moment to exit by itself, as it may have something to save."""
        try:
            self.send(farewell)
            self._process.stdin.close()  # type: ignore[union-attr]
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
        finally:
            self.kill()
