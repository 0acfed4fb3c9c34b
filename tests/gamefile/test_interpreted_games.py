"""A valid file that cannot be compiled runs as Python, with one notice."""

import pickle
import re

import pytest
from support.game_files import CONTEST, STRIP, changed, course, in_play, write

import sparring
from sparring.errors import SparringWarning

PLAY = "board[cell] = player"
SCORE = "return board[0] + board[1] + board[2]"
TURN = "import enum\nclass Turn(enum.IntEnum):\n    ONE = 5\n    def __add__(self, n): return 1\n"
OPENSPIEL = "import pyspiel\nGAME = pyspiel.load_game('tic_tac_toe')\n"
TRY = in_play(f"try:\n    board[cell + 4] = 0\nexcept IndexError:\n    {PLAY}")

# The file, what the notice says, and the code that it quotes. Each plays as STRIP does.
OBSTACLES = {
    "try": (TRY, "test with `if` instead", "try:"),
    "asked": ("COMPILE = False\n" + STRIP, "asks not to be compiled", "COMPILE"),
    "operands": (
        in_play(f"{PLAY} * len('%d' % cell)"),
        "`%` is not compiled for a string and a whole number",
        "% cell",
    ),
    "method": (
        in_play(f"{PLAY} * len('a'.title())"),
        "`.title` is not compiled for a string",
        "title",
    ),
    "special method": (
        in_play(f"{PLAY} * (One() == 1)", "class One:\n    def __eq__(self, other): return True\n"),
        "`One.__eq__` is not compiled",
        "One() == 1",
    ),
    "special method of an IntEnum": (
        in_play(f"{PLAY} * (Turn.ONE + 0)", TURN),
        "`+` is not compiled for a `Turn`",
        "Turn.ONE + 0",
    ),
    "key of over 64 bits": (
        in_play(f"{PLAY} * (VAST in KEYS)", "VAST = 2**70\nKEYS = {VAST}\n"),
        "a whole number of over 64 bits is not compiled as a key",
        "VAST in KEYS",
    ),
    "class of a generator": (
        in_play(f"from typing import Iterator\nit = iter([1])\n{PLAY} * isinstance(it, Iterator)"),
        "`isinstance` is not compiled for a generator",
        "isinstance(it",
    ),
    "library": (
        in_play(f"from fractions import Fraction\n{PLAY} * Fraction(cell + 1, cell + 1).numerator"),
        "`Fraction` is not compiled",
        "Fraction(cell",
    ),
    "foreign object": (
        in_play(f"{PLAY} * len(GAME.new_initial_state().history() + [0])", OPENSPIEL),
        "`.new_initial_state` is not compiled",
        "GAME.new_initial_state",
    ),
    "big numbers": (
        "VAST = 2**70\n" + changed(STRIP, (SCORE, f"{SCORE} if VAST * (player + 3) > 0 else 9")),
        "a whole number of over 64 bits",
        "VAST *",
    ),
}


@pytest.fixture(scope="module")
def strip(tmp_path_factory):
    return sparring.load_game(write(tmp_path_factory.mktemp("strip"), STRIP))


@pytest.mark.parametrize(("text", "cause", "quoted"), OBSTACLES.values(), ids=OBSTACLES)
def test_the_notice_names_the_line_and_the_game_plays_on(tmp_path, strip, text, cause, quoted):
    game = sparring.load_game(write(tmp_path, text))
    with pytest.warns(SparringWarning) as notices:
        assert all(course(game, seed) == course(strip, seed) for seed in range(5))
    (notice,) = notices
    speed, heading, code = str(notice.message).splitlines()[:3]
    assert re.search(r"runs as plain Python, at [\d,]+ turns a second\. .* times as fast", speed)
    assert cause in heading
    assert not re.search(r"numba|_sp_|\w__\w|\$", heading.split(", line")[1].lower())
    assert quoted in code
    assert code.strip() == text.splitlines()[int(re.search(r"line (\d+)", heading)[1]) - 1].strip()


def test_commands_work_on_it_and_print_the_notice_once(cli, tmp_path, strip):
    path, run = write(tmp_path, TRY), tmp_path / "run"
    trained = cli("train", path, "td", "--games", 50, "--out", run, "--workers", 2, "--json")
    assert trained.json["steps"] == 50
    assert trained.err.count("runs as plain Python") == 1
    match = ("random", "random", "--games", 100, "--seed", 1, "--workers", 2, "--json")
    slow, fast = (cli("match", game, *match).json for game in (path, strip.file.path))
    assert (slow["wins"], slow["points_per_game"]) == (fast["wins"], fast["points_per_game"])


@pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")
def test_it_can_be_pickled_once_it_has_played(tmp_path):
    game = sparring.load_game(write(tmp_path, TRY))
    played = course(game, 0)
    assert course(pickle.loads(pickle.dumps(game)), 0) == played


def test_check_says_where_the_time_goes(cli, tmp_path):
    dawdle = "COMPILE = False\ndef dawdle():\n    return sum(n for n in range(9000))\n"
    text = dawdle + changed(STRIP, ("if not board.all():", "if dawdle() and not board.all():"))
    result = cli("check", write(tmp_path, text), "--games", 2, "--json").json
    assert "COMPILE" in result["obstacle"]
    assert list(result["rule_shares"]) == ["outcome", "moves and play"]
    assert next(iter(result["function_shares"])) == "dawdle"


def test_a_contest_runs_as_python_too(tmp_path):
    def play(text, name):
        return sparring.match(write(tmp_path, text, name), "random", "random", games=200, seed=1)

    with pytest.warns(SparringWarning, match="contests a second"):
        slow = play("COMPILE = False\n" + CONTEST, "slow.py")
    assert slow.points_per_game == pytest.approx(play(CONTEST, "fast.py").points_per_game)


OBJECTS = """\
class Rules:
    BONUS = 1
    def __init__(self, last): self.last = last
    def score(self, board): return self.BONUS * sum(board[: self.last])
    def unused(self): return 0
    def __str__(self): return "rules"
RULES = Rules(3)
SIGNS = {1: lambda points: points, -1: lambda points: +points}
""" + changed(STRIP, (SCORE, "return SIGNS[player](RULES.score(board))"))


def test_the_version_follows_the_methods_and_objects_that_the_rules_use(tmp_path):
    def version(*edit):
        return sparring.load_game(write(tmp_path, changed(OBJECTS, *edit))).version

    assert version() == version(("return 0", "return 1"), ('"rules"', '"the rules"'))
    edits = ("BONUS = 1", "BONUS = 2"), ("Rules(3)", "Rules(2)"), ("* sum", "+ sum")
    edits += ("= last", "= -last"), ("+points", "-points")
    assert len({version(), *map(version, edits)}) == 6
