"""Distillation, and the screens that it makes."""

import numpy as np
import pytest

import sparring
from sparring.builtin.backgammon.board import BAR, MOVER
from sparring.players.greedy import GreedyPlayer
from sparring.players.screening import MARGIN, MOST_MOVES, screened
from sparring.search.player import searching

QUIET = {"workers": 1, "rate_games": 2, "benchmark": "random"}


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    out = tmp_path_factory.mktemp("screen")
    options = {"teacher": "pubeval", "temperature": 0.3, "encoding": "raw", "games": 300}
    return sparring.train("backgammon", "distil", out=out, **options, **QUIET).run


@pytest.fixture(scope="module")
def turns(backgammon):
    """Each is a position, a roll, and more than one move."""
    rng, found, position = np.random.default_rng(1), [], backgammon.start()
    for _ in range(60):
        chances = backgammon.chances(position)
        roll = int(rng.choice(len(chances), p=chances))
        children = backgammon.children(position, roll)
        found += [(position, roll, children)] * (len(children) > 1)
        position = children[rng.integers(len(children))]
    return found


def test_a_student_comes_to_choose_as_its_teacher_does(backgammon, screen, turns):
    run, teacher = sparring.open_run(screen), sparring.load_player(backgammon, "pubeval")

    def regret(step):
        student = sparring.load_player(backgammon, run.champion(backgammon, step))
        pairs = ((teacher.values(p, moves), student.values(p, moves)) for p, _, moves in turns)
        return sum(taught.max() - taught[own.argmax()] for taught, own in pairs)

    assert regret(300) < regret(0) / 3


def test_a_teacher_that_searches_teaches_what_its_scores_do_not_know(tmp_path):
    blank = sparring.train("tic-tac-toe", "hill-climb", out=tmp_path / "a", generations=1, **QUIET)
    options = {"games": 1500, "epsilon": 0.5, **QUIET}
    losses = {}
    for depth in (1, 9):
        teacher, out = f"{blank.run}@{depth}", tmp_path / str(depth)
        run = sparring.train("tic-tac-toe", "distil", teacher=teacher, out=out, **options).run
        losses[depth] = sparring.match("tic-tac-toe", run, "perfect", games=200, workers=1).losses
    assert losses[9] < losses[1] / 2


@pytest.fixture(scope="module")
def players(backgammon, screen):
    """A small player that often drops the best move, a large one, and the two together."""
    models = (
        sparring.open_run(screen).champion(backgammon, 0),
        sparring.load_model("best", backgammon),
    )
    small, large = (sparring.load_player(backgammon, each) for each in models)
    both = GreedyPlayer("", backgammon, lambda: screened(large.new_scorer(), small.new_scorer()))
    return small, large, both


def highest(values, most, margin):
    order = np.argsort(-values)[:most]
    return order[values[order] >= values.max() - margin]


def passed(small, position, children):
    return children[highest(small.values(position, children), MOST_MOVES, MARGIN)]


@pytest.mark.bounds
def test_a_screened_player_picks_the_best_of_the_moves_that_pass(players, turns):
    (small, large, both), dropped = players, 0
    for position, roll, children in turns:
        values = large.values(position, children)
        expected = large.values(position, passed(small, position, children)).max()
        assert values[both.choose(position, roll, children, 0)] == pytest.approx(expected, abs=1e-5)
        assert np.array_equal(both.values(position, children), values)
        dropped += expected < values.max() - 1e-3
    assert dropped


def test_a_screened_search_looks_ahead_from_the_close_moves(backgammon, players, turns):
    (small, large, both), changed = players, 0

    def mean_reply(position):
        chances = backgammon.chances(position)
        replies = (backgammon.children(position, roll) for roll in range(len(chances)))
        return chances @ [large.values(position, passed(small, position, r)).max() for r in replies]

    deeper = searching(both, 2)
    for position, roll, children in turns:
        close = passed(small, position, children)
        close = close[highest(large.values(position, close), 4, 0.06)]
        if close[:, MOVER + BAR].any():
            continue  # a reply may be a pass, after which the search goes on
        expected = int(np.argmin([mean_reply(child) for child in close]))
        assert np.array_equal(children[deeper.choose(position, roll, children, 0)], close[expected])
        changed += expected > 0
    assert changed


def test_a_screen_changes_self_play_and_must_stay_the_same(screen, tmp_path):
    saved = tmp_path / "screen.safetensors"
    sparring.save_model(sparring.load_model(screen), saved)

    def train(out, games=10, **settings):
        options = {"encoding": "raw", "hidden": 4, "games": games, **QUIET, **settings}
        return sparring.train("backgammon", "td", out=tmp_path / out, **options)

    assert train("screened", screen=saved).weights_sha256 != train("plain").weights_sha256
    sparring.save_model(sparring.load_model(tmp_path / "plain"), saved)
    with pytest.raises(sparring.InputError, match="screen"):
        train("screened", 20, screen=saved)


@pytest.mark.parametrize(
    ("method", "settings", "cause"),
    [
        ("distil", {}, "needs a teacher"),
        ("distil", {"teacher": "mcts:10"}, "must score positions"),
        ("distil", {"teacher": "pubeval", "start": "best"}, "one output"),
        ("td", {"screen": "pubeval@2"}, "cannot search"),
    ],
)
def test_bad_input_is_named_and_leaves_no_run(tmp_path, method, settings, cause):
    with pytest.raises(sparring.InputError, match=cause):
        sparring.train("backgammon", method, out=tmp_path / "run", **settings, **QUIET)
    assert not (tmp_path / "run").exists()
