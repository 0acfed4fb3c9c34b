"""Ratings vary the games of players that would repeat them."""

import json

import pytest
from support.game_files import EXAMPLES, write
from support.match_coverage import symmetric_player

import sparring
from sparring.arena.survey import survey
from sparring.io.stored import with_checksum

FOUR = EXAMPLES / "connect_four.py"
pytestmark = pytest.mark.usefixtures("undrawn_figures")


@pytest.fixture(scope="module")
def four():
    return sparring.load_game(FOUR)


@pytest.fixture(scope="module")
def rival(tmp_path_factory):
    out = tmp_path_factory.mktemp("rival") / "run"
    return sparring.train(FOUR, "td", games=20, out=out, benchmark="random", workers=1).run


def test_a_narrow_game_gets_more_random_plies_and_a_short_one_fewer(four):
    plies = [
        survey(sparring.load_game(game)).opening_plies for game in (four, "othello", "tic-tac-toe")
    ]
    # Connect Four has 16,807 openings of five plies, and Othello 8,200 of six.
    assert plies == [5, 7, 2]


def test_a_tournament_varies_its_games_if_two_players_would_repeat_them(cli, four):
    a, b = symmetric_player(four, 0), symmetric_player(four, 1)

    def play(*players, **options):
        return sparring.tournament(four, players, games=200, **options)

    varied = play(a, b, "random")
    assert varied.random_plies == 5 and varied.matches[0].result.distinct_games > 190
    plain = play(a, b, random_plies=0)
    assert plain.random_plies == 0 and plain.distinct_games < 20  # ties still part a few
    assert play(a, "random", b, gauntlet=True).random_plies == 5
    assert play(lambda board, player, moves: moves[0], a).random_plies == 5
    unchanged = [
        play(a, "random", "mcts:2"), play("random", a, b, gauntlet=True), play(a, b, epsilon=0.1),
        play(a, b, openings=2), sparring.tournament("backgammon", ["pubeval"] * 2, games=2),
    ]  # fmt: skip
    assert [result.random_plies for result in unchanged] == [0] * 5
    printed = cli("tournament", "othello", "discs", "heuristic", "--games", 10).out
    assert "each opened with 7 random moves" in printed


def test_a_run_that_is_rated_against_a_run_plays_varied_games(rival, tmp_path):
    def train(name, games=20, **options):
        options = {"benchmark": rival, "workers": 1, **options}
        result = sparring.train(FOUR, "td", games=games, out=tmp_path / name, seed=1, **options)
        run = sparring.open_run(result.run)
        width = run.metrics["score_high"][-1] - run.metrics["score_low"][-1]
        return run.settings.get("rate_plies"), width, result.weights_sha256

    varied, plain = train("varied"), train("plain", rate_plies=0)
    assert (varied[0], plain[0], train("lots", benchmark="random")[0]) == (5, 0, None)
    assert varied[1] < 0.15 < 0.5 < plain[1] and varied[2] == plain[2]


def test_a_run_from_before_that_goes_on_as_it_began(rival, tmp_path, monkeypatch):
    options = {"benchmark": rival, "workers": 1, "out": tmp_path, "learning_rate": 0.01}
    with monkeypatch.context() as earlier:
        earlier.setattr("sparring.catalog.tasks.plies_for_variety", lambda *_: 0)
        sparring.train(FOUR, "td", games=20, **options)
    assert sparring.train(FOUR, "td", games=40, **options).resumed_from == 20
    metrics = sparring.open_run(tmp_path).metrics
    assert metrics["score_high"][-1] - metrics["score_low"][-1] > 0.5


def sweep_file(folder, opponents, seeds, rating=""):
    names = json.dumps(list(map(str, opponents)))
    top = f'game = "{FOUR.as_posix()}"\nmethod = "td"\nseeds = {seeds}\nopponents = {names}\n'
    return write(folder, f"{top}[settings]\ngames = 20\n[rating]\ngames = 100\n{rating}", "s.toml")


def test_a_sweep_that_rates_runs_against_a_run_plays_varied_games(cli, rival, tmp_path):
    file = sweep_file(tmp_path, [rival, "random"], [1, 2])
    assert "opened with 5 random moves" in " ".join(
        cli("sweep", file, "--out", tmp_path / "o").out.split()
    )
    result = sparring.open_sweep(tmp_path / "o")
    assert [run.random_plies for run in result.runs] == [{str(rival): 5}] * 2
    assert result.strengths[0].distinct_games > 190


def test_a_sweep_from_before_that_goes_on_as_it_began(cli, rival, tmp_path):
    out = tmp_path / "out"
    sparring.sweep(sweep_file(tmp_path, [rival], [1], "random_plies = 0"), out=out)
    (kept,) = (out / "ratings").iterdir()
    stored = json.loads(kept.read_text())
    del stored["checksum"]
    for key in ("cut_off", "first_seat_score", "first_seat_interval", "as_first", "as_second"):
        del stored["match"][key]
    kept.write_text(json.dumps(with_checksum(stored)))

    added = rival / "model.safetensors"
    resumed = cli("sweep", sweep_file(tmp_path, [rival, added], [2, 1]), "--out", out, "--json")
    runs = resumed.json["runs"]
    assert [run["random_plies"] for run in runs] == [{str(added): 5}] * 2
    assert runs[1]["ratings"][str(rival)]["cpu_seconds"] == stored["match"]["cpu_seconds"]
    assert "put random_plies = 5 under [rating]" in resumed.err


def test_knowledge_varies_the_games_between_searches():
    result = sparring.knowledge(
        "tic-tac-toe", ["perfect"], opponent="perfect@2", depth=1, games=60, workers=1
    )
    assert result.players[0].search[0].result.distinct_games > 20
