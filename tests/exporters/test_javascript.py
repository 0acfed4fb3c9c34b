"""An exported JavaScript player, under Node."""

import shutil

import numpy as np
import pytest
from support.game_files import EXAMPLES, STRIP
from support.node import evaluate, value_errors

import sparring
from sparring.exporters.javascript.recording import random_games
from sparring.models.architecture import make_architecture
from sparring.players.from_model import model_player
from sparring.search.levels import LEVELS, level_search

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs `node` on the PATH")
MARKS = """
MAX_PLIES = 3

def features(board, player):
    return [board[0] * player, 200 * board[1]]

def move_name(board, player, cell):
    return f"</script>'\\"{cell}"
"""
MARKS_RULES = """{
  start: () => [0, 0, 0, 0],
  moves: (board) => [3, 2, 1, 0].filter((cell) => !board[cell]).map(String),
  play(board, player, cell) { board[cell] = player },
  outcome: (board) => (board.includes(0) ? null : board[0] + board[1] + board[2]),
  features: (board, player) => [board[0] * player, 200 * board[1]],
}"""


def exported(game, out, kind, **options):
    architecture = make_architecture(kind, game, options)
    weights = np.random.default_rng(0).normal(0, 0.2, architecture.n_weights)
    weights[np.random.default_rng(1).random(len(weights)) < 0.4] = 0
    sparring.export(model := sparring.Model(game, architecture, weights), out)
    return model


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    (path := tmp_path_factory.mktemp("marks") / "marks.py").write_text(STRIP + MARKS)
    return sparring.load_game(path)


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    """A linear model with random weights for each game, and its module."""
    folder, names = tmp_path_factory.mktemp("modules"), ("connect_four", "ur")
    return {
        name: (exported(sparring.load_game(EXAMPLES / f"{name}.py"), out, "linear"), out)
        for name, out in ((name, folder / f"{name}.mjs") for name in names)
    }


def positions_of(game):
    return np.array([turn.position for turns in random_games(game)[:10] for turn in turns])


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("linear", {"bias": True, "encoding": "absolute"}),
        ("mlp", {"encoding": "features"}),
        ("mlp", {"encoding": "pieces", "hidden": (8, 4), "activation": "tanh"}),
        ("mlp", {"activation": "relu", "outcomes": (-1, 0, 1), "output_bias": True}),
        ("mlp", {"policy": True, "output_bias": True}),
        ("rbf", {}),
        ("ntuple", {"phases": 2}),
    ],
)
def test_each_kind_of_model_gives_its_values(marks, tmp_path, kind, options):
    model = exported(marks, out := tmp_path / "bot.mjs", kind, **options)
    assert value_errors(model, out, positions_of(marks), MARKS_RULES).max() < 3e-4
    assert evaluate(out, f"bot.checkRules({MARKS_RULES})") == []
    assert "</script" not in out.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["connect_four", "ur"])
def test_an_example_has_sparrings_values_and_levels_and_its_rules_agree(modules, name):
    model, out = modules[name]
    assert value_errors(model, out, positions_of(model.game)).max() < 3e-4
    levels, differences = evaluate(out, f"[bot.LEVELS, bot.checkRules(games.{name})]")
    player = model_player(model)
    assert levels == {level: level_search(player, level)._asdict() for level in LEVELS}
    assert differences == []


@pytest.mark.parametrize(
    ("name", "mistake", "words"),
    [
        ("connect_four", "directions: [[0, 1], [1, 0], [1, 1]]", "1 after the move"),
        ("connect_four", "start: () => [[0]]", "start should give"),
        ("connect_four", "moves: () => [0, 1, 2, 3, 4, 5]", "moves lacks the Python's 7"),
        ("connect_four", "play(b, p, c) { b[5][c] = 1 }", "should be -1, not 1"),
        ("connect_four", "outcome: () => false", "outcome should be null"),
        ("connect_four", "moves: (b) => b.none()", "the rules threw TypeError"),
        ("ur", "dice: () => ({ 1: 0.5, 2: 0.5 })", 'dice should give {"0":0.0625'),
        ("ur", "play(...turn) { games.ur.play(...turn) }", "should move next"),
    ],
)
def test_a_mistake_in_the_rules_is_named(modules, name, mistake, words):
    differences = evaluate(modules[name][1], f"bot.checkRules({{ ...games.{name}, {mistake} }})")
    assert words in differences[0] and len(differences) <= 10


def test_even_a_poor_model_wins_blocks_and_sees_a_fork(modules):
    def after(columns):
        board = [[0] * 7 for _ in range(6)]
        for ply, column in enumerate(map(int, columns)):
            next(row for row in board[::-1] if not row[column])[column] = 1 - 2 * (ply % 2)
        return board, 1 - 2 * (len(columns) % 2)

    asked = [("060606", "beginner"), ("06060", "expert"), ("2233", "expert"), ("0606060", "easy")]
    call = "bot.bestMove(games.connect_four, ...turn, { level, milliseconds: 60000 })"
    turns = [(after(columns), level) for columns, level in asked]
    moves = evaluate(modules["connect_four"][1], f"given.map(([turn, level]) => {call})", turns)
    assert moves in ([0, 0, 1, None], [0, 0, 4, None])


def test_with_dice_it_passes_or_takes_the_only_chance(modules):
    board = [[0] * 16 for _ in range(2)]
    board[0][4], board[0][14], board[0][15] = 1, 1, 5
    board[1][6], board[1][15] = 1, 6
    call = "bot.bestMove(games.ur, given, 1, { roll, simulations: 300 })"
    assert evaluate(modules["ur"][1], f"[0, 2].map((roll) => {call})", board) == [None, 4]


def test_the_past_brings_the_limit_on_turns_into_view(marks, tmp_path):
    exported(marks, out := tmp_path / "bot.mjs", "linear")
    depth = f"""(past) => {{
      let most = 0;
      const outcome = (board) => void (most = Math.max(most, board.filter(Boolean).length));
      bot.bestMove({{ ...{MARKS_RULES}, outcome }}, [0, 0, 0, 0], 1, {{ past }});
      return most;
    }}"""
    assert evaluate(out, f"given.map({depth})", [[], [([0, 0, 0, 0], 1)] * 2]) == [3, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("bot.value([[0]], 1)", "a board is 2 × 16 whole numbers from 0 to 7"),
        ("bot.value(games.ur.start(), 2)", "the player is 1 or -1"),
        ("bot.bestMove({}, games.ur.start(), 1)", "moves, play, outcome, dice"),
        ("bot.bestMove(games.ur, games.ur.start(), 1)", "give a roll"),
        ("bot.bestMove(games.ur, games.ur.start(), 1, { level: 'pro' })", "one of beginner, easy"),
        ("bot.bestMove(games.ur, games.ur.start(), 1, { ms: 5 })", "no option ms"),
    ],
)
def test_bad_arguments_are_named(modules, call, words):
    caught = f"(() => {{ try {{ {call} }} catch (error) {{ return error.message }} }})()"
    assert words in evaluate(modules["ur"][1], caught)


def test_a_built_in_game_is_refused(cli, tmp_path):
    outcome = cli("export", "best", "--game", "othello", "--out", tmp_path / "bot.mjs")
    assert "board of a game file" in outcome.refusal and not any(tmp_path.iterdir())
