"""Self-play, mirror images and other games that are no new evidence."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
from support.game_files import EXAMPLES, STRIP, changed, write
from support.match_coverage import mirror_coverage, self_play_coverage, symmetric_player

import sparring
from sparring.api.match import plan_match
from sparring.arena.game_loop import Variant, make_loop
from sparring.arena.ladder import ladder_strength
from sparring.arena.match import Pairs, play_pairs
from sparring.arena.repeats import RunningRepeats, count_repeats
from sparring.models.architecture import make_architecture

FOUR = EXAMPLES / "connect_four.py"


@pytest.fixture(scope="module")
def four():
    return sparring.load_game(FOUR)


def lopsided_model(game, seed=0):
    """It meets no ties, and does not treat mirror images alike."""
    architecture = make_architecture("mlp", game, {})
    weights = np.random.default_rng(seed).normal(size=architecture.n_weights)
    return sparring.Model(game, architecture, weights)


def saved_moves(path):
    return [tuple(json.loads(line)["moves"]) for line in path.read_text().splitlines()[1:]]


def test_self_play_has_independent_games_that_are_counted_and_saved_once(cli, four, tmp_path):
    model, copy, file = (tmp_path / name for name in ("a.safetensors", "b.safetensors", "g.jsonl"))
    sparring.save_model(lopsided_model(four), model)
    shutil.copy(model, copy)
    options = ("--random-plies", 4, "--games", 400, "--save", file, "--json")
    result = cli("match", FOUR, model, copy, *options).json
    games = saved_moves(file)
    # 400 draws among 2,401 openings give 368 different ones, with a deviation of 5.
    assert 350 < result["distinct_games"] <= len(set(games)) < 390
    assert sum(first == second for first, second in zip(games[::2], games[1::2], strict=True)) < 3


def test_self_play_takes_each_opening_once_unless_its_games_would_differ(four, tmp_path):
    model = lopsided_model(four)
    result = sparring.match(four, model, model, openings=2, save=tmp_path / "games.jsonl")
    starts = sparring.load_records(four, tmp_path / "games.jsonl").starts
    assert (result.games, len(np.unique(starts, axis=0))) == (50, 49)
    assert sparring.match(four, model, model, openings=2, epsilon=0.1).games == 98
    assert sparring.match(four, "random", "random", openings=2).games == 98


def test_self_play_does_not_share_dice():
    result = sparring.match("backgammon", "pubeval", "pubeval", games=200)
    assert result.distinct_games == 200 and result.interval[0] < 0.5 < result.interval[1]


class Bot:
    def __init__(self, place):
        self.place, self.table = place, np.zeros(2)

    def __eq__(self, other):
        return self.table == other.table  # which has no truth value

    def choose(self, board, player, moves):
        return moves[self.place]


def test_a_player_is_known_again_however_it_is_given(four, tmp_path):
    def is_same(game, a, b):
        return sparring.load_player(game, a).origin == sparring.load_player(game, b).origin

    model, other, bot = lopsided_model(four), lopsided_model(four, 1), Bot(0)
    sparring.save_model(model, path := tmp_path / "model.safetensors")
    file = write(tmp_path, "def choose(board, player, moves):\n    return moves[0]\n", "bot.py")
    renamed = sparring.load_player(four, model, name="renamed", depth=2)
    for a, b in [
        (model, path), (model, f"{path}@1"), (renamed, f"{path}@2"), (bot.choose, bot.choose),
        (file, f"{tmp_path}/../{tmp_path.name}/bot.py"), ("mcts", "MCTS:1000"),
    ]:  # fmt: skip
        assert is_same(four, a, b), (a, b)
    for a, b in [
        (model, other), (model, f"{path}@2"), (f"{path}@3", f"{path}@2"), ("mcts:10", "mcts:20"),
        (bot.choose, Bot(-1).choose), (lambda x: x[:, 0], lambda x: x[:, 1]), ("random", "mcts"),
    ]:  # fmt: skip
        assert not is_same(four, a, b), (a, b)
    assert is_same("othello", "ugi:true", "ugi: true") and not is_same("othello", "discs", "best")


def distinct_by_looking(game, a, b, openings, pairs=None):
    """The games that the match counts, those that differ at all, and those that differ by more."""
    loop, every = plan_match(game, None, openings, 0, Variant())
    seen = []
    played = play_pairs(
        loop, a.agent, b.agent, range(pairs or every), key=1, workers=1,
        onlooker=lambda pair, seat, game: seen.append(game.positions),
    )  # fmt: skip
    least = {min(image.tobytes() for image in game.symmetric_positions(line)) for line in seen}
    return played.result().distinct_games, len({line.tobytes() for line in seen}), len(least)


@pytest.mark.bounds
def test_mirror_images_count_once_in_a_game_file(four):
    counted, different, unlike = distinct_by_looking(
        four, symmetric_player(four, 0), symmetric_player(four, 1), 4
    )
    assert counted == unlike < 0.6 * different


def test_images_count_once_under_all_eight_symmetries_and_without_openings():
    game = sparring.load_game("tic-tac-toe")
    perfect, random = (sparring.load_player(game, name) for name in ("perfect", "random"))
    counted, different, unlike = distinct_by_looking(game, perfect, random, None, 2000)
    assert counted == unlike < 0.8 * different


def test_only_symmetries_that_hold_count_and_they_are_found_once(tmp_path, monkeypatch):
    def distinct(text):
        return sparring.match(write(tmp_path, text), "random", "random").distinct_games

    ends = changed(STRIP, ("board[0] + board[1] + board[2]", "board[0] + board[3]"))
    # The four cells can be filled in 24 orders.
    assert (distinct(STRIP), distinct(ends)) == (24, 12)
    declared = ends + "def symmetries(board, player):\n    yield board[[0, 2, 1, 3]], player\n"
    assert distinct(declared) == 6
    monkeypatch.setattr("sparring.gamefile.structure.sample_play", None)
    assert distinct(ends) == 12


def test_a_game_that_several_openings_lead_to_leaves_less_evidence():
    def worth(games, openings):
        fingerprints = 2 * np.array(games)[:, None] + (0, 1)
        points = np.ones(fingerprints.shape, np.float32)
        return Pairs(
            points, fingerprints, 0, openings=np.int32(openings)[:, None]
        ).independent_pairs

    assert worth([0, 0, 1, 1], [0, 1, 2, 3]) == 2
    assert worth([0, 0, 0, 1], [0, 1, 2, 3]) == pytest.approx(4**2 / (3**2 + 1))
    # Going round again adds nothing, and a game that chance repeats has no more weight.
    assert worth([0, 0, 0, 1] * 2, [0, 1, 2, 3] * 2) == pytest.approx(1.6)
    assert worth([0, 0, 0, 1], [0, 0, 0, 0]) == 2


@pytest.mark.parametrize("openings", [1, 7])
def test_a_sequential_test_counts_repeats_as_a_match_does(openings):
    generator, running = np.random.default_rng(0), RunningRepeats()
    games, places = generator.integers(20, size=(60, 2)), generator.integers(openings, size=(60, 2))
    found = [
        *running.after_each(games[:25], places[:25]),
        *running.after_each(games[25:], places[25:]),
    ]
    assert found == [count_repeats(games[:end], places[:end]) for end in range(1, 61)]


def test_the_intervals_of_self_play_hold_the_truth(four):
    assert self_play_coverage(four, 100, 4, trials=300, true_games=20_000).min() >= 0.93


@pytest.mark.parametrize("self_play", [False, True])
def test_the_intervals_hold_the_truth_among_mirror_images(four, self_play):
    # 2,000 trials at 95% have a deviation of 0.5 points.
    held = mirror_coverage(four, 3, 2000, np.random.default_rng(0), self_play=self_play)
    assert held.min() >= 0.93 and held[1] < 0.98


def test_a_contest_without_luck_has_one_game_for_each_seating():
    numbers = sparring.load_game("numbers")
    genome = make_architecture("genome", numbers, {})
    high, low = (sparring.Model(numbers, genome, [size, size]) for size in (2, 1))
    result = sparring.match(numbers, high, low, games=200)
    assert (result.wins, result.distinct_games) == (200, 2) and result.interval[0] < 0.5
    assert sparring.match(numbers, high, high, games=200).distinct_games == 1
    assert sparring.match(numbers, high, "random", games=200).distinct_games == 200


def test_the_ladder_counts_mirror_images_once():
    game = sparring.load_game("tic-tac-toe")
    climb = partial(ladder_strength, sparring.load_player(game, "perfect"), key=1, most_playouts=1)
    (rung,), (with_images,) = climb().rungs, climb(loop=make_loop(game)).rungs
    assert rung.result.wins == with_images.result.wins
    assert rung.result.distinct_games < with_images.result.distinct_games
