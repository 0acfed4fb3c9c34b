"""The words and tables of a diagnosis, for the terminal and the report alike."""

from sparring.diagnose.advice import typed
from sparring.diagnose.branches import TriedRemedies
from sparring.diagnose.detectors import DETECTORS
from sparring.diagnose.diagnosis import Diagnosis, Finding
from sparring.diagnose.history import History
from sparring.report.document import Table, percent
from sparring.wording import capitalised

QUESTIONS = (
    "How strong is it?",
    "Can it be beaten?",
    "Is it still improving?",
    "What holds it back?",
    "What should I run next?",
)
_PLAIN_NUMBERS = ("cycling", "rate-too-low", "one-seat")
_UNDER_THE_LIMIT = (
    "narrowing", "stall", "too-little-exploration", "hidden-by-search", "loses-to-random",
    "worse-than-halfway",
)  # fmt: skip


def terms(diagnosis: Diagnosis) -> str:
    champion = "A champion is the player as the run saved it at one step. " * bool(diagnosis.run)
    short = " Some matches were cut short for time; raise --seconds (seconds= in Python) for more."
    scores = "A score counts a draw as half a win, and brackets hold 95% intervals."
    return champion + scores + short * diagnosis.ran_out_of_time


def _evidence(finding: Finding) -> str:
    """The finding's value and limit, or its full evidence if those do not explain the verdict."""
    value, limit = finding.value, finding.threshold
    is_under = finding.name in _UNDER_THE_LIMIT
    # The value of too-short has an interval only when it is a score, which is another measure.
    is_other_measure = bool(finding.name == "too-short" and finding.interval)
    is_other_measure |= "trial_seconds" in finding.details
    if value is None or limit is None or (value < limit) == is_under or is_other_measure:
        return capitalised(finding.evidence.removeprefix("This does not apply: "))
    number = ("{:z.2f}" if finding.name in _PLAIN_NUMBERS else "{:z.0%}").format
    low, high = finding.interval or (value, value)
    doubt = f" ({number(low)} to {number(high)})" * (number(low) != number(high))
    return (
        f"{capitalised(DETECTORS[finding.name].measure)}: {number(value)}{doubt}. "
        f"{'Under' if is_under else 'Over'} {number(limit)} is a fault."
    )


def _doubt(finding: Finding) -> str:
    low, high = finding.interval or (0, -1)
    is_open = finding.detected is None and low <= (finding.threshold or 0) <= high
    return " The interval lies on both sides of the limit." * is_open


def findings_table(diagnosis: Diagnosis, history: History) -> Table:
    """The table of the faults that were looked for and not found."""
    order = ("cannot tell", "no", "does not apply")
    others = [finding for finding in diagnosis.findings if not finding.detected]
    others.sort(key=lambda finding: order.index(finding.verdict))
    return Table(
        ("Fault", "What it means", "Found", "Evidence"),
        [
            (
                finding.name,
                capitalised(history.worded(DETECTORS[finding.name].meaning)),
                finding.verdict,
                history.worded(_evidence(finding)) + _doubt(finding),
            )
            for finding in others
        ],
    )


def branches_table(tried: TriedRemedies) -> Table:
    def gain(score: float, interval: tuple[float, float]) -> str:
        middle, low, high = (100 * share - 50 for share in (score, *interval))
        return f"{middle:+.1f} ({low:.1f} to {high:.1f})"

    return Table(
        ("Change", "Starts from", "Against all", "Gain", "Games"),
        [
            (
                typed(branch.settings),
                "new weights" if branch.afresh else "last champion",
                percent(branch.against_all),
                gain(branch.result.score, branch.result.interval),
                f"{branch.result.games:,}",
            )
            for branch in tried.branches
        ],
        "Rows are ranked by their score against all the other branches. The gain is the score "
        "against the branch with no change, less 50, in percentage points. If the method has a "
        "learning rate, it falls during each changed branch.",
    )
