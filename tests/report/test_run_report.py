import re
from pathlib import Path

import sparring
from sparring.learn.ancestors import landmark_steps


def test_a_report_is_one_file_in_which_names_stay_text(cli, tmp_path):
    rival, run = tmp_path / "<b>$x^$ & co", tmp_path / "<script>run"
    sparring.train("backgammon", "hill-climb", out=rival, generations=1, rate_games=2)
    settings = {"generations": 300, "sample_every": 3, "rate_every": 100, "rate_games": 10}
    sparring.train("backgammon", "hill-climb", out=run, benchmark=rival, **settings)

    files = cli("report", run, "--games", 2, "--json").json

    page = Path(files["report"]).read_text(encoding="utf-8")
    assert {Path(f).stem for f in files["figures"]} >= {"strength", "champions", "success_rate"}
    assert all(Path(figure).read_bytes().startswith(b"\x89PNG") for figure in files["figures"])
    sources = re.findall(r'(?:src|srcset|href)="([^,"]*)', page)
    assert sources == ["data:image/png;base64"] * 2 * len(files["figures"])
    assert "&lt;script&gt;run" in page and "<script" not in page and "<b>" not in page
    assert page.index("What should I run next?") < page.index("faults that were looked for")
    assert page.count("The champion at step") == 0  # training's rough check is no second verdict
    assert landmark_steps(sparring.open_run(run)) == [3, 30, 300]
