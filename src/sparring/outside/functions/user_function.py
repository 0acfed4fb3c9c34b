"""A user's function as a player: which form it has, where it comes from, and how it is called."""

import contextlib
import functools
import hashlib
import inspect
import os
import re
import runpy
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from sparring.errors import InputError, unknown_name
from sparring.gamefile.faults import fault_at, fault_from
from sparring.gamefile.helper_modules import HelperModules
from sparring.gamefile.prints import prints_to_stderr
from sparring.games.game import Game
from sparring.kernel.types import Position
from sparring.outside.functions.timed_call import Overdue, call_in_time
from sparring.outside.openspiel.bots import is_bot
from sparring.outside.openspiel.game import OpenSpielGame
from sparring.players.failure import DEFAULT_TIMEOUT, failure_at

EXTRAS = ("roll", "history", "rng")
"""A function that picks moves is given these too, if it has parameters of these names."""
FORMS = (
    "A function picks a move as f(board, player, moves), scores a board as f(board, player), "
    "or scores encoded positions as f(inputs)"
)
_SOUNDS_LIKE_PICKING = re.compile(r"(choose|pick|select)(_\w+)?|(best|get|make|next)_?move|policy")
_SOUNDS_LIKE_MOVES = re.compile(r"(legal_?)?(moves|actions)|legal")


class Form(Enum):
    INPUTS = "f(inputs)"
    BOARD = "f(board, player)"
    MOVE = "f(board, player, moves)"
    STATE = "bot.step(state) or f(state), in a game of OpenSpiel's"


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters of `function` that have no default, and any that are among `EXTRAS`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # as with many functions written in C
        return []
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return [p for p in named if p.default is p.empty or p.name in EXTRAS]


def default_name(function: Any) -> str:
    function = function[0] if isinstance(function, list | tuple) else function
    owner = getattr(function, "__self__", function)  # a method goes by its model's class
    return str(getattr(owner, "__name__", type(owner).__name__))


class FileFunction:
    """The function `name` of the file at `path`, which is run.

    By default it is `choose`, or else `score`, or else the only one.
    """

    def __init__(self, path: Path, name: str | None) -> None:
        self.path, self.name = path, name
        module = f"sparring_player_{hashlib.sha256(bytes(path.absolute())).hexdigest()[:16]}"
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises on an overlong name)
            raise InputError(f"there is no file {path}")
        try:
            with (helpers := HelperModules(path)).visible(), prints_to_stderr():
                names = runpy.run_path(str(path), {"__builtins__": helpers.builtins}, module)
        except SyntaxError as error:
            place = error.filename or str(path), error.lineno or 1
            raise fault_at(*place, f"syntax error: {error.msg}") from None
        except (Exception, SystemExit) as error:
            raise fault_from(error, [str(path)]) from error
        own = [
            key
            for key, value in names.items()
            if inspect.isfunction(value) and value.__module__ == module and key[0] != "_"
        ]
        usual = [key for key in ("choose", "score") if key in own][:1] or own
        if name is None and len(usual) != 1:
            listed = f"It defines {', '.join(own)}" if own else "It defines none"
            raise InputError(f"say which function of {path} plays, as {path}:NAME. {listed}")
        first, *attributes = (name or usual[0]).split(".")
        if first not in names:
            raise unknown_name(f"function of {path}", first, own)
        try:
            self.function = functools.reduce(getattr, attributes, names[first])
        except AttributeError as error:
            raise InputError(f"{path}:{name}: {error}") from None

    def __reduce__(self) -> Any:
        return FileFunction, (self.path.absolute(), self.name)


@dataclass(frozen=True)
class UserFunction:
    source: Any
    """A callable, a bot, or a `FileFunction`."""
    name: str
    game: Game
    timeout: float

    @property
    def target(self) -> Any:
        return self.source.function if isinstance(self.source, FileFunction) else self.source

    def form(self) -> tuple[Form, list[inspect.Parameter]]:
        """The function's form, as told by its number of parameters, and those parameters."""
        has_states = isinstance(self.game, OpenSpielGame)
        own_name = getattr(self.target, "__name__", "")
        if is_bot(self.target):
            if not has_states:
                raise InputError(
                    f"{self.name} needs OpenSpiel's state, which {self.game.name} does not have: "
                    "play openspiel:NAME, or wrap it in f(board, player, moves, history)"
                )
            return Form.STATE, []
        if not callable(self.target) or inspect.isclass(self.target):
            raise InputError(f"{self.name} is not a function. {FORMS}")
        parameters = _parameters(self.target)
        needed = [p for p in parameters if p.default is p.empty]
        if len(needed) <= 1:
            takes_state = own_name == "step" or [p.name for p in needed] == ["state"]
            return Form.STATE if has_states and takes_state else Form.INPUTS, []
        plain = [p.name for p in parameters if p.name not in EXTRAS]
        if len(plain) == 3:
            return Form.MOVE, parameters
        # A move is often a number, so a misread picker would silently pass for a scorer.
        means_to_pick = bool(_SOUNDS_LIKE_PICKING.fullmatch(own_name))
        means_to_pick |= any(map(_SOUNDS_LIKE_MOVES.fullmatch, plain))
        if len(plain) == len(needed) == 2 and not means_to_pick:
            return Form.BOARD, needed
        listed = ", ".join(p.name for p in parameters)
        raise InputError(f"{self.name} takes ({listed}). {FORMS}")

    @contextlib.contextmanager
    def _reporting(self, position: Position, roll: int | None, doing: str) -> Iterator[None]:
        from_file = isinstance(self.source, FileFunction)
        try:
            with prints_to_stderr() if from_file else contextlib.nullcontext():
                yield
        except CancelledError:
            raise
        except Overdue:
            cause = f"gave no answer within {self.timeout:g} s (--engine-timeout allows more)"
            raise failure_at(self.game, position, f"{self.name} {cause}", roll) from None
        except (Exception, SystemExit) as error:
            cause = f"{self.name} failed {doing}: {error!r}"
            if from_file:  # on the command line there is no traceback to say where
                frames = traceback.extract_tb(error.__traceback__)
                for frame in [f for f in frames if f.filename == str(self.source.path)][-1:]:
                    cause += f"\n{frame.filename}, line {frame.lineno}: {frame.line}"
            raise failure_at(self.game, position, cause, roll) from error

    def run(
        self,
        call: Callable[[], Any],
        position: Position,
        roll: int | None,
        doing: str,
        *,
        prefers_this_thread: bool = False,
    ) -> Any:
        """`call()`, which calls the function, with any failure as a `PlayerError`.

        A function that `prefers_this_thread` may rely on settings of the user's own thread, such as
        `torch.no_grad()`. It stays there, untimed, unless the user has set a timeout.
        """
        stays = (
            prefers_this_thread
            and self.timeout == DEFAULT_TIMEOUT
            and not isinstance(self.source, FileFunction)
            and threading.current_thread() is threading.main_thread()
        )
        with self._reporting(position, roll, doing):
            return call_in_time(call, None if stays else self.timeout)


def call_with(
    function: Callable[..., Any],
    parameters: Sequence[inspect.Parameter],
    plain: Sequence[Any],
    **extras: Any,
) -> Any:
    """Give `extras` to the `parameters` of those names, and `plain` to the others in order."""
    remaining = iter(plain)
    given = [(p, extras[p.name] if p.name in extras else next(remaining)) for p in parameters]
    return function(
        *(value for p, value in given if p.kind is p.POSITIONAL_ONLY),
        **{p.name: value for p, value in given if p.kind is not p.POSITIONAL_ONLY},
    )
