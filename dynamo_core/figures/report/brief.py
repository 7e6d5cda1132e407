"""Page one: the verdict, the three figures of the live view, and what changed. It must fit one printed page."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from dynamo_core.decision import Assessment, Evening
from dynamo_core.event import DAY, day_label, days_of

from .. import words
from ..chart import Theme
from ..explanation import Fact, facts
from ..formats import counted, listed, percent
from ..gauge import gauge
from ..hinton import grid_of, hinton
from ..model.conflicts import cautions
from ..utilities import utilities
from .content import Report
from .svg import svg

MOST_MOVERS = 3
MOST_PLANS, MOST_DECISIONS = 3, 4
MOST_LEGIBLE = 16  # squares
ROOM = 1200  # letters, in type of the usual size
NOTICEABLE = 0.02  # of a case's chance of being met
LONGEST = 260  # letters in a paragraph; the later pages have it in full


@dataclass(frozen=True)
class Brief:
    as_of: str
    lead_in: str
    headline: str
    colour: str
    advice: words.Advice
    cautions: list[str]
    gauge: Markup
    hinton: Markup
    wide_hinton: Markup | None
    """For the next page, where the squares are too many to read on this one."""
    utilities: Markup
    all_choices: bool
    changes: list[str]
    facts: list[Fact]
    other_letters: int

    @property
    def crowded(self) -> bool:
        """Whether it needs smaller type."""
        return self.other_letters + sum(map(len, [self.advice.reason, *self.cautions, *self.changes])) > ROOM


def brief(report: Report) -> Brief:
    event, assessment, ruling, theme = report.event, report.assessment, report.ruling, Theme()
    said = words.advice(event, assessment)
    colour = theme.colour_of(event, ruling.choice if ruling else assessment.recommendation)
    dial = gauge(event, assessment, theme, words.shown_break_even(event, assessment))
    leading = _leading(assessment)
    bars = utilities(event, leading, theme)
    squares, met = hinton(event, assessment, theme).figure, words.cases_met(assessment)
    choices = len(leading.plans) + len(leading.decisions)
    return Brief(
        as_of=words.as_of(report.trials),
        lead_in="The event is closed" if ruling else said.lead_in,
        headline=ruling.headline if ruling else said.headline,
        colour=colour if ruling or assessment.continue_priced else theme.muted,
        advice=said,
        cautions=[_cut(text) for text in (*said.cautions, *_doubts(report))],
        gauge=svg(dial.figure, "; ".join(map(": ".join, dial.table.rows)), 260, 330),
        # A smaller canvas prints its words larger, where the squares leave room for them.
        hinton=svg(squares, met, *((470, 320) if grid_of(event).extent <= 3 else (560, 385))),
        wide_hinton=svg(squares, met, 900, 580) if len(event.requirements) > MOST_LEGIBLE else None,
        utilities=svg(bars.figure, "; ".join(": ".join(row[:2]) for row in bars.table.rows), 380, 70 + 50 * choices),
        all_choices=leading == assessment,
        changes=[_cut(text) for text in _changes(report)],
        facts=facts(event, assessment)[1:5],
        other_letters=3 * len(event.name) + len(event.marking) + (300 + len(ruling.reason[:LONGEST]) if ruling else 0),
    )


def _leading(assessment: Assessment) -> Assessment:
    """With no more choices than the page has room for."""
    plans, decisions = assessment.plans, assessment.decisions
    best_plans = sorted(plans, key=lambda name: -plans[name].sequential.value)[:MOST_PLANS]
    best = sorted(decisions, key=lambda name: (name != assessment.best_decision, -decisions[name]))[:MOST_DECISIONS]
    return assessment.model_copy(
        update={
            "plans": {name: plan for name, plan in plans.items() if name in best_plans},
            "decisions": {name: worth for name, worth in decisions.items() if name in best},
        }
    )


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST else textwrap.wrap(text, LONGEST)[0] + " … (see the next pages)"


def _doubts(report: Report) -> Iterator[str]:
    """What a reader of this page alone must know of the others."""
    for name, other in (("weak", report.weak), ("sceptical", report.sceptical)):
        found = other.assessment
        if not isinstance(found, str) and found.recommendation != report.assessment.recommendation:
            yield f"Under a {name} prior, the advice would favour {words.doing(found.recommendation)}."
    if not isinstance(report.diagnoses, str) and (warnings := cautions(report.diagnoses)):
        yield f"The model has {counted(len(warnings), 'warning')}: {'; '.join(one.finding for one in warnings)}."


def _changes(report: Report) -> Iterator[str]:
    if report.previous:
        day = days_of(report.trials)[-1]
        yield f"{words.change(report.event, report.previous, report.assessment)}."
        added = counted(int((report.trials[DAY] == day).sum()), "valid trial")
        movers = list(_movers(report, report.previous))
        if _footing(report.previous.assessment) != _footing(report.assessment):
            added = f"change in how builds count, with the {added}"
        effect = "moved the chance of being met most in:" if movers else "hardly moved any case's chance of being met."
        yield f"The {added} of {day_label(day)} {effect}"
        yield from movers
    else:
        yield "No day has been tested yet." if report.trials.empty else "The trials have no days to compare."
    later = {"amendment": report.amendments, "definition change": report.definitions[1:]}
    counts = {noun: sum(one.revision > report.previous_revision for one in changes) for noun, changes in later.items()}
    if report.previous and any(counts.values()):
        told = listed([counted(count, noun) for noun, count in counts.items() if count])
        yield f"Also since then: {told}, listed later. Both days' figures allow for all but plans, limits and builds."
    if report.excluded.rows:
        yield f"{counted(len(report.excluded.rows), 'trial')} pending or no-test, and not counted."


def _footing(assessment: Assessment) -> object:
    """Which build is judged, if the others do not count in full."""
    return (build.current, build.weight) if (build := assessment.build) and build.weight < 1 else None


def _movers(report: Report, before: Evening) -> Iterator[str]:
    then, now = before.assessment.cases, report.assessment.cases
    moves = {name: abs(now[name].probability_met - then[name].probability_met) for name in now if name in then}
    for name in sorted(moves, key=lambda name: -moves[name])[:MOST_MOVERS]:
        if moves[name] >= NOTICEABLE:
            old, new = then[name], now[name]
            own, label = new.trials - old.trials, name[:60] + "…" * bool(name[60:])
            cause = f" ({counted(own, 'trial')} of its own)" if own > 0 else " (learned from other trials)"
            cause *= _footing(before.assessment) == _footing(report.assessment)
            yield (
                f"• {label}: {percent(old.probability_met)} → {percent(new.probability_met)}, "
                f"as its OE went from {percent(old.oe.mean)} to {percent(new.oe.mean)}{cause}."
            )
