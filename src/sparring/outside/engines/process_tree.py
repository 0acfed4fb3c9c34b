"""Starts a program so that it ends with all its children, even if Sparring is killed outright.

Walking the tree when the time comes would miss a child whose parent has gone, and nobody is left to
walk it after a kill. So the system holds them together: in a process group, or in a Windows job.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

Process = subprocess.Popen[bytes]


def _start(command: Sequence[str], output: int = subprocess.PIPE, **options: Any) -> Process:
    return subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=output, stderr=output, **options
    )


def _end(process: Process) -> None:
    """Kill `process`. Its output pipes are left open, and their readers close them."""
    process.kill()
    with contextlib.suppress(OSError):
        process.stdin.close()  # type: ignore[union-attr]
    process.wait()


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED, _EXTENDED_LIMIT_INFORMATION, _KILL_ON_JOB_CLOSE = 4, 9, 0x2000
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = HANDLE

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    def start_tree(
        command: Sequence[str], variables: Mapping[str, str], ending: contextlib.ExitStack
    ) -> Process:
        job = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        ending.callback(_kernel.CloseHandle, job)
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION has 144 bytes, with LimitFlags at byte 16.
        limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _KILL_ON_JOB_CLOSE)
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, size))
        # Start suspended, to join the job before any child exists. A new group keeps Ctrl-C away.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        process = _start(command, env=variables, creationflags=flags)
        ending.callback(_end, process)
        _checked(_kernel.AssignProcessToJobObject(job, handle := HANDLE(process._handle)))
        ending.callback(_kernel.TerminateJobObject, job, 1)
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        return process

else:
    # The keeper process leads the group, and kills the group when its standard input closes.
    _KEEPER = (sys.executable, "-I", "-S", "-c", "import os; os.read(0, 1); os.killpg(0, 9)")

    def _end_group(keeper: Process) -> None:
        # The keeper has not been waited for, so its number cannot have passed to another group.
        with contextlib.suppress(OSError):
            os.killpg(keeper.pid, 9)
        _end(keeper)

    def start_tree(
        command: Sequence[str], variables: Mapping[str, str], ending: contextlib.ExitStack
    ) -> Process:
        """The process, with a pipe for each stream. Closing `ending` kills it and its children."""
        keeper = _start(_KEEPER, subprocess.DEVNULL, process_group=0)
        ending.callback(_end_group, keeper)
        process = _start(command, env=variables, process_group=keeper.pid)
        ending.callback(_end, process)
        return process
