"""Players know the earlier positions and the turns that are left."""

import numpy as np
import pytest

import sparring
from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.play import list_games, watch_games
from sparring.games.past import Ending, ending_at
from sparring.games.random_play import random_turns
from sparring.models.architecture import make_architecture
from sparring.models.model import Model
from sparring.players.from_model import model_player
from sparring.players.player import MAX_ESTIMATE, WIN
from sparring.search.budget import Budget
from sparring.search.mcts import Calibration
from sparring.search.player import searching

# Each side has a piece on a ring of seven cells. Landing on the other's wins.
CHASE = """
MAX_PLIES = 12
PARAMETERS = ["MAX_PLIES", "STEPS"]
STEPS = 3

def start():
    return [1, 0, 0, 0, -1, 0, 0, 0, 0]

def moves(board, player):
    return [1, -1, 2][: STEPS if player == 1 else 2]

def play(board, player, step):
    here = list(board).index(player)
    board[here], board[(here + step) % 9] = 0, player

def outcome(board, player):
    return None if player in board else -player
"""


def chase(folder, more="", parameters=""):
    (folder / "chase.py").write_text(CHASE + more)
    return sparring.load_game(f"{folder / 'chase.py'}{parameters}")


@pytest.fixture(scope="module", params=["", "REPEATS = 2", "REPEATS = 3"])
def game(request, tmp_path_factory):
    return chase(tmp_path_factory.mktemp("chase"), request.param)


def linear(game, weights=None):
    architecture = make_architecture("linear", game, {"encoding": "absolute"})
    noise = np.random.default_rng(0).normal(size=architecture.n_weights)
    return model_player(Model(game, architecture, noise if weights is None else weights))


def turns(game, games):
    """Unfinished positions of random games, each with its past."""
    for seed in range(games):
        past = []
        for turn in random_turns(game, game.start(), 99, np.random.default_rng(seed)):
            if ending_at(game.rules, past, turn.position) is not None:
                break
            yield list(past), turn.position, turn.children
            past.append(turn.position)


def minimax(game, player, past, child, depth):
    """The value of moving to `child` from the last of `past`, with no cleverness."""
    if points := game.outcome(child):
        return -points - np.sign(points) * WIN
    count = 1 + sum(np.array_equal(child, earlier) for earlier in past)
    if len(past) == game.rules.max_plies or count == game.rules.repeats:
        return 0.0
    if depth == 1:
        return player.values(past[-1], child[None])[0]
    return -max(minimax(game, player, [*past, child], c, depth - 1) for c in game.children(child))


def test_the_game_loop_ends_games_as_the_rules_say(game):
    agent, endings = sparring.load_player(game, "random").agent, set()
    for played in watch_games(make_loop(game), agent, agent, list_games(range(200))):
        line = played.positions
        found = [ending_at(game.rules, line[:ply], line[ply]) for ply in range(len(line))]
        assert found == [None] * (len(line) - 1) + [played.ending]
        assert (played.points == 0) == (played.ending != Ending.BY_RULES)
        endings.add(played.ending)
    assert (Ending.REPEATED in endings) == bool(game.rules.repeats)


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_a_fixed_depth_gives_minimax_over_whole_lines(game, depth):
    player = linear(game)
    for past, position, children in turns(game, 4):
        line = [*past, position]
        found = searching(player, depth).values(position, children, past)
        for child, value in zip(children, found, strict=True):
            expected = minimax(game, player, line, child, depth)
            if 0 < expected < MAX_ESTIMATE and any(np.array_equal(child, p) for p in line):
                assert 0 < value < expected / 1000
            else:
                assert value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["mcts:2000", "guided"])
def test_a_proof_holds_within_the_limits(game, name):
    player, proofs = linear(game), 0
    tree = searching(player, Budget(nodes=2000, tree=True))
    searcher = tree if name == "guided" else sparring.load_player(game, name)
    for past, position, children in turns(game, 12):
        if (left := game.rules.max_plies - len(past)) > 6:
            continue
        judgement = searcher.judge(position, children, past=past)
        for index, child in enumerate(children):
            if judgement.proven(index) or judgement.exact[index]:
                truth = minimax(game, player, [*past, position], child, left)
                assert np.sign(judgement.values[index]) == np.sign(truth)
                proofs += 1
    assert proofs > 10


@pytest.mark.parametrize("search", [1, 2, Budget(nodes=30, tree=True)])
def test_a_player_that_is_ahead_does_not_go_round_in_circles(tmp_path, monkeypatch, search):
    trusted = Calibration(moves=2, trust=1.0, scale=0.1)
    monkeypatch.setattr("sparring.search.player.calibrate", lambda *_: trusted)
    game = chase(tmp_path, parameters=":STEPS=2,MAX_PLIES=1000")
    weights = np.zeros(19)
    weights[0::2][:9] = [9, 8, 1, 1, 1, 1, 1, 1, 1]  # the first seat is ahead, most of all at home
    player = linear(game, weights)
    home, away = (game.parse_position(f"{row} X") for row in ("X...O....", ".X...O..."))
    back = game.parse_position("X....O... O")
    children = game.children(away)
    assert np.array_equal(children[player.choose(away, 0, children, 0)], back)
    choice = searching(player, search).choose(away, 0, children, 0, [home, back])
    assert not np.array_equal(children[choice], back)


def test_a_run_may_hide_the_past_from_its_players(tmp_path):
    game = chase(tmp_path, parameters=":STEPS=2,MAX_PLIES=40")
    agent, distinct = linear(game).agent, []
    for shows_past in (False, True):
        loop = make_loop(game, Variant(shows_past=shows_past))
        (played,) = watch_games(loop, agent, agent, list_games([0]))
        distinct.append(len(np.unique(played.positions, axis=0)))
    assert distinct[0] < distinct[1]


def test_a_match_counts_repetitions_and_the_rule_is_part_of_the_version(tmp_path, cli):
    plain, game = chase(tmp_path), chase(tmp_path, "REPEATS = 2")
    result = sparring.match(game, "random", "random", games=100)
    assert result.repetitions > 0 and result.repetitions + result.cut_off == result.draws
    assert plain.version != game.version
    assert "by REPEATS, drew" in cli("match", tmp_path / "chase.py", "random", "random").out
    with pytest.raises(sparring.InputError, match="REPEATS"):
        chase(tmp_path, "REPEATS = 1")
