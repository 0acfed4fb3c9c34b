"""Sets the Othello study's measurements beside the paper's claims."""

import dataclasses
from collections.abc import Sequence

from sparring.report.document import Report, Section, Table
from sparring.report.knowledge import microseconds, search_table
from sparring.studies.recipes.othello_linearity import figures
from sparring.studies.recipes.othello_linearity.comparisons import LEVEL, ModelComparison, compare
from sparring.studies.recipes.othello_linearity.entrants import PAPER_GAMES
from sparring.studies.recipes.othello_linearity.experiment import FULL, YARDSTICKS, Experiment, Plan
from sparring.studies.recipes.othello_linearity.figures import Rows
from sparring.studies.recipes.othello_linearity.rows import TIME_LIMIT, Row, make_rows, score_at
from sparring.studies.reproduce import Findings


def _shown(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def _p(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else _shown(value, ".3f")


def _table_1(plan: Plan, rows: Rows) -> Table:
    def cells(row: Row) -> tuple[str, ...]:
        paper = row.paper
        return (
            row.name,
            row.ours,
            _shown(row.paper_wins, ".1%"),
            f"{row.draws:.1%}",
            _shown(paper.draws / PAPER_GAMES if paper else None, ".1%"),
            _shown(row.learning_seconds, ".1f"),
            _shown(paper.learning_seconds if paper else None, ","),
            microseconds(row.seconds_per_move),
            _shown(paper.evaluation_time if paper else None, ".1f"),
        )

    times = ("learning (s)", "paper", "µs a move", "paper (ns)")
    return Table(
        ("player", "wins", "paper", "draws", "paper", *times),
        [cells(row) for row in rows.values()],
        f"One ply against {plan.opponent}. Ours are means over {plan.seeds} seeds of "
        f"{plan.match_games} games each, with Student's 95% interval; the paper's are from one "
        f"model and {PAPER_GAMES} games. Times are CPU time, and the time a move is a median. "
        "The paper gives its time a move in "
        "nanoseconds, which its processor cannot have reached, so compare the ratios alone.",
    )


def _differences(rows: Rows, comparisons: Sequence[ModelComparison]) -> Table:
    def cells(each: ModelComparison) -> tuple[str, ...]:
        low, high = (100 * end for end in each.interval)
        published = each.paper_difference
        return (
            rows[each.model].name,
            rows[each.against].name,
            f"{100 * each.difference:+.1f} ({low:+.1f} to {high:+.1f})",
            _p(each.p),
            "yes" if each.p < LEVEL else "no",
            _shown(None if published is None else 100 * published, "+.1f"),
            _p(each.paper_p),
        )

    return Table(
        ("player", "against", "lead in % won", "p", "significant", "paper", "its p"),
        [cells(each) for each in comparisons],
        "Our p is from Welch's test over the seeds, with Holm's correction for the whole table; "
        "the 95% intervals are uncorrected. The paper makes no tests: its p is Fisher's exact "
        "test on its counts, which leaves out the variation between trainings.",
    )


def _claims(rows: Rows, comparisons: Sequence[ModelComparison]) -> list[str]:
    def found(*pairs: tuple[str, str]) -> str:
        chosen = (each for each in comparisons if (each.model, each.against) in pairs)
        return "; ".join(
            f"“{rows[each.model].name}” is {each.verdict} “{rows[each.against].name}”"
            for each in chosen
        )

    return [
        "The paper finds linear regression worse than random play, and a linear SVM much better "
        f"than it. Here {found(('linear', 'random'), ('svr-linear', 'linear'))}.",
        "It finds networks better than linear models, a second layer a little better, and a third "
        "no better. Here "
        f"{found(('mlp-50', 'linear'), ('mlp-50-10', 'mlp-50'), ('mlp-50-20-10', 'mlp-50-10'))}.",
        "It finds the radial SVM best of all. Here "
        f"{found(('rbf-exact', 'mlp-50-10'), ('rbf-nystroem', 'mlp-50-10'))}. Neither of ours is "
        "an exact fit to every example, and the paper gives no kernel width or cost, so its "
        "own model is not put to the test.",
        "It concludes that constructing features is decisive, without a test. Here "
        f"{found(('ntuple', 'mlp-50'), ('linear-features', 'mlp-50'))}. Both of these are linear "
        "in their weights.",
    ]


def _fits(rows: Rows) -> Table:
    return Table(
        ("model", "fitted by", "examples", "test error", "recorded move"),
        [
            (
                row.name,
                row.fitted_by,
                _shown(row.positions, ",.0f"),
                _shown(row.test_error, ".1f"),
                _shown(row.move_match, ".1%"),
            )
            for row in rows.values()
            if row.fitted_by
        ],
        "The root mean square error in discs, and how often the model picks the recorded move "
        "where there was a choice, on games that it did not learn from.",
    )


def _worth(plan: Plan, rows: Rows) -> Table:
    limit = f"{1e6 * TIME_LIMIT:.0f} µs"
    return Table(
        ("player", *(f"equals {name} at depth" for name in YARDSTICKS), f"score at {limit} a move"),
        [
            (row.name, *map(str, known.equivalents), _shown(row.score_in_equal_time, ".0%"))
            for row in rows.values()
            if (known := row.knowledge)
        ],
        f"With 95% intervals, from {plan.match_games} games at each depth, which the seeds' models "
        f"share. Depth 0 is random play. The last column is against {plan.opponent}, between the "
        f"two depths around {limit}, and is empty if none lies on one side.",
    )


def _paying(plan: Plan, rows: Rows) -> list[str]:
    """Each slow model's one ply, beside the search that a fast one does in the same time."""
    sentences = []
    for slow, fast in (("mlp-50", "linear"), ("ntuple", "mlp-50"), ("rbf-nystroem", "linear")):
        wise, quick = rows[slow].knowledge, rows[fast].knowledge
        assert wise and quick
        first = wise.search[0]
        score = score_at(quick.search, first.seconds_per_move or 0)
        if score is not None:
            sentences.append(
                f"In the {microseconds(first.seconds_per_move)} µs that “{rows[slow].name}” takes "
                f"for one ply it scores {first.result.score:.0%} against {plan.opponent}, where "
                f"“{rows[fast].name}” would score {score:.0%}."
            )
    return [" ".join(sentences)] if sentences else []


def _set_up(plan: Plan, source: str) -> list[str]:
    return [
        f"The models learn from {source}. Each seed holds out a tenth of the games for testing and "
        f"draws up to {plan.examples:,} positions from the rest. As in the paper, the inputs are "
        "the 64 squares in absolute colours, with no symmetry, and the label is the final disc "
        "difference. Models “on features” instead see the board from the mover's side, with "
        "mobility, frontier and corner counts. “fit's defaults” add symmetry to that, and take "
        "every position.",
        "Games start from the 244 sequences of four plies. The paper does not say which colour its "
        "models played or how ties were broken: ours play both colours from each opening, and both "
        "sides break ties at random. It gives no activation, learning rate or size for its third "
        "network either: ours have tanh units and are trained by Adam.",
    ]


def _conclusion(plan: Plan, experiment: Experiment, rows: Rows) -> str:
    warning = (
        "No records were found, so these models learnt from generated games and cannot be compared "
        "with the paper's: run `sparring download wthor` first. "
    )
    reduced = " This quick form has too few examples to judge the paper by."
    found = (
        f"At one ply against {plan.opponent}, after learning from {experiment.source}, linear "
        f"regression wins {rows['linear'].ours}, a network of 50 units {rows['mlp-50'].ours} and "
        f"the radial SVM {rows['rbf-nystroem'].ours}, where Alanjawi reports 2%, 11% and 21%. "
        f"Random play wins {rows['random'].ours}. On the same examples, a linear model over board "
        f"patterns wins {rows['ntuple'].ours}. Intervals are 95%, over {plan.seeds} seeds."
    )
    return warning * experiment.generated + found + reduced * (plan != FULL)


def describe(plan: Plan, experiment: Experiment) -> Findings:
    rows = make_rows(experiment)
    comparisons = compare({key: row.wins_by_seed for key, row in rows.items()})
    summary = _table_1(plan, rows)
    curves = {row.name: row.knowledge.search for row in rows.values() if row.knowledge}
    sections = [
        Section("Table 1 and Figure 4", [summary, figures.wins(rows, plan.opponent)]),
        Section(
            "Which differences are significant",
            [*_claims(rows, comparisons), _differences(rows, comparisons)],
        ),
        Section("Knowledge, measured in search", [_worth(plan, rows), figures.ladders(rows)]),
        Section(
            "When a slower model pays",
            [*_paying(plan, rows), *figures.searches(rows, plan.opponent)],
        ),
        Section("Set-up", [*_set_up(plan, experiment.source), _fits(rows)]),
        Section("Every depth", [search_table(curves, plan.opponent)]),
    ]
    table = [
        dataclasses.asdict(row)
        | {"comparisons": [vars(each) for each in comparisons if each.model == key]}
        for key, row in rows.items()
    ]
    report = Report(
        "Linearity in Othello, reproduced", _conclusion(plan, experiment, rows), sections
    )
    return Findings(report, table, summary)
