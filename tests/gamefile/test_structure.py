"""A game file's symmetries, patterns and features: those that are found, and those declared."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from support.td_reference import ntuple

import sparring
from sparring.models.architecture import make_architecture

EXAMPLES = Path(__file__).parents[2] / "examples"
CONNECT_FOUR = EXAMPLES / "connect_four.py"


def extended(tmp_path, text):
    (tmp_path / "four.py").write_text(f"{CONNECT_FOUR.read_text()}\n\n{text}\n")
    return sparring.load_game(tmp_path / "four.py")


def random_model(game, kind, **options):
    architecture = make_architecture(kind, game, options)
    return sparring.Model(
        game, architecture, np.random.default_rng(0).normal(size=architecture.n_weights)
    )


def turns(game):
    return [turn for turn in game.structure._sample.turns[:30] if len(turn.children)]


@pytest.mark.parametrize(
    ("file", "symmetries", "seat_swap", "unused"),
    [
        ("connect_four.py", ("mirror",), "negate", 0),
        ("ur.py", (), "flip", 0),
        ("kalah.py", (), "swap-halves", 0),
        ("checkers.py", (), "half-turn+negate", 32),
    ],
)
def test_the_rules_show_their_symmetries(file, symmetries, seat_swap, unused):
    found = sparring.load_game(EXAMPLES / file).structure.describe()
    assert (found.symmetries, found.seat_swap, found.unused_cells) == (
        symmetries,
        seat_swap,
        unused,
    )


def test_in_hex_the_second_player_sees_the_board_transposed():
    game = sparring.load_game(EXAMPLES / "hex.py")
    found = game.structure.describe()
    assert found.symmetries == ("half-turn",)
    assert found.encoding == "turned:transpose+negate+pieces:-1..1"
    board = np.zeros((7, 7), int)
    board[0, 1], board[2, 5] = 1, -1
    twins = np.array([game.layout.position(board, 1), game.layout.position(-board.T, -1)])
    first, second = game.encoding("turned").inputs(twins)
    assert np.flatnonzero(first != second).tolist() == [98]  # the seat alone
    assert np.flatnonzero(first).tolist() == [2 * 7 + 1, 2 * (5 * 7 + 2)]


def test_no_pattern_runs_across_the_end_of_a_row():
    game = sparring.load_game(CONNECT_FOUR)
    architecture = make_architecture("ntuple", game, {"patterns": "pairs"})
    pairs = {frozenset(p) for table in architecture.placements for p in table if len(p) == 2}
    cells = list(np.ndindex(6, 7))
    touching = {
        frozenset((7 * r + c, 7 * s + d))
        for r, c in cells
        for s, d in cells
        if max(abs(r - s), abs(c - d)) == 1
    }
    assert pairs == touching


@pytest.mark.bounds
@pytest.mark.parametrize("patterns", ["small", "large-by-seat"])
def test_tuples_score_siblings_as_a_slow_sum_does_and_mirror_images_alike(patterns):
    game = sparring.load_game(CONNECT_FOUR)
    model = random_model(game, "ntuple", patterns=patterns)
    for turn in turns(game)[:3]:
        slow = [ntuple(model.architecture, model.weights, child)[0][0] for child in turn.children]
        for image in game.symmetric_positions(turn.children):
            np.testing.assert_allclose(model.predict(image), slow, atol=1e-4)


def test_sets_of_patterns_that_would_not_fit_in_memory_are_left_out(monkeypatch):
    monkeypatch.setattr("sparring.gamefile.structure._MOST_WEIGHTS", 100_000)
    assert sparring.load_game(CONNECT_FOUR).structure.describe().patterns == ("pairs", "small")


def test_declarations_change_no_rules_version_and_are_used(tmp_path):
    game = extended(
        tmp_path,
        "PATTERNS = [[(5, 0), (5, 1), (4, 0)]]\n"
        "def symmetries(board, player):\n    yield board[:, ::-1], player\n"
        "def features(board, player):\n"
        "    return [sum(board[r, 3] == player for r in range(ROWS)), -200, board[5, 0] > 0]",
    )
    assert game.version == sparring.load_game(CONNECT_FOUR).version
    assert game.structure.describe().features == 3
    model = random_model(game, "ntuple", patterns="declared", encoding="features")
    assert model.architecture.placements[0] == [(35, 36, 28), (41, 40, 34)]
    position = game.parse_position("......./......./......./...O.../...O.../X..X... O")
    cells = model.architecture.encoding.cell_values(position[None])
    assert cells[0, 43:46].view(np.int8).tolist() == [2, -127, 1]
    sparring.save_model(model, tmp_path / "model")
    for copy in (sparring.load_model(tmp_path / "model", game), pickle.loads(pickle.dumps(model))):
        assert copy.predict(position[None]) == model.predict(position[None])
    changed = extended(tmp_path, "def features(board, player):\n    return [1, 2, 3]")
    with pytest.raises(sparring.InputError, match="features has changed"):
        sparring.load_model(tmp_path / "model", changed)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def symmetries(board, player): return [(board[::-1], player)]", "break.*Position: "),
        ("def symmetries(board, player): return [(-board, player)]", "break symmetry number 1"),
        ("def symmetries(board, player): return [(board * 2, player)]", "only move and negate"),
        ("def symmetries(board, player): return [board]", "pairs of a board and a player"),
        ("def symmetries(board, player): pass", "pairs of a board and a player"),
        ("PATTERNS = [[(6, 0)]]", "list of the board's cells"),
        ("PATTERNS = 3", "list of the board's cells"),
        ("def features(board, player): return [0.5]", "scale and round"),
        ("def features(board, player): return []", "equally many"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(sparring.InputError, match=f"(?s)line 47.*{cause}"):
        extended(tmp_path, text).structure.describe()


def test_check_says_what_it_found(cli):
    assert "Symmetries of the board: mirror" in cli("check", CONNECT_FOUR, "--games", 1).out


def test_a_large_board_gets_its_true_symmetries_alone_and_a_shorter_check():
    """Random Gomoku seldom ends in the last row, so mirroring only the rows above it looks fine."""
    result = sparring.check(EXAMPLES.parent / "benchmarks/games/gomoku.py")
    assert (len(result.structure.symmetries), result.structure.near_symmetries) == (7, ())
    assert result.structure.patterns == ("pairs", "small", "large")
    assert (result.games, result.fast_games) == (5, 2000)
