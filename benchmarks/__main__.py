import platform
import sys

from sparring import plugins
from sparring.arena.workers import worker_count
from sparring.errors import unknown_name


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 2}f}"


SLOW = "analysis", "best", "cluster", "review", "solving", "sweep"
"""These run only by name, as in `make strength`, so that the rest take under ten minutes."""

suites = plugins.names_in("benchmarks.suites")
for name in set(sys.argv[1:]) - set(suites):
    sys.exit(str(unknown_name("suite", name, suites)))

print(f"{platform.machine()}, {worker_count(None)} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or [name for name in suites if name not in SLOW]:
    print(f"\n{name}")
    for row in plugins.module_named("benchmarks.suites", name).measure():
        line = f"  {row.name:<44}{figure(row.ours):>12} {row.unit:<9}"
        if row.theirs:
            line += f"{row.ours / row.theirs:>7.2f}× {row.peer} ({figure(row.theirs)})"
        print(line.rstrip(), flush=True)
