import numpy as np
import pytest

import sparring
from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant
from sparring.catalog.openings import load_openings
from sparring.models.architecture import make_architecture

CLEAN = "f5d6c3\nf5f6e6\nd3c5\n"


@pytest.fixture(scope="module")
def othello():
    return sparring.load_game("othello")


def test_every_opening_is_played_with_both_colours(cli):
    answer = cli("match", "othello", "discs", "heuristic", "--openings", 4, "--json").json
    by_seat = [answer[seat] for seat in ("as_first", "as_second")]
    assert [own["wins"] + own["draws"] + own["losses"] for own in by_seat] == [244, 244]


def test_fewer_games_than_openings_take_a_fair_sample_without_repeats(othello):
    everything, taken = load_openings(othello, 2).tolist(), np.zeros(12)
    for seed in range(200):
        loop, pairs = plan_match(othello, 6, 2, seed, Variant())
        sample = {everything.index(start) for start in loop.starts[:pairs].tolist()}
        assert len(sample) == 3
        taken[list(sample)] += 1
    # Each is expected 50 times, with a deviation of 6.
    assert np.abs(taken - 50).max() < 22


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.upper().replace("\n", "\r\n\r\n"),
        "XOT openings, 2024\n" + CLEAN,
        "opening\n" + CLEAN.strip(),
        CLEAN + "end of the list\n",
        "# three lines\n1. f5 d6 2. c3  # the tiger\nf5 f6 e6,\n\td3c5\n",
    ],
)
def test_a_file_as_people_save_it(othello, tmp_path, text):
    (path := tmp_path / "openings.txt").write_bytes(text.encode())
    expected = [othello.parse_position(line) for line in CLEAN.split()]
    assert np.array_equal(load_openings(othello, path), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f5d6z3\n" + CLEAN, "line 1: cannot read"),
        (CLEAN + "f5f5\n", "line 4: move 2, f5, is illegal"),
        (CLEAN + "also f5d6\n", "line 4"),
        ("d3c3b3d2e1d6d7e3f4\n", "line 1: this game is already over"),
        ("# nothing\n", "has no openings"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(cli, tmp_path, text, cause):
    (path := tmp_path / "openings.txt").write_text(text)
    assert cause in cli("match", "othello", "discs", "discs", "--openings", path).refusal


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--openings", -1, "at least 0"),
        ("--openings", "missing.txt", "missing.txt"),
        ("--epsilon", 2, "between 0 and 1"),
        ("--random-plies", -1, "at least 0"),
        ("--frozen-dice", 1, "no dice"),
    ],
)
def test_a_bad_option_is_refused(cli, option, value, cause):
    assert cause in cli("match", "othello", "discs", "discs", option, value).refusal


def test_repeats_are_reported_and_random_plies_cure_them(cli):
    command = ("match", "backgammon", "pubeval", "pubeval", "--frozen-dice", 1, "--games", 100)
    assert "are distinct" in cli(*command).out
    assert cli(*command, "--random-plies", 6, "--json").json["distinct_games"] == 100


def test_the_xot_list(othello, shared):
    path = shared / "othello/formats/xot-small.txt"
    openings = load_openings(othello, path)
    assert len(openings) == len(path.read_text().split())
    assert (np.abs(othello.encoding().inputs(openings)).sum(axis=1) == 12).all()


def test_mirror_images_of_an_othello_game_count_once(othello):
    """Four of the board's symmetries leave the start as it is."""
    linear = make_architecture("linear", othello, {})
    weights = np.random.default_rng(0).normal(size=linear.n_weights)
    lopsided = sparring.Model(othello, linear, weights)
    alike = sparring.match(othello, "best", "best@2", openings=3, workers=1)
    unlike = sparring.match(othello, "best", lopsided, openings=3, workers=1)
    assert alike.games == 112 and unlike.distinct_games >= 108  # two openings transpose
    assert 28 <= alike.distinct_games < 40  # a few part at a tie between last moves
