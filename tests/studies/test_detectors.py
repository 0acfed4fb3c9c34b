from sparring.studies.recipes.detectors import cases
from sparring.studies.recipes.diagnosis import cases as drawn
from sparring.studies.recipes.diagnosis import experiment


def test_the_study_of_ordinary_faults_tries_remedies_on_the_weaker_runs(cli, tmp_path, monkeypatch):
    plan = experiment.Plan(("connect_four",), families=1, try_seconds=0.1, seconds=0.5)
    monkeypatch.setattr(experiment, "QUICK", plan)
    monkeypatch.setitem(drawn.LENGTHS, "connect_four", 5000)
    monkeypatch.setattr(drawn, "LEARNERS", ("automatic",))
    result = cli("reproduce", "diagnosis", "--quick", "--seed", 4, "--out", tmp_path, "--json").json
    healthy, *faulty = result["table"]
    # The remedies are tried on this one. Its cure is clear however few games fit in the time.
    assert faulty[0]["size"] == "1/1,500 of the rate"
    weaker = [row for row in faulty if row["clearly_weaker"]]
    assert (healthy["fault"], len(faulty)) == ("healthy", 4) and weaker
    assert any(row["cause"] == row["fault"] for row in weaker)
    assert any((row["remedy_score"] or 0) > 0.5 for row in weaker)
    assert not any(row["remedy"] for row in result["table"] if row not in weaker)


def test_real_runs_built_to_have_a_fault_show_it_and_healthy_ones_do_not(
    cli, tmp_path, monkeypatch
):
    contests = tuple(case for case in cases.QUICK.cases if case.game.startswith(("cube", "num")))
    monkeypatch.setattr(cases, "QUICK", cases.Plan(contests, 2, 2, 200))
    table = cli("reproduce", "detectors", "--quick", "--out", tmp_path, "--json").json["table"]

    rows = {row["finding"]: row for row in table if "finding" in row}
    for name in ("draws", "cycling", "drift", "stall", "disengagement"):
        assert rows[name]["faulty"]["runs"] == 2 and rows[name]["faulty"]["yes"] >= 1
    # Two healthy cases of two seeds, to each of which five findings apply.
    assert (rows["pooled"]["healthy"]["runs"], rows["pooled"]["healthy"]["yes"]) == (20, 0)
    (cure,) = (row for row in table if row.get("advice_for") == "draws")
    assert cure["remedy"] == "--sigma 0.15" and cure["after"] > cure["before"] + 0.1
