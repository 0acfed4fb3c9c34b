"""The words and tables of a diagnosis, for the terminal and the report alike."""

from sparring.diagnose.advice import typed
from sparring.diagnose.detectors import DETECTORS
from sparring.diagnose.diagnosis import Diagnosis, Finding
from sparring.diagnose.finding import points
from sparring.diagnose.trying import TriedRemedies
from sparring.report.document import Table, percent

QUESTIONS = (
    "How strong is it?",
    "Is it still improving?",
    "What holds it back?",
    "What should I run next?",
)
_PLAIN_NUMBERS = ("cycling", "rate-too-low", "one-seat")
_UNDER_THE_LIMIT = ("narrowing", "stall", "too-little-exploration", "hidden-by-search")


def terms(diagnosis: Diagnosis) -> str:
    champion = "A champion is the player as the run saved it at one step. " * bool(diagnosis.run)
    short = " There was not time for every game: --seconds gives more." * diagnosis.ran_out_of_time
    return f"{champion}A score counts a draw as half a win, and brackets hold 95% intervals.{short}"


def _row(finding: Finding) -> tuple[str, ...]:
    if finding.value is None or finding.threshold is None:
        reason = finding.evidence.removeprefix("This does not apply: ")
        return finding.name, finding.verdict, reason[0].upper() + reason[1:], ""
    number = ("{:.2f}" if finding.name in _PLAIN_NUMBERS else "{:.0%}").format
    low, high = finding.interval or (finding.value, finding.value)
    doubt = f" ({number(low)} to {number(high)})" * (number(low) != number(high))
    measure = DETECTORS[finding.name].measure
    return (
        finding.name,
        finding.verdict,
        f"{measure[0].upper()}{measure[1:]}: {number(finding.value)}{doubt}",
        f"{'under' if finding.name in _UNDER_THE_LIMIT else 'over'} {number(finding.threshold)}",
    )


def findings_table(diagnosis: Diagnosis) -> Table:
    """Of the faults that were not found."""
    order = ("cannot tell", "no", "does not apply")
    others = [finding for finding in diagnosis.findings if not finding.detected]
    others.sort(key=lambda finding: order.index(finding.verdict))
    return Table(
        ("Fault", "Found", "Evidence", "A fault if"),
        [_row(finding) for finding in others],
        "Some faults have a second condition, so a value can pass the limit and still be a no.",
    )


def branches_table(tried: TriedRemedies) -> Table:
    def gain(score: float, interval: tuple[float, float]) -> str:
        return points(score - 0.5, (interval[0] - 0.5, interval[1] - 0.5))

    return Table(
        ("Change", "From", "Against all", "Gain over no change", "Games"),
        [
            (
                typed(branch.settings),
                "new weights" if branch.afresh else "the run",
                percent(branch.against_all),
                gain(branch.result.score, branch.result.interval),
                f"{branch.result.games:,}",
            )
            for branch in tried.branches
        ],
    )
