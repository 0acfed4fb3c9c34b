"""The `sparring` command."""

import contextlib
import errno
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from sparring import plugins
from sparring.cli.help import CommandsByJob, example
from sparring.errors import InputError, SparringError, SparringWarning
from sparring.signals import sigterm_as_ctrl_c
from sparring.version import VERSION

_COMMANDS = "sparring.cli.commands"
_BAD_PATH = {errno.ENOENT, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG}
_BAD_PATH |= {errno.EACCES, errno.EROFS, errno.ELOOP}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sparring {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn evaluation functions for two-player games, and measure them honestly."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=CommandsByJob,
        callback=_root,
        epilog="sparring COMMAND --help gives a command's options, and an example.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in plugins.names_in(_COMMANDS):
        module = plugins.module_named(_COMMANDS, name)
        shown: dict[str, Any] = {
            "rich_help_panel": module.JOB.value,
            "epilog": example(module.EXAMPLE),
        }
        app.command(name, **shown, **getattr(module, "OPTIONS", {}))(module.command)
    return app


def _fail(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)


@contextlib.contextmanager
def _printing_warnings() -> Iterator[None]:
    """Print each of Sparring's warnings once, without the file and line that Python adds."""
    show_other, shown = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, SparringWarning):
            show_other(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            print(f"Warning: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=SparringWarning):
        warnings.showwarning = show
        yield


def _import_for_good() -> None:
    """Import what every command needs, and exempt it from garbage collection.

    Searching it for garbage, mostly at exit, takes a third of a short command's time. A user's
    code is loaded later, so its files are still flushed at exit.
    """
    gc.disable()
    importlib.import_module("sparring.catalog.players")
    gc.freeze()
    gc.enable()


def main(args: list[str] | None = None) -> None:
    """Exits with 2 for bad input, 1 for any other failure, and 130 on Ctrl-C or SIGTERM."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        # A Windows pipe is cp1252, which lacks λ and the letters of many players' names.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with sigterm_as_ctrl_c(), _printing_warnings():
            if args is None and sys.argv[2:] and "--help" not in sys.argv:
                _import_for_good()
            build_app()(args, prog_name="sparring")
    except KeyboardInterrupt:  # Typer handles it only once the commands are loaded
        sys.exit(130)
    except (SparringError, MemoryError) as error:
        _fail(str(error) or "out of memory", 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}", 2 if error.errno in _BAD_PATH else 1)
