"""Compiles programs and compares them with the reference, in a process that may crash."""

import faulthandler
import multiprocessing
import re
import resource
import tempfile
import time
import traceback
import warnings
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sparring.gamefile.compiler import machine_code
from sparring.gamefile.faults import GameFault
from sparring.gamefile.load import load_file

from .program import Program
from .reference import Reference, turns

_PATIENCE = 120
"""The seconds after which a compilation or a call counts as a crash."""
_MAX_BYTES = 3 << 30


@dataclass
class Result:
    program: Program
    counts: Counter = field(default_factory=Counter)
    """Of programs `compiled` and `refused`, and of calls `answered`, `left` and `raising`."""
    differences: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    unanswered: list[int] = field(default_factory=list)
    """The probes that CPython answers and compiled code never does."""
    seconds: float = 0.0
    """The CPU time of the last compilation."""


def _compiled_answer(game, board, player, writes):
    position, native = game.layout.position(board, player), game.comparison.native
    if writes:
        children = np.empty((game.interpreted.max_moves, len(position)), np.int8)
        count = native.attempt("moves", position, 0, children)
        return count and children[:count, : board.size].tolist()
    points = np.empty(1, np.float32)
    count = native.attempt("outcomes", position, 0, points)
    return None if count is None else float(points[0]) * player


def _compare(game, program, result):
    reference = Reference(program.text)
    for probe in program.bodies:
        counts, differences = Counter(), []
        for board, player in turns(probe):
            expected = (reference.children if program.writes else reference.outcome)(board, player)
            found = _compiled_answer(game, board, player, program.writes)
            if found is None:
                counts["raising" if isinstance(expected, Exception) else "left"] += 1
                continue
            counts["answered"] += 1
            if found != expected:
                differences.append(
                    f"probe_{probe}({board.tolist()}, {player}): "
                    f"CPython gives {expected!r}, but compiled code {found}"
                )
        result.counts += counts
        result.differences += differences[:1]
        result.unanswered += [probe] if counts["left"] and not counts["answered"] else []


def compiled(program):
    """The game, and what is in the way. Loading turns away a name that is never defined."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "rules.py").write_text(program.text, encoding="utf-8")
        try:
            game = load_file(path, {})
        except GameFault as fault:
            return None, fault
        game.warns_of_omissions = False
        if "compiler has a fault" in str(game.obstacle):
            raise game.obstacle.__cause__ or game.obstacle
        return game, game.obstacle


def examine(program):
    """A program that is refused is tried again without the probe in the way."""
    result = Result(program)
    while program.bodies:
        started = time.process_time()
        try:
            game, obstacle = compiled(program)
        except Exception:
            result.differences.append(traceback.format_exc(-4))
            break
        result.seconds = time.process_time() - started
        if obstacle is None:
            result.counts["compiled"] += 1
            _compare(game, program, result)
            break
        result.counts["refused"] += 1
        result.obstacles.append(str(obstacle))
        if not (found := re.search(r"in probe_(\d+)", str(obstacle))):
            break
        bodies = {n: body for n, body in program.bodies.items() if n != int(found[1])}
        result.program = program = replace(program, bodies=bodies)
    return result


def _prepare():
    machine_code.fingerprint = lambda value: None  # which keeps this code out of the cache
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_BYTES, _MAX_BYTES))
    warnings.simplefilter("ignore")


def _in_time(function, *arguments):
    faulthandler.dump_traceback_later(_PATIENCE, exit=True)
    try:
        return function(*arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()


class Examiner:
    """Its process is replaced after a crash, and also now and then, since loaded code piles up."""

    _pool = None

    def __enter__(self):
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, context, _prepare, max_tasks_per_child=600)
        return self

    def __exit__(self, *error):
        self._pool.shutdown()

    def call(self, function, *arguments):
        """None if the process dies."""
        try:
            return self._pool.submit(_in_time, function, *arguments).result()
        except BrokenExecutor:
            self.__exit__()
            self.__enter__()
            return None

    def __call__(self, program):
        crashed = Result(program, differences=["the process crashes or hangs"])
        return self.call(examine, program) or crashed
