import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.damage import drop_checksums

import sparring
from sparring.api.diagnose import findings_of
from sparring.diagnose.answers import _next_step, _progress
from sparring.diagnose.detectors import DETECTORS, SELF_PLAY
from sparring.report.diagnosis import QUESTIONS
from sparring.report.finding_figures import finding_plot
from tests.support.game_files import STRIP, changed, write


def diagnose(run, game=None, games=200):
    return {finding.name: finding for finding in findings_of(run, game, SELF_PLAY, games)}


def train(game, method, out, generations, **settings):
    settings = {"sample_every": max(1, generations // 40), "rate_games": 2} | settings
    return sparring.train(game, method, out=out, generations=generations, workers=1, **settings).run


def scripted(game, out, champion, steps=48, **columns):
    """The run of a user's learner, whose champion and log are given functions of the step."""

    class Scripted(sparring.Learner):
        method, default_steps = "scripted", steps

        def start(self):
            return {"step": np.zeros(1, np.int64)}

        def advance(self, state, steps):
            state["step"][0] = steps.stop
            return 100 * len(steps)

        def champion(self, state):
            return self.task.initial_weights() + np.float32(champion(int(state["step"][0])))

        def measure(self, state):
            return {name: column(int(state["step"][0])) for name, column in columns.items()}

    return train(game, Scripted, out, steps, sample_every=1)


LADDER = "numbers:dimensions=1"


def test_steady_progress_has_no_fault(tmp_path):
    run = scripted(LADDER, tmp_path, float, success_rate=lambda _: 0.2, host_score=lambda _: 0.5)
    found = diagnose(run)
    assert {found[name].verdict for name in SELF_PLAY if name != "narrowing"} == {"no"}
    assert (found["narrowing"].detected, found["narrowing"].applies) == (None, False)
    assert found["cycling"].details["nash_mixture"][-1] == 1
    conclusion = sparring.diagnose_run(run).conclusion
    assert conclusion.endswith("The run is still improving. No fault was found.")


def test_champions_that_beat_each_other_in_turn_cycle_and_do_not_drift(tmp_path):
    cycle = [(2, 4), (4, 5), (1, 6)]
    found = diagnose(scripted("numbers", tmp_path, lambda step: cycle[step % 3], steps=96))
    assert found["cycling"].detected is True
    assert found["drift"].detected is not True


def test_a_rise_and_a_fall_is_drift_and_no_cycle(tmp_path):
    run = scripted(LADDER, tmp_path, lambda step: -abs(step - 20.25))
    found = diagnose(run)
    assert (found["drift"].detected, found["cycling"].detected) == (True, False)
    best = found["drift"].details["best_step"]
    assert 18 <= best <= 23 and f"champion from step {best} " in found["drift"].advice
    named = found["drift"].advice.split()[-1].removesuffix(".")
    assert (run / named).is_file() and named.endswith(f"0{best}.safetensors")
    assert not found["drift"].remedies and "--try" in found["drift"].advice
    assert "has lost ground" in sparring.diagnose_run(run).conclusion


@pytest.mark.parametrize(
    ("champion", "rate", "detected"),
    [(lambda _: 1, 0.002, True), (float, 0.002, False), (lambda _: 1, 0.1, False)],
    ids=["strict and flat", "strict but improving", "flat but loose"],
)
def test_a_stall_needs_both_a_strict_gate_and_flat_strength(tmp_path, champion, rate, detected):
    run = scripted(LADDER, tmp_path, champion, success_rate=lambda _: rate)
    # As if a row stood for a hundred challengers.
    assert diagnose(stretched(run, 100))["stall"].detected is detected


def stretched(run, factor):
    drop_checksums(run)
    header, *rows = (run / "metrics.csv").read_text().splitlines()
    for index in reversed(range(len(rows))):
        rows[index] = re.sub(r"^\d+", str(index * factor), rows[index])
        old, new = (run / f"champions/{step:09d}.safetensors" for step in (index, index * factor))
        old.rename(new)
    (run / "metrics.csv").write_text("\n".join([header, *rows, ""]))
    return run


@pytest.mark.parametrize(
    ("score", "value"),
    [
        (lambda step: step / 48 < 0.5, 1),
        (lambda _: 0.98, 1),
        (lambda step: 0.9 - step % 2 * 0.8, 0),
    ],
    ids=["hosts lose", "hosts win", "they leapfrog"],
)
def test_disengagement_is_either_side_winning_all(tmp_path, score, value):
    run = scripted(LADDER, tmp_path, float, host_score=lambda step: float(score(step)))
    finding = diagnose(run)["disengagement"]
    assert (finding.detected, finding.value) == (bool(value), value)


def test_equal_champions_draw_where_random_players_do_not(tmp_path):
    finding = diagnose(scripted(LADDER, tmp_path, lambda _: 1))["draws"]
    assert (finding.detected, finding.value, finding.baseline) == (True, 1, 0)
    # A standard normal number is above 1 in 15.9% of 2,000 games, give or take 16.
    assert int(re.search(r"loses (\d+) of 2,000", finding.evidence)[1]) == pytest.approx(
        317, abs=50
    )


def test_a_seat_that_the_rules_favour_is_not_turn_taking(cli, tmp_path):
    rules = changed(STRIP, ("board[0] + board[1] + board[2]", "1"))
    game = write(tmp_path, rules)
    noise = np.random.default_rng(0).normal(size=49)
    run = scripted(game, tmp_path / "run", noise.__getitem__)

    finding = diagnose(run, game=game)["turn-taking"]
    assert (finding.value, finding.details["thrown"], finding.detected) == (1, 0, False)

    # A run folder never leads to a game file, since loading one runs it.
    alone = cli("diagnose", run, "--json").json
    assert {finding["detected"] for finding in alone["findings"]} == {None}
    assert "--game" in alone["conclusion"]
    assert "was made for" in cli("diagnose", run, "--game", "numbers").refusal


@pytest.fixture(scope="module")
def thrown(tmp_path_factory):
    settings = {"model": "linear", "epsilon": 0, "seed": 2}
    return train("tic-tac-toe", "cma", tmp_path_factory.mktemp("run"), 60, **settings)


def test_a_thrown_game_is_turn_taking_and_the_evidence_names_legal_moves(thrown):
    finding = diagnose(thrown)["turn-taking"]
    example = finding.details["example"]
    listed = sparring.moves("tic-tac-toe", example["position"]).moves
    assert finding.detected is True
    assert {example["move"], example["better_move"]} <= {move.move for move in listed}
    assert example["better_score"] > example["score"] + 0.3


def test_verdicts_owe_nothing_to_the_learners_name_or_settings_or_the_workers(thrown, tmp_path):
    copy = shutil.copytree(thrown, tmp_path / "copy")
    drop_checksums(copy)
    description = json.loads((copy / "run.json").read_text())
    description |= {"method": "hill-climb", "settings": {"blend": 1, "pairs": 99, "benchmark": ""}}
    (copy / "run.json").write_text(json.dumps(description))
    first, second = (
        [
            (f.detected, f.evidence)
            for f in sparring.diagnose_run(run, workers=workers, seconds=999).findings
        ]
        for run, workers in ((thrown, 1), (copy, 2))
    )
    assert first == second


def test_plain_othello_narrows_and_random_moves_cure_that(tmp_path):
    settings = {"model": "linear", "sample_every": 100}
    plain = train("othello", "hill-climb", tmp_path / "plain", 15_000, epsilon=0, **settings)
    noisy = train("othello", "hill-climb", tmp_path / "noisy", 3000, **settings)
    finding = diagnose(plain, games=40)["narrowing"]
    assert (finding.detected, finding.details["games"]) == (True, 2)
    assert finding.remedies[0] == {"epsilon": 0.1}
    assert diagnose(noisy, games=4)["narrowing"].detected is False


def test_hc_gammon_has_none_of_the_collusions(tmp_path):
    found = diagnose(train("backgammon", "hill-climb", tmp_path, 4000), games=80)
    names = ("draws", "narrowing", "turn-taking", "cycling")
    assert [found[name].detected for name in names] == [False] * 4
    others = findings_of(tmp_path, None, DETECTORS.keys() - SELF_PLAY.keys(), 20)
    assert not any(finding.detected for finding in (*found.values(), *others))


def test_td_narrows_without_exploration_of_either_kind(tmp_path):
    def narrowing(name, **settings):
        settings |= {"games": 3000, "sample_every": 100, "epsilon": 0, "workers": 1}
        run = sparring.train("tic-tac-toe", "td", out=tmp_path / name, **settings).run
        return diagnose(run, games=20)["narrowing"]

    assert narrowing("greedy").value < 0.02
    assert narrowing("varied", random_opening=6).detected is False


def test_a_run_against_a_fixed_opponent_has_no_self_play_to_judge(tmp_path):
    found = diagnose(train(LADDER, "coevolve", tmp_path, 80, opponent="random", sigma=0.5))
    assert not found["draws"].applies and not found["turn-taking"].applies
    assert found["disengagement"].detected is True
    assert "with no --opponent" in found["disengagement"].advice


@pytest.mark.parametrize(
    ("generations", "sample_every", "cause"), [(20, 1, "too short"), (2000, 500, "too few")]
)
def test_too_little_data_is_no_clean_bill_of_health(
    cli, tmp_path, generations, sample_every, cause
):
    run = train("numbers", "hill-climb", tmp_path, generations, sample_every=sample_every)
    result = cli("diagnose", run, "--json").json
    assert [(f["name"], f["detected"]) for f in result["findings"]] == [
        (n, None) for n in DETECTORS
    ]
    assert "No fault" not in result["conclusion"] and cause in result["findings"][0]["evidence"]


def test_too_few_games_leave_the_conclusion_open(thrown):
    found = diagnose(thrown, games=2)
    assert found["drift"].detected is None
    assert found["drift"].advice.startswith("A longer run, or more --games")


def test_the_command_prints_the_conclusion_first_and_writes_nothing(cli, thrown):
    before = {path: path.stat().st_mtime_ns for path in thrown.rglob("*")}
    printed = cli("diagnose", thrown).out
    places = [printed.index(words) for words in (*QUESTIONS[:4], "turn-taking: yes", QUESTIONS[4])]
    assert printed.startswith("Without search") and places == sorted(places)
    assert "\nDoes not apply: stall," in printed
    assert before == {path: path.stat().st_mtime_ns for path in thrown.rglob("*")}


def test_bad_input_is_refused(cli, thrown, tmp_path):
    assert "not a run folder" in cli("diagnose", tmp_path).refusal
    assert "games" in cli("diagnose", thrown, "--games", 0).refusal
    copy = shutil.copytree(thrown, tmp_path / "copy")
    shutil.rmtree(copy / "champions")
    assert "champions" in cli("diagnose", copy).refusal


def test_the_report_opens_with_the_conclusion_and_draws_only_the_faults_found(tmp_path):
    columns = {"success_rate": lambda _: 0.2, "host_score": lambda _: 1.0}
    run = scripted("tic-tac-toe", tmp_path, lambda step: np.sin(step), **columns)
    files = sparring.write_run_report(run, games=20, workers=1)
    page, diagnosis = files.report.read_text(), sparring.diagnose_run(run, games=20)

    assert f'class="conclusion">{diagnosis.conclusion}' in page
    drawn = {Path(figure).stem for figure in files.figures if "finding" in Path(figure).stem}
    found = {f"finding-{f.name}" for f in diagnosis.findings if f.detected and f.name in SELF_PLAY}
    assert "finding-disengagement" in drawn and drawn == found
    assert page.index("(disengagement)</h3>") < page.index('"short">stall<')


@pytest.mark.parametrize("name", SELF_PLAY)
def test_each_fault_of_self_play_has_a_figure(every_finding, name):
    plot = finding_plot(every_finding[name], "generations")
    assert any(axes.has_data() for axes in plot.figure.axes)


@pytest.fixture(scope="module")
def every_finding(tmp_path_factory):
    columns = {"success_rate": lambda _: 0.2, "host_score": lambda _: 1.0}
    return diagnose(
        scripted("tic-tac-toe", tmp_path_factory.mktemp("run"), np.sin, **columns), games=20
    )


def test_a_gain_on_its_own_champions_alone_is_not_called_progress(tmp_path):
    rising = sparring.diagnose_run(scripted(LADDER, tmp_path, lambda step: step)).trend
    assert _progress(rising) == "The run is still improving."
    assert _next_step((), rising, None, None)[0] == "Train for longer."
    inward = dataclasses.replace(rising, disagree=True)
    assert f"on its earlier self, but not against {rising.yardstick}" in _progress(inward)
    assert "not shown to help" in _next_step((), inward, None, None)[0]


@pytest.mark.parametrize(("steps", "is_said"), [(1, True), (4, False)])
def test_it_is_said_when_the_untrained_champion_stands_in_for_halfway(tmp_path, steps, is_said):
    trend = sparring.diagnose_run(scripted(LADDER, tmp_path, lambda step: step, steps)).trend
    assert ("stands in for halfway" in trend.evidence) == is_said
