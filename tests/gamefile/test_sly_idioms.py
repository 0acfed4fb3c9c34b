"""Idioms that were written to differ once compiled give what CPython gives."""

import ast
import inspect
from functools import cache

import numpy as np
import pytest
from support import sly_idioms

import sparring

# Some idioms overflow on purpose, and some run as Python with a notice.
pytestmark = pytest.mark.filterwarnings(
    "ignore:overflow encountered:RuntimeWarning",
    "ignore:(?s).*(runs as plain Python|Python takes over)",
)

SOURCE = inspect.getsource(sly_idioms)
NAMES = [name.removeprefix("of_") for name in vars(sly_idioms) if name.startswith("of_")]

# A file with one of these does not compile, and its notice has these words.
REFUSED = {
    "bool_kind_by_branch": "`+` is not compiled for a truth value",
    "inverted_flag": "`~` is not compiled for a truth value",
    "is_true": "`is` is not compiled for a truth value",
    "rounding": "`round` is not compiled with these arguments",
    "mask_arithmetic": "is not compiled: give a dtype",
    "bounded_deque": "`deque` is not compiled with `maxlen=`",
    "dict_order": "`.popitem` is not compiled",
    "counter_ties": "`.subtract` is not compiled",
    "cache_and_kinds": "a cached function is compiled only if",
    "text_lines": "`groupby` is not compiled",
    "turned_deque": "`.extendleft` is not compiled",
}
# These compile, but the compiled code leaves the call to Python.
LEFT_TO_PYTHON = {
    "wide_bitboard",
    "wrapped_or_wide",
    "float_sum_order",
    "small_table",
    "total_changes_type",
    "unsigned_distance",
    "ravel_view_or_copy",
    "copy_keeps_layout",
    "shared_rows",
}

PER_FILE = 5
COMPILING = [name for name in NAMES if name not in REFUSED]
FILES = [tuple(COMPILING[at : at + PER_FILE]) for at in range(0, len(COMPILING), PER_FILE)]
FILES += [(name,) for name in REFUSED]

# The last row holds the idiom's number, counted from 1, and n.
RULES = """
VALUES = range(10)


def start():
    return [[0, 1, 2], [3, 0, 5], [0, 3, 0]]


def moves(board, player):
    return [1]


def play(board, player, move):
    board[2, 0] = move


def outcome(board, player):
{calls}
    return None
"""
CALL = """\
    if board[2, 0] == {number}:
        return of_{name}(board[:2].copy(), int(board[2, 1]))"""


def definitions(names):
    """The text of these idioms and of what they use, so that nothing else can be refused."""
    lines = SOURCE.splitlines()
    wanted = {f"of_{name}" for name in names}
    kept = []
    for node in reversed(ast.parse(SOURCE).body[1:]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            defined = {alias.asname or alias.name for alias in node.names}
        else:
            defined = {node.targets[0].id if isinstance(node, ast.Assign) else node.name}
        if defined & wanted:
            wanted |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            kept.append("\n".join(lines[first - 1 : node.end_lineno]))
    return "\n\n\n".join(reversed(kept))


def game_text(names):
    calls = [CALL.format(number=number, name=name) for number, name in enumerate(names, 1)]
    return definitions(names) + "\n\n" + RULES.format(calls="\n".join(calls))


def ask(game, number):
    """The game's answer, and whether compiled code gave it."""
    position = game.parse_position(f"0,1,2/3,0,5/{number},3,0 X")
    if game.obstacle is not None:
        return game.outcome(position), False
    before = game.comparison.native.repeats
    answer = game.outcome(position)
    return answer, game.comparison.native.repeats == before


def in_cpython(name, names):
    """Run from the text: a set of constants can have another order when read from a .pyc."""
    namespace = {}
    exec(game_text(names), namespace)
    return namespace[f"of_{name}"](np.array([[0, 1, 2], [3, 0, 5]], dtype=np.int64), 3)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    @cache
    def load(names):
        path = tmp_path_factory.mktemp("idioms") / f"{names[0]}.py"
        path.write_text(game_text(names))
        return sparring.load_game(str(path))

    return load


@pytest.mark.parametrize("name", NAMES)
def test_an_idiom_gives_what_cpython_gives(load, name):
    names = next(names for names in FILES if name in names)
    game = load(names)
    answer, compiled = ask(game, names.index(name) + 1)
    assert answer == in_cpython(name, names)
    if name in REFUSED:
        assert REFUSED[name] in str(game.obstacle)
    else:
        assert game.obstacle is None
        assert compiled == (name not in LEFT_TO_PYTHON)
