"""The cost of a `sparring` command in a process of its own."""

import json
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At the peak."""
    result: dict[str, Any]


def run_command(*args: object) -> Cost:
    return run_program(sys.executable, "-m", "sparring", *args, "--json")


def run_program(*args: object) -> Cost:
    """The cost of any program that prints one line of JSON."""
    command = list(map(str, args))
    ended = subprocess.run([sys.executable, "-c", _METER, *command], capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    result, usage = ended.stdout.splitlines()
    seconds, cpu_seconds, peak = map(float, usage.split())
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(seconds, cpu_seconds, megabytes, json.loads(result))
