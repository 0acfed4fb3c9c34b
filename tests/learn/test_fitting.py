import dataclasses

import numpy as np
import pytest
from support.wthor_files import DRAW_WITH_A_PASS, UNFINISHED, WIPEOUT_64, game_bytes, games_file

import sparring
from sparring.api.fit import generate_records
from sparring.learn.fitting.examples import labelled_games, make_examples, split_games
from sparring.learn.fitting.fitting import plan_fit
from sparring.records.records import join_records

OTHELLO = sparring.load_game("othello")
PAPER = {"encoding": "absolute", "symmetry": False}


@pytest.fixture(scope="module")
def records():
    return generate_records(OTHELLO, "heuristic", 300, seed=0, workers=1)


@pytest.fixture
def wthor(tmp_path):
    def write(*games):
        (tmp_path / "games.wtb").write_bytes(games_file(*games))
        return tmp_path / "games.wtb"

    return write


@pytest.fixture
def fit(cli, tmp_path):
    return lambda *arguments: cli("fit", "othello", "--out", tmp_path / "model", *arguments)


@pytest.mark.parametrize(
    ("model", "settings", "said"),
    [
        ("linear", {}, "solved exactly"),
        ("linear", {"solver": "gradient", "epochs": 2, **PAPER}, "gradient descent"),
        ("mlp", {"epochs": 6, **PAPER}, "50 tanh"),
        ("mlp", {"epochs": 6, "hidden": (50, 10), "activation": "relu"}, "50-10 relu"),
        ("mlp", {"epochs": 9, "hidden": (50, 20, 10), "activation": "logistic"}, "50-20-10"),
        ("svr-linear", {"sample": 4000, **PAPER}, "on a sample of 4,000"),
        ("svr-rbf", {"solver": "exact", "sample": 600, **PAPER}, "exact radial"),
        ("svr-rbf", {"sample": 100, "epochs": 2}, "Nyström"),
        ("ntuple", {"epochs": 1}, "6 phases"),
        ("ntuple", {"epochs": 1, "patterns": "pairs", "phases": 1, **PAPER}, "1 phase,"),
    ],
)
def test_the_compiled_model_predicts_as_scikit_learn_does(records, model, settings, said):
    plan = plan_fit(OTHELLO, model, **settings)
    train, test = (
        make_examples(games, plan.job.encoding, "result")
        for games in split_games(records, 0.1, np.random.default_rng(0))
    )
    fitted = plan.method.fit(plan.job, train)
    weights = fitted.architecture.weights(fitted.tensors)
    ours = sparring.Model(OTHELLO, fitted.architecture, weights).predict(test.positions)
    np.testing.assert_allclose(ours, fitted.predict(test.positions), atol=0.01)  # discs
    late = test.numbers > 40
    assert np.corrcoef(ours[late], test.labels[late])[0, 1] > 0.3
    assert said in fitted.method


def test_the_exact_linear_fit_is_scikit_learns_and_descent_comes_close(records):
    from sklearn.linear_model import LinearRegression

    examples = make_examples(records, OTHELLO.encoding("absolute"), "result")
    inputs = OTHELLO.encoding("absolute").inputs(examples.positions).astype(np.float64)
    expected = LinearRegression().fit(inputs, examples.labels).predict(inputs)
    for solver, discs in (("exact", 1e-6), ("gradient", 0.3)):
        plan = plan_fit(OTHELLO, "linear", solver=solver, **PAPER)
        found = plan.method.fit(plan.job, examples).predict(examples.positions)
        assert np.abs(found - expected).mean() < discs


@pytest.mark.bounds
def test_dense_inputs_are_the_encodings(records):
    for encoding in OTHELLO.encodings:
        positions = make_examples(records, encoding, "result").positions[:200]
        np.testing.assert_array_equal(encoding.inputs(positions), encoding.inputs(positions))


def test_a_game_and_its_repeats_fall_on_one_side_of_the_split(records):
    numbered = dataclasses.replace(records, years=records.courses())
    train, test = split_games(join_records([numbered] * 3), 0.2, np.random.default_rng(0))
    assert not set(train.years) & set(test.years)
    assert len(train) + len(test) == 900 and len(test) == pytest.approx(180, abs=9)


def test_test_games_are_not_learnt_from(records, tmp_path):
    """With results shuffled among the games, only a leak could beat the baseline."""
    shuffled = np.random.default_rng(0).permutation(records.results - records.results.mean())
    noise = dataclasses.replace(records, results=shuffled)
    result = sparring.fit(OTHELLO, noise, model="ntuple", out=tmp_path / "model", test_share=0.3)
    assert result.train_error < 0.8 * result.baseline_error
    assert result.test_error > result.baseline_error


def test_labels_are_seen_from_the_encodings_side(wthor):
    games = sparring.load_records(OTHELLO, wthor(WIPEOUT_64))
    assert make_examples(games, OTHELLO.encoding("absolute"), "result").labels.tolist() == [-64] * 9
    by_mover = make_examples(games, OTHELLO.encoding("raw"), "result").labels
    assert by_mover.tolist() == [64, -64] * 4 + [64]


def test_the_theoretical_score_holds_until_it_was_solved(wthor):
    cut_short = game_bytes(DRAW_WITH_A_PASS[:80], theoretical=35)
    path = wthor(game_bytes(DRAW_WITH_A_PASS, theoretical=30), cut_short, UNFINISHED)
    games = labelled_games(sparring.load_records(OTHELLO, path), "theoretical")
    for_white = make_examples(games, OTHELLO.encoding("absolute"), "theoretical").labels
    assert for_white.tolist() == [4] * 36 + [0] * 24 + [-6] * 36


def test_symmetry_shows_a_position_in_all_eight_ways(wthor):
    examples = make_examples(
        sparring.load_records(OTHELLO, wthor(WIPEOUT_64)), OTHELLO.encoding(), "result"
    ).take(np.full(200, 5))
    for symmetry, ways in ((True, 8), (False, 1)):
        job = plan_fit(OTHELLO, "linear", symmetry=symmetry).job
        assert len(np.unique(job.inputs(examples, np.random.default_rng(0)), axis=0)) == ways


def test_unfinished_and_faulty_games_are_counted_and_not_fitted(fit, wthor):
    path = wthor(WIPEOUT_64, UNFINISHED, "f5a1")
    outcome = fit(path, "--model", "linear", "--json")
    counts = [outcome.json[key] for key in ("games", "unfinished", "rejected", "positions")]
    assert counts == [2, 1, 1, 9] and outcome.json["test_error"] is None
    assert "game 3, move 2" in outcome.err
    assert "game 3, move 2" in fit(path, "--strict", "--overwrite").refusal


@pytest.mark.parametrize(
    ("games", "cause"),
    [((), "hold no games"), ((UNFINISHED,), "is finished"), (("a1",), "every game was rejected")],
)
def test_records_with_nothing_to_fit_are_refused(fit, wthor, games, cause):
    assert cause in fit(wthor(*games)).refusal


def test_generated_games_are_declared_and_teach_a_player(fit, tmp_path):
    command = ("--model", "linear", "--games", 400, "--seed", 3)
    assert "400 games were generated by heuristic" in fit(*command, "--workers", 1).out
    first = sparring.load_model(tmp_path / "model")
    result = fit(*command, "--workers", 2, "--overwrite", "--json").json
    assert result["weights_sha256"] == first.weights_sha256
    assert first.provenance["records"]["generated_by"] == "heuristic"
    phases = result["phases"]
    assert [phase["first_move"] for phase in phases] == [1, 11, 21, 31, 41, 51]
    assert sum(phase["positions"] for phase in phases) == result["test_positions"]
    assert phases[-1]["error"] < 0.75 * phases[0]["error"]
    assert result["move_match"] > result["move_match_by_chance"]
    assert sparring.match(OTHELLO, first, "random", games=200, workers=1).interval[0] > 0.8


def test_a_model_of_absolute_colours_plays_both_of_them(records, tmp_path):
    sparring.fit(OTHELLO, records, model="linear", out=tmp_path / "model", **PAPER)
    for position in ("d3c3b3b2b1", "d3c3b3b2b1a1c4c1c2d2d1e1a2a3f5e2f1g1"):
        moves = sparring.moves(OTHELLO, position, player=tmp_path / "model").moves
        white, model = len(position) % 4 == 2, sparring.load_model(tmp_path / "model")
        child = OTHELLO.parse_position(moves[0].position)
        assert moves[0].value == pytest.approx(model.predict(child[None])[0] * (1 if white else -1))
    assert sparring.match(OTHELLO, model, "random", games=400, workers=1).interval[0] > 0.6


def test_a_game_with_dice_and_no_patterns_can_be_fitted(tmp_path):
    result = sparring.fit("backgammon", model="ntuple", games=150, out=tmp_path / "m", workers=1)
    assert result.generated_by == "pubeval" and result.train_error < result.baseline_error


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--model", "svr"), "svr-rbf"),
        (("--model", "linear", "--hidden", "5"), "linear has no option hidden"),
        (("--hidden", "wide"), "50,10"),
        (("--hidden", "0"), "at least 1"),
        (("--encoding", "pixels"), "absolute"),
        (("--label", "winner"), "theoretical"),
        (("--label", "theoretical", "--games", "2"), "has a theoretical score"),
        (("--test-share", "1"), "below 1"),
        (("--model", "svr-rbf", "--gamma", "nan"), "above 0"),
        (("--model", "svr-rbf", "--solver", "exact", "--sample", "459819"), "at most"),
        (("--years", "1990"), "none were given"),
    ],
)
def test_bad_settings_are_refused(fit, tmp_path, options, cause):
    assert cause in fit(*options).refusal
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_way_is_never_lost(cli, fit, wthor):
    path = wthor(WIPEOUT_64)
    assert "not a model" in cli("fit", "othello", path, "--out", path, "--overwrite").refusal
    assert fit(path, "--model", "linear").status == 0
    assert "--overwrite" in fit(path, "--model", "linear").refusal
