"""An exported Python file against the player that it came from."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.gamefile.layout import player_to_move
from sparring.models.architecture import make_architecture

ROOT = Path(__file__).parents[2]
RESULTS = (-1, 0, 1)
SQUARES = '''
from lines import LINES
PARAMETERS = ["LENGTH"]
LENGTH = 2
NOTE = """it's \'\'\'quoted\'\'\', $facts and \\\\n"""

def start():
    return [0] * 9

def moves(board, player):
    return [cell for cell in range(9) if board[cell] == 0]

def play(board, player, cell):
    board[cell] = player
    return player if cell == 4 else -player

def outcome(board, player):
    for a, b, c in LINES:
        if abs(board[a] + board[b] + board[c]) == LENGTH:
            return board[a] + board[b] + board[c]
    return 0 if board.all() else None

def features(board, player):
    return [board[4] * player, 200 * board[0]]
'''


@pytest.fixture(scope="module")
def games():
    files = {"four": "connect_four.py", "ur": "ur.py"}
    return {key: sparring.load_game(ROOT / "examples" / name) for key, name in files.items()}


def random_model(game, kind, **options):
    architecture = make_architecture(kind, game, options)
    weights = np.random.default_rng(0).normal(0, 0.3, architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def exported(model, folder):
    sparring.export(model, folder / "player.py")
    return runpy.run_path(str(folder / "player.py"))


def assert_plays_alike(model, names, depth=1, count=40):
    game, random = model.game, np.random.default_rng(1)
    player = sparring.load_player(game, model, depth=depth)
    positions = [p for _ in range(5) for p in game.declared.rehearsal(random, 150)[:-1]]
    for position in random.permutation(positions)[:count]:
        roll = int(random.choice(len(chances := game.chances(position)), p=chances))
        children = game.children(position, roll)
        board, side = game.own_board(position).tolist(), player_to_move(position)
        theirs = [value for _, value in names["move_values"](board, side, roll, depth)]
        ours = np.sort(player.values(position, children))[::-1]
        is_proven = np.abs(ours) > 1e8
        compared = (np.where(is_proven, np.sign(values), values) for values in (theirs, ours))
        np.testing.assert_allclose(*compared, atol=1e-4)
        if options := game.own_moves(position, roll):
            best = names["best_move"](board, side, roll, depth)
            chosen = next(child for move, child in options if move == best)
            assert player.values(position, chosen[None])[0] == pytest.approx(ours[0], abs=1e-4)
        inputs = model.architecture.encoding.inputs(position[None])[0]
        np.testing.assert_allclose(names["inputs"](board, side), inputs, atol=1e-6)


@pytest.mark.parametrize(
    ("game", "kind", "options"),
    [
        ("four", "linear", {"bias": True}),
        ("four", "linear", {"encoding": "absolute"}),
        ("four", "mlp", {}),
        ("four", "mlp", {"hidden": (8, 4), "activation": "tanh", "output_bias": True}),
        ("four", "mlp", {"activation": "relu", "outcomes": RESULTS, "encoding": "turned"}),
        ("four", "mlp", {"policy": True, "output_bias": True}),
        ("four", "rbf", {}),
        ("four", "ntuple", {"phases": 3}),
        ("ur", "ntuple", {"encoding": "turned"}),
        ("ur", "mlp", {}),
    ],
)
def test_each_kind_of_model_gives_its_values(games, tmp_path, game, kind, options):
    model = random_model(games[game], kind, **options)
    assert_plays_alike(model, exported(model, tmp_path))


def test_the_search_gives_the_values_of_ours(games, tmp_path):
    model = random_model(games["four"], "linear")
    assert_plays_alike(model, exported(model, tmp_path), depth=3, count=6)


def test_the_file_holds_parameters_neighbours_and_features_and_needs_no_sparring(tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "squares.py").write_text(SQUARES)
    (home / "lines.py").write_text("LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 4, 8)]")
    game = sparring.load_game(home / "squares.py", length=3)
    model = random_model(game, "mlp", encoding="features")
    sparring.export(model, out := tmp_path / "player.py")
    with pytest.raises(sparring.InputError, match="game file itself"):
        sparring.export(model, home / "squares.py", overwrite=True)
    assert "lines" not in sys.modules
    shutil.rmtree(home)
    names = runpy.run_path(str(out))
    assert "lines" not in sys.modules
    assert vars(names["rules"])["NOTE"] == game.file.names["NOTE"]
    assert_plays_alike(model, names, depth=3, count=10)
    alone = "import runpy, sys; sys.modules.update(sparring=None, numba=None, scipy=None); "
    command = [sys.executable, "-c", f"{alone}runpy.run_path('player.py', run_name='__main__')"]
    assert subprocess.check_output(command, cwd=tmp_path).startswith(b"All 20 test")


def test_a_damaged_file_fails_its_own_test(games, tmp_path):
    names = exported(random_model(games["four"], "linear"), tmp_path)
    names["MODEL"]["signs"] *= -1
    with pytest.raises(AssertionError, match="and not"):
        names["self_test"]()


def test_the_file_can_come_back_as_a_player(games, tmp_path):
    model = random_model(games["ur"], "mlp")
    sparring.export(model, tmp_path / "player.py")
    own, returned = (
        sparring.match(games["ur"], player, "random", games=4, workers=1)
        for player in (model, tmp_path / "player.py")
    )
    assert own.points_per_game == returned.points_per_game and own.interval == returned.interval


def test_a_built_in_game_is_refused(cli, tmp_path):
    outcome = cli("export", "best", "--game", "othello", "--out", tmp_path / "player.py")
    assert "needs a game file" in outcome.refusal and not any(tmp_path.iterdir())
