"""Finds games, players, learners and commands by their modules, so that no list names them."""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType


def names_in(package: str) -> list[str]:
    """The modules of `package`, spelt as a user types them: `hill_climb` is `hill-climb`.

    It imports none of them. A missing folder has none, and a helper's name starts with `_`.
    """
    top, *folders = package.split(".")
    folder = Path(*importlib.import_module(top).__path__, *folders)
    modules = pkgutil.iter_modules([str(folder)])
    return sorted(module.name.replace("_", "-") for module in modules if module.name[0] != "_")


def module_named(package: str, name: str) -> ModuleType:
    """The module behind one of `names_in(package)`."""
    return importlib.import_module(f"{package}.{name.replace('-', '_')}")


def modules_in(package: str) -> dict[str, ModuleType]:
    return {name: module_named(package, name) for name in names_in(package)}
