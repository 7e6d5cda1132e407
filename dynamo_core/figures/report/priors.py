"""How much the verdict owes to the prior."""

from collections.abc import Iterator
from typing import NamedTuple

from dynamo_core.decision import Assessment
from dynamo_core.diagnostics.other_priors import SCEPTICAL, WEAK, prior_chance
from dynamo_core.event import Event

from .. import words
from ..chart import Table
from ..formats import capitalised, listed, money, number, percent, stated_percent
from .assumptions import prior_keys
from .content import Report


class Comparison(NamedTuple):
    summary: str
    table: Table
    meanings: dict[str, str]


def comparison(report: Report) -> Comparison:
    event = report.event
    found = {"stated": report.assessment, "weak": report.weak.assessment, "sceptical": report.sceptical.assessment}
    choices = [f"{capitalised(name)} now" for name in event.decisions] + ["Continue"] * bool(report.assessment.plans)
    labels = ["Prior", "Advice", "Margin", "OE (80% interval)", "Requirements", *choices]
    columns = [_column(event, name, one) for name, one in found.items() if not isinstance(one, str)]
    header, *rows = zip(labels, *columns, strict=False)
    meanings = {
        "Weak": (
            f"The stated prior, worth {stated_percent(WEAK)} as many trials: each sd is doubled, and each weight "
            "quartered. Where a weight was small, that widens it much more than twofold, and can move its median."
            + " Earlier tests are discounted as much."
            * bool(event.earlier_tests)
        ),
        "Sceptical": (
            "As strong as the stated prior, but moved towards failure until, before any trial, an outcome's "
            f"requirements have on average a {stated_percent(SCEPTICAL)} chance of being met."
            + " It borrows nothing from earlier tests." * bool(event.earlier_tests)
            + "".join(f" {move}" for move in _moves(event, report.sceptical.event))
        ),
    }
    return Comparison(_summary(report.assessment, found), Table(header, rows), meanings)


def _column(event: Event, name: str, found: Assessment) -> list[str]:
    worths = [*found.decisions.values(), *([found.plans[found.best_plan].sequential.value] if found.best_plan else [])]
    return [
        capitalised(name),
        capitalised(found.recommendation) + " (close call)" * found.close_call,
        money(found.margin.value, event.currency),
        f"{percent(found.oe.mean)} ({percent(found.oe.low)} to {percent(found.oe.high)})",
        words.cases_met(found),
        *(money(worth, event.currency) for worth in worths),
    ]


def _summary(stated: Assessment, found: dict[str, Assessment | str]) -> str:
    failed = [f"The {name} prior could not be assessed: {one}" for name, one in found.items() if isinstance(one, str)]
    others = [
        f"the {name} prior favours {words.doing(one.recommendation)}"
        for name, one in found.items()
        if not isinstance(one, str) and one.recommendation != stated.recommendation
    ]
    if others:
        return " ".join([f"The advice depends on the prior: {listed(others)}.", *failed])
    return " ".join(failed) or "The advice is the same under all three priors."


def _moves(stated: Event, doubted: Event) -> Iterator[str]:
    for name, outcome in doubted.outcomes.items():
        if not doubted.cases_of([name]):
            yield f"{name} has no requirement of its own, and keeps its prior."
            continue
        old, new = prior_keys(stated, name), prior_keys(doubted, name)
        changed = (key for key in new if new[key] != old.get(key))
        moved = [f"{key} goes from {number(old.get(key, 0), 5)} to {number(new[key], 5)}" for key in changed]
        chance = percent(prior_chance(doubted, name, outcome))
        yield f"For {name}, {listed(moved) or 'the stated prior is kept'}, which gives {chance}."
