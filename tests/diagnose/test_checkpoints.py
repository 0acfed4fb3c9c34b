"""Diagnosing a run that another program made, from its checkpoints."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.api.diagnose import findings_of
from sparring.runs.own_metrics import read_own_metrics

EXAMPLES = Path(__file__).parents[2] / "examples"
FOUR = EXAMPLES / "connect_four.py"
FIXED = {"games": 40, "seconds": 999, "workers": 1}


def verdicts(diagnosis):
    return {finding.name: finding.verdict for finding in diagnosis.findings}


@pytest.mark.parametrize(("epsilon", "cause"), [(0.2, None), (0, "too-little-exploration")])
def test_openspiels_q_learner_needs_exploration(epsilon, cause):
    players = runpy.run_path(EXAMPLES / "outside/q_learning.py")["train"](
        epsilon, 12_000 if epsilon else 2000
    )
    diagnosis = sparring.diagnose_run(players, game="openspiel:tic_tac_toe", **FIXED)
    assert (diagnosis.cause, diagnosis.run) == (cause, None)
    assert bool(diagnosis.trend.has_learned) == (cause is None)
    needing_more = ("collapse", "rate-too-high", "too-little-capacity", "stall", "narrowing")
    assert {verdicts(diagnosis)[name] for name in needing_more} == {"does not apply"}
    assert "champion" not in str(diagnosis.answers) + str([f.evidence for f in diagnosis.findings])


def test_a_few_games_do_not_rule_out_a_rut():
    def first_free(board, player, moves):
        return moves[0]

    (finding,) = findings_of([first_free] * 3, "tic-tac-toe", ["too-little-exploration"], 2)
    assert finding.verdict == "cannot tell"


@pytest.fixture(scope="module")
def champions(tmp_path_factory):
    """Five models from a run that learns nothing."""
    options = {"games": 40, "sample_every": 10, "learning_rate": 0, "rate_games": 2}
    run = sparring.train(FOUR, "td", out=tmp_path_factory.mktemp("run"), workers=1, **options).run
    return sorted((run / "champions").iterdir())


def test_a_search_does_not_hide_a_model_that_learns_nothing(champions):
    searching = [f"{path}@4" for path in champions]
    hidden, collapse = findings_of(searching, FOUR, ["hidden-by-search", "collapse"], 20)
    assert hidden.detected and collapse.applies
    assert not findings_of(champions, FOUR, ["hidden-by-search"], 20)[0].applies


def test_strength_in_one_seat_is_told_from_an_edge_that_the_rules_give():
    def only_first(board, player, moves, rng):
        """Moving first it takes a win, a block or the centre. Moving second it avoids them."""

        def merit(move):
            row, column = move
            lines = [board[row], board[:, column], *[board.diagonal()] * (row == column)]
            lines += [np.fliplr(board).diagonal()] * (row + column == 2)
            worth = {2: 100, -2: 20, 1: 3, 0: 1, -1: 1}
            return sum(worth[player * line.sum()] for line in lines) + rng.random()

        return (max if player > 0 else min)(moves, key=merit)

    verdicts = [
        findings_of(["random", player], "tic-tac-toe", ["one-seat"], 300)[0].verdict
        for player in (only_first, "mcts:10")
    ]
    assert verdicts == ["yes", "no"]


def test_the_commands_take_checkpoints_and_a_log(cli, champions, tmp_path):
    (log := tmp_path / "log.csv").write_text("Episode,<b>Loss</b>,success_rate\n1,0.9,\n5,0.5,0\n")
    options = *champions, "--game", FOUR, "--metrics", log, "--games", 4, "--seconds", 1
    assert "For all the evidence: sparring report" in cli("diagnose", *options).out
    assert "--out" in cli("report", *options).refusal
    page = Path(cli("report", *options, "--out", tmp_path, "--json").json["report"]).read_text()
    assert "5 checkpoints playing" in page and "&lt;b&gt;loss" in page and "<b>" not in page


def test_a_slip_in_a_run_s_name_is_called_that(cli, tmp_path):
    (tmp_path / "stuck").mkdir()
    wanted = f"there is no file or folder {tmp_path / 'stuk'} (did you mean {tmp_path / 'stuck'}?)"
    assert wanted in cli("diagnose", tmp_path / "stuk", "--game", FOUR).refusal
    assert wanted in cli("diagnose", tmp_path / "stuk").refusal
    assert wanted in cli("match", FOUR, f"{tmp_path / 'stuk'}@2", "random").refusal


def test_checkpoints_are_judged_by_one_measure_of_their_late_gain(champions):
    diagnosis = sparring.diagnose_run(champions, game=FOUR, **FIXED)
    found = {finding.name: finding for finding in diagnosis.findings}
    assert found["too-short"].value == diagnosis.trend.against_halfway.score
    assert found["draws"].verdict == "no"


def test_bad_lists_are_refused_with_the_cause(cli, champions, tmp_path):
    assert "this has 1" in cli("diagnose", champions[0], "--game", FOUR).refusal
    assert "which game" in cli("diagnose", *champions).refusal
    refusal = cli("diagnose", "discs", champions[0], "--game", "othello").refusal
    assert "checkpoint 2" in refusal and "was made for" in refusal
    assert "only a run folder" in cli("diagnose", *champions, "--game", FOUR, "--try").refusal
    assert "seconds must be" in cli("diagnose", *champions, "--game", FOUR, "--seconds", 0).refusal
    with pytest.raises(sparring.InputError, match="which game"):
        sparring.diagnose_run([len, len])
    with pytest.raises(sparring.PlayerError, match=r"checkpoint 2.*ZeroDivisionError"):
        sparring.diagnose_run(["random", lambda board, player, moves: 1 / 0], game=FOUR)


@pytest.mark.parametrize(
    "text",
    [
        "step,loss,note\n10,0.5,a\n20,,b\n30,0.25,c\n",
        "\ufeffMy run\r\n\r\nStep; Loss\r\n10; 0,5\r\n20;\r\n;\r\n30; 0,25",
        ",time/total_timesteps,loss\n0,10,.5\n1,20,nan\n2,30,2.5e-1\n",
        '# saved today\n"EPISODE"\t"loss"\n10\t0.5\n20\n30\t0.25\n',
        "step,loss,note\n10,0.5,up; 3; down\n20,,a\tb\n30,0.25,c\n",
        "note;step;loss\nup, 3, down;10;0,5\nb;20;\nc;30;0,25\n",
        "step,loss\n(count),[nats]\n10,0.5\n20,\n30,0.25\n",
        "My run,\nstep,loss\nsteps,nats\n10,0.5\n20,\n30,0.25\n",
        "```csv\nstep,loss\n10,0.5\n20,\n30,0.25\n```\n",
        "game,othello\nstep,loss\n10,0.5\n20,\n30,0.25\n",
    ],
)
def test_a_log_reads_the_same_however_it_is_saved(tmp_path, text):
    (tmp_path / "log.csv").write_bytes(text.encode())
    np.testing.assert_equal(
        read_own_metrics(tmp_path / "log.csv"), {"step": [10, 20, 30], "loss": [0.5, np.nan, 0.25]}
    )


@pytest.mark.parametrize("name", ["log_semicolon_in_text.csv", "log_units_row.csv"])
def test_a_note_or_a_row_of_units_does_not_hide_the_log(name):
    log = read_own_metrics(Path(__file__).parents[1] / "cases/records" / name)
    assert list(log) == ["step", "learning_rate", "loss", "success_rate"]
    assert log["loss"].tolist() == [1.25, 0.875, 0.625, 0.512]


def test_the_time_axis_is_a_count_that_never_starts_again(tmp_path):
    (tmp_path / "log.csv").write_text("time/iterations,time/total_timesteps\n1,64\n2,128\n1,192\n")
    assert read_own_metrics(tmp_path / "log.csv")["step"].tolist() == [64, 128, 192]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"1,2\n3,4\n", "row of headings"),
        (b"step,loss\n1,0.5\n2,high\n", "line 3: 'high' is not a number"),
        (b'step,loss\n"1,000",0.5\n', "'1,000' is not a number in plain form"),
        (b"step;loss\n1.000;0,5\n", "'1.000' is not a number in plain form"),
        (b"step;loss\n1 000;0,5\n", "'1 000' is not a number in plain form"),
        (b"step,wins\n1,25%\n", "'25%' is not a number in plain form"),
        (b"step,loss\n1,0,5\n", "more cells than headings"),
        (b"step,loss\n2,1\n1,1\n", "must rise"),
        (b"loss,Loss\n2,1\n", "two columns"),
        ("step,loss\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_log_names_its_fault(tmp_path, data, cause):
    (tmp_path / "log.csv").write_bytes(data)
    with pytest.raises(sparring.InputError, match=cause):
        read_own_metrics(tmp_path / "log.csv")
