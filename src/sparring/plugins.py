"""Finds games, players, learners and commands by their modules, so that no list names them."""

import importlib
import pkgutil
from types import ModuleType


def names_in(package: str) -> list[str]:
    """The modules of `package`, spelt as a user types them: `hill_climb` is `hill-climb`."""
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(module.name.replace("_", "-") for module in modules)


def module_named(package: str, name: str) -> ModuleType:
    """The module behind one of `names_in(package)`."""
    return importlib.import_module(f"{package}.{name.replace('-', '_')}")
