"""Each fault in a game file gets a message that names it, and the line to look at."""

import numpy as np
import pytest
from support.game_files import CONTEST, STRIP, changed, in_play, write

import sparring
from sparring import InputError, check

pytestmark = pytest.mark.usefixtures("short_time_limits")

PLAY = "board[cell] = player"
MOVES = "return [cell for cell in range(4) if board[cell] == 0]"
SCORE = "return board[0] + board[1] + board[2]"
START = "return [0, 0, 0, 0]"


def with_dice(chances):
    text = changed(
        STRIP, ("moves(board, player", "moves(board, player, roll"), (", cell)", ", roll, cell)")
    )
    return f"{text}\n\ndef dice(board, player):\n    return {chances}\n"


MILL = """\
class Mill:
    def turn(self):
        for a in range(90000):
            for b in range(90000):
                for c in range(90000): pass
"""

# The file, what the message says, and the code that it quotes.
BROKEN = {
    "index": (
        in_play("board[cell + 1] = player"),
        "index 4 is out of range: it must be 0 to 3",
        "board[cell + 1]",
    ),
    "negative index": (
        in_play("board[cell - 1] = player"),
        "would wrap to the far edge",
        "board[cell - 1]",
    ),
    "negative pair": (
        in_play("at = (cell - 1,)\nboard[at] = player"),
        "would wrap to the far edge",
        "board[at]",
    ),
    "list method": (in_play("board.count(0)"), "the board is a NumPy array", "board.count"),
    "dice roll": (
        with_dice("{-1: 1}"),
        "a roll is a whole number from 0 to 255, not -1",
        "def dice",
    ),
    "too many moves": (
        "MAX_MOVES = 3\n" + STRIP,
        "too many moves: there are 4, but MAX_MOVES is 3",
        "def moves",
    ),
    "no end": (changed(STRIP, ("cell] = player", "cell] = 0")), "game never ends", "def outcome"),
    "no move": (changed(STRIP, ("not board.all()", "True")), "neither player can", "def outcome"),
    "dice sum": (with_dice("[0.5, 0.4]"), "sum to 0.9, not to 1", "def dice"),
    "dice sign": (with_dice("[1.5, -0.5]"), "gave roll 1 the probability -0.5", "def dice"),
    "endless loop": (
        in_play("while cell < 9: pass"),
        "this never ends",
        "while cell < 9",
    ),
    "growing list": (
        in_play("seen = [cell]\nfor x in seen: seen.append(x)"),
        "never ends",
        "for x in",
    ),
    "endless setup": ("while True: pass\n" + STRIP, "this never ends", "while True"),
    "overflow": (in_play("board[cell] += 256 + player"), "257 overflows a cell", "+= 256"),
    "fraction": (in_play("board[cell] = player / 2"), "whole numbers, not 0.5", "player / 2"),
    "value": (in_play("board[cell], x = 2, 0"), "holds 2, but VALUES allows -1 to 1", "= 2, 0"),
    "start value": (changed(STRIP, (START, "return [5]")), "starts with a 5", "def start"),
    "ragged start": (changed(STRIP, (START, "return [[0], [0, 0]]")), "equally long", "def start"),
    "no start": (changed(STRIP, (START, "pass")), "start must return the board", "def start"),
    "huge start": (changed(STRIP, (START, "return [0] * 2000")), "1 to 1,024 cells", "def start"),
    "bad VALUES": ("VALUES = range(300)\n" + STRIP, "within -127 to 127", "VALUES ="),
    "bad limit": ("MAX_PLIES = 'lots'\n" + STRIP, "MAX_PLIES must be a whole number", "'lots'"),
    "syntax": (in_play("if cell = 1: pass"), "syntax error", "if cell = 1"),
    "import": ("import no_such_module\n" + STRIP, "No module named 'no_such_module'", "import no_"),
    "exit": ("raise SystemExit(0)\n" + STRIP, "SystemExit", "raise SystemExit"),
    "misspelt function": (
        changed(STRIP, ("def moves", "def legal_moves")),
        "is legal_moves meant",
        "def legal_moves",
    ),
    "misspelt name": (
        in_play("board[cell] = playr"),
        "playr is not defined (did you mean player?)",
        "playr",
    ),
    "arguments": (
        changed(STRIP, ("player, cell)", "cell)")),
        "must be play(board, player, move)",
        "def play",
    ),
    "no moves": (changed(STRIP, (MOVES, "legal = [0]")), "moves returned nothing", "def moves"),
    "no outcome": (
        STRIP[: STRIP.index("    if not")] + "    pass\n",
        "never returns anything",
        "def outcome",
    ),
    "true outcome": (changed(STRIP, (SCORE, "return True")), "player 1's points", "def outcome"),
    "over at once": (
        changed(STRIP, ("return None", "return 0")),
        "over before it starts",
        "def outcome",
    ),
    "board returned": (in_play(f"{PLAY}\nreturn board"), "change the board in place", "def play"),
    "next player": (in_play(f"{PLAY}\nreturn 0"), "moves next (1 or -1), not 0", "def play"),
    "changes board": (
        changed(STRIP, (MOVES, "board[0] = 1")),
        "only play may change",
        "board[0] = 1",
    ),
    "global": (in_play("global n\nn += 1", "n = 0\n"), "changes the global n", "global n"),
    "global list": (
        in_play("LOG.append(cell)", "LOG = []\n"),
        "changes the global LOG",
        "LOG.append",
    ),
    "global item": (in_play("LOG[0] += 1", "LOG = [0]\n"), "changes the global LOG", "LOG[0] += 1"),
    "random": (
        in_play("x = random.random()", "import random\n"),
        "take chance from dice()",
        "x = random",
    ),
    "choice": (
        in_play("choice([1])", "from random import choice\n"),
        "take chance from dice()",
        "choice([1])",
    ),
    "np.random": (
        in_play("np.random.rand()", "import numpy as np\n"),
        "uses np.random",
        "np.random.rand",
    ),
    "recursion": (
        in_play("play(board, player, cell + 0)"),
        "in play: this recurses too deeply",
        "cell + 0",
    ),
    "inner recursion": (
        in_play("def down(n):\n    yield from down(n + 1)\nlist(down(0))"),
        "in down: this recurses too deeply",
        "yield from",
    ),
    "method recursion": (
        in_play("Well().down()", "class Well:\n    def down(self): return self.down()\n"),
        "this recurses too deeply",
        "self.down()",
    ),
    "recursion through C": (
        in_play(
            "Well().down",
            "def f(well): return sorted([well], key=f)\nclass Well: down = property(f)\n",
        ),
        "recurses too deeply",
        "sorted",
    ),
    "nested comprehension": (
        in_play("[all(c + 1 for c in range(90000)) for b in range(90000)]"),
        "takes too long",
        "all(",
    ),
    "loops in a method": (
        in_play("Mill().turn()", MILL),
        "takes too long",
        "for ",
    ),
    "deep sum": (in_play("x = " + "+".join("1" * 1200)), "over 1,000 levels deep", ""),
    "division": (in_play("x = 1 // board[cell]"), "divide by zero", "1 // board"),
    "same names": (
        STRIP + "def move_name(board, player, cell):\n    return 'x'\n",
        "a name of its own",
        "",
    ),
    "phase": (
        f"{STRIP}def phase(board, player):\n    return ['early'][abs(board).sum()]\n",
        "in phase: IndexError",
        "['early']",
    ),
    "contest index": (
        changed(CONTEST, ("first[which]", "first[which + 2]")),
        "out of bounds",
        "which + 2",
    ),
    "contest result": (
        changed(CONTEST, ("return first", "first")),
        "first player's points",
        "def contest",
    ),
    "contest size": (changed(CONTEST, ("WEIGHTS = 2", "")), "must set WEIGHTS", "def contest"),
}


@pytest.mark.parametrize(("text", "cause", "quoted"), BROKEN.values(), ids=BROKEN)
def test_check_names_the_fault_and_its_line(cli, tmp_path, text, cause, quoted):
    message = cli("check", write(tmp_path, text), "--games", 2, "--workers", 1).refusal
    assert cause in message
    assert "numba" not in message.lower()
    if quoted:
        heading, code = message.splitlines()[:2]
        line = int(heading.split(", line ")[1].split(":")[0].split(",")[0])
        assert quoted in code
        assert code.strip() == text.splitlines()[line - 1].strip()


def test_a_fault_shows_its_position_and_move(tmp_path):
    with pytest.raises(InputError, match=r"Position: \.\.\.\. X, move 3\n\. \. \. \.\nX"):
        check(write(tmp_path, BROKEN["index"][0]))


def test_a_misspelt_constant_is_noted(tmp_path):
    (note,) = check(write(tmp_path, "MAX_PLYS = 3\n" + STRIP), games=1).notes
    assert note == "The rules do not use MAX_PLYS: is it meant to be MAX_PLIES?"


# Cell 0 counts to 100 and then sets off the fault that cell 1 selects, so compiled code meets it.
LATE = """\
import numpy as np
VALUES = range(101)
MAX_MOVES = 4
TABLE = [1, 2]
def start():
    return [0, 0]
def fault(board):
    return board[1] if board[0] == 100 else -1
def dice(board, player):
    return [0.5, 0.4 if fault(board) == 1 else 0.5]
def moves(board, player, roll):
    if fault(board) != 2:
        return range(5 if fault(board) == 3 else 1)
def play(board, player, roll, move):
    kind = fault(board)
    if kind == 0:
        board[10**9 + kind] = 1
    elif kind == 4:
        board[3 - kind] = 1
    elif kind == 5:
        board[0] += 156
    elif kind == 6:
        board[0] += 1
    elif kind == 7:
        board[0] = TABLE[kind]
    elif kind == 8:
        board[np.array([kind * 10**8])] = 1
    elif kind == 9:
        board[:] = np.array([256, 0])
    elif kind == 10:
        return 2
    elif kind == 14:
        at = (13 - kind,)
        board[at] = 1
    else:
        while kind == 11: pass
        board[0] += 1
def outcome(board, player):
    if fault(board) == 12:
        return np.nan
    if fault(board) == 13:
        return 1 / (board[1] - 13)
"""
LATE_CAUSES = [
    "line 17, in play: index 1000000000 is out of range",
    "sum to 0.9",
    "moves returned nothing",
    "too many moves",
    "line 19, in play: index -1 is out of range",
    "line 21, in play: 256 overflows",
    "line 23, in play: a cell now holds 101",
    "line 25, in play: IndexError",
    "line 27, in play: IndexError",
    "line 29, in play: 256 overflows",
    "moves next",
    "line 36, in play: this never ends",
    "not nan",
    "line 42, in outcome: .*divide by zero",
    "line 34, in play: index -1 is out of range",
]


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    return sparring.load_game(write(tmp_path_factory.mktemp("late"), LATE))


@pytest.mark.parametrize(("kind", "cause"), list(enumerate(LATE_CAUSES)))
def test_compiled_code_reports_a_late_fault(late, kind, cause):
    position = late.parse_position(f"100,{kind} O")
    assert np.array_equal(late.children(late.start())[0], late.parse_position("1,0 O"))
    with pytest.raises(InputError, match=f"(?s){cause}.*Position: 100,{kind} O"):
        late.children(position)


def test_a_late_fault_stops_training_and_threads_with_a_message(cli, late, tmp_path):
    path = late.file.path
    for command in (
        ("train", path, "hill-climb", "--out", tmp_path / "run"),
        ("match", path, "random", "random", "--workers", 2),
    ):
        assert LATE_CAUSES[0] in cli(*command).refusal


def test_a_late_fault_in_a_contest_shows_the_weights(tmp_path):
    text = changed(CONTEST, ("first[which]", "first[which + 2 * (luck[0] > 0.99)]"))
    with pytest.raises(InputError, match=r"(?s)line 7, in contest: IndexError.*luck = \[0\.99"):
        sparring.match(write(tmp_path, text), "random", "random", games=10_000)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no function start()"),
        (b"\xff\xfe\0a", "UTF-8"),
        (b"x\0", "null"),
        (b"#" * 2**21, "over"),
    ],
    ids=["empty", "utf-16", "null", "huge"],
)
def test_a_file_that_is_no_game(cli, tmp_path, data, cause):
    (tmp_path / "game.py").write_bytes(data)
    assert cause in cli("check", tmp_path / "game.py").refusal
