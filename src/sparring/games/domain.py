"""What board games and direct contests have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from sparring import plugins
from sparring.copying import Recompiling


class Domain(Recompiling):
    """Anything at which two players can compete: a `Game` or a `Contest`."""

    name: str
    version: str
    """Changes whenever play changes. Models and runs store it."""
    former_version: str | None = None
    """Also accepted in stored files: a game file's `Program.former_version`."""
    parameters: Mapping[str, Any] = {}
    """JSON values that select among rules, such as a board size."""
    benchmark: str = "random"
    """The player that a run's strength is measured against, unless the run names another."""
    benchmark_epsilon: float = 0.0
    """The share of random moves in benchmark games, for a game in which play would repeat."""
    yardstick: str | None = None
    """The player by whose search depth `knowledge` measures others, if not the benchmark."""

    source: Path | None = None
    """The user's game file, if the game was loaded from one by its path."""
    package: str | None = None
    """A built-in game's own folder. The catalog sets it."""

    def parts(self, kind: str) -> dict[str, ModuleType]:
        """The game's own "players", "formats" or the like, by name."""
        return plugins.modules_in(f"{self.package}.{kind}") if self.package else {}

    @property
    def is_interpreted(self) -> bool:
        """Whether the rules run as Python, and so hundreds of times slower than compiled ones."""
        return False

    @property
    def identity(self) -> dict[str, Any]:
        """The rules, as a model or a run records them."""
        return {"name": self.name, "version": self.version, "parameters": dict(self.parameters)}

    @property
    def former_identity(self) -> dict[str, Any]:
        return self.identity | {"version": self.former_version or self.version}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {describe_rules(self.identity)}>"


@dataclass(frozen=True)
class RulesFile:
    """What `create` gives for a built-in game that is written as a game file."""

    path: Path
    version: str
    """Replaces the digest of the rules, so that stored models still load after tidying the file."""


def describe_rules(identity: Mapping[str, Any]) -> str:
    """A `Domain.identity` in words."""
    parameters = "".join(f", {name}={value}" for name, value in identity["parameters"].items())
    return f"{identity['name']} (rules version {identity['version']}{parameters})"
