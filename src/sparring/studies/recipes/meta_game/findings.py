"""Sets the ends of the runs beside the equilibria and the paper's three figures."""

import itertools
from collections.abc import Sequence

import numpy as np

from sparring.report.document import Plot, Report, Section, Table
from sparring.report.plots import GREY, draw_band, new_figure
from sparring.statistics.significance import fisher
from sparring.studies.recipes.meta_game.equilibria import (
    BROAD,
    COLLUSIVE,
    GENES,
    OTHER,
    collusion_limit,
    equilibria,
    payoff,
)
from sparring.studies.recipes.meta_game.experiment import SETTINGS, Plan, SettingRuns
from sparring.studies.recipes.meta_game.game import (
    BOTH,
    FAIR,
    REPEAT_PRIZE,
    SKILLED,
    UNSKILLED,
    Case,
    X,
    Y,
)
from sparring.studies.reproduce import Findings
from sparring.wording import share

NAMES = {
    Case.FIXED: "fixed evaluator",
    Case.ONE_CHOOSES: "one side chooses",
    Case.BOTH_CHOOSE: "both choose",
    Case.COIN: "both, by coin",
}
_STRATEGIES = {X: "X", BOTH: "both", Y: "Y"}
_RULES = (
    "The paper gives no numbers: these rules are ours, and were made to have its three structures. "
    "A game has two rounds, each in region X or Y. A region pays 1 in its first round and "
    f"{REPEAT_PRIZE} in a second. The trait choose (the infiltrator) steers to X, to Y, or to one "
    f"of each. The trait specialise (the performer) gives a skill of {SKILLED} in one region and "
    f"{UNSKILLED} in the other, or {FAIR} in both. An attack earns the prize × the attacker's "
    "skill × (1 − the defender's). Crossing is how often a round lands in the other region.",
    "Fixed evaluator (Figure 1): A chooses and attacks, and nobody defends. One side chooses "
    "(Figure 2): B defends. Both choose (Figure 3): both attack and defend, and a round leaves X "
    "only if both choose Y. By coin, our control: a coin settles each disputed round.",
)


def _payoffs() -> Table:
    rows = []
    for choose, specialise in itertools.product(_STRATEGIES, repeat=2):
        alone = payoff(Case.FIXED, 0, (choose, specialise, BOTH, BOTH))
        opposed = (payoff(Case.ONE_CHOOSES, 0, (choose, specialise, BOTH, b)) for b in _STRATEGIES)
        cells = (f"{value:.2f}" for value in (alone, *opposed))
        rows.append((_STRATEGIES[choose], _STRATEGIES[specialise], *cells))
    defenders = (f"B specialises in {name}" for name in _STRATEGIES.values())
    return Table(
        ("A chooses", "A specialises in", "no defender", *defenders),
        rows,
        "What A's attacks earn without crossing. Where B attacks too, its own are subtracted.",
    )


def _equilibria() -> Table:
    return Table(
        ("case", "A chooses", "A specialises", "B chooses", "B specialises", "kind", "strict"),
        [
            (
                name,
                *(
                    _STRATEGIES[strategy] if gene in GENES[case] else "–"
                    for gene, strategy in enumerate(found.strategies)
                ),
                found.kind,
                "yes" if found.is_strict else "no",
            )
            for case, name in NAMES.items()
            for found in equilibria(case, 0)
        ],
        "Every pure equilibrium without crossing: no one trait gains by changing. Collusive: play "
        "is steered to one region, and every performer has specialised in it. Broad: none has "
        "specialised. Where an equilibrium is not strict, some trait can drift at no cost.",
    )


def _series(cells: Sequence[SettingRuns], case: Case, method: str) -> list[SettingRuns]:
    return [cell for cell in cells if (cell.case, cell.method) == (case, method)]


def _figure(plan: Plan, cells: Sequence[SettingRuns]) -> Plot:
    panels = list(NAMES.values())
    figure, all_axes = new_figure("crossing", "runs that end in collusion", panels=panels)
    figure.set_figheight(3)
    for axes, case in zip(all_axes, NAMES, strict=True):
        for method in plan.generations:
            series = _series(cells, case, method)
            low, high = np.transpose([cell.interval for cell in series])
            draw_band(axes, plan.crossings, [cell.share for cell in series], low, high, method)
        if (limit := collusion_limit(case)) is not None:
            axes.axvline(limit, color=GREY, linestyle="--", linewidth=1)
        axes.set_ylim(-0.02, 1)
        axes.xaxis.set_major_formatter("{x:.0%}")
    all_axes[1].legend(frameon=False)
    caption = (
        f"Each point is {plan.runs} runs, with its 95% interval. Right of a dashed line the payoff "
        "table has no collusive equilibrium."
    )
    return Plot("meta-game", figure, caption)


def compare(before: Sequence[SettingRuns], after: Sequence[SettingRuns]) -> str:
    """Each learner's change in collusion, in words. Fisher's exact test at 5% decides it."""
    verdicts: dict[str, list[str]] = {}
    for old, new in zip(before, after, strict=True):
        counts = [(c.ends[COLLUSIVE], c.ends.total()) for c in (old, new)]
        verdict = "falls" if new.share < old.share else "rises"
        if fisher(*counts) >= 0.05:
            verdict = "does not clearly change"
        change = f"{old.share:.0%} to {new.share:.0%} with {old.method}"
        verdicts.setdefault(verdict, []).append(change)
    return " and ".join(f"{verdict} ({', '.join(each)})" for verdict, each in verdicts.items())


def _conclude(plan: Plan, cells: Sequence[SettingRuns]) -> str:
    def at(case: Case, crossing: int = 0) -> list[SettingRuns]:
        return [_series(cells, case, method)[crossing] for method in plan.generations]

    fixed, one, both, coin = map(at, Case)
    return (
        f"The share of {plan.runs} runs that end in collusion {compare(fixed, one)} when a "
        f"co-evolving defender replaces the fixed evaluator. It {compare(one, both)} when both "
        f"sides choose. From there it {compare(both, at(Case.BOTH_CHOOSE, -1))} with "
        f"{plan.crossings[-1]:.0%} random crossing, and it {compare(both, coin)} if a coin settles "
        "disputes. The payoffs are ours, so this shows what the paper's mechanism can do, and not "
        "what it does in any real game."
    )


def describe(plan: Plan, cells: Sequence[SettingRuns]) -> Findings:
    settings = "; ".join(
        f"{method}, {steps:,} generations, "
        + ", ".join(f"{name} {value}" for name, value in SETTINGS[method].items())
        for method, steps in plan.generations.items()
    )
    summary = Table(
        ("case", "learner", *(f"crossing {crossing:.0%}" for crossing in plan.crossings)),
        [
            (name, method, *(share(c.share, c.interval) for c in _series(cells, case, method)))
            for case, name in NAMES.items()
            for method in plan.generations
        ],
        f"Runs that end in collusion, out of {plan.runs} from random starts, with 95% intervals. "
        f"Settings: {settings}.",
    )
    table = [
        {"case": NAMES[cell.case], "method": cell.method, "crossing": cell.crossing}
        | {kind: cell.ends[kind] for kind in (COLLUSIVE, BROAD, OTHER)}
        | {"share": cell.share, "interval": cell.interval}
        | {"collusive_equilibria": sum(e.kind == COLLUSIVE for e in found)}
        for cell in cells
        for found in [equilibria(cell.case, cell.crossing)]
    ]
    sections = [
        Section("How runs end", [_figure(plan, cells), summary]),
        Section("The game", [*_RULES, _payoffs()]),
        Section("Its equilibria", [_equilibria()]),
    ]
    report = Report("The meta-game of learning", _conclude(plan, cells), sections)
    return Findings(report, table, summary)
