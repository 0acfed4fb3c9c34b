"""Results by seat, and how games ended."""

import json

import pandas as pd
import pytest
from support.game_files import CONTEST, STRIP, changed, write

import sparring

# A random walk must reach 40 steps to either side, and the rules have no draw.
ENDLESS = """\
VALUES = range(-40, 41)
def start(): return [0]
def moves(board, player): return [-1, 1]
def play(board, player, move): board[0] += move
def outcome(board, player):
    if board[0] >= 40: return 1
    return -1 if board[0] <= -40 else None
"""


def test_the_seats_results_are_those_of_the_saved_games(cli, tmp_path):
    command = ("match", "tic-tac-toe", "mcts:5", "random", "--games", 400)
    result = cli(*command, "--save", tmp_path / "games.jsonl", "--json").json
    games = sparring.load_records("tic-tac-toe", tmp_path / "games.jsonl")
    for seat, (key, sign) in enumerate([("as_first", 1), ("as_second", -1)]):
        points = sign * games.results[games.players[:, seat] == "mcts:5"]
        counts = [int(each.sum()) for each in (points > 0, points == 0, points < 0)]
        assert [result[key][name] for name in ("wins", "draws", "losses")] == counts
        assert "{} seat: {} won, {} drawn, {} lost,".format(key[3:], *counts) in cli(*command).out
    assert result["first_seat_score"] == pytest.approx((games.results.mean() + 1) / 2)
    # A full board is drawn by the rules, though it comes at the limit on turns.
    assert result["draws"] > 0 == result["cut_off"] and not any(games.endings)


def test_the_first_seats_score_is_the_known_one():
    # Of random games the first seat wins 737 in 1,260, and draws 160.
    result = sparring.match("tic-tac-toe", "random", "random", games=4000)
    low, high = result.first_seat_interval
    assert low < (737 + 80) / 1260 < high < low + 0.04


def test_a_contest_has_seats_too(tmp_path):
    always = changed(CONTEST, ("first[which] - second[which]", "1"))
    result = sparring.match(write(tmp_path, always), "random", "random", games=20)
    assert (result.score, result.first_seat_score, result.cut_off) == (0.5, 1, 0)


def test_games_that_reach_the_limit_are_cut_off_and_not_drawn(cli, tmp_path):
    game, file = write(tmp_path, ENDLESS), tmp_path / "games.jsonl"
    command = ("match", game, "random", "random", "--games", 200)
    assert "41 won, 0 drawn, 37 lost, 122 cut off" in cli(*command).out
    result = cli(*command, "--json").json
    assert result["cut_off"] == result["draws"] == 122
    assert result["as_first"]["cut_off"] + result["as_second"]["cut_off"] == 122

    saved = sparring.match(game, "random", "random", games=10, save=file)
    entries = [json.loads(line) for line in file.read_text().splitlines()[1:]]
    expected = ["cut off" * (entry["result"] == 0) for entry in entries]
    assert [entry.get("ending", "") for entry in entries] == expected
    assert 0 < expected.count("cut off") == saved.cut_off < 10
    assert sparring.load_records(game, file).endings.tolist() == expected
    # Earlier releases did not write it down.
    file.write_text(file.read_text().replace('"ending": "cut off", ', ""))
    assert "cut off" not in file.read_text()
    assert sparring.summarise_records(game, file).cut_off == saved.cut_off
    assert "drew 0 " in cli("records", game, file).out


def test_a_tournament_tells_cut_off_games_from_draws(cli, tmp_path):
    # The game is drawn at once if the first move takes the last cell, and never ends otherwise.
    rule = "    if board[3] and not board[:3].any():\n        return 0\n"
    text = changed("MAX_PLIES = 3\n" + STRIP, ("    if not board", rule + "    if not board"))
    command = ("tournament", write(tmp_path, text), "random", "random", "random", "--games", 400)
    result = cli(*command, "--json").json
    matches = [pairing["result"] for pairing in result["matches"]]
    assert [match["draws"] for match in matches] == [400] * 3
    assert result["cut_off"] == sum(match["cut_off"] for match in matches)
    assert result["cut_off"] == pytest.approx(900, abs=50)  # the deviation is 15
    assert f"cut off {result['cut_off']} games" in cli(*command).out


def test_a_tournament_gives_the_first_seats_score_over_all_its_matches():
    result = sparring.tournament("tic-tac-toe", ["random"] * 3, games=1000)
    matches, (low, high) = (
        [pairing.result for pairing in result.matches],
        result.first_seat_interval,
    )
    assert result.first_seat_score == pytest.approx(sum(m.first_seat_score for m in matches) / 3)
    alone = matches[0].first_seat_interval
    assert low < (737 + 80) / 1260 < high
    assert high - low == pytest.approx((alone[1] - alone[0]) / 3**0.5, rel=0.1)


@pytest.mark.usefixtures("undrawn_figures")
def test_a_sweep_says_how_many_were_cut_off(cli, tmp_path):
    write(tmp_path, "MAX_PLIES = 3\n" + STRIP)
    text = 'game = "game.py"\nmethod = "td"\n[settings]\ngames = 2\n[rating]\ngames = 30\n'
    out = cli("sweep", write(tmp_path, text, "sweep.toml"), "--out", tmp_path / "out").out
    assert "30 cut off" in out
    (row,) = pd.read_csv(tmp_path / "out" / "results.csv").itertuples()
    assert (row.cut_off, row.first_seat_score) == (30, 0.5)


def test_check_counts_no_game_that_was_cut_off_as_drawn(cli, tmp_path):
    command = ("check", write(tmp_path, ENDLESS + "MAX_PLIES = 900\n"), "--games", 1)
    result = cli(*command, "--json").json
    assert 0 < result["cut_off"] == result["draws"] < result["fast_games"]
    printed = cli(*command).out
    assert "drew 0 and" in printed and f"; {result['cut_off']} were cut off" in printed
