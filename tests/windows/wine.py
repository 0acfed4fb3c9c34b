"""Runs Windows' own Python under Wine, on Debian for x86-64: `python wine.py ARGUMENT...`.

The first call sets it up in .wine, or in $SPARRING_WINE. That needs `micromamba`, and installs
Debian's `wine` and `binutils` if they are missing.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOME = Path(os.environ.get("SPARRING_WINE") or ROOT / ".wine").resolve()
PYTHON, WHEELS = HOME / "python", HOME / "wheels"
# pip judges markers for the system that it runs on, so it has to be told of these.
ONLY_ON_WINDOWS = ["colorama", "mslex"]


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def in_wine(path):
    return "Z:" + str(path).replace("/", "\\")


def install_wine():
    if not (shutil.which("wine") and shutil.which("ld")):
        apt = ["sudo", "apt-get"] if os.getuid() else ["apt-get"]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "--no-install-recommends", "wine", "wine64", "binutils")


def install_python():
    library = PYTHON / "bcryptprimitives.dll"
    if library.exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("Windows' Python comes from conda-forge, so install micromamba first")
    create = "micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"
    run(*create, "-p", PYTHON, "python=3.11")
    # Wine 8 lacks this library, from which pydantic takes one function.
    (exports := HOME / "bcryptprimitives.def").write_text(
        "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    )
    run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports)


def fetch_wheels():
    """Here, where pip is set up. In Wine it then installs from this folder alone."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = project["project"]["optional-dependencies"]
    listed = *project["project"]["dependencies"], *extras["web"], *extras["test-core"]
    wanted = [name for name in listed if not name.startswith("sparring")] + ONLY_ON_WINDOWS
    wanted += [*project["build-system"]["requires"], "editables"]
    asked, constraints = WHEELS / "asked.txt", ROOT / "constraints.txt"
    text = f"{wanted}\n{constraints.read_text()}"
    if not asked.exists() or asked.read_text() != text:
        target = "--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"
        download = sys.executable, "-m", "pip", "download", "-q", "-d", WHEELS, "-c", constraints
        run(*download, *target, *wanted)
        asked.write_text(text)


def environment():
    own = ("PIP_", "PYTHON", "SPARRING_", "VIRTUAL_ENV")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "WINEPREFIX": str(HOME / "prefix"),
        "WINEDEBUG": "-all",
        # No .NET or browser to install; and Wine's own C library lacks functions that NumPy needs.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
        "WINEPATH": f"{in_wine(PYTHON)};{in_wine(PYTHON / 'Library/bin')}",
        "LC_ALL": "C.UTF-8",
        "PIP_NO_INDEX": "1",
        "PIP_COMPILE": "false",
        "PIP_FIND_LINKS": f"file:///Z:{WHEELS.as_uri().removeprefix('file://')}",
        "VENV": in_wine(HOME / "venv"),
    }


def main():
    HOME.mkdir(parents=True, exist_ok=True)
    install_wine()
    install_python()
    fetch_wheels()
    # With pipes, Wine needs no console, whatever this script's own streams are.
    command = ["wine", str(PYTHON / "python.exe"), *sys.argv[1:]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment(), cwd=ROOT, bufsize=0, **pipes) as python:
        python.stdin.close()
        while text := python.stdout.read(1 << 16):
            sys.stdout.buffer.write(text)
            sys.stdout.flush()
    return python.returncode


if __name__ == "__main__":
    sys.exit(main())
