"""`solve`, as users meet it."""

import itertools

import numpy as np
import pytest
from support.game_files import EXAMPLES, STRIP, changed, write

import sparring
from sparring.solving.backward import Backward
from sparring.solving.solver import graph_from, whole_graph

FOUR = EXAMPLES / "connect_four.py"


def test_small_connect_four_has_tromps_value_and_count(cli):
    result = cli("solve", f"{FOUR}:columns=4,rows=4", "--json").json
    assert (result["solved"], result["value"]) == (True, 0)
    assert [(move["value"], move["best"]) for move in result["moves"]] == [(0, True)] * 4
    assert len(whole_graph(sparring.load_game(FOUR, columns=4, rows=4))) == 161_029


def test_pons_positions_have_their_signs(shared):
    game = sparring.load_game(FOUR)
    for line in (shared / "games/connect-four-solved/end-easy.txt").read_text().splitlines()[:30]:
        played, *scores = line.split()
        signs = {str(n): np.sign(int(score)) for n, score in enumerate(scores, 1) if score != "x"}
        result = sparring.solve(game, played)
        assert {move.move: move.value for move in result.moves} == signs
        assert result.value == max(signs.values())


def test_the_rook_ending_has_its_known_wins(shared):
    game = sparring.load_game(shared / "games/rook_ending.py")
    rows = []
    for king, rook, lone in itertools.permutations(itertools.product(range(6), repeat=2), 3):
        if max(abs(king[0] - lone[0]), abs(king[1] - lone[1])) > 1:
            in_line = [n for n in (0, 1) if rook[n] == lone[n]]
            is_check = any(
                king[n] != rook[n] or sorted([king, rook, lone])[1] != king for n in in_line
            )
            for seat in (1,) if is_check else (0, 1):
                row = bytearray(39) + bytes([seat])
                for (rank, file), piece in ((king, 1), (rook, 2), (lone, 255)):
                    row[6 * rank + file] = piece
                rows.append(row)
    graph = graph_from(
        game, np.frombuffer(bytearray().join(rows), np.int8).reshape(-1, 40), 1 << 28
    )
    graph.walk(10**6, 1000)
    backward = Backward(graph, 100).advance()
    assert ((backward.values > 0).sum(), backward.plies.max()) == (55_148, 24)


def test_out_of_time_it_says_what_is_proven(cli):
    ended = cli("solve", FOUR, "--minutes", 0.001)
    assert ended.out.startswith("Not solved: the time ran out. Its value is unknown.")
    result = sparring.solve(FOUR, "4455", minutes=0.005)
    assert (result.solved, result.value, result.plies) == (True, 1, 3)
    assert [move.move for move in result.moves if move.best][:2] == ["3", "6"]
    assert None in [move.value for move in result.moves]


def test_dice_that_outgrow_the_memory_prove_nothing(cli):
    result = cli("solve", "backgammon", "--memory", 0.002, "--json").json
    assert (result["solved"], result["value"]) == (False, None)
    assert "memory" in result["conclusion"]


def test_a_roll_is_weighed_or_given():
    pig = sparring.load_game(EXAMPLES / "pig.py", goal=2)
    # Any roll but a 1 wins, so the first player wins 5/6 + 1/36 of what it did: 6/7.
    assert sparring.solve(pig).value == pytest.approx(5 / 7, abs=1e-8)
    assert sparring.solve(pig, dice=1).value == pytest.approx(-5 / 7, abs=1e-8)
    with pytest.raises(sparring.InputError, match="impossible"):
        sparring.solve(pig, dice=0)


def test_a_finished_game_and_bad_input(cli):
    assert cli("solve", "tic-tac-toe", "XXX/OO./... O", "--json").json["value"] == -1
    assert "minutes must be" in cli("solve", "tic-tac-toe", "--minutes", 0).refusal
    assert "a guide must score" in cli("solve", "tic-tac-toe", "--guide", "random").refusal
    assert "direct contest" in cli("solve", "numbers").refusal


@pytest.mark.parametrize(
    ("returned", "ends"),
    [
        ("board[0] + board[1] + board[2]", (-3, 3)),
        ("2 if board[0] > 0 else -player", (-1, 2)),
        ("board[0] / 2", (-np.inf, np.inf)),
        ("5 if np.max([x for x in board if x > 0] + [0]) > 1 else int(str(board[0]))", None),
    ],
)
def test_the_range_of_results_is_never_too_narrow(tmp_path, returned, ends):
    text = changed(STRIP, ("board[0] + board[1] + board[2]", returned))
    game = sparring.load_game(write(tmp_path, "import numpy as np\n" + text))
    (low, high), payoffs = game.points_ranges(game.start()[None])[0], whole_graph(game).payoffs()
    assert low <= payoffs.min() < payoffs.max() <= high
    assert ends in (None, (low, high))
