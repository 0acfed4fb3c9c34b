"""Results go to standard output, and progress to standard error."""

import contextlib
import dataclasses
import json
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any

from sparring.progress import Progress

_LOG_SECONDS = 5.0


def _without_infinities(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_infinities(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_without_infinities(entry) for entry in value]
    return None if isinstance(value, float) and math.isinf(value) else value


def print_json(result: Any, **more: Any) -> None:
    """Print a record or a dict on one line. JSON has no infinity, so an open bound is null."""
    values = (result if isinstance(result, dict) else dataclasses.asdict(result)) | more
    print(json.dumps(_without_infinities(values), default=str, allow_nan=False), flush=True)


def print_result(result: Any, show: Callable[[Any], None], as_json: bool) -> None:
    (print_json if as_json else show)(result)


@contextlib.contextmanager
def showing_finished(
    show: Callable[[Any], None], as_json: bool, show_json: Callable[..., None] = print_json
) -> Iterator[None]:
    """If a player or a file fails, print the error's `result` first. JSON gains the key `error`."""
    from sparring.players.failure import PlayerError

    try:
        yield
    except Exception as error:
        if (result := getattr(error, "result", None)) is None:
            raise
        if as_json:
            show_json(result, error=str(error))
            raise
        if isinstance(error, PlayerError):
            print("A player failed. These are the pairs of games that were finished:")
        show(result)
        sys.stdout.flush()
        raise


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """After Ctrl-C, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from the last checkpoint.", file=sys.stderr)
        raise


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print aligned columns. Cells are never wrapped or cut, so that they can be copied."""
    lines = [columns, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def _progress_log(label: str, counts: bool) -> Progress:
    """A line now and then, for a file or a pipe."""
    first: tuple[float, int, int] | None = None
    logged_at, logged_status = time.monotonic(), ""

    def log(done: int, total: int, status: str) -> None:
        nonlocal first, logged_at, logged_status
        now = time.monotonic()
        if first is None or done < first[1] or total != first[2]:
            first, logged_at = (now, done, total), now  # time each stage separately
        if now - logged_at < _LOG_SECONDS:
            return
        if done > first[1]:
            left = timedelta(seconds=round((now - first[0]) * (total - done) / (done - first[1])))
            share = f"{done:,} of {total:,}" if counts else f"{done / total:.0%}"
            line = f"{label}: {share}, {left} left. {status}"
        elif status and status != logged_status:
            line = status
        else:
            return
        print(line.rstrip(), file=sys.stderr, flush=True)
        logged_at, logged_status = now, status

    return log


@contextlib.contextmanager
def showing_progress(label: str, *, counts: bool = True) -> Iterator[Progress]:
    """A `Progress` that shows the work done, the time left and the status.

    `counts` is false if the units of work mean nothing to the user.
    """
    if not sys.stderr.isatty():
        yield _progress_log(label, counts)
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=16),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[status]}", markup=False),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None, status="starting (a first run compiles)")

        def update(done: int, total: int, status: str) -> None:
            if bar.tasks[0].total != total:
                # Work that a resumed run had already done must not count towards the pace.
                bar.reset(task, total=total, completed=done, status=status)
            bar.update(task, completed=done, status=status)

        yield update
