"""Blair & Pollack's section 4.2: how reversible backgammon is when HC-Gammon plays itself."""

import dataclasses
from dataclasses import dataclass

from sparring.api.match import match
from sparring.api.reversibility import reversibility
from sparring.catalog.games import load_board_game
from sparring.catalog.models import load_model
from sparring.measure.reversibility.measure import MIN_POSITIONS, Phase, Reversibility
from sparring.players.from_model import model_player
from sparring.report.document import Report, Section, percent
from sparring.report.reversibility import reversibility_report, summarise
from sparring.studies.reproduce import Findings, Request

FIRST_RACE = 7
"""The first move number for which the paper has racing positions."""


@dataclass(frozen=True)
class Plan:
    generations: int
    every: int
    positions: int
    playouts: int
    games: int
    """The most games that are searched for rare positions."""
    rating: int = 10_000


FULL = Plan(100_000, every=1, positions=100, playouts=200, games=1_000_000)
QUICK = Plan(100_000, every=4, positions=50, playouts=100, games=20_000)


def _verdict(contact: Phase) -> str:
    """We read "typically" as more often than not."""
    low, high = contact.interval
    holds = "holds" if low > 0.5 else "does not hold" if high < 0.5 else "is left open"
    claim = "The paper's claim, that this range is typical while there is contact,"
    if contact.even_interval is None or contact.even_share is None:
        return f"{claim} {holds}."
    return (
        f"{claim} {holds} for positions as games meet them. With each move number weighted alike, "
        f"as in its figures, the share is {percent(contact.even_share, contact.even_interval)}."
    )


def _shortfall(plan: Plan, result: Reversibility) -> str:
    """Where the paper's sample could not be filled."""
    sentences = []
    for phase in result.phases:
        counts = {at.move: len(at.chances) for at in phase.moves}
        first = FIRST_RACE if phase.name == "race" else 0
        numbers = [move for move in range(0, 121, plan.every) if move >= first]
        short = [move for move in numbers if counts.get(move, 0) < plan.positions]
        listed = ", ".join(f"{counts.get(move, 0)} at move {move}" for move in short)
        if short:
            sentences.append(f"In the phase '{phase.name}' they gave only {listed}.")
    return (
        f"The sample wants {plan.positions} positions for each move number and phase, and "
        f"{result.games:,} games were searched. {' '.join(sentences) or 'They gave all of them.'} "
        f"The figures leave out move numbers with under {MIN_POSITIONS}."
    )


def run(request: Request) -> Findings:
    plan, game = QUICK if request.quick else FULL, load_board_game("backgammon")
    seed = request.seed_for("train", 0)
    # The adaptive schedule, since some seeds of the fixed one stall far below the paper's player.
    trained = request.train(
        game,
        "hill-climb",
        out=request.out / "runs" / f"adaptive-{plan.generations}-seed{seed}",
        generations=plan.generations,
        seed=seed,
        progress=request.progress,
    )
    player = model_player(load_model(trained.run, game), "HC-Gammon")
    seed = request.seed_for("rate")
    rated = match(game, player, "pubeval", games=plan.rating, seed=seed, workers=request.workers)
    result = reversibility(
        game,
        player,
        every=plan.every,
        positions=plan.positions,
        playouts=plan.playouts,
        games=plan.games,
        seed=request.seed_for("measure"),
        workers=request.workers,
        progress=request.progress,
    )
    contact, race = result.phases
    total = sum(phase.positions for phase in result.phases) * result.playouts
    conclusion = (
        "When HC-Gammon plays itself, the chance of "
        f"winning is within 15–85% in {percent(contact.open_share, contact.interval)} of contact "
        f"positions and {percent(race.open_share, race.interval)} of races, from {total:,} "
        f"playouts. {_verdict(contact)} The player is one run of {plan.generations:,} "
        f"generations, and wins {percent(rated.score, rated.interval)} of {rated.games:,} games "
        "against PUBEVAL."
    )
    sections = [
        *reversibility_report(result).sections,
        Section("Rare positions", [_shortfall(plan, result)]),
    ]
    table = [dataclasses.asdict(phase) for phase in result.phases]
    for at in (at for row in table for at in row["moves"]):
        at["positions"] = len(at.pop("chances"))
    report = Report("The reversibility of backgammon", conclusion, sections)
    return Findings(report, table, summarise(result))
