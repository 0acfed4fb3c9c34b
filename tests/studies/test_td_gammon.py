import pytest

import sparring
from sparring.api.fit import generate_records
from sparring.records.text import format_records
from sparring.studies.recipes import td_gammon

TINY = td_gammon.Plan(2, {"hill-climb": (10, 30), "td": (50, 100)}, (0.5, 1), 20, 200)


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    monkeypatch.setattr(td_gammon, "QUICK", TINY)


def test_the_study_trains_one_network_three_ways(cli, backgammon, tmp_path):
    played = generate_records(backgammon, "pubeval", 6, seed=0, workers=1)
    (tmp_path / "games.mat").write_text(format_records(played, "mat"))
    command = ("reproduce", "td-gammon", "--quick", "--out", tmp_path / "out", "--json")
    result = cli(*command, "--records", tmp_path / "games.mat", "--workers", 1).json

    rows = {(row["method"], row["model"]): row for row in result["table"]}
    assert len(rows) == 5 and (tmp_path / "out" / "figures" / "td-gammon.png").exists()
    assert rows["td", "mlp"]["curve"]["games"] == [50, 100]
    assert rows["human moves", "mlp"]["curve"]["games"] == [3, 6]
    assert rows["hill-climb", "linear"]["games"] >= 60  # a contest takes at least two games
    for folder in (tmp_path / "out" / "runs").glob("*-mlp-*"):
        shapes = sparring.load_model(folder).architecture.shapes()
        assert (shapes["hidden0.weight"], shapes["output.weight"]) == ((197, 20), (20,))

    without = cli(*command, "--workers", 2).json
    assert without["table"] == result["table"][:4] and "--records" in without["conclusion"]


def test_a_difference_is_called_only_when_it_outweighs_the_seeds():
    assert td_gammon.compare([0.6, 0.61, 0.62], [0.4, 0.41, 0.42]).startswith("is ahead (+20.0")
    assert td_gammon.compare([0.4, 0.41, 0.42], [0.6, 0.61, 0.62]).startswith("is behind")
    assert td_gammon.compare([0.3, 0.5, 0.7], [0.4, 0.41, 0.42]).startswith("shows no clear")
