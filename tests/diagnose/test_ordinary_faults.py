"""The faults that people really have, and remedies that are tested."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.api.diagnose import findings_of
from sparring.models.architecture import make_architecture

FOUR = str(Path(__file__).parents[2] / "examples/connect_four.py")
QUIET = {"workers": 1, "benchmark": "random", "rate_games": 2}
# Fixed games and ample time make a diagnosis repeatable; few games keep it quick.
FIXED = {"games": 40, "seconds": 999, "workers": 1}


def trained(out, games=100_000, game=FOUR, **settings):
    return sparring.train(game, "td", out=out, games=games, **QUIET, **settings).run


def found(diagnosis):
    return {finding.name: finding for finding in diagnosis.findings if finding.detected}


@pytest.fixture(scope="module")
def dead(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("dead") / "run", learning_rate=1)


def test_a_rate_of_one_kills_the_network_and_the_advice_is_the_usual_rate(dead):
    diagnosis = sparring.diagnose_run(dead, game=FOUR, **FIXED)
    assert diagnosis.cause == "rate-too-high" and "No fault" not in diagnosis.conclusion
    assert found(diagnosis)["collapse"].details == {"ties": 1, "idle_units": 64, "units": 64}
    assert "--learning-rate 0:0.003,100000:0.00015" in diagnosis.command
    assert diagnosis.strength.playouts < 8


def test_a_missed_block_comes_with_a_position_in_which_it_loses(dead):
    (finding,) = findings_of(dead, FOUR, ["missed-tactics"], 40)
    for example in finding.details["examples"]:
        moves = sparring.moves(FOUR, example["position"], player=f"{dead}@2").moves
        proven = {move.move: move.proven for move in moves}
        assert proven[example["played"]] == "loss" != proven[example["right"]]
    assert len(finding.details["examples"]) == 3


@pytest.mark.parametrize(
    ("settings", "cause", "advice"),
    [
        ({"learning_rate": 3e-7}, "rate-too-low", "--learning-rate 0:0.003,"),
        ({"hidden": 2}, "too-little-capacity", "--hidden 64"),
        ({"epsilon": 0, "games": 20_000}, "too-little-exploration", "--random-opening 4"),
        # Doubling 64 units scores about 53% in a timed trial, too near the 55% of a fault.
        ({"hidden": 128}, None, "--minutes 2"),
    ],
)
def test_the_cause_is_named(tmp_path, settings, cause, advice):
    diagnosis = sparring.diagnose_run(trained(tmp_path, **settings), game=FOUR, **FIXED)
    assert diagnosis.cause == cause and advice in diagnosis.command


def test_steps_that_are_too_large_show_in_a_model_with_no_units(tmp_path):
    run = trained(tmp_path, 6000, "othello", learning_rate=1, sample_every=300)
    (finding,) = findings_of(run, None, ["rate-too-high"], 60)
    assert finding.detected and finding.value > 0.6


def test_a_short_run_is_still_improving_and_its_command_extends_it(cli, tmp_path):
    run = trained(tmp_path, 4000, "tic-tac-toe", sample_every=1000)
    diagnosis = sparring.diagnose_run(run, games=20, workers=1)
    words = shlex.split(diagnosis.command.replace("200000", "5000"))
    assert diagnosis.cause == "too-short" and "--games 200000" in diagnosis.command
    assert cli(*words[1:], "--json").json["resumed_from"] == 4000


def test_trying_revives_a_dead_run_and_leaves_it_as_it_is(cli, dead):
    before = {path: path.read_bytes() for path in dead.parent.rglob("*") if path.is_file()}
    options = "--game", FOUR, "--try", "--try-seconds", 0.4, "--games", 20, "--workers", 1
    result = cli("diagnose", dead, *options, "--json").json
    tried, winner = result["tried"], result["tried"]["winner"]
    assert before == {path: path.read_bytes() for path in dead.parent.rglob("*") if path.is_file()}
    assert winner["afresh"] and winner["settings"]["learning_rate"].startswith("0:0.003,")
    assert tried["confirmation"]["interval"][0] > 0.55 and len(tried["branches"]) == 3
    assert result["command"] == winner["command"]
    made = cli(*shlex.split(winner["command"])[1:], "--json").json["run"]
    assert sparring.match(FOUR, made, dead, games=400, random_plies=4).interval[0] > 0.5


def test_trying_says_when_nothing_helps(cli, tmp_path):
    (game := tmp_path / "truce.py").write_text("WEIGHTS = 2\ndef contest(a, b):\n    return 0\n")
    run = sparring.train(game, "hill-climb", out=tmp_path / "run", generations=100, workers=1).run
    printed = cli("diagnose", run, "--game", game, "--try-seconds", 0.05, "--games", 10).out
    assert "Nothing helped" in printed and "sparring train" not in printed
    assert printed.endswith(" --try\n")
    page = cli("report", run, "--game", game, "--try-seconds", 0.05, "--games", 10, "--json").json
    assert re.search(
        "Nothing helped.*Starts from", Path(page["report"]).read_text("utf-8"), re.DOTALL
    )


@pytest.mark.parametrize(
    ("game", "kind", "options", "larger"),
    [
        ("backgammon", "mlp", {"hidden": (5, 3), "activation": "relu"}, {"hidden": "40,33,35"}),
        ("tic-tac-toe", "mlp", {"hidden": (5,), "output_bias": True}, {"hidden": 9}),
        ("othello", "ntuple", {"phases": 2}, {"phases": 6}),
    ],
)
def test_a_model_grows_without_changing_its_values(tmp_path, game, kind, options, larger):
    game = sparring.load_game(game)
    architecture, rng = make_architecture(kind, game, options), np.random.default_rng(0)
    small = sparring.Model(game, architecture, rng.normal(0, 0.3, architecture.n_weights))
    sparring.save_model(small, start := tmp_path / "small.safetensors")
    run = sparring.open_run(trained(tmp_path / "run", 20, game, start=start, **larger))
    positions = [game.start()]
    while game.outcome(positions[-1]) is None:
        roll = rng.choice(np.flatnonzero(game.chances(positions[-1])))
        positions.append(rng.choice(game.children(positions[-1], int(roll))))
    grown, rows = run.champion(game, 0), np.array(positions)
    assert grown.architecture.n_weights > architecture.n_weights
    assert grown.predict(rows) == pytest.approx(small.predict(rows), abs=1e-4)
    # The new parts learn too: split phases move apart, and new units get weights to the outputs.
    if kind == "ntuple":
        tables = (m.architecture.tensors(m.weights)["weight"] for m in (grown, run.champion(game)))
        assert [len({phase.tobytes() for phase in phases}) for phases in tables] == [2, 6]
    else:
        assert np.count_nonzero(run.champion(game).weights) > np.count_nonzero(grown.weights)


@pytest.mark.parametrize("changes", [{"hidden": 4}, {"hidden": "5,5"}, {"activation": "tanh"}])
def test_a_change_that_would_alter_the_values_is_refused(tmp_path, changes):
    start = trained(tmp_path / "first", 10, "tic-tac-toe", hidden=5, activation="logistic")
    with pytest.raises(sparring.InputError, match="can only grow"):
        trained(tmp_path / "second", 10, "tic-tac-toe", start=start, **changes)


def test_small_tables_are_found_by_their_fit_alone(tmp_path):
    run = trained(tmp_path, 10_000, model="ntuple", patterns="pairs")
    (finding,) = findings_of(run, FOUR, ["too-little-capacity"], 40)
    assert finding.detected and "score" not in finding.details
