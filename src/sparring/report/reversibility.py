"""Reversibility in words, and as Blair & Pollack's Figures 7 and 8."""

import numpy as np
from matplotlib.colors import PowerNorm

from sparring.measure.reversibility.estimates import FAIR_CHANCE, blur, density
from sparring.measure.reversibility.measure import MIN_POSITIONS, AtMove, Phase, Reversibility
from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import draw_band, draw_level, literal, new_figure

_MOST_DENSE = 8


def _by_move(result: Reversibility, phase: Phase) -> dict[int, AtMove | None]:
    """The phase's figures at each move number that any game reached; None where it has none."""
    numbers = sorted({at.move for each in result.phases for at in each.moves})
    return dict.fromkeys(numbers) | {at.move: at for at in phase.moves}


def _deviations(result: Reversibility) -> Plot:
    figure, (axes,) = new_figure("move number", "deviation of the chance of winning")
    for phase in result.phases:
        moves = _by_move(result, phase)
        rows = [
            (at.deviation, *at.deviation_interval) if at and at.deviation_interval else [None] * 3
            for at in moves.values()
        ]
        middle, low, high = np.array(rows, float).T
        draw_band(axes, list(moves), middle, low, high, phase.name)
    axes.set_ylim(0, 0.52)
    axes.legend(frameon=False, loc="lower right")
    caption = (
        "Figure 7(a). The standard deviation of the chance of winning about 50%, without the "
        "playouts' own noise, and its 95% interval. At 0 every game is level, and at 50% every "
        f"game is decided. A move number with under {MIN_POSITIONS} positions is left out."
    )
    return Plot("figure-7a", figure, caption)


def _reach(result: Reversibility) -> Plot:
    figure, (axes,) = new_figure("move number", "share of games")
    for phase in result.phases:
        moves = _by_move(result, phase)
        shares = [at.share_of_games if at else 0 for at in moves.values()]
        axes.plot(list(moves), shares, label=literal(phase.name))
    axes.set_ylim(0, 1.02)
    axes.legend(frameon=False)
    return Plot("figure-7b", figure, "Figure 7(b). The games that are going on in each phase.")


def _distributions(result: Reversibility) -> Plot:
    names = [phase.name for phase in result.phases]
    figure, all_axes = new_figure("move number", "chance of winning", panels=names)
    grid = np.linspace(0.005, 0.995, 100)
    for axes, phase in zip(all_axes, result.phases, strict=True):
        moves = _by_move(result, phase)
        heights = np.full((len(grid), len(moves)), np.nan)
        for column, at in enumerate(moves.values()):
            if at and at.deviation is not None:
                heights[:, column] = density(np.array(at.chances), result.playouts, grid)
        scale = PowerNorm(0.6, vmin=0, vmax=_MOST_DENSE)
        mesh = axes.pcolormesh(list(moves), grid, heights, cmap="Blues", norm=scale)
        axes.grid(False)
        draw_level(axes, FAIR_CHANCE)
        draw_level(axes, 1 - FAIR_CHANCE)
    figure.colorbar(mesh, ax=all_axes, label="density", extend="max")
    caption = (
        "Figure 8. The distribution of the chance of winning at each move number, made symmetric. "
        "Smoothing and the playouts' noise together blur it by a Gaussian of "
        f"{100 * blur(result.playouts):.0f} points. The dashed lines are at 15% and 85%."
    )
    return Plot("figure-8", figure, caption)


def summarise(result: Reversibility) -> Table:
    return Table(
        ("phase", "positions", "open", "with noise left in", "each move number alike"),
        [
            (
                phase.name,
                f"{phase.positions:,}",
                percent(phase.open_share, phase.interval),
                percent(phase.uncorrected_share),
                "–" if phase.even_share is None else percent(phase.even_share, phase.even_interval),
            )
            for phase in result.phases
        ],
        "A position is open if each side wins at least 15% of the games from it. The first two "
        "shares weigh a move number by how many games reach it, and the last weighs alike all that "
        f"have {MIN_POSITIONS} positions. The positions come from {result.games:,} games, and each "
        f"has {result.playouts:,} playouts. Intervals are 95%, over games.",
    )


def conclude(result: Reversibility) -> str:
    shares = ", and ".join(
        f"{percent(phase.open_share, phase.interval)} of the positions"
        + (f" in the phase '{phase.name}'" if len(result.phases) > 1 else "")
        for phase in result.phases
    )
    noise = f" Both sides moved at random {100 * result.epsilon:g}% of the time."
    return (
        f"When {result.player} plays itself at {result.game}, each side still has at least a 15% "
        f"chance of winning in {shares}.{noise if result.epsilon else ''}"
    )


def reversibility_report(result: Reversibility) -> Report:
    sections = [
        Section("Open positions", [summarise(result)]),
        Section("By move number", [_deviations(result), _reach(result), _distributions(result)]),
    ]
    return Report(f"Reversibility of {result.game}", conclude(result), sections)
