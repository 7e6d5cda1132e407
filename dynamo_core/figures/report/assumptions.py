"""What the verdict takes for granted, and what the test has cost."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from dynamo_core.decision.today.merit import softness_of
from dynamo_core.event import Event, days_of

from ..basis import basis, build_cautions
from ..explanation import Fact
from ..formats import counted, money, number, percent
from ..model import conflicts
from ..setup.definition import described
from ..setup.questions import questions, worth
from ..words import shown_break_even
from .content import Report

_PROFILE = "Unless a share is given, operation meets each level equally often, and numbers evenly over their range."


def assumptions(report: Report) -> dict[str, list[str]]:
    event = report.event
    said = {title: [f"{label}: {text}." for label, text in lines.items()] for title, lines in described(event).items()}
    found = {
        "Model": said["Outcomes"],
        "Model checks": _checks(report),
        **{f"Prior of {name}": [*_believed(event, name), _exactly(event, name)] for name in event.outcomes},
        "Builds and earlier tests": [*basis(event, report.assessment), *build_cautions(report.assessment)]
        or ["All the trials are taken to be of one build, and nothing is borrowed from an earlier test."],
        "Conditions": [*said["Factors"], _PROFILE] if event.factors else [],
        "Money": said["Money"],
        "Utility": [*said["Scoring"], *_utility(report)],
        "Costs and limits": said.get("Costs and limits", ["Testing is taken to cost nothing."]),
        "Plans": list(_plans(report)),
    }
    return {topic: lines for topic, lines in found.items() if lines}


def spending(report: Report) -> list[Fact]:
    spend, currency = report.spend, report.event.currency
    days, excluded = len(days_of(report.trials)), len(report.excluded.rows)
    run = counted(len(report.trials), "valid trial") + (f" on {counted(days, 'day')}" if days else "")
    return [
        Fact(money(spend.total, currency, digits=4), "Spent so far", f"{run}, at the present prices"),
        Fact(money(spend.excluded, currency, digits=4), "Of which on excluded trials", counted(excluded, "trial")),
    ]


def prior_keys(event: Event, name: str) -> dict[str, float]:
    """As the event file has them."""
    keys: dict[str, Any] = {}
    for key, value in event.outcomes[name].prior.model_dump().items():
        keys |= {f"{key}.{part}": one for part, one in value.items()} if isinstance(value, Mapping) else {key: value}
    return keys


def _believed(event: Event, name: str) -> Iterator[str]:
    """A paragraph for each topic."""
    for _, answers in groupby(questions(event, name), key=lambda question: question.topic):
        text = " ".join(f"{answer.label}: {answer.text or '∞'}." for answer in answers)
        yield text.replace("by ±: ", "by ±").replace("factor of: ", "factor of ").replace("down to: ", "down to ")


def _exactly(event: Event, name: str) -> str:
    keys = "; ".join(f"{key} = {number(value, 9)}" for key, value in prior_keys(event, name).items())
    return f"It is worth about {worth(event, name)}. In the event file: {keys}."


def _checks(report: Report) -> list[str]:
    if isinstance(report.diagnoses, str):
        return [f"The model could not be checked. {report.diagnoses}"]
    return [". ".join(conflicts.headline(report.diagnoses)), *map(str, conflicts.cautions(report.diagnoses))]


def _utility(report: Report) -> Iterator[str]:
    event, utility = report.event, report.event.utility
    if utility.shape == "soft" and utility.softness is None:
        widths = softness_of(event)
        ends = dict.fromkeys(number(float(width)) for width in (widths.min(), widths.max()))
        yield f"The softness is the default: {' to '.join(ends)}."
    if (even := shown_break_even(event, report.assessment)) is not None:
        yield f"The money breaks even at an OE of {percent(even, 1)}."


def _plans(report: Report) -> Iterator[str]:
    for name, plan in report.assessment.plans.items():
        yield f"“{name}” has {counted(plan.days_left, report.event.step_name)} left."
    if not report.assessment.plans:
        yield "No planned testing is left, so further testing is not priced."
