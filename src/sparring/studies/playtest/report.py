"""A playtest's page."""

from collections.abc import Iterator, Sequence

from sparring.measure.playtest.findings import Skill
from sparring.measure.playtest.trial import MOST_NAMED
from sparring.report.document import Plot, Report, Section, Table, percent
from sparring.report.plots import COLOURS, draw_band, draw_level, new_figure
from sparring.studies.playtest.answers import steps_ends
from sparring.studies.playtest.results import PlaytestResult, PlaytestVariant
from sparring.wording import counted

_MOST_OPENINGS = 100
_LEVELS = (
    "Each level plays itself. All but random play use the trained players. “careless” and “casual” "
    "often take a worse move for the best. “trained” does not look ahead, and the levels above it "
    "search as far as their names say. Without dice they pick among moves that are nearly as "
    "good, so that games differ. A level that is not clearly stronger than the last is left out."
)


def _score(skill: Skill) -> str:
    if not skill.games:
        return f"{skill.first_seat_score:.2%}, proven"
    return percent(skill.first_seat_score, skill.interval)


def _steps(skill: Skill) -> str:
    if not skill.steps or not skill.steps_interval:
        return ""
    return f"{skill.steps:.1f} ({steps_ends(*skill.steps_interval)})"


def variants_table(result: PlaytestResult) -> Table:
    def row(variant: PlaytestVariant) -> list[str]:
        if variant.findings is None:
            return [variant.label, "failed", "", "", "", "", ""]
        played, top = variant.findings.by_skill[-1], variant.by_skill[-1]
        assert played.endings
        moving = ", still moving" * (variant.findings.is_moving and top is played)
        return [
            variant.label,
            _score(top),
            top.skill + moving,
            f"{variant.by_skill[0].first_seat_score:.1%}",
            f"{played.steps:.1f}",
            f"{played.endings.undecided:.1%}",
            str(played.endings.lengths[1]),
        ]

    return Table(
        ("variant", "first seat", "at skill", "in random play", "steps", "no winner", "plies"),
        [row(variant) for variant in result.variants],
        "The first seat's score at the highest skill, with a draw as half and a 95% interval. "
        "Steps of skill, games without a winner and the usual length are the strongest players'.",
    )


def skill_table(variant: PlaytestVariant) -> Table:
    def row(skill: Skill) -> list[str]:
        if (ends := skill.endings) is None:
            return [skill.skill, _score(skill), "", "", "", "", "", ""]
        shares = (f"{share:.1%}" for share in (ends.draws, ends.repetitions, ends.cut_off))
        is_repeated = skill.distinct_games < 0.9 * skill.games
        games = f"{skill.games:,}" + f" ({skill.distinct_games:,} distinct)" * is_repeated
        return [skill.skill, _score(skill), _steps(skill), *shares, str(ends.lengths[1]), games]

    columns = "skill", "first seat", "steps", "drawn", "repeated", "cut off", "plies", "games"
    return Table(columns, [row(skill) for skill in variant.by_skill])


def _balance_plot(variants: Sequence[PlaytestVariant]) -> Plot:
    figure, (axes,) = new_figure("Level of skill", "The first seat's score")
    ladders = sorted((variant.by_skill for variant in variants), key=len, reverse=True)
    names = list(dict.fromkeys(s.skill for ladder in ladders for s in ladder if s.games))
    names += {skill.skill for ladder in ladders for skill in ladder if not skill.games}
    for variant in variants:
        places = [names.index(skill.skill) for skill in variant.by_skill]
        low, high = zip(*(skill.interval for skill in variant.by_skill), strict=True)
        scores = [skill.first_seat_score for skill in variant.by_skill]
        draw_band(axes, places, scores, low, high, variant.label)
    draw_level(axes, 0.5)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    if len(variants) > 1:
        figure.legend(loc="outside right upper", frameon=False)
    return Plot("balance", figure, f"Bands are 95% intervals. {_LEVELS}")


def _details(variant: PlaytestVariant) -> Iterator[str | Table]:
    found = variant.findings
    assert found
    yield skill_table(variant)
    for seat, stalling in zip(("first", "second"), found.stalling, strict=True):
        if stalling.moves:
            separator = ", " if any(" " in move for move in stalling.moves) else " "
            yield (
                f"A game of {counted(stalling.plies, 'ply', 'plies')} that the {seat} seat "
                f"stalled: {separator.join(stalling.moves)}{' …' * (stalling.plies > MOST_NAMED)}"
            )
    twins: dict[tuple[str | None, int], list[str]] = {}
    for each in found.openings:
        twins.setdefault((each.dice, each.twin), []).append(each.move)
    rows = [
        (
            f"{each.dice}: " * bool(each.dice) + " or ".join(twins[each.dice, each.twin]),
            percent(each.first_seat_score, each.interval),
            "" if each.value is None else f"{each.value:+.4g}" if each.value else "0",
        )
        for each in sorted(found.openings, key=lambda each: -each.first_seat_score)
        if each.move == twins[each.dice, each.twin][0]
    ]
    if rows:
        width, more = 2 + any(row[2] for row in rows), len(rows) - _MOST_OPENINGS
        yield Table(
            ("first move", "first seat", "proven points")[:width],
            [row[:width] for row in rows[:_MOST_OPENINGS]],
            f"About {counted(found.openings[0].games, 'game')} from each, at the level "
            f"“{found.opening_skill}”. Mirror images share a row."
            + f" {more:,} worse ones are left out."
            * (more > 0),
        )


def _answers(variant: PlaytestVariant, *but: str) -> list[Section]:
    found = variant.answers.items()
    return [Section(topic, [text], is_minor=True) for topic, text in found if topic not in but]


def playtest_report(result: PlaytestResult) -> Report:
    done = [variant for variant in result.variants if variant.findings]
    done.sort(key=lambda variant: variant.parameters != result.fairest)
    drawn = sorted(done[: len(COLOURS)], key=result.variants.index)
    plots, sections = [_balance_plot(drawn)] if done else [], []
    if len(result.variants) > 1:
        sections.append(Section("The variants", [variants_table(result), *plots]))
        for each in done:
            figures = Section("The figures", [*_details(each)], is_minor=True)
            sections += [Section(each.label, []), *_answers(each), figures]
    elif done:
        sections += _answers(done[0], "Balance")
        sections.append(Section("The figures", [*plots, *_details(done[0])]))
    if errors := [f"{v.label or result.game}: {v.error}" for v in result.variants if v.error]:
        sections.append(Section("What failed", errors))
    return Report(f"A playtest of {result.game}", result.conclusion, sections)
