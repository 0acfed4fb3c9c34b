"""Reads the templates, and says which values are of which kind."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, MappingView
from pathlib import Path

import numpy as np

_CHOICE = re.compile(r"\(([^\s()]+\|[^\s()]+)\)")


def _read(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^#.*\n", "", text).strip()


def _variants(template):
    if not (found := _CHOICE.search(template)):
        return [template]
    texts = (_CHOICE.sub(choice, template, count=1) for choice in found[1].split("|"))
    return [variant for text in texts for variant in _variants(text)]


def _listed(text):
    return [variant for each in re.split(" ; |\n", text) for variant in _variants(each)]


WAYS = defaultdict(list)
for _line in _read("values.txt").splitlines():
    _kind, _ways = _line.split(" = ", 1)
    WAYS[_kind] += _listed(_ways)
_short, *_long = _read("statements.txt").split("\n\n")
SHORT_STATEMENTS = _listed(_short)
LONG_STATEMENTS = [_variants(each) for each in _long]

NUMBERS = ["int", "huge", "int64", "int8", "uint8", "int32", "bool", "npbool", "float", "float64"]
OPERANDS = [
    *NUMBERS, "side", "none", "str", "color", "pair", "tuple", "point", "record", "piece", "box",
    "list", "deque", "set", "frozenset", "dict", "counter", "defaultdict", "view", "range",
    "vector", "grid",
]  # fmt: skip
ARITHMETIC = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"]
OPERATORS = [*ARITHMETIC, "==", "!=", "<", "<=", ">", ">=", "in", "is"]
PAIRINGS = list(itertools.product(OPERANDS, OPERATORS, OPERANDS))
OPERATIONS = _listed(_read("operations.txt"))
ON_EACH_KIND = [
    template.replace("KIND", f"${kind}")
    for template in _listed("(len|bool|list|copy.deepcopy)(KIND) ; KIND[$index] ; KIND[$slice]")
    for kind in OPERANDS[len(NUMBERS) :]
]

_KINDS = {"Key": "record", "Crate": "box", "NoneType": "none"}
"""By the name of a class. For most, the kind is that name in small letters."""
_WIDER = {
    "whole": {"int", "int64", "bool"},
    "ranged": {"int", "int64"},
    "number": {"whole", "float", "float64", "npbool", "int8", "uint8", "int32", "side"},
    "key": {"number", "str", "point", "record", "color", "frozenset"},
    "sets": {"set", "frozenset"},
    "mapping": {"dict", "counter", "defaultdict"},
    "array": {"vector", "grid"},
    "sequence": {"list", "tuple", "str", "range", "point", "deque", "vector"},
    "sized": {"sequence", "sets", "mapping", "view"},
    "items": {"sized", "iterator"},
    "any": {"key", "sequence", "sets", "mapping", "piece", "box", "none"},
}


def kinds_of(value):
    """The holes that a variable with this value may fill."""
    name = type(value).__name__
    kinds = {"npbool" if isinstance(value, np.bool_) else _KINDS.get(name, name.lower())}
    if isinstance(value, np.ndarray):
        kinds = {"vector" if value.ndim == 1 else "grid"}
    for kind, cls in {"iterator": Iterator, "view": MappingView}.items():
        kinds |= {kind} if isinstance(value, cls) else set()
    for wider, narrower in _WIDER.items():
        kinds |= {wider} if kinds & narrower else set()
    return kinds & WAYS.keys() - {"function", "slice"}
