"""A kernel's memory and inputs are its own: nested calls, copies and foreign arrays are safe."""

import copy
import multiprocessing
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.pool_tasks import predict_and_play

import sparring

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLES = Path(__file__).parents[1] / "samples"
CONNECT_FOUR = EXAMPLES / "connect_four.py"


def disc_lead(inputs):
    return inputs.sum(axis=1)


def outcome(game, a, b, **options):
    result = sparring.match(game, a, b, **{"games": 20, "workers": 1, **options})
    return result.wins, result.points_per_game, result.distinct_games


@pytest.mark.parametrize("depth", [1, 2])
def test_a_callback_that_runs_other_kernels_changes_no_game(depth):
    game = sparring.load_game("othello")
    model, children = sparring.load_model("best", game), game.children(game.start())

    def meddler(inputs):
        model.predict(children)
        return disc_lead(inputs)

    quiet, busy = (sparring.load_player(game, each, depth=depth) for each in (disc_lead, meddler))
    assert outcome(game, busy, "random") == outcome(game, quiet, "random")


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize(
    ("game", "player"),
    [
        ("backgammon", "best"),
        ("backgammon", "pubeval"),
        ("othello", "best@2"),
        ("othello", "discs@3"),
        ("othello", disc_lead),
        ("tic-tac-toe", "perfect"),
        ("cube:grid=8", "random"),
        (CONNECT_FOUR, SAMPLES / "release-1/connect-four-ntuple"),
    ],
)
def test_a_copy_plays_as_its_original_did(duplicate, game, player):
    player = sparring.load_player(game, player)
    expected = outcome(player.game, player, "random")
    player = duplicate(player)
    assert outcome(player.game, player, "random") == expected


def test_a_pickled_game_carries_its_file(tmp_path):
    path = Path(shutil.copy(CONNECT_FOUR, tmp_path))
    game = sparring.load_game(path, columns=5)
    data = pickle.dumps(game)
    path.unlink()
    assert pickle.loads(data).identity == game.identity


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_models_and_players_work_in_a_process_pool(method):
    model = sparring.load_model(SAMPLES / "release-1/connect-four-td", CONNECT_FOUR)
    player = sparring.load_player("backgammon", "best")
    expected = predict_and_play(model, player)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(predict_and_play, (model, player)).get(120) == expected


def doors(game, model):
    """Every public call that hands an array of positions to a kernel."""
    player, deep = (sparring.load_player(game, model, depth=depth) for depth in (1, 2))
    encoding, start = model.architecture.encoding, game.start()
    return [
        model.predict,
        model.outputs,
        encoding.inputs,
        encoding.cell_values,
        lambda rows: player.values(start, rows),
        lambda rows: deep.judge(start, rows),
        lambda rows: player.choose(start, 0, rows, 0),
        lambda rows: player.values(rows[0], start[None]),
        lambda rows: game.children(rows[0]),
    ]


@pytest.mark.parametrize(
    ("game", "model"),
    [
        ("othello", "best"),
        ("backgammon", "best"),
        (CONNECT_FOUR, SAMPLES / "release-1/connect-four-td"),
    ],
)
def test_an_array_that_is_no_position_is_refused(game, model):
    game = sparring.load_game(game)
    good = np.array([game.start()] * 2)
    wild, unseated = good.copy(), good.copy()
    wild[:, :-1], unseated[:, -1] = 100, 2
    wrong = [np.zeros((2, 72), np.int8), good[:, :8], good.astype(float), good[0], wild, unseated]
    for door in doors(game, sparring.load_model(model, game)):
        for rows in wrong:
            with pytest.raises(sparring.InputError):
                door(rows)


def test_positions_may_be_a_list_a_strided_view_or_read_only(backgammon):
    model, rows = (
        sparring.load_model("best", backgammon),
        backgammon.children(backgammon.start(), 1),
    )
    expected = model.predict(rows[::2].copy())
    rows.flags.writeable = False
    for given in (list(rows[::2]), rows[::2]):
        assert np.array_equal(model.predict(given), expected)


def test_a_compiled_player_refuses_too_few_weights():
    agent = sparring.load_player("othello", sparring.load_model("best", "othello")).agent
    with pytest.raises(sparring.InputError, match="weights"):
        agent.load(agent, np.zeros(3, np.float32))
