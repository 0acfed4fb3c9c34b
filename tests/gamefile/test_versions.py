"""A rules version changes with all that the rules read, and with nothing else."""

import json
import os
import shutil
import subprocess
import sys
import warnings

import pytest
from support.game_files import CASES, STRIP, changed, write

import sparring
from sparring.errors import InputError, SparringWarning

pytestmark = pytest.mark.filterwarnings("ignore:.*runs as (plain )?Python")

IMPORTS = """\
import array, collections, dataclasses, decimal, enum, functools, json, logging, operator, os, re
import types, typing
from pathlib import Path
import numpy as np
COMPILE = False
"""
BOX = "class Box:\n    def __init__(self, v): self.v = v\n"
# The top of a file, and what its outcome reads. Each is tried with 1 and with 2 for the $.
READ = {
    "mapping proxy": ("T = types.MappingProxyType({'a': $})", "T['a']"),
    "deque": ("T = collections.deque([$])", "T[0]"),
    "deque's limit": ("T = collections.deque([0], $)", "T.maxlen"),
    "chain map": ("T = collections.ChainMap({}, {0: $})", "T[0]"),
    "namespace": ("T = [types.SimpleNamespace(a=$)]", "T[0].a"),
    "byte array": ("T = bytearray([$])", "T[0]"),
    "array": ("T = array.array('b', [$])", "T[0]"),
    "decimal": ("T = decimal.Decimal($)", "int(T)"),
    "pattern": ("T = re.compile('a{$}')", "len(T.findall('aa'))"),
    "slice": ("T = slice($)", "len(board[T])"),
    "view": ("T = {$: 0}.keys()", "max(T)"),
    "item getter": ("T = operator.itemgetter($)", "T(board)"),
    "partial": ("T = functools.partial(max, $)", "T(0)"),
    "built-in method": ("T = {0: $}.get", "T(0)"),
    "default factory": ("T = collections.defaultdict(lambda: $)", "T[0]"),
    "default argument": ("def f(t=collections.deque([$])): return t[0]", "f()"),
    "closure": ("def make(t): return lambda: t[0]\nf = make(collections.deque([$]))", "f()"),
    "table of lambdas": ("a = lambda: 1\nb = lambda: 2\nT = [a, b, (a, b)[$ - 1]]", "T[2]()"),
    "order of lambdas": ("a = lambda: 1\nb = lambda: 2\nT = [a, b][:: 3 - 2 * $]", "T[0]()"),
    "cached function in a table": ("@functools.cache\ndef f(): return $\nT = [f]", "T[0]()"),
    "Numba's function in a table": ("import numba\nT = [numba.njit(lambda: $)]", "len(T)"),
    "dotted dict": ("class D(dict): __getattr__ = dict.__getitem__\nT = D(a=D(b=$))", "T['a'].b"),
    "decorator under a cache": (
        "def more(f): return functools.wraps(f)(lambda: f() + $)\n"
        "@functools.cache\n@more\ndef f(): return 0",
        "f()",
    ),
    "function's attribute": ("def f(): pass\nf.worth = $\nT = [f]", "T[0].worth"),
    "vectorized": ("T = np.vectorize(lambda x: x + $)", "int(T(0))"),
    "bound method": ("class A:\n    def get(self): return $\nf = A().get", "f()"),
    "deep objects": (BOX + "T = Box(Box(Box(Box(Box($)))))", "T.v.v.v.v.v"),
    "long chain": (BOX + "T = Box($)\nfor _ in range(5000): T = Box(T)", "bool(T) + 0"),
    "circle": (BOX + "T = Box(0)\nT.v = [T, Box(Box(Box(Box([T, $]))))]", "len([T])"),
    "set of objects": (BOX + "T = {Box((c, Box(Box(Box($))))) for c in 'abcdef'}", "len(T)"),
    "class attribute": ("class A:\n    T = collections.deque([$])", "A.T[0]"),
    "setter": (
        "class A:\n    v = property(lambda a: a.w)\n"
        "    @v.setter\n    def v(self, x): self.w = x + $\n"
        "def f():\n    a = A()\n    a.v = 0\n    return a.v",
        "f()",
    ),
    "method by name": ("class A:\n    def on_a(self): return $", "getattr(A(), 'on_' + 'a')()"),
    "text of an object": ("class A:\n    def __str__(self): return '$'", "int(str(A()))"),
    "enum": ("class E(enum.Enum):\n    A = $", "max(e.value for e in E)"),
    "enum's name": ("class E(enum.Enum):\n    A$ = 0\nT = [E(0)]", "int(T[0].name[1])"),
    "named tuple's default": ("class P(typing.NamedTuple):\n    a: int = $", "P()[0]"),
    "field's factory": (
        "@dataclasses.dataclass\nclass D:\n"
        "    a: int = dataclasses.field(default_factory=lambda: $)",
        "D().a",
    ),
    "slot's default": ("@dataclasses.dataclass(slots=True)\nclass D:\n    a: int = $", "D().a"),
    "list with attributes": ("class L(list): pass\nT = [L()]\nT[0].a = $", "T[0].a"),
}
# The released versions of files that they covered in full.
COMPLETE = {
    "plain": ("T = {0: [(1, 2.5)], 1: {'a'}, 2: np.eye(2)}", "len(T)", "349b15e7fa9f"),
    "part of a class": ("class A:\n    N = 1\n    T = collections.deque()", "A.N", "d39cddefb0e6"),
    "enum member": ("class E(enum.IntEnum):\n    A = 1\nT = [E.A]", "T[0] + E.A", "7484aeccd511"),
    "named tuple": ("T = collections.namedtuple('P', 'a')(1)", "T.a", "963b66f52d18"),
    "object": (BOX + "T = [Box(collections.deque([1]))]", "T[0].v[0]", "4d7b1dfed00c"),
    "dataclass": ("@dataclasses.dataclass\nclass D:\n    a: int = 1", "D().a", "96a35b553138"),
    "lambdas": ("T = {1: lambda: 1, -1: lambda: 2}", "T[player]()", "d6cdaccf14d8"),
    "default dict": ("T = collections.defaultdict(list, {0: [1]})", "T[0][0]", "3900463b596b"),
    "libraries": (
        "from math import floor\nLOG = logging.getLogger()",
        "LOG and floor(1)",
        "11e518e43535",
    ),
    "cache": ("@functools.cache\ndef f(n): return n", "f(1)", "981a6c757a62"),
}
SWEEP = """\
game = "mapping_proxy.py"
method = "hill-climb"
seeds = [1]
opponents = ["random"]
settings = {generations = 2, model = "linear"}
rating = {games = 2}
"""
LAZY = {
    "beside": "@functools.cache\n"
    "def f(): return int(Path(__file__).with_name('n1.txt').read_text())",
    "computed": "HERE = os.path.dirname(__file__)\n"
    "@functools.cache\ndef g(n): return int(np.loadtxt(os.path.join(HERE, f'n{n}.txt')))\n"
    "def f(n=1): return g(n)\nWARM = g(1)",
    "in a rare rule": "HERE = Path(__file__).parent\n"
    "def f(rare=False): return json.load(open(HERE / 'n1.txt')) if rare else 1",
}


def text_of(top, read):
    return f"{IMPORTS}{top}\n" + changed(STRIP, ("board[0] + board[1] + board[2]", read))


def load(folder, top, read, n=1):
    folder.mkdir(exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error", SparringWarning)
        return sparring.load_game(write(folder, text_of(top.replace("$", str(n)), read)))


@pytest.mark.parametrize("name", READ)
def test_it_follows_each_kind_of_constant(tmp_path, name):
    one, two = (load(tmp_path, *READ[name], n) for n in (1, 2))
    assert one.interpreted.outcome(one.parse_position("XXXO X")) is not None
    assert one.version != two.version
    assert (
        load(tmp_path / "copy", "# moved\n" + READ[name][0], READ[name][1]).version == one.version
    )


def test_it_is_the_same_in_another_process(tmp_path):
    paths = [
        write(tmp_path, text_of(top.replace("$", "1"), read), f"game{n}.py")
        for n, (top, read) in enumerate(READ.values())
    ]
    code = "import sys, sparring\nfor p in sys.argv[1:]: print(sparring.load_game(p).version)"
    seeded = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code, *paths], env=seeded, text=True)
    assert printed.split() == [sparring.load_game(path).version for path in paths]


@pytest.mark.parametrize("name", COMPLETE)
def test_one_that_was_complete_is_as_released(tmp_path, name):
    top, read, released = COMPLETE[name]
    assert load(tmp_path, top, read).version == released


@pytest.mark.parametrize("read", ["getattr(sizes, 'N')", "(lambda module: module.N)(sizes)"])
def test_it_follows_a_module_that_is_read_as_a_whole(tmp_path, read):
    def version(n):
        write(tmp_path, f"N = {n}", "sizes.py")
        return load(tmp_path, "import sizes", read).version

    assert version(1) == version(1) != version(2)


@pytest.mark.parametrize("name", LAZY)
def test_it_follows_a_data_file_but_not_its_place(tmp_path, monkeypatch, name):
    def version(folder, data):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "n1.txt").write_bytes(data)
        return load(tmp_path / folder, LAZY[name], "f()").version

    first = version("a", b"1\n")
    assert first == version("b", b"1\r\n") != version("c", b"2\n")
    for folder, typed in [("", "a/game.py"), ("a", "game.py"), ("c", "../a/game.py")]:
        monkeypatch.chdir(tmp_path / folder)
        assert sparring.load_game(typed).version == first


def test_files_that_decide_nothing_do_not_count(tmp_path):
    top = """\
HERE = Path(__file__).parent
N = json.loads((HERE / "n.json").read_text())["n"]
def f():
    with open(HERE / "log.txt", "a") as log:
        print("called", file=log)
    return N
def draw(board, player): return (HERE / "art.txt").read_text()
"""

    def version(n, other):
        write(tmp_path, json.dumps({"n": n, "note": other}), "n.json")
        write(tmp_path, other, "art.txt")
        game = load(tmp_path, top, "f()")
        with warnings.catch_warnings():
            warnings.simplefilter("error", SparringWarning)
            assert game.draw(game.declared.start) == other
        return game.version

    assert version(1, "a") == version(1, "b") != version(2, "b")


@pytest.mark.parametrize(
    ("top", "read", "named"),
    [
        ("", "int(os.environ.get('N', 1))", "`environ`"),
        ("N = 1", "globals()['N']", r"`globals\(\)`"),
        ("T = (n for n in [1])", "next(T, 1)", "`generator`"),
        ("exec('def f(): return 1')", "f()", "function f, whose text"),
    ],
)
def test_what_it_cannot_cover_is_said(tmp_path, top, read, named):
    with pytest.warns(SparringWarning, match=f"does not cover .*{named}"):
        sparring.load_game(write(tmp_path, text_of(top, read)))


def test_a_file_that_turns_up_in_mid_game_is_named(tmp_path):
    write(tmp_path, "1", "n4.txt")
    read = "int(Path(__file__).with_name(f'n{board.sum()}.txt').read_text()) if board.sum() else 0"
    game = load(tmp_path, "", read)
    with pytest.warns(SparringWarning, match=r"does not cover .*n4\.txt"):
        assert game.interpreted.outcome(game.parse_position("XXXX X")) == 1


def train(path, out, generations, **options):
    options |= {"out": out, "model": "linear", "workers": 1}
    return sparring.train(path, "hill-climb", generations=generations, **options)


def as_released(monkeypatch):
    monkeypatch.setattr(
        "sparring.gamefile.program.Program.version", property(lambda self: self.former_version)
    )


def test_a_run_of_the_former_version_resumes_and_then_has_the_full_one(tmp_path, monkeypatch):
    path, run = shutil.copy(CASES / "rules/mapping_proxy.py", tmp_path), tmp_path / "run"
    with monkeypatch.context() as patch:
        as_released(patch)
        train(path, run, 2)
    assert json.loads((run / "run.json").read_text())["game"]["version"] == "f63d064ccb0a"
    sparring.load_model(run, path)
    assert train(path, run, 4).resumed_from == 2
    train(path, tmp_path / "new", 2)
    text = (CASES / "rules/mapping_proxy.py").read_text()
    write(tmp_path, changed(text, ('"LAST": 1', '"LAST": -1')), "mapping_proxy.py")
    for folder in (run, tmp_path / "new"):
        with pytest.raises(InputError, match="rules in that file have changed"):
            train(path, folder, 6)


def test_features_of_the_former_version_resume_too(tmp_path, monkeypatch):
    top = "T = collections.deque([$])\ndef features(board, player): return [T[0]]"
    with monkeypatch.context() as patch:
        as_released(patch)
        former = (game := load(tmp_path, top, "1")).encoding("features").name
        train(game, tmp_path / "run", 2, encoding=former)
    full = (game := load(tmp_path, top, "1")).encoding("features").name
    assert former != full != load(tmp_path, top, "1", 2).encoding("features").name
    assert train(game, tmp_path / "run", 4, encoding=full).resumed_from == 2


def test_a_sweep_of_the_former_version_is_not_run_again(tmp_path, monkeypatch):
    shutil.copy(CASES / "rules/mapping_proxy.py", tmp_path)
    file = write(tmp_path, SWEEP, "sweep.toml")
    with monkeypatch.context() as patch:
        as_released(patch)
        before = sparring.sweep(file, out=tmp_path / "out", workers=1)
    after = sparring.sweep(file, out=tmp_path / "out", workers=1)
    assert [run.error for run in after.runs] == [None] and after.runs == before.runs
