from sparring.studies.recipes.detectors import cases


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
