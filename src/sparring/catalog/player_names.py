"""Reads the text of a PLAYER, such as `best@2` or `bot.py:value@20ms`. It loads nothing."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sparring.catalog.games import Part, builtin_parts
from sparring.games.domain import Domain
from sparring.games.game import Game
from sparring.outside.engines.command import CommandPlayer
from sparring.outside.engines.gtp import GtpPlayer
from sparring.outside.engines.uci import UciPlayer
from sparring.outside.engines.ugi import UgiPlayer
from sparring.search.budget import Budget, is_budget, parse_budget
from sparring.search.levels import LEVELS

MCTS, PERFECT = "mcts", "perfect"
OWN_ENGINES = {part.name: part for part in builtin_parts("engines")}
PROTOCOLS = {engine.prefix: engine for engine in (UciPlayer, UgiPlayer, GtpPlayer)}
"""The engines that can play any game without dice."""
_ENGINE_DEPTHS = (1, 2, 4, 7, 12)
_IN_FILE = re.compile(r"(.*\.py)(?:\s*::?\s*([\w.]+))?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class PlayerName:
    """`STEM[:OPTION][@LIMIT]`."""

    kind: Literal["built-in", "playouts", "engine", "function", "model", "unknown"]
    """`mcts:N` is "playouts", and a "model" is a model file or a run folder."""
    base: str
    """All that comes before the `@`, as it was typed."""
    stem: str
    """A path, or a built-in name in lower case."""
    option: str | None = None
    """An engine's command, a function's name, MCTS's playouts, or how to read a model file."""
    limit: str | None = None
    """Meant as a depth, a budget or a level, though it may be none of them."""

    @property
    def runs_code(self) -> bool:
        """Whether playing it starts a program or runs a file. A stored name must not."""
        return self.kind in ("engine", "function")

    @property
    def path(self) -> Path | None:
        return Path(self.stem) if self.kind == "model" else None


def level_in(text: str) -> str | None:
    """The one of `LEVELS` that `text` names."""
    return level if (level := text.strip().lower()) in LEVELS else None


def is_limit(text: str) -> bool:
    return is_budget(text) or bool(level_in(text))


def engine_limit(text: str) -> int | Budget:
    """An engine has its own search, so its level is only a depth."""
    return _ENGINE_DEPTHS[LEVELS.index(level)] if (level := level_in(text)) else parse_budget(text)


def builtin_players(game: Domain | None) -> list[str]:
    """The names of the built-in players of `game`, or for None, of every game."""
    if game is None:
        return [MCTS, "random", *(part.name for part in builtin_parts("players"))]
    return sorted([*[MCTS] * isinstance(game, Game), "random", *game.parts("players")])


def engine_class(name: str) -> Any:
    """The subclass of `EnginePlayer` that `name` gives, if any."""
    return OWN_ENGINES[name].module.ENGINE if name in OWN_ENGINES else PROTOCOLS.get(name)


def model_formats() -> dict[str, Part]:
    """Other programs' files of models, by suffix."""
    return {part.module.SUFFIX: part for part in builtin_parts("model_formats")}


def split_model_option(text: str) -> tuple[str, str | None] | None:
    """The file and the option, if `text` is `FILE[:OPTION]` in one of `model_formats`."""
    file, _, option = text.rpartition(":")
    for found in [(text, None)] + [(file, option)] * ("@" not in option):
        suffix = Path(found[0]).suffix.lower()
        if suffix not in ("", ".safetensors") and suffix in model_formats():
            return None if os.path.isdir(found[0]) else found  # noqa: PTH112
    return None


def _read_base(
    text: str, is_path: bool, game: Domain | None, exists: Callable[[str], bool]
) -> PlayerName:
    """Built-in names come before paths."""
    word, colon, option = (part.strip() for part in text.partition(":"))
    word = "" if is_path else word.lower()
    # Any board game accepts `perfect`, but few can be solved, so the others do not list it.
    is_perfect = word == PERFECT and isinstance(game, Game) and not exists(text)
    if not colon and (is_perfect or word in builtin_players(game)):
        return PlayerName("built-in", text, word)
    if (engine := engine_class(word)) and issubclass(engine, CommandPlayer) == bool(colon):
        command, at, limit = option.rpartition("@")
        # A final `@…` that is no limit for this protocol stays part of the command.
        if at and is_limit(limit) and engine.takes(engine_limit(limit)):
            return PlayerName("engine", text, word, command.strip(), limit)
        return PlayerName("engine", text, word, option if colon else None)
    # Path's own tests raise on an overlong name.
    if (found := _IN_FILE.fullmatch(text.strip())) and not os.path.isdir(found[1]):  # noqa: PTH112
        return PlayerName("function", text, found[1], found[2])
    if file := split_model_option(text):
        return PlayerName("model", text, *file)
    if text and exists(text):
        return PlayerName("model", text, text)
    if word == MCTS:
        return PlayerName("playouts", text, word, option if colon else None)
    return PlayerName("unknown", text, text)


def read_player(
    player: object, game: Domain | None = None, exists: Callable[[str], bool] = os.path.exists
) -> PlayerName:
    """`@` starts a limit, unless the whole text names something. A `Path` is never built in."""
    text = str(player) if isinstance(player, str | Path) else ""
    is_path, (base, _, limit) = isinstance(player, Path), text.rpartition("@")
    whole = _read_base(text, is_path, game, exists)
    if whole.kind not in ("playouts", "unknown") or not base:
        return whole
    found = _read_base(base, is_path, game, exists)
    if is_limit(limit):
        has_limit = found.kind not in ("playouts", "unknown") or "@" not in base
    else:
        has_limit = found.kind in ("built-in", "engine") or exists(base)
    return replace(found, limit=limit) if has_limit else whole
