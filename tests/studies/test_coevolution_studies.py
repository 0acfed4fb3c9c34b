import numpy as np

from sparring.studies.recipes import learners, rosin_belew


def test_the_learners_study_rates_each_method_on_each_game(cli, tmp_path, monkeypatch):
    generations = {"hill-climb": 20, "coevolve": 1, "cma": 25}
    monkeypatch.setattr(learners, "QUICK", learners.Plan(2, generations, 200))
    monkeypatch.setattr(learners, "builtin_games", lambda: ["cube", "numbers"])
    monkeypatch.setattr(learners, "EXAMPLES", ())
    result = cli("reproduce", "learners", "--quick", "--out", tmp_path, "--json").json

    rows = {(row["game"], row["method"]): row for row in result["table"]}
    assert set(rows) == {(game, method) for game in ("cube", "numbers") for method in generations}
    assert rows["cube", "cma"]["beats_untrained"]
    assert not rows["cube", "hill-climb"]["beats_untrained"]
    assert "hill-climb on cube" in result["conclusion"]


def test_every_combination_of_techniques_plays_as_many_games(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(rosin_belew, "QUICK", rosin_belew.Plan(2, 2, 40, 2, 1))
    table = cli("reproduce", "rosin-belew", "--quick", "--out", tmp_path, "--json").json["table"]

    cells = [row for row in table if "effect_of" not in row]
    assert (len(cells), len(table)) == (16, 22)
    assert {row["training_games"] for row in cells} == {2 * 64 * 8 * 2}


def test_an_effect_is_taken_within_each_seed():
    switches = np.array(rosin_belew.SWITCHES)
    scores = (switches @ [1, 2, 4])[:, None] + np.array([10, 20])
    effects = [rosin_belew.main_effect(scores, technique).tolist() for technique in range(3)]
    assert effects == [[1, 1], [2, 2], [4, 4]]
