import numpy as np
import pytest
from support.wthor_files import (
    DRAW_WITH_A_PASS,
    UNFINISHED,
    WIPEOUT_64,
    game_bytes,
    games_file,
    header,
    names_file,
)

import sparring
from sparring.records.filters import parse_years
from sparring.records.replay import replay

OTHELLO = sparring.load_game("othello")


@pytest.fixture
def folder(tmp_path):
    files = {
        "WTH_1990.wtb": games_file(
            game_bytes(WIPEOUT_64, score=64, theoretical=64),
            game_bytes(DRAW_WITH_A_PASS, tournament=1, black=2, white=0, theoretical=30),
        ),
        "WTH_2005.WTB": games_file(
            game_bytes(UNFINISHED, tournament=1, black=1, white=2, score=64), year=2005, empties=0
        ),
        "WTHOR.JOU": names_file(["Black Anne", "White Bob", "Lévy Chloé"], 20),
        "wthor.trn": names_file(["Paris Open", "Championnat d'Europe"], 26),
        "notes.md": b"not games",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


@pytest.fixture
def records_of(cli, tmp_path):
    """Runs `sparring records` on a file of these bytes."""

    def run(data, *options):
        (tmp_path / "games.wtb").write_bytes(data)
        return cli("records", "othello", tmp_path / "games.wtb", "--json", *options)

    return run


@pytest.mark.bounds
def test_games_come_with_their_results_years_and_names(folder):
    records = sparring.load_records("othello", folder)
    assert (len(records), records.moves, records.lengths.tolist()) == (3, 74, [9, 61, 5])
    np.testing.assert_array_equal(records.results, [64, 0, np.nan])
    np.testing.assert_array_equal(records.theoretical, [64, -4, np.nan])
    assert records.solved_after.tolist() == [36, 36, 38]
    assert records.years.tolist() == [1990, 1990, 2005]
    assert records.players[1].tolist() == ["Lévy Chloé", "Black Anne"]
    assert records.tournaments.tolist() == ["Paris Open", *2 * ["Championnat d'Europe"]]


@pytest.mark.bounds
def test_replaying_gives_the_positions_of_the_transcripts(folder):
    moves = replay(sparring.load_records("othello", folder))
    games = (WIPEOUT_64, DRAW_WITH_A_PASS, UNFINISHED)
    starts = [game[:end] for game in games for end in range(2, len(game) + 1, 2)]
    assert moves.numbers.tolist() == [len(start) // 2 for start in starts]
    # A transcript may leave the turn after a pass, so the boards alone are compared.
    assert [OTHELLO.format_position(position)[:64] for position in moves.positions] == [
        OTHELLO.format_position(OTHELLO.parse_position(start))[:64] for start in starts
    ]


def test_the_summary_counts_a_file_once_however_it_is_named(cli, folder):
    found = cli("records", "othello", folder, *folder.glob("WTH*"), "--json").json
    assert [found[key] for key in ("games", "moves", "unfinished", "rejected")] == [3, 74, 1, 0]
    assert (found["first_seat_wins"], found["draws"], found["second_seat_wins"]) == (1, 1, 0)
    assert found["top_tournaments"] == {"Championnat d'Europe": 2, "Paris Open": 1}
    assert "3 games of 1990–2005, 74 moves, 1 unfinished" in cli("records", "othello", folder).out


@pytest.mark.parametrize(
    ("filters", "lengths"),
    [
        ({"years": 1990}, [9, 61]),
        ({"years": "2001-"}, [5]),
        ({"player": "chloe LEVY"}, [61, 5]),
        ({"player": "anne", "tournament": "europe"}, [61]),
    ],
)
def test_filters_pick_games(folder, filters, lengths):
    assert sparring.load_records("othello", folder, **filters).lengths.tolist() == lengths


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--years", "1980"), "from 1990 to 2005"),
        (("--years", "2001-1990"), "backwards"),
        (("--years", "90"), "are written as"),
        (("--player", "zoe"), "no player"),
        (("--years", "2005", "--player", "anne"), "all the filters"),
    ],
)
def test_a_filter_that_leaves_nothing_says_why(cli, folder, options, cause):
    assert cause in cli("records", "othello", folder, *options).refusal


@pytest.mark.parametrize("text", ["1990-2001", " 1990 – 2001 ", "1990..2001", (1990, 2001)])
def test_a_span_of_years_includes_its_ends(text):
    assert parse_years(text) == range(1990, 2002)


def test_games_can_be_read_without_their_names(records_of):
    assert records_of(games_file(WIPEOUT_64)).json["players"] == 0
    assert "file of names" in records_of(games_file(WIPEOUT_64), "--player", "anne").refusal


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (game_bytes("f5d6a1"), "move 3: a1 is not a legal move"),
        (game_bytes("f5f5"), "move 2: f5 is not a legal move"),
        (game_bytes(WIPEOUT_64 + "a1"), "move 10: a1 is not a legal move"),
        (game_bytes("f5i6"), "move 2: 69 is not a square"),
        (game_bytes("f5d6c3").replace(bytes([64]), b"\0"), "move 2: a move is missing"),
    ],
)
def test_an_illegal_move_loses_only_its_game(records_of, bad, fault):
    data = games_file(WIPEOUT_64, bad, DRAW_WITH_A_PASS)
    lenient = records_of(data)
    assert [lenient.json[key] for key in ("games", "moves", "rejected")] == [2, 69, 1]
    assert f"games.wtb, game 2, {fault}" in lenient.err
    assert f"games.wtb, game 2, {fault}" in records_of(data, "--strict").refusal


def test_a_truncated_file_keeps_its_whole_games(records_of):
    data = games_file(*4 * [DRAW_WITH_A_PASS])[: 16 + 68 + 8 + 20]
    lenient = records_of(data)
    assert (lenient.json["games"], lenient.json["rejected"]) == (1, 3)
    assert "games.wtb, game 2, move 21: the file is truncated" in lenient.err
    assert "truncated" in records_of(data, "--strict").refusal


def test_games_beyond_the_headers_count_are_reported(records_of):
    lenient = records_of(games_file(WIPEOUT_64) + game_bytes(WIPEOUT_64))
    assert (lenient.json["games"], lenient.json["rejected"]) == (1, 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "truncated"),
        (header(1)[:9], "truncated"),
        (header(2, board=10) + bytes(208), "10×10"),
        (header(2, puzzles=1) + bytes(584), "puzzles"),
        (header(2, board=77), "not that of a WTHOR"),
    ],
)
def test_a_file_of_another_kind_is_refused_alone_and_skipped_among_others(
    cli, records_of, tmp_path, data, cause
):
    assert cause in records_of(data).refusal
    (tmp_path / "good.wtb").write_bytes(games_file(WIPEOUT_64))
    together = cli("records", "othello", tmp_path, "--json")
    assert together.json["games"] == 1 and together.json["rejected"] > 0
    assert "games.wtb: " in together.err and cause in together.err
    assert cause in cli("records", "othello", tmp_path, "--strict").refusal


def test_a_header_that_claims_billions_of_games_is_refused(records_of):
    assert "4,000,000,000 games" in records_of(header(4 * 10**9) + game_bytes(WIPEOUT_64)).refusal


@pytest.mark.bounds
def test_damaged_games_are_kept_or_rejected_but_never_lost(tmp_path):
    generator = np.random.default_rng(0)
    games = np.tile(np.frombuffer(game_bytes(DRAW_WITH_A_PASS), np.uint8), (500, 1))
    games[range(500), generator.integers(68, size=500)] = generator.integers(256, size=500)
    (tmp_path / "games.wtb").write_bytes(header(500) + games.tobytes())
    records = sparring.load_records("othello", tmp_path)
    assert 0 < len(records) == 500 - records.rejected < 500
    assert len(replay(records).positions) == records.moves


def test_paths_without_games_are_refused(cli, tmp_path):
    assert "No such file" in cli("records", "othello", tmp_path / "gone.wtb").refusal
    assert "no records in the folder" in cli("records", "othello", tmp_path).refusal


def test_the_whole_database_is_legal(cli, shared):
    found = cli("records", "othello", shared / "othello" / "wthor", "--json").json
    counts = [found[key] for key in ("games", "moves", "unfinished", "rejected")]
    assert counts == [131_737, 7_883_708, 413, 0]
    assert sum(games for year, games in found["years"].items() if int(year) <= 2001) == 70_432


def test_results_from_the_board_equal_the_federations_scores(shared):
    path = shared / "othello" / "wthor" / "WTH_1997.wtb"
    records, black_discs = sparring.load_records("othello", path), path.read_bytes()[16 + 6 :: 68]
    scores = 2 * np.array(list(black_discs)) - 64
    np.testing.assert_array_equal(records.results[records.finished], scores[records.finished])
