import platform
import sys

from sparring import plugins
from sparring.arena.workers import worker_count
from sparring.errors import unknown_name

suites = plugins.names_in("benchmarks.suites")
for name in set(sys.argv[1:]) - set(suites):
    sys.exit(str(unknown_name("suite", name, suites)))

print(f"{platform.machine()}, {worker_count(None)} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or suites:
    print(f"\n{name}")
    for row in plugins.module_named("benchmarks.suites", name).measure():
        line = f"  {row.name:<44}{row.ours:>12,.{0 if row.ours >= 100 else 2}f} {row.unit:<9}"
        if row.theirs:
            line += f"{row.ours / row.theirs:>7.2f}× {row.peer} ({row.theirs:,.{0 if row.theirs >= 100 else 2}f})"
        print(line.rstrip(), flush=True)
