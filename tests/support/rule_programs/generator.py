"""The series of programs. Operators on pairs, single templates and longer stories take turns."""

import functools
import itertools
import re
from random import Random

from . import templates
from .probe import NOT_VALUES, Probe
from .program import Program
from .reference import VALUES
from .templates import ARITHMETIC, NUMBERS, OPERANDS, PAIRINGS, WAYS

_EXPRESSIONS = [way for kind, ways in WAYS.items() if kind not in NOT_VALUES for way in ways]
_EXPRESSIONS += [f"list({way})" for way in WAYS["iterator"]]
_EXPRESSIONS += templates.OPERATIONS + templates.ON_EACH_KIND
TEMPLATES = [
    *(f"@v = {each}" for each in _EXPRESSIONS if not re.fullmatch(r"\$\w+", each)),
    *templates.SHORT_STATEMENTS,
    *itertools.chain(*templates.LONG_STATEMENTS),
]
_THEMES = [
    ["list"], ["set"], ["set"], ["deque", "list"], ["dict", "mapping"], ["counter", "mapping"],
    ["defaultdict", "mapping"], ["any", "list"], ["whole", "number"], ["box", "piece", "any"],
    ["iterator", "list"], ["vector", "grid", "array"],
]  # fmt: skip
_LARGE = {"huge", "int32"}
"""As an exponent or a number of repeats, one of these would keep CPython busy for hours."""
_REPEATED = {"str", "none", "pair", "tuple", "point", "list", "deque"}


@functools.cache
def _deck(seed, cards):
    return Random(seed).sample(cards, len(cards))


def _dealt(seed, cards, turn, count):
    """Each card comes once before any comes again."""
    deck = _deck(seed, tuple(cards))
    return [deck[n % len(deck)] for n in range(turn * count, (turn + 1) * count)]


def _pairing(random, left, operator, right):
    if operator in ("**", "<<") or (operator == "*" and left in _REPEATED):
        right = "int" if right in _LARGE else right
    if operator == "*" and right in _REPEATED:
        left = "int" if left in _LARGE else left
    is_alias = left == right and left not in [*NUMBERS, "none"] and random.random() < 0.3
    operands = f"@a = ${left}\n@b = {'@a' if is_alias else '$' + right}\n"
    if operator in ARITHMETIC and random.random() < 0.3:
        return f"{operands}@v = @a\n@v {operator}= @b\ndel @b"
    return f"{operands}@v = @a {operator} @b\ndel @a, @b"


def _pairings(random, seed, turn):
    """Few are kept that always raise, or in which a NumPy number makes an array of a sequence.

    The compiler refuses nearly all of those, and each refusal takes as long as a compilation.
    """
    for pairing in _dealt(seed, PAIRINGS, turn, VALUES[-1]):
        is_rare = random.random() < 0.02
        if (probe := Probe(random)).add(_pairing(random, *pairing), 2, 0 if is_rare else 4):
            gives_array = any("array" in kinds for kinds in probe.variables.values())
            if not gives_array or {"vector", "grid"} & {*pairing} or random.random() < 0.1:
                yield probe


def _operations(random, seed, turn):
    """Now and then, a hole takes a kind that it was not meant for."""
    for template in _dealt(seed, TEMPLATES, turn, 4):
        holes = list(re.finditer(r"\$(?!block|count|slice)\w+", template))
        probe = Probe(random)
        if holes and random.random() < 0.15:
            hole, kind = random.choice(holes), random.choice(sorted({*OPERANDS} - _LARGE))
            probe.add(f"{template[: hole.start()]}${kind}{template[hole.end() :]}", 1, 0)
        if probe.lines or probe.add(template) or probe.add(template, least=1):
            yield probe


def _story(random, writes):
    """Several statements that work on the same few variables."""
    probe = Probe(random, writes, theme := _THEMES[-1] if writes else random.choice(_THEMES))
    probe.add("@v = board\n@w = board[1]" if writes else f"@v = ${theme[0]}")
    for _ in range(random.randint(2, 7 if theme == ["set"] else 4)):
        probe.add(probe.any_template(), 3)
    yield probe


def generate(seed, number):
    """The program with this number in the series of `seed`."""
    random, (turn, style) = Random(f"{seed} {number}"), divmod(number, 4)
    writes = style == 3 and turn % 4 == 0
    if style < 2:
        probes = (_pairings, _operations)[style](random, seed, turn)
    else:
        probes = _story(random, writes)
    bodies = {n: probe.body() for n, probe in enumerate(probes, 1)}
    return Program(bodies, writes)
