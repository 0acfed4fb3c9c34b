"""Each kind of report can be read on a phone and on a laptop."""

import pytest

import sparring
from sparring.report.plots import NARROW_INCHES

_LAYOUT = """() => ({
  widest: Math.max(...[...document.querySelectorAll("p, h1, td, pre, img")].map(
    (part) => part.getBoundingClientRect().right)),
  plots: [...document.querySelectorAll("picture img")].map(
    (image) => [image.clientWidth, image.currentSrc === image.src]),
})"""
_WIDE_INCHES, _POINTS = 8.5, 10


def a_run(out):
    options = {"games": 3000, "sample_every": 200, "learning_rate": 1, "workers": 1}
    run = sparring.train("tic-tac-toe", "td", out=out, **options).run
    return sparring.write_run_report(run, seconds=1, workers=1).report


def checkpoints(out):
    players = ["random", "discs", "heuristic"]
    return sparring.write_run_report(players, game="othello", out=out, seconds=1).report


def an_analysis(out):
    sparring.match("backgammon", "pubeval", "best", games=2, save=(games := out / "games.mat"))
    return sparring.analyse("backgammon", games, out=out).report


def knowledge(out):
    options = {"depth": 2, "yardstick_depth": 2, "games": 4, "seconds": 0.2}
    return sparring.knowledge("othello", ["heuristic"], out=out, **options).report


def reversibility(out):
    sparring.reversibility("tic-tac-toe", "random", games=10, playouts=20, out=out)
    return out / "report.html"


def a_sweep(out):
    text = 'game = "numbers"\nmethod = "hill-climb"\nseeds = [1, 2]\n'
    (out / "plan.toml").write_text(text + "[settings]\ngenerations = 20\nsigma = [0.1, 0.2]\n")
    sparring.sweep(out / "plan.toml", out=out / "sweep", workers=1)
    return out / "sweep/report.html"


def a_study(out):
    from sparring.studies.recipes.detectors import cases

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            cases, "QUICK", cases.Plan(cases.QUICK.cases[:1] + cases.QUICK.cases[-1:], 2, 2, 20)
        )
        return sparring.reproduce("detectors", quick=True, out=out, workers=1).report


@pytest.mark.parametrize(
    "write", [a_run, checkpoints, an_analysis, knowledge, reversibility, a_sweep, a_study]
)
def test_nothing_is_off_screen_and_charts_can_be_read(browser, tmp_path, write):
    with browser.new_context() as context:
        page = context.new_page()
        address = write(tmp_path).as_uri()
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(address)
            layout = page.evaluate(_LAYOUT)
            assert layout["widest"] <= width and layout["plots"]
            for pixels, is_wide in layout["plots"]:
                inches = _WIDE_INCHES if is_wide else NARROW_INCHES
                assert pixels / inches * _POINTS / 72 >= 11
