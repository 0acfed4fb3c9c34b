"""Search within nodes or time, tree search, the hash table, and `moves --top`."""

import _thread
import collections
import copy
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from support.othello_play import random_game
from support.search_reference import AGE, LAST_AGE, Reference, Thicket, certain_result

import sparring
from sparring.games.encoding import Viewpoint
from sparring.games.rules import Rules
from sparring.kernel.compile import kernel
from sparring.kernel.memory import with_scratch
from sparring.kernel.random import draw
from sparring.kernel.types import Doubles, Position, Scratch
from sparring.models.architecture import make_architecture
from sparring.search import player as players
from sparring.search.budget import Budget, parse_budget
from sparring.search.calibration import calibrate
from sparring.search.mcts import Calibration
from sparring.search.player import searching
from sparring.search.playout import play_out, playout_style
from sparring.search.state import UNLIMITED, new_state

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"


@pytest.fixture(scope="module")
def othello():
    return sparring.load_game("othello")


@pytest.fixture(scope="module")
def untrained():
    game = sparring.load_game(CONNECT_FOUR)
    architecture = make_architecture("linear", game, {})
    weights = np.random.default_rng(0).normal(0, 0.1, architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def judge(player, position, top=None):
    return player.judge(position, player.game.children(position), top)


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("6", 6),
        ("5000n", Budget(nodes=5000)),
        (" 20 MS ", Budget(seconds=0.02)),
        ("1.5s", Budget(seconds=1.5)),
        ("MCTS: 600", Budget(nodes=600, tree=True)),
        ("mcts:.5ms", Budget(seconds=0.0005, tree=True)),
    ],
)
def test_a_budget_is_read_and_written(text, budget):
    assert parse_budget(text) == budget == parse_budget(str(budget))


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("discs@0n", "at least 1"),
        ("discs@0ms", "from a microsecond to a day"),
        ("discs@-5ms", "from a microsecond to a day"),
        ("discs@1000000s", "from a microsecond to a day"),
        ("discs@99999999999n", "at most 1,000,000,000"),
        ("discs@1.5n", "nodes (5000n)"),
        ("discs@20min", "nodes (5000n)"),
        ("discs@mcts", "mcts:600"),
        ("discs@mcts:0", "at least 1"),
        ("discs@mcts:900000000", "GB of memory"),
        ("mcts:900000000", "GB of memory"),
        ("mcts:0", "at least 1"),
        ("mcts:", "as in mcts:1000"),
        ("mcts:1e3", "as in mcts:1000"),
        ("mcts:100@3", "cannot search"),
        ("random@20ms", "cannot search"),
    ],
)
def test_a_bad_budget_is_refused(cli, player, cause):
    assert cause in cli("match", "othello", player, "random").refusal


def test_mcts_needs_a_board(cli):
    assert "has none" in cli("match", "numbers", "mcts:10", "random").refusal


def test_the_hash_table_keeps_the_values_of_minimax(untrained):
    # Connect Four transposes all the time, and here wins and losses come at many depths.
    game, player = untrained.game, sparring.load_player(untrained.game, untrained)
    position = game.parse_position("XO...XO/OX..OOX/XO..XXO/OXO.OOX/XOX.XXO/XOXOXOX O")
    for depth in (4, 7):
        expected = Reference(player).values(position, depth)
        deepened = searching(player, Budget(depth=depth, nodes=10**6))
        assert judge(searching(player, depth), position).values.tolist() == expected
        assert judge(deepened, position).values.tolist() == expected


@pytest.mark.parametrize("name", ["discs@5", "heuristic@4", "heuristic"])
def test_the_top_moves_are_those_of_a_full_search_for_fewer_nodes(othello, name):
    saved = 0
    for position in random_game(othello, 3)[8:50:6]:
        text = othello.format_position(position)
        full = sparring.moves(othello, text, player=name)
        for top in (1, 3, 100):
            some = sparring.moves(othello, text, player=name, top=top)
            assert some.moves == full.moves[:top]
            saved += full.nodes - some.nodes
    assert (saved > 0) == ("@" in name)


def test_top_needs_a_player_and_a_count(cli):
    assert "needs a player" in cli("moves", "othello", "--top", 2).refusal
    assert "at least 1" in cli("moves", "othello", "--player", "discs", "--top", 0).refusal


@pytest.mark.parametrize("player", ["heuristic@300n", "best@mcts:300", "mcts:300"])
def test_a_search_keeps_to_its_nodes_and_values_every_move_in_order(cli, player):
    result = cli("moves", "othello", "f5d6c3", "--player", player, "--json").json
    values = [move["value"] for move in result["moves"]]
    assert result["nodes"] == 300
    assert values == sorted(values, reverse=True) and -1 <= values[-1] < values[0] <= 1


def test_an_endgame_with_margins_is_solved_within_the_budget(othello):
    for seed in range(4):
        text = othello.format_position(random_game(othello, seed)[-10])
        solved, found = (
            sparring.moves(othello, text, player=name, top=2) for name in ("discs@9", "best@20000n")
        )
        assert found.moves == solved.moves and all(move.exact for move in found.moves)


def test_with_dice_a_trusted_model_deepens_as_far_as_its_nodes_allow():
    def values(player):
        found = sparring.moves("backgammon", dice="62", player=player)
        return [(move.move, move.value) for move in found.moves]

    assert values("best@20n") == values("best")
    assert values("best@1000n") == values("best@2")


@pytest.mark.parametrize(
    ("game", "player"),
    [("othello", "heuristic@60n"), ("othello", "mcts:40"), ("backgammon", "best@mcts:30")],
)
def test_a_node_budget_repeats_whatever_the_workers_and_in_a_copy(game, player):
    loaded = sparring.load_player(game, player)
    copies = (player, loaded, copy.deepcopy(loaded), pickle.loads(pickle.dumps(loaded)))
    results = [
        sparring.match(game, each, "mcts:10", games=6, workers=1 + number % 2)
        for number, each in enumerate(copies)
    ]
    assert len({(result.wins, result.points_per_game) for result in results}) == 1


@pytest.mark.parametrize("dice", [False, True])
@pytest.mark.parametrize("trust", [0.0, 0.5, 1.0])
def test_a_tree_proves_only_what_is_so(monkeypatch, dice, trust):
    game, proofs = Thicket(dice), collections.Counter()
    monkeypatch.setattr(players, "calibrate", lambda *_: Calibration(moves=3, trust=trust))
    player = game.guesser(Viewpoint.WAITING)
    tree = searching(player, Budget(nodes=3000, tree=True))
    for key in range(40):
        position = game.parse_position(key)
        position[AGE] = LAST_AGE - (2 if dice else 4)
        if game.outcome(position) is not None:
            continue
        truth, found = judge(searching(player, LAST_AGE + 1), position), judge(tree, position)
        for index in found.ranking():
            proofs[found.proven(index)] += 1
            if found.proven(index):
                child = game.children(position)[index]
                assert found.proven(index) == certain_result(game, position, child)
            if found.exact[index]:
                assert found.points(index) == pytest.approx(truth.points(index))
        if truth.proven(truth.ranking()[0]) == "win":
            assert found.proven(found.ranking()[0]) == "win"
    assert min(proofs["win"], proofs["loss"], proofs[None]) > 5


@pytest.mark.parametrize("player", ["mcts:2000", "best@mcts:2000"])
def test_a_tree_weighs_each_roll_by_its_chance(backgammon, player):
    # Three checkers on the 1-point against one on the 6-point, which stays on in 9 rolls of 36.
    position = backgammon.parse_position("XGID=-C-----------------a------:0:0:1:00:0:0:0:0:10")
    (move,) = sparring.moves(
        backgammon, backgammon.format_position(position), dice="21", player=player
    ).moves
    assert move.value == pytest.approx(-0.5, abs=1e-6)


def test_a_model_is_trusted_as_far_as_it_deserves(othello, untrained):
    best, discs = (
        calibrate(othello, sparring.load_player(othello, name).new_scorer())
        for name in ("best", "discs")
    )
    assert calibrate(untrained.game, untrained.new_scorer()).trust == 0
    assert (discs.trust, best.trust) == (0, 1)  # grabbing discs early is worse than no plan


def test_a_match_of_too_many_playouts_is_cut_short_without_a_clock(othello, monkeypatch):
    monkeypatch.setattr("sparring.search.calibration._MOST_WORK", 1)
    discs = sparring.load_player(othello, "discs")
    assert calibrate(othello, discs.new_scorer()).trust == 0.3  # a whole match gives it 0


def test_scores_that_only_rank_one_turns_moves_serve_as_priors(backgammon):
    found = calibrate(backgammon, sparring.load_player(backgammon, "pubeval").new_scorer())
    assert found.trust < 0.01 < found.sharpness


def test_the_unit_of_a_score_makes_no_difference(othello):
    corners = np.isin(range(64), (0, 7, 56, 63)) + 1 / 64
    model = sparring.Model(othello, make_architecture("linear", othello, {}), corners)
    larger = sparring.Model(othello, model.architecture, 1024 * corners)
    first, second = (
        sparring.moves(othello, "f5d6", player=sparring.load_player(othello, each, depth="200n"))
        for each in (model, larger)
    )
    assert first.moves == second.moves


def test_a_budget_with_a_useless_model_is_as_good_as_plain_playouts(untrained):
    player = sparring.load_player(untrained.game, untrained, depth="200n")
    result = sparring.match(untrained.game, player, "mcts:200", games=200, workers=1)
    assert result.score > 0.43  # two standard errors below a half


def test_a_tree_that_fills_its_memory_plays_on(monkeypatch, othello):
    monkeypatch.setattr(players, "SMALL_TREE_BYTES", 1 << 16)
    monkeypatch.setattr(players, "MAX_TREE_BYTES", 1 << 16)
    found = sparring.moves(othello, "f5d6", player="discs@5000n")
    assert found.nodes == 5000 and all(abs(move.value) < 1 for move in found.moves)


def test_a_tree_beyond_the_scratch_memory_finds_the_same(monkeypatch, othello):
    small = sparring.moves(othello, "f5d6", player="mcts:300")
    monkeypatch.setattr(players, "SMALL_TREE_BYTES", 200 << 20)
    assert sparring.moves(othello, "f5d6", player="mcts:300") == small


def test_one_playout_wins_as_often_as_a_random_game(untrained):
    # A playout picks a move by a guess at their number, and here that number keeps changing.
    game = untrained.game
    position = game.parse_position("XO...XO/OX..OOX/XO..XXO/OXO.OOX/XOX.XXO/XOXOXOX O")

    def expected(position):
        if (points := game.outcome(position)) is not None:
            return points
        return -np.mean([expected(child) for child in game.children(position)])

    results = np.empty(20_000)
    with_scratch(_play_many, game.rules, playout_style(game.rules), position, results)
    assert stats.ttest_1samp(results, -expected(position)).pvalue > 0.001


@kernel
def _play_many(
    rules: Rules, style: int, position: Position, results: Doubles, scratch: Scratch
) -> None:
    state, scratch = new_state(rules, UNLIMITED, UNLIMITED, scratch)
    for key in range(len(results)):
        results[key] = play_out(state, style, position, draw(0, key), scratch)


@pytest.mark.parametrize(
    ("game", "player"), [("othello", "best"), ("othello", "mcts"), ("backgammon", "best")]
)
def test_a_time_budget_ends_a_search_however_short(game, player):
    for time in ("0.001ms", "0.2ms"):
        assert sparring.match(game, f"{player}@{time}", "random", games=2, workers=1).games == 2


@pytest.mark.parametrize(("player", "workers"), [("discs@9000s", 1), ("mcts:9000s", 2)])
def test_ctrl_c_ends_a_long_budget(player, workers):
    loaded = sparring.load_player("othello", player)
    assert loaded.agent
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        sparring.match("othello", loaded, "random", workers=workers)
