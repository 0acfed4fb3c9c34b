import json
import subprocess
import sys

import pytest

import sparring
from sparring.cli import output

START = "4HPwATDgc/ABMA"
XGID = "-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"


def test_match_reports_for_the_first_player(cli):
    result = cli("match", "backgammon", "random", "pubeval", "--games", 99, "--json").json
    assert (result["games"], result["draws"], result["distinct_games"]) == (100, 0, 100)
    assert result["wins"] + result["losses"] == 100 and result["score"] == result["wins"] / 100
    assert 0.05 < result["interval"][1] < 0.15
    assert result["points_per_game"] < -2 and result["cpu_seconds"] > 0
    assert "95% interval" in cli("match", "Backgammon", "PUBEVAL", "random", "--games", 2).out


def test_moves_are_ranked_and_their_positions_paste_back(cli):
    result = cli("moves", "backgammon", "--dice", 31, "--player", "pubeval", "--json").json
    values = [move["value"] for move in result["moves"]]
    assert (result["moves"][0]["move"], len(values), result["finished"]) == ("8/5 6/5", 16, False)
    assert values == sorted(values, reverse=True)
    reply = cli("moves", "backgammon", result["moves"][0]["position"], "--dice", 44, "--json").json
    assert not any(move["move"].startswith("24/20") for move in reply["moves"])


def test_moves_draws_the_board(cli):
    text = cli("moves", "backgammon", XGID).out
    assert "X to move: bar 0, off 0, 167 pips" in text and "8/5 6/5" in text


def test_the_line_that_moves_prints_pastes_back_with_its_dice_after_it(cli):
    assert START in cli("moves", "backgammon", XGID).out.splitlines()
    wanted = cli("moves", "backgammon", START, "--dice", 62, "--json").json
    assert cli("moves", "backgammon", START, 62, "--json").json == wanted


@pytest.mark.parametrize("words", [("--out", "td", "hill-climb"), ("hill-climb\r", "--out", "td")])
def test_a_methods_options_count_wherever_and_however_it_is_typed(
    cli, tmp_path, monkeypatch, words
):
    monkeypatch.chdir(tmp_path)
    cli("train", "backgammon", *words, "--blend", 0.5, "--generations", 1, "--rate-games", 2)
    assert sparring.open_run("td").settings["blend"] == 0.5


def test_a_finished_game_has_no_moves(cli):
    (last,) = cli("moves", "backgammon", "BACAQAAAAAAAAA", "--dice", 42, "--json").json["moves"]
    result = cli("moves", "backgammon", last["position"], "--json").json
    assert (result["moves"], result["finished"], result["points"]) == ([], True, -1)


def test_moves_answers_each_line_of_standard_input(cli):
    lines = f"\ufeff{START} 31\r\n\r\n  {START}\t1-3 \n{START} 3 1\nXGID={XGID}\n{XGID} 65"
    outcome = cli("moves", "backgammon", "-", "--json", stdin=lines.encode())
    answers = [json.loads(line) for line in outcome.out.splitlines()]
    assert [answer["dice"] for answer in answers] == ["31", "31", "31", "31", "65"]
    assert answers[0] == answers[1] == answers[2] == answers[3]


def test_a_bad_line_is_named(cli):
    outcome = cli("moves", "backgammon", "-", "--json", stdin=f"{START} 31\n{START} 71".encode())
    assert outcome.status == 2 and "line 2: impossible roll" in outcome.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("match chess random random", "backgammon"),
        ("match backgammon pubevil random", "did you mean 'pubeval'"),
        ("match backgammon random missing.safetensors", "pubeval, random"),
        ("match backgammon random random --games 0", "games must be at least 1"),
        ("match backgammon random random --games 1000000000000", "games must be at most"),
        ("match backgammon random random --workers -1", "workers must be at least 1"),
        ("match backgammon random random --epsilon nan", "epsilon must be between"),
        ("match backgammon random random --seed -1", "seed must be at least 0"),
        ("moves backgammon", "needs the dice"),
        ("moves othello f5 --playr best", "did you mean '--player'"),
        ("moves backgammon --dcie=31", "did you mean '--dice'"),
        ("moves othello -- f5 --json", "--json must come before --"),
        ("moves backgammon --dice 70", "impossible roll"),
        ("moves backgammon ////////////// --dice 31", "impossible position"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, command, cause):
    assert cause in cli(*command.split()).refusal


@pytest.mark.parametrize(("counts", "share"), [(True, "250 of 1,000"), (False, "25%")])
def test_logged_progress_counts_only_units_that_mean_something(counts, share, capsys, monkeypatch):
    monkeypatch.setattr(output, "_LOG_SECONDS", 0)
    with output.showing_progress("work", counts=counts) as progress:
        progress(0, 1000, "")
        progress(250, 1000, "")
    assert capsys.readouterr().err.startswith(f"work: {share}, ")


def test_help_loads_nothing_heavy():
    script = (
        "import sys, sparring.cli.main as cli; cli.build_app();"
        "print(*{'numba', 'numpy', 'matplotlib', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(sparring, name).__doc__ for name in sparring.__all__)
