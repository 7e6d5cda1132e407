"""Each requirement in full: what the model believes, beside what its own trials say alone."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dynamo_core.decision import CaseResult
from dynamo_core.diagnostics.data_alone import Classical, OwnTrials, Unavailable
from dynamo_core.diagnostics.levels import levels_of
from dynamo_core.event import checked_trials

from .. import words
from ..formats import number, percent, stated_percent
from ..setup.definition import described
from .content import Report


class Measure(NamedTuple):
    name: str
    required: str
    believed: str
    classical: str
    method: str


class Finding(NamedTuple):
    name: str
    needs: str
    result: CaseResult
    chance: str
    measures: list[Measure]
    notes: list[str]


def findings(report: Report) -> list[Finding]:
    event, checked, found = report.event, checked_trials(report.event, report.trials), []
    needs = described(event)["Requirements"]
    for index, case in enumerate(event.requirements):
        result = report.assessment.cases[case.name]
        own = OwnTrials.of(event, index, checked)
        measures = list(_measures(report, index, own))
        notes = [f"Partly extrapolated: {gap}." for gap in result.untested if result.trials]
        if 0 < len(own.values) < result.trials:
            notes.append(f"Alone, only {len(own.values):,} can count: those in exactly these conditions, undiscounted.")
        found.append(Finding(case.name, needs[case.name], result, percent(result.probability_met), measures, notes))
    return found


def _measures(report: Report, index: int, own: OwnTrials) -> Iterator[Measure]:
    event, case = report.event, own.case
    name, oe = event.outcome_of(case), report.assessment.cases[case.name].oe
    for level in levels_of(event, index):
        bound, bounds = case.bounds[level.side], report.levels[level]
        shown = _with_digits_for(*bounds)
        label = f"{stated_percent(level.share)} {'within' if level.side == 'at_most' else 'above'}"
        yield Measure(label, _limit(level.side, bound), _spread(shown, *bounds), *_alone(shown, own.level(level)))
    if reading := words.reading(event, report.assessment, name):
        least = event.outcomes[name].reading(case, case.probability)
        required = _limit(next(iter(case.bounds)), least, 6 if case.stated_as else 3) if least else ""
        ends = reading.median, reading.low, reading.high
        shown = _with_digits_for(*ends)
        yield Measure(reading.label, required, _spread(shown, *ends), *_alone(shown, own.reading()))
    decimals = 0 if case.probability <= 0.95 else 1 if case.probability <= 0.995 else 2
    believed = _spread(lambda share: percent(share, decimals), oe.mean, oe.low, oe.high)
    alone = _alone(lambda share: f"{share:.0%}" if share in (0, 1) else percent(share, decimals), own.oe())
    yield Measure("OE", f"≥ {stated_percent(case.probability)}", believed, *alone)


def _limit(side: str, bound: float, digits: int = 6) -> str:
    return f"{'≤' if side == 'at_most' else '≥'} {number(bound, digits)}"


def _with_digits_for(value: float, low: float, high: float) -> Callable[[float], str]:
    """Enough digits to tell an interval's ends apart."""
    narrowness = abs(value) / (high - low) if math.isfinite(value + high - low) and high > low else 0
    digits = min(3 + max(math.floor(math.log10(narrowness / 3 or 1)), 0), 12)
    return lambda shown: number(shown, digits) if math.isfinite(shown) else "no limit"


def _spread(shown: Callable[[float], str], value: float | None, low: float, high: float) -> str:
    if math.isinf(low) and low == high:
        return "none: no threshold gives that share"
    span = f"{shown(low)} to {shown(high)}"
    return span if value is None or math.isinf(value) else f"{shown(value)} ({span})"


def _alone(shown: Callable[[float], str], found: Classical | Unavailable) -> tuple[str, str]:
    if isinstance(found, Unavailable):
        return "", f"not available, because {found.because}"
    return _spread(shown, found.value, found.low, found.high), ", ".join(filter(None, [found.counts, found.method]))
