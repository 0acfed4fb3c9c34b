"""Exact strength, and the perfect tic-tac-toe player."""

import functools
import random
from fractions import Fraction

import pyspiel
import pytest
from support.game_files import EXAMPLES, STRIP, write

import sparring
from sparring.measure import exact as exact_module
from sparring.models.architecture import make_architecture


@functools.cache
def peer_values():
    """By board, from OpenSpiel: X's points under best play, and X's chances under random play."""
    best, chances = {}, {}

    def visit(state):
        board = "/".join(str(state).upper().split())
        if board not in best and state.is_terminal():
            best[board] = state.returns()[0]
            chances[board] = [Fraction(best[board] == points) for points in (1, 0, -1)]
        elif board not in best:
            below = [visit(state.child(action)) for action in state.legal_actions()]
            best[board] = (max, min)[state.current_player()](best[b] for b in below)
            chances[board] = [sum(chances[b][n] for b in below) / len(below) for n in range(3)]
        return board

    visit(pyspiel.load_game("tic_tac_toe").new_initial_state())
    return best, chances


@pytest.mark.bounds
def test_perfect_values_every_position_as_minimax_does():
    game = sparring.load_game("tic-tac-toe")
    perfect, best = sparring.load_player(game, "perfect"), peer_values()[0]
    for board in best:
        sign = 1 if board.count("X") == board.count("O") else -1
        for move in sparring.moves(game, f"{board} {' XO'[sign]}", player=perfect).moves:
            assert move.value == sign * best[move.position[:-2]]


def test_random_play_has_the_chances_that_enumeration_gives():
    best, chances = peer_values()
    first, draw, second = chances[".../.../..."]
    result = sparring.exact("tic-tac-toe", "random", "random")
    assert result.positions == len(best) == 5478
    assert (result.win, result.draw) == pytest.approx((float(first + second) / 2, float(draw)))
    assert result.worst_score < 0.1


def test_perfect_never_loses_and_a_match_agrees(cli):
    result = cli("exact", "tic-tac-toe", "perfect", "--json").json
    assert (result["loss"], result["worst_score"]) == (0, 0.5)
    played = sparring.match("tic-tac-toe", "perfect", "random", games=40_000, seed=1)
    assert played.losses == 0
    assert played.score == pytest.approx(result["score"], abs=0.003)  # 3.5 standard errors


def test_a_game_that_is_too_large_is_refused(cli, monkeypatch):
    monkeypatch.setattr(exact_module, "MAX_POSITIONS", 1000)
    assert "over 1,000 positions" in cli("exact", "backgammon", "random").refusal


# The players push a counter along a track, and each wins at its own end.
TUG = """\
VALUES = range(9)
MAX_PLIES = 9
def start(): return [4]
def moves(board, player): return [step for step in (-1, 1, 2) if 0 <= board[0] + step * player <= 8]
def play(board, player, step): board[0] += step * player
def outcome(board, player): return {0: -1, 8: 1}.get(board[0])
"""


def test_cycles_and_the_turn_limit_are_followed(tmp_path):
    game = sparring.load_game(write(tmp_path, TUG))
    for player in ("random", "perfect"):
        assert_a_match_agrees(game, player, 10_000)
    assert sparring.exact(game, "perfect").worst_score == 0.5
    assert 0.1 < sparring.exact(game, "random").draw < 0.9
    with pytest.raises(sparring.InputError, match="avoids the positions"):
        sparring.exact(game, blank(game, 1))
    with pytest.raises(sparring.InputError, match="with REPEATS"):
        sparring.exact(write(tmp_path, "REPEATS = 3\n" + TUG), "random")


def test_a_search_that_can_meet_the_turn_limit_is_refused(tmp_path):
    game = sparring.load_game(write(tmp_path, "MAX_PLIES = 3\n" + STRIP))
    assert sparring.exact(game, blank(game, 1)).draw == 1
    with pytest.raises(sparring.InputError, match="the turns that are left"):
        sparring.exact(game, blank(game, 2))


def test_a_game_with_dice_and_cycles_is_followed():
    game = sparring.load_game(EXAMPLES / "pig.py", goal=12)
    for player in ("perfect", blank(game, 1)):
        assert_a_match_agrees(game, player, 10_000)
    assert sparring.exact(game, "perfect").worst_score == 0.5


# Whoever takes the last counter wins, and a die says how many may be taken.
DICE_NIM = """\
VALUES = range(10)
def start(): return [9]
def dice(board, player): return [0.25, 0.25, 0.5]
def moves(board, player, roll): return list(range(1, min(roll + 1, board[0]) + 1))
def play(board, player, roll, move): board[0] -= move
def outcome(board, player): return None if board[0] else -player
"""


def assert_a_match_agrees(game, player, games=40_000):
    result = sparring.exact(game, player, "random")
    played = sparring.match(game, player, "random", games=games, seed=1)
    for chance, count in ((result.win, played.wins), (result.loss, played.losses)):
        assert abs(count - games * chance) <= 3.5 * (games * chance * (1 - chance)) ** 0.5


def blank(game, depth):
    """All its estimates tie, so it parts moves only by what its search proves."""
    linear = make_architecture("linear", game, {})
    return sparring.load_player(
        game, sparring.Model(game, linear, [0] * linear.n_weights), depth=depth
    )


@pytest.mark.parametrize("depth", [1, 4, 9])
def test_a_search_is_followed_to_its_quickest_win_and_slowest_loss(depth):
    game = sparring.load_game("tic-tac-toe")
    assert_a_match_agrees(game, blank(game, depth), 40_000 if depth < 9 else 4000)
    lost = game.parse_position("XO./.X./... O")
    names, children = game.named_moves(lost)
    likely = [names[move] for move in blank(game, depth).likely_moves(lost, 0, children)]
    assert likely == (names if depth == 1 else ["c1"])


def test_a_search_with_dice_is_followed_too(tmp_path):
    game = sparring.load_game(write(tmp_path, DICE_NIM))
    assert_a_match_agrees(game, blank(game, 3))


def test_a_function_that_picks_moves_is_not_taken_for_random(tmp_path):
    game = sparring.load_game(write(tmp_path, STRIP))
    assert sparring.exact(game, lambda board, player, moves: moves[0]).score > 0.7
    assert_a_match_agrees(game, lambda board, player, moves: moves[0], 2000)


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("mcts:100", "tree search, which makes random choices"),
        ("perfect@mcts:100", "tree search, which makes random choices"),
        ("perfect@100n", "tree search, which makes random choices"),
        ("perfect@1ms", "depend on the clock"),
        ("ugi:true", "may choose at random"),
    ],
)
def test_a_player_that_chooses_at_random_is_refused_on_either_side(cli, player, cause):
    assert cause in cli("exact", "tic-tac-toe", player, "random").refusal
    assert cause in cli("exact", "tic-tac-toe", "random", player).refusal


def test_a_function_that_chooses_at_random_or_remembers_is_refused(tmp_path):
    game, own = sparring.load_game(write(tmp_path, STRIP)), random.Random(0)
    for function, cause in [
        (lambda board, player, moves, rng: moves[0], "takes rng"),
        (lambda board, player, moves, history: moves[0], "takes the history"),
        (lambda board, player, moves: moves[own.random() < 0.01], "does not always play the same"),
        (lambda board, player: own.random(), "does not always play the same"),
    ]:
        with pytest.raises(sparring.InputError, match=cause):
            sparring.exact(game, function)
