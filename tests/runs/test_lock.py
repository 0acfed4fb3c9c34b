"""A run folder's lock, on a file system that has no `flock`."""

import errno
import fcntl
import os
import socket
import subprocess
import sys

import pytest

from sparring.errors import InputError
from sparring.runs.lock import holding

KILLED = """
import fcntl, os, pathlib, sys
def flock(*arguments):
    raise OSError(int(sys.argv[2]), "no locks")
fcntl.flock = flock
from sparring.runs.lock import holding
with holding(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK])
def left_locked(request, tmp_path, monkeypatch):
    def flock(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(request.param)])
    assert (tmp_path / ".lock").read_text()
    monkeypatch.setattr(fcntl, "flock", flock)
    return tmp_path


def test_a_killed_process_leaves_the_folder_free_and_a_live_one_does_not(left_locked):
    in_use = pytest.raises(InputError, match=f"in use: process {os.getpid()} on ")
    with holding(left_locked), in_use, holding(left_locked):
        pass


def test_a_lock_from_another_machine_is_explained(left_locked):
    lock = left_locked / ".lock"
    lock.write_text(lock.read_text().replace(socket.gethostname(), "node7"))
    cause = r"on 'node7' holds it\. This file system has no locks.* delete .*\.lock"
    with pytest.raises(InputError, match=cause), holding(left_locked):
        pass
