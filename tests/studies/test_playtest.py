"""`playtest`."""

import csv
import dataclasses
from pathlib import Path

import pytest
from support.game_files import EXAMPLES, STRIP, write

import sparring
from sparring.api.solve import Solution
from sparring.cluster.transfer import Shipment
from sparring.measure.playtest.findings import Skill, pool_trials
from sparring.measure.playtest.trial import Figure, Trial, run_trial
from sparring.models.architecture import make_architecture
from sparring.progress import silent
from sparring.studies import cluster
from sparring.studies.kept import read_kept
from sparring.studies.playtest import playtest as module
from sparring.studies.playtest.answers import answers, conclude
from sparring.studies.playtest.results import PlaytestVariant, rank_variants

SAMPLE = Path(__file__).parents[1] / "samples/playtest-v1"
SEATS = "the first seat", "the second seat"
HOSTILE = "=<script>$x$"
pytestmark = pytest.mark.usefixtures("undrawn_figures")

# Whoever takes the last counter wins. Leaving a multiple of three does it.
NIM = """\
PARAMETERS = ["COUNTERS", "NOTE"]
COUNTERS, NOTE = 7, ""
VALUES = range(10)
def start(): return [COUNTERS]
def moves(board, player): return [n for n in (1, 2) if n <= board[0]]
def play(board, player, n): board[0] -= n
def outcome(board, player): return None if board[0] else -player
"""
# The second seat may flip a switch for ever. Two steps win the game for it.
SWITCH = """\
MAX_PLIES = 30
VALUES = range(3)
def start(): return [0, 0]
def moves(board, player): return ["wait"] if player == 1 else ["flip", "step"]
def play(board, player, move):
    board[0] ^= move == "flip"
    board[1] += move == "step"
def outcome(board, player): return None if board[1] < 2 else -1
"""


def test_variants_are_solved_compared_resumed_and_kept_as_text(cli, tmp_path, monkeypatch):
    out, real = tmp_path / "out", module.run_trial

    def failing(player, *others):
        assert player.game.parameters["counters"] != 8, "no luck"
        return real(player, *others)

    varied = "--vary", "counters=6,7,8", "--vary", f"NOTE={HOSTILE}", "--seeds", 1, "--workers", 1
    command = "playtest", write(tmp_path, NIM), *varied, "--minutes", 0.03, "--out", out
    monkeypatch.setattr(module, "run_trial", failing)
    ended = cli(*command)
    assert ended.status == 1 and "counters=8" in ended.err and "no luck" in ended.err
    assert "1 of the 3 variants failed" in ended.out.replace("\n", " ")
    kept = {path: path.stat().st_mtime_ns for path in out.glob("trials/*")}

    monkeypatch.setattr(module, "run_trial", real)
    result = cli(*command, "--json").json
    assert all(path.stat().st_mtime_ns == time for path, time in kept.items()) and len(kept) == 5
    six, seven, _ = result["variants"]
    assert six["parameters"] == {"counters": 6, "note": HOSTILE}
    assert [(v["first_seat_score"], v["interval"]) for v in (six, seven)] == [
        (0, [0, 0]),
        (1, [1, 1]),
    ]
    assert [seven["by_skill"][n]["skill"] for n in (0, -1)] == ["random", "perfect"]
    # In random play the chances from 1, 2, 3, … counters are 1, 1/2, 1/4, 5/8, 9/16, 13/32, 33/64.
    random = six["by_skill"][0]
    assert random["first_seat_score"] == pytest.approx(13 / 32, abs=2 / random["games"] ** 0.5)
    assert [(o["move"], o["value"]) for o in seven["findings"]["openings"]] == [("1", 1), ("2", -1)]
    assert "1 of the 2 first moves win (1)" in seven["answers"]["Openings"]
    assert result["fairest"] in [variant["parameters"] for variant in result["variants"]]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page
    with (out / "results.csv").open(encoding="utf-8") as table:
        assert {row["parameter_note"] for row in csv.DictReader(table)} == {f"'{HOSTILE}"}


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("counter=5,6", "did you mean 'counters'"),
        ("counters=5,20", "counters=20: "),
        ("counters=5,five", "must be a whole number"),
        ("counters=5,5", "listed twice"),
        ("counters", "NAME=A,B,C"),
    ],
)
def test_a_bad_variant_is_named_before_any_work(cli, tmp_path, vary, cause):
    out = tmp_path / "out"
    assert cause in cli("playtest", write(tmp_path, NIM), "--vary", vary, "--out", out).refusal
    assert not out.exists()


def test_a_list_is_one_value():
    assert module.read_variation("a = [1,2],[3]") == ("a", [[1, 2], [3]])
    assert module.read_variation("a=x, 2,true") == ("a", ["x", 2, True])


def blank(game):
    linear = make_architecture("linear", game, {})
    return sparring.load_player(game, sparring.Model(game, linear, [0] * linear.n_weights))


def test_a_stall_is_found_with_its_game(tmp_path):
    game = sparring.load_game(write(tmp_path, SWITCH))
    first, second = run_trial(blank(game), 0.3, 0, silent).stalling
    assert (second.success.score, second.plies) == (1, 30)
    assert second.moves.count("step") <= 1 < second.moves.count("flip")
    assert first.success.games == second.success.games
    finite = sparring.load_game(write(tmp_path, STRIP, "strip.py"))
    assert [s.success.score for s in run_trial(blank(finite), 0.1, 0, silent).stalling] == [0, 0]


def with_top(trial, scores, gains):
    """Its levels have those first-seat scores, and win those shares against the ones below."""
    levels = [
        dataclasses.replace(
            trial.levels[0],
            name=name,
            first_seat=Figure(score, (score - 0.01, score + 0.01), 10_000),
            against_lower=(1000 * (1 - gain), 0, 0, 0, 1000 * gain),
        )
        for name, score, gain in zip(
            ("random", "trained", "deep"), scores, (0, *gains), strict=True
        )
    ]
    return dataclasses.replace(trial, levels=tuple(levels), opening_level="trained")


def test_steps_and_a_moving_balance_are_read_from_the_levels():
    trial = read_kept(SAMPLE / "trial.json", Trial)
    found = pool_trials([with_top(trial, (0.5, 0.6, 0.7), (0.9, 0.75))] * 3, {})
    # A score of 90% is odds of 9, and so two steps of 3 to 1.
    assert [skill.steps for skill in found.by_skill] == pytest.approx([0, 2, 3], abs=0.01)
    assert "still moving" in answers(found.by_skill, found, None, SEATS, False)["Balance"]
    level = pool_trials([with_top(trial, (0.5, 0.6, 0.605), (0.9, 0.5))] * 3, {})
    assert (level.by_skill[-1].skill, level.is_moving) == ("trained", False)


def test_seeds_that_disagree_widen_the_interval():
    trial = read_kept(SAMPLE / "trial.json", Trial)
    trials = [with_top(trial, (0.5, 0.5, score), (0.9, 0.9)) for score in (0.4, 0.5, 0.7)]
    found = pool_trials(trials, {})
    assert found.by_skill[-1].interval[0] < 0.4 and found.by_skill[-1].interval[1] > 0.7
    assert "do not show" in answers(found.by_skill, found, None, SEATS, False)["Balance"]


def test_the_fairest_is_named_only_as_surely_as_the_intervals_allow():
    def variant(number, score, margin=0.02):
        top = Skill("trained", score, (score - margin, score + margin), games=100)
        return PlaytestVariant({"n": number}, by_skill=(top,))

    for scores, words in [
        ((0.7, 0.49, 0.3), "The fairest variant is n=1, where"),
        ((0.7, 0.49, 0.52), "It cannot be told from n=2."),
        ((0.52, 0.49, 0.48), "cannot be told apart"),
    ]:
        variants = [variant(*pair) for pair in enumerate(scores)]
        assert words in conclude(variants, *rank_variants(variants))
    # The nearest is too vague to rule out any other, but one of those rules out the third.
    variants = [variant(0, 0.5, margin=0.1), variant(1, 0.52, 0.005), variant(2, 0.57, 0.005)]
    assert rank_variants(variants) == (variants[0], [variants[1]])


def test_a_cluster_s_worker_can_do_the_work_and_a_kept_solution_opens():
    pig = sparring.load_game(EXAMPLES / "pig.py", goal=2)
    found = cluster._rate(sparring.__version__, Shipment.of(pig, {}), module._Solving(1))
    assert found.value == read_kept(SAMPLE / "solution.json", Solution).value == 0.714285714
