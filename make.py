"""The project's tasks, on any system: `python make.py demo`. `make demo` runs the same.

Each installs what it needs into .venv, or into $VENV, at the versions in constraints.txt.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT, IS_WINDOWS = Path(__file__).parent, sys.platform == "win32"
VENV = Path(os.environ.get("VENV") or ".venv")
BIN = VENV / ("Scripts" if IS_WINDOWS else "bin")
WINDOWS_TESTS = (
    "tests/windows",
    "tests/io",
    "tests/outside/test_engines.py",
    "tests/outside/test_uci_and_gtp.py",
    "tests/web/test_server.py",
)
"""The main path, and those of files, processes and the server."""


def run(*command, **variables):
    words = list(map(str, command))
    print(*words, flush=True)
    if status := subprocess.run(words, env=os.environ | variables).returncode:
        sys.exit(status)


def install(*extras):
    if not BIN.exists():
        run(sys.executable, "-m", "venv", VENV)
    changed = max(Path(name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    marks = {extra: VENV / f".has-{extra}" for extra in extras}
    missing = [
        e for e, mark in marks.items() if not mark.exists() or mark.stat().st_mtime < changed
    ]
    if missing:
        package = f".[{','.join(missing)}]"
        run(BIN / "python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", package)
    for extra in missing:
        marks[extra].touch()


def demo():
    """Train a Connect Four player, and then repeat a paper's experiment."""
    install("web")
    sparring, game = BIN / "sparring", "examples/connect_four.py"
    print("First, a player learns Connect Four from its rules alone.")
    run(sparring, "train", game, "--minutes", "0.3", "--out", "results/four")
    print("\nNext, a paper's experiment: nine backgammon players evolve, and meet PUBEVAL.")
    run(sparring, "reproduce", "hc-gammon", "--quick", "--out", "results/demo")
    print("\nOpen results/demo/report.html. Then try:")
    print(f"  {'' if IS_WINDOWS else 'source '}{BIN / 'activate'}")
    print(f"  sparring play {game} results/four@200ms")
    print(f"  sparring diagnose results/four --game {game}")
    print("docs/guides/your-own-game.md does the same for a game that you write.")


def test():
    """Run every test; on Windows, those of the main path, files, processes and the server."""
    if IS_WINDOWS:
        install("test-core")
        run(BIN / "pytest", *WINDOWS_TESTS)
        return
    install("test")
    pytest = BIN / "pytest", "--dist", "loadfile", "--no-loadscope-reorder"
    # A third process uses the core while another waits for a browser or an engine.
    run(*pytest, "-n", 3)
    files = sorted(
        path for path in Path("tests").rglob("*.py") if b"mark.bounds" in path.read_bytes()
    )
    run(*pytest, "-n", 2, "-m", "bounds", *files, NUMBA_BOUNDSCHECK="1", NUMBA_OPT="0")


def test_windows():
    """On Debian, set up Wine and Windows' own Python, and run `test` there."""
    run(sys.executable, Path("tests/windows/wine.py"), "make.py", "test")


def lint():
    """Run ruff, mypy on the source, and the rules for imports between layers."""
    install("lint")
    run(BIN / "ruff", "check", ".")
    run(BIN / "ruff", "format", "--check", ".")
    run(BIN / "mypy")
    run(BIN / "lint-imports")


def dev_tools():
    """Install what `test` and `lint` need, so that both can then run at once."""
    install("test", "lint")


def benchmark():
    """Run the quick suites of benchmarks."""
    install("benchmark")
    run(BIN / "python", "-m", "benchmarks")


def strength():
    """Play the long matches behind the strength figures, and run the slow suites: CPU-hours."""
    install("benchmark")
    run(BIN / "python", "-m", "benchmarks", "best", "analysis", "review", "cluster", "sweep")
    run(BIN / "python", "-m", "benchmarks.yardsticks")


TASKS = {
    task.__name__.replace("_", "-"): task
    for task in (demo, test, test_windows, lint, dev_tools, benchmark, strength)
}

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before any installer can say so)
        sys.exit("Sparring needs Python 3.11 or later")
    if not sys.argv[1:] or set(sys.argv[1:]) - set(TASKS):
        listed = "".join(f"\n  {name:<14}{task.__doc__}" for name, task in TASKS.items())
        sys.exit(f"Usage: python make.py TASK...{listed}")
    os.chdir(ROOT)
    try:
        for name in sys.argv[1:]:
            TASKS[name]()
    except KeyboardInterrupt:
        sys.exit(130)
