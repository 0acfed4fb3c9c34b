"""The rules as Python, with the guards that explain a fault or stop an endless loop."""

import functools
from collections.abc import Callable
from typing import Any

from sparring.gamefile.guards import INTERPRETED_NAMES, depth_limited
from sparring.gamefile.nesting import deep_stack
from sparring.gamefile.program import Program
from sparring.gamefile.rewrite import guarded


class GuardedProgram(Program):
    @functools.cached_property
    @deep_stack()
    def functions(self) -> dict[str, Callable[..., Any]]:
        """The entries. Methods, and what they call, run as they were written."""
        functions, scopes, effort = {}, {}, self.file.effort
        for unit in {*self.entries.values()}.union(*map(self.reached_from, self.entries.values())):
            names = scopes[unit] = INTERPRETED_NAMES | unit.constants | {"_sp_run": effort}
            names["__builtins__"] = self.file.helpers.builtins
            names["_sp_depth_limited"] = functools.partial(depth_limited, effort)
            function = unit.define(guarded(unit.tree, as_python=True), names)
            function.__defaults__, function.__kwdefaults__ = unit.defaults, unit.keyword_defaults
            if unit in self.recursive:
                function = depth_limited(effort, function)
            functions[unit] = functools.lru_cache(1 << 16)(function) if unit.is_cached else function
        for unit, names in scopes.items():
            names |= {name: functions[helper] for name, helper in unit.helpers.items()}
        return {name: functions[unit] for name, unit in self.entries.items()}
