import json
import shlex
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support.recorded_games import assert_same_games, random_records

import sparring
from sparring.catalog.openings import load_openings
from sparring.records.single_game import game_positions, named_games
from sparring.records.text import format_records, parse_records

TESTS = Path(__file__).parents[1]
OTHELLO = sparring.load_game("othello")


def points_of(records, name):
    return np.where(records.players[:, 0] == name, records.results, -records.results)


@pytest.mark.parametrize(
    ("game", "player", "suffix"),
    [
        ("backgammon", "pubeval", "mat"),
        ("backgammon", "pubeval", "jsonl"),
        ("othello", "heuristic", "PGN"),
        ("othello", "heuristic", "ggf"),
        ("tic-tac-toe", "perfect", "jsonl"),
    ],
)
def test_the_saved_games_are_those_of_the_match(cli, tmp_path, game, player, suffix):
    command, file = (
        ("match", game, player, "random", "--games", 20, "--json"),
        tmp_path / f"a.{suffix}",
    )
    result = cli(*command, "--save", file, "--workers", 2).json
    assert result | {"cpu_seconds": 0} == cli(*command).json | {"cpu_seconds": 0}
    records = sparring.load_records(game, file)
    points = points_of(records, player)
    assert records.players[:, 0].tolist() == [player, "random"] * 10
    assert (points > 0).sum() == result["wins"]
    assert points.mean() == pytest.approx(result["points_per_game"])
    first = file.read_bytes()
    assert "--overwrite" in cli(*command, "--save", file).refusal
    assert cli(*command, "--save", file, "--workers", 1, "--overwrite").status == 0
    assert file.read_bytes() == first


def test_fit_reads_saved_games_back(tmp_path):
    sparring.match("tic-tac-toe", "random", "random", games=50, save=tmp_path / "a.jsonl")
    fitted = sparring.fit("tic-tac-toe", tmp_path / "a.jsonl", model="linear", out=tmp_path / "m")
    assert (fitted.games, fitted.rejected, fitted.unfinished) == (50, 0, 0)


def test_games_from_openings_are_saved_from_the_first_move(tmp_path):
    sparring.match("othello", "heuristic", "discs", openings=3, save=tmp_path / "a.txt")
    records = sparring.load_records("othello", tmp_path / "a.txt")
    reached = [game_positions(records, index)[3] for index in range(0, len(records), 2)]
    np.testing.assert_array_equal(reached, load_openings(OTHELLO, 3))


def test_an_sprt_saves_only_the_games_that_it_counts(tmp_path):
    file = tmp_path / "a.txt"
    result = sparring.match("othello", "heuristic", "random", sprt=(0, 50), workers=7, save=file)
    assert len(sparring.load_records("othello", file)) == result.games


def test_an_engine_is_recorded_as_it_plays_and_its_death_keeps_the_finished_pairs(tmp_path):
    script, file = TESTS / "support/fake_engine.py", tmp_path / "a.pgn"
    engine = "gtp:" + shlex.join([sys.executable, str(script), str(tmp_path / "lock"), "dies", "6"])
    with pytest.raises(sparring.PlayerError) as failure:
        sparring.match("othello", "random", engine, games=20, workers=1, save=file)
    records, result = sparring.load_records("othello", file), failure.value.result
    assert len(records) == result.games == 4
    assert points_of(records, "random").mean() == result.points_per_game


@pytest.mark.parametrize(
    ("game", "arguments", "cause"),
    [
        ("othello", ["a.mat"], "end in .ggf, .jsonl, .pgn, .txt"),
        ("backgammon", ["a.mat", "--openings", 1], "cannot hold games from openings"),
        ("othello", ["a.pgn", "--games", 100_002], "at most 100,000"),
        ("othello", ["taken/a.pgn"], "cannot write"),
        ("numbers", ["a.jsonl"], "numbers"),
    ],
)
def test_what_cannot_be_saved_is_refused_first(cli, tmp_path, monkeypatch, game, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("taken").touch()
    assert cause in cli("match", game, "random", "random", "--save", *arguments).refusal
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


@pytest.mark.filterwarnings("ignore::sparring.errors.SparringWarning")
@pytest.mark.parametrize("workers", [1, 3])
def test_play_waits_for_slow_writing_so_that_little_is_left_on_ctrl_c(
    tmp_path, monkeypatch, workers
):
    game, named, backlogs = sparring.load_game("tic-tac-toe"), [], []

    def slowly(records):
        for each in named_games(records):
            time.sleep(0.005)
            named.append(1)
            yield each

    def interrupt(done, total, status):
        backlogs.append(done - len(named))
        if done >= 50:
            raise KeyboardInterrupt

    monkeypatch.setattr("sparring.records.formats.jsonl.named_games", slowly)
    file, options = tmp_path / "a.jsonl", {"games": 10**5, "workers": workers}
    with pytest.raises(KeyboardInterrupt):
        sparring.match(game, "random", "random", **options, save=file, progress=interrupt)
    # At most 200 games are written in a second, and the players may be half a second ahead.
    assert max(backlogs) <= 110
    assert 50 <= len(sparring.load_records(game, file, strict=True)) == len(named) < 2000
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_a_folder_that_is_deleted_during_the_match_is_made_again(tmp_path):
    def delete(done, total, status):
        if done > 100:
            shutil.rmtree(tmp_path / "games", ignore_errors=True)

    file = tmp_path / "games/a.txt"
    sparring.match("othello", "random", "random", games=200, save=file, progress=delete)
    assert len(sparring.load_records("othello", file)) == 200


def test_version_1_games_open():
    """Never regenerate this sample."""
    records = sparring.load_records("backgammon", TESTS / "samples/games-v1.jsonl")
    assert records.rejections == ()
    assert records.players.tolist() == [["pubeval", "random"], ["random", "pubeval"]]
    assert (records.lengths.tolist(), records.results.tolist()) == ([76, 55], [3, -2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"moves": ["f5", "a1"]}, "game 2, move 2: 'a1' is not a legal move"),
        ({"moves": "f5"}, 'game 2: "moves" must be a list of strings'),
        ({"players": ["one"]}, 'game 2: "players" must have 2 entries'),
        ({"doubles": [1]}, 'game 2: "doubles" must list how many plies'),
        ({"year": 1e30}, 'game 2: "year" must be a whole number'),
        ({"start": "f5", "seat": 2}, 'game 2: "seat" must be at most 1'),
        ({"format": "sparring-games", "version": 2}, "upgrade Sparring"),
        ({"format": "sparring-games", "version": 1}, "does not say which game"),
    ],
)
def test_faults_in_our_format_are_named(change, message):
    text = format_records(random_records(OTHELLO, 0), "jsonl")
    records = parse_records(OTHELLO, text + json.dumps({"moves": []} | change))
    assert len(records) == 1
    assert message in str(records.rejections[0])


def test_games_of_other_rules_are_refused(cli):
    refusal = cli("records", "othello", TESTS / "samples/games-v1.jsonl").refusal
    assert "was made for backgammon" in refusal


def test_joined_files_read_as_one():
    records = random_records(OTHELLO, 0, games=2)
    parts = (records.where(np.arange(2) == index) for index in range(2))
    text = "".join(format_records(part, "jsonl") for part in parts)
    assert_same_games(parse_records(OTHELLO, text), records, "players")


def test_arrays_hold_each_position_with_its_sides_result(tmp_path):
    (tmp_path / "a.txt").write_text("f5d6\nd3c3b3d2e1d6d7e3f4\n")  # Black wins the second by 64
    arrays = sparring.record_arrays("othello", tmp_path / "a.txt")
    assert arrays.labels.tolist() == [64, -64] * 4 + [64]
    assert (arrays.games.tolist(), arrays.numbers.tolist()) == ([1] * 9, list(range(1, 10)))
    assert (arrays.inputs.shape, arrays.inputs[-1].sum()) == ((9, 64), 13)
    everything = sparring.record_arrays(
        "othello", tmp_path / "a.txt", encoding="absolute", unfinished=True
    )
    np.testing.assert_array_equal(everything.labels, [np.nan] * 2 + [-64] * 9)
    assert everything.inputs[-1].sum() == -13
