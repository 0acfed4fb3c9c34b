"""Fills in templates, one statement after another.

CPython runs the probe after each. That shows the kinds of its variables, which later statements
use, and turns away most of the statements that raise.
"""

import ast
import functools
import itertools
import re
import textwrap
import warnings

import numpy as np

from .program import PRELUDE, function_text
from .reference import Reference, read_only, turns
from .templates import LONG_STATEMENTS, OPERATIONS, SHORT_STATEMENTS, WAYS, kinds_of

NOT_VALUES = {"slice", "comparison", "class", "dtype", "axis", "function"}
_HOLE = re.compile(r"([$&])([a-z]\w*)")
_SHORT = [*SHORT_STATEMENTS, *(f"see(log, {each})" for each in OPERATIONS)]
_TURNS = list(turns(1))
_ATOMS = ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.Set, ast.Dict


@functools.cache
def _reference():
    return Reference(PRELUDE)


@functools.cache
def _needs_brackets(way):
    node = ast.parse(_HOLE.sub("hole", way), mode="eval").body
    return not (isinstance(node, _ATOMS) or node.col_offset or way[0] == '"')


@functools.cache
def _acting_on(kinds):
    return [each for each in _SHORT if kinds & set(re.findall(r"&(\w+)", each))]


class Probe:
    def __init__(self, random, writes=False, theme=()):
        """Most statements act on variables of the kinds in `theme`, which gives them a history."""
        self.random, self.writes, self.theme, self.lines = random, writes, frozenset(theme), []
        self.variables = {}
        """The kinds that each is of, on every board."""
        self._numbers, self._declarations, self._chosen = itertools.count(), [], {}

    def _variable(self, kind):
        names = [name for name, kinds in self.variables.items() if kind in kinds]
        return self.random.choice(names) if names else None

    def _target(self, kind, depth):
        """Within one statement it is mostly the same variable."""
        if kind not in self._chosen or self.random.random() < 0.15:
            if not (name := self._variable(kind)) or self.random.random() < 0.1:
                name, value = f"v{next(self._numbers)}", self._value(kind, depth + 1)
                self._declarations.append(f"{name} = {value}")
            self._chosen[kind] = name
        return self._chosen[kind]

    def _value(self, kind, depth):
        chance = self.random.random
        if not (chance() < 0.5 and (text := self._variable(kind))):
            is_deep = depth > 2 + 2 * chance() and kind != "cell"
            way = WAYS[kind][0] if is_deep else self.random.choice(WAYS[kind])
            text = self._filled(way, depth + (0.2 if _HOLE.fullmatch(way) else 1))
            text = (
                f"({text})"
                if kind not in ("slice", "comparison") and _needs_brackets(way)
                else text
            )
        if kind not in NOT_VALUES and chance() < 0.04:  # to show the order of evaluation
            return f"note(log, {next(self._numbers)}, {text})"
        return text

    def _filled(self, template, depth=1):
        fill = {"$": self._value, "&": self._target}
        return _HOLE.sub(lambda hole: fill[hole[1]](hole[2], depth), template)

    def _statement(self, template, nesting=0):
        template = re.sub(r"@(\w+)", rf"\g<1>{next(self._numbers)}", template)
        lines, outer = [], dict(self.variables)
        for line in template.splitlines():
            if line.strip() == "$block":
                block = self._statement(self.any_template(nesting + 1), nesting + 1)
                lines.append(textwrap.indent(block, line.removesuffix("$block")))
            else:
                lines.append(self._filled(line))
                self.variables |= {name: kinds_of(0) for name in re.findall(r"\bn\d+", line)}
        self.variables = outer
        return "\n".join(lines)

    def any_template(self, nesting=0):
        choose, chance = self.random.choice, self.random.random
        if chance() < (0.4, 0.1, 0)[nesting]:
            return choose(choose(LONG_STATEMENTS))
        fitting = _acting_on(self.theme or frozenset(self._chosen))
        return choose(fitting if fitting and chance() < 0.85 else _SHORT)

    def _run(self, lines):
        """What is returned, mostly the variables, for each board on which nothing is raised."""
        reference = _reference()
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(function_text("probe", "\n".join(lines), "locals()"), reference.names)
        except SyntaxError:  # such as an assignment expression where there may be none
            return None
        probe, given = reference.names["probe"], np.copy if self.writes else read_only
        results = [reference.call(probe, given(board), player) for board, player in _TURNS]
        return [each for each in results if not isinstance(each, Exception)]

    def add(self, template, tries=8, least=9):
        """Keep the first filling that runs on `least` boards, and say whether there was one."""
        for _ in range(tries):
            self._declarations, self._chosen = [], {}
            statement = self._statement(template)
            lines = [*self.lines, *self._declarations, statement]
            if (results := self._run(lines)) is not None and len(results) >= least:
                self.lines, ends = lines, [each for each in results if isinstance(each, dict)]
                self.variables = {
                    name: set.intersection(*(kinds_of(end[name]) for end in ends))
                    for name in (ends[0] if ends else ())
                    if name[-1].isdigit() and all(name in end for end in ends)
                }
                return True
        return False

    def _views(self, name, kinds):
        """Ways to show a variable, of which the first that raises nothing is taken."""
        if kinds & {"iterator", "view"}:
            return [f"list({name})"]
        if "sets" in kinds:
            return [f"{self.random.choice(['list', 'list', 'sorted'])}({name})", name]
        is_of_one_class = "number" in kinds and kinds - {"whole", "ranged", "number", "key", "any"}
        if is_of_one_class and self.random.random() < 0.2:
            return [f"({name}, isinstance({name}, np.generic), isinstance({name}, np.int64))"]
        return [name]

    def body(self):
        """The statements, and then those that put every variable into the digest."""
        least = len(self._run(self.lines))
        for name, kinds in list(self.variables.items()):
            any(self.add(f"see(log, {view})", 1, least) for view in self._views(name, kinds))
        return "\n".join(self.lines)
