"""The figures of the HC-Gammon study."""

import numpy as np
from matplotlib.axes import Axes

from sparring.report.document import Plot
from sparring.report.plots import COLOURS, draw_level, draw_seeds, new_figure
from sparring.report.run import averaged
from sparring.studies.recipes.hc_gammon.experiment import Plan, Trial

Trials = dict[str, list[Trial]]
NAMES = {"adaptive": "adaptive schedule", "fixed": "fixed schedule", "none": "no annealing"}
ANNEALED = ("fixed", "adaptive")
PAPER_UNANNEALED = 20_000, 0.33
PAPER_ANNEALED = 100_000, 0.40


def _draw_strength(axes: Axes, trials: list[Trial], paper: tuple[int, float] | None) -> None:
    """A thin line a seed, since a mean alone would hide the runs that stall."""
    curves = [averaged(trial.run.metrics, "score", points=1000) for trial in trials]
    for number, (steps, scores) in enumerate(curves):
        label = "" if number else "one seed"
        axes.plot(steps, scores, color=COLOURS[0], alpha=0.3, linewidth=0.8, label=label)
    axes.plot(steps, np.mean([scores for _, scores in curves], axis=0), linewidth=2, label="mean")
    if paper:
        axes.plot(*paper, "D", color=COLOURS[1], label="Blair & Pollack")
    axes.set_ylim(0, 0.55)
    axes.legend(frameon=False, loc="upper left", ncols=3, columnspacing=1, handlelength=1.2)


def without_annealing(trials: Trials) -> Plot:
    figure, (axes,) = new_figure("generations", "wins against PUBEVAL")
    _draw_strength(axes, trials["none"], PAPER_UNANNEALED)
    caption = (
        "As the paper's Figure 5(a). Challengers must win 3 of 4 throughout. A seed's point is 200 "
        "games."
    )
    return Plot("figure-5a", figure, caption)


def with_annealing(trials: Trials) -> Plot:
    panels = [NAMES[schedule] for schedule in ANNEALED]
    figure, all_axes = new_figure("generations", "wins against PUBEVAL", panels=panels)
    for axes, schedule in zip(all_axes, ANNEALED, strict=True):
        _draw_strength(axes, trials[schedule], PAPER_ANNEALED if schedule == "fixed" else None)
    return Plot("schedules", figure, "The two annealing schedules. A seed's point is 200 games.")


def against_landmarks(plan: Plan, trials: Trials) -> Plot:
    panels = [NAMES[schedule] for schedule in ANNEALED]
    figure, all_axes = new_figure("generations", "wins against that champion", panels=panels)
    for axes, schedule in zip(all_axes, ANNEALED, strict=True):
        ancestries = [trial.ancestry for trial in trials[schedule] if trial.ancestry]
        for landmark in ancestries[0].results:
            curves = [[result.score for result in each.results[landmark]] for each in ancestries]
            draw_seeds(axes, ancestries[0].steps, curves, f"champion at {landmark:,}")
        draw_level(axes, 0.5)
        axes.set_ylim(0, 1)
    all_axes[-1].legend(frameon=False, loc="lower right")
    caption = (
        "As the paper's Figure 5(b): champions against three of their own run. Lines are means "
        f"over the seeds, with 95% intervals. A seed's point is {plan.landmark_games} games."
    )
    return Plot("figure-5b", figure, caption)


def success_rate(trials: Trials) -> Plot:
    figure, (axes,) = new_figure("generations", "challengers that succeed")
    for schedule, name in NAMES.items():
        thousands = max(1, trials[schedule][0].run.champion_steps[-1] // 1000)
        curves = [
            averaged(trial.run.metrics, "success_rate", thousands) for trial in trials[schedule]
        ]
        draw_seeds(axes, curves[0][0], [rates for _, rates in curves], name)
    draw_level(axes, 0.15, "the adaptive schedule's limit")
    axes.set_ylim(0, 0.36)
    axes.legend(frameon=False, loc="upper center", ncols=4)
    caption = "The success rate over each 1,000 generations: the seeds' mean and its 95% interval."
    return Plot("success-rate", figure, caption)


def challengers(plan: Plan, trials: Trials) -> Plot:
    measures = {
        "win_rate": "games won",
        "success_rate": "contests won (3 of 4)",
        "same_move_rate": "moves like the champion's",
    }
    figure, all_axes = new_figure("champion's generation", "share", panels=list(measures.values()))
    for axes, measure in zip(all_axes, measures, strict=True):
        for kind in ("nearby", "at large"):
            curves = [
                [getattr(met[kind], measure) for met in trial.challengers.values()]
                for trial in trials["none"]
            ]
            draw_seeds(axes, plan.challenged_steps, curves, kind)
        axes.set_xscale("log")
        axes.set_ylim(0, 1)
    all_axes[1].legend(frameon=False)
    caption = (
        f"Each champion without annealing meets {plan.challengers:,} challengers of each kind "
        "for 4 games. Nearby: the champion plus the run's noise. At large: normal weights around "
        "zero, on the champion's scale. Lines are means over the seeds, with 95% intervals."
    )
    return Plot("challengers", figure, caption)
