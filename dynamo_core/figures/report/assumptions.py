"""What the verdict takes for granted, and what the test has cost."""

from collections.abc import Iterator

from dynamo_core.decision.today.merit import softness_of
from dynamo_core.event import Decision, Event, Factor, Outcome, days_of
from dynamo_core.event.outcomes import Logistic, Regression
from dynamo_core.event.terms import terms_of

from ..basis import basis, build_cautions
from ..explanation import Fact
from ..formats import capitalised, counted, listed, money, number, percent, stated_percent
from ..model import conflicts
from ..words import shown_break_even
from .content import Report
from .definitions import keys_in_words

_MODELS = {
    "normal": "is normal about a mean that depends on the conditions",
    "lognormal": "is lognormal: its logarithm is normal about a mean that depends on the conditions",
    "logistic": "is a hit or a miss, with log odds that depend on the conditions",
    "bernoulli": "is a hit or a miss, with the same chance in every trial",
    "rayleigh": "is the miss distance of a circular normal scatter, the same in every trial",
    "exponential": "is a time to failure, at a rate that is constant and the same in every trial",
}
_SHAPES = {
    "linear": "its OE, whatever is required",
    "quadratic": "the square of its OE, whatever is required",
    "cubic": "3p² − 2p³ for an OE of p, whatever is required",
    "step": "1 if it is met, and 0 if not",
    "soft": "from 0 to 1 as its OE passes the requirement",
}


def assumptions(report: Report) -> dict[str, list[str]]:
    event = report.event
    found = {
        "Model": [_model(event, name, outcome) for name, outcome in event.outcomes.items()],
        "Model checks": _checks(report),
        "Prior": [f"{name}: {keys_in_words(one.prior.model_dump())}." for name, one in event.outcomes.items()],
        "Builds and earlier tests": [*basis(event, report.assessment), *build_cautions(report.assessment)]
        or ["All the trials are taken to be of one build, and nothing is borrowed from an earlier test."],
        "Operational profile": [_factor(name, factor) for name, factor in event.factors.items()],
        "Worth of each decision": [_decision(event, name, decision) for name, decision in event.decisions.items()],
        "Utility": list(_utility(report)),
        "Test costs": list(_costs(event)),
        "Plans and limits": list(_plans(report)),
    }
    return {topic: lines for topic, lines in found.items() if lines}


def spending(report: Report) -> list[Fact]:
    spend, currency = report.spend, report.event.currency
    days, excluded = len(days_of(report.trials)), len(report.excluded.rows)
    run = counted(len(report.trials), "valid trial") + (f" on {counted(days, 'day')}" if days else "")
    return [
        Fact(money(spend.total, currency, digits=4), "Spent so far", run),
        Fact(money(spend.excluded, currency, digits=4), "Of which on excluded trials", counted(excluded, "trial")),
    ]


def _model(event: Event, name: str, outcome: Outcome) -> str:
    parts = [f"{name} {_MODELS[outcome.model]}."]
    if isinstance(outcome, Regression | Logistic):
        terms = [" × ".join(term) for term in terms_of(event, name) if term]
        parts.append(f"Its terms are {listed(terms)}." if terms else "It has no terms, so they make no difference.")
        if outcome.day_shift:
            parts.append(f"Each day shifts it, on a scale of about {number(outcome.day_shift)}.")
    if isinstance(outcome, Regression) and outcome.tails:
        parts.append(f"In place of normal errors it has Student-t tails, with ν = {number(outcome.tails)}.")
    if outcome.given:
        parts.append(f"It exists only when {outcome.given} is a hit, and a non-detect counts as a failure.")
    if outcome.stage_names:
        parts.append(f"Its stages are {listed(list(outcome.stage_names))}.")
    return " ".join(parts)


def _checks(report: Report) -> list[str]:
    if isinstance(report.diagnoses, str):
        return [f"The model could not be checked. {report.diagnoses}"]
    return [". ".join(conflicts.headline(report.diagnoses)), *map(str, conflicts.cautions(report.diagnoses))]


def _factor(name: str, factor: Factor) -> str:
    if factor.range:
        return f"{name}: evenly from {number(factor.range[0], 6)} to {number(factor.range[1], 6)}."
    if factor.profile is None:
        return f"{name}: {listed(list(factor.levels))}, equally often."
    shares = zip(factor.levels, factor.shares, strict=True)
    return f"{name}: {listed([f'{level} {stated_percent(share)}' for level, share in shares])}."


def _exact(event: Event, amount: float) -> str:
    return money(amount, event.currency, digits=9)


def _decision(event: Event, name: str, decision: Decision) -> str:
    good, bad = _exact(event, decision.if_meets), _exact(event, decision.if_fails)
    text = f"{capitalised(name)}: {good} if the system is good, {bad} if it is bad."
    if decision.imprecision:
        text += f" It loses {_exact(event, decision.imprecision)} when OE is known only to ±10 points."
    if decision.repair_chance is not None:
        repaired = [*decision.repairs, *([f"the stage {decision.repairs_stage}"] if decision.repairs_stage else [])]
        text += f" It repairs {listed(repaired)}, with a chance of {stated_percent(decision.repair_chance)}."
    return text


def _utility(report: Report) -> Iterator[str]:
    event, utility = report.event, report.event.utility
    widths = dict.fromkeys(number(100 * float(width)) for width in sorted(softness_of(event).ravel()))
    ends = list(dict.fromkeys([next(iter(widths)), next(reversed(widths))]))
    softness = f", with a softness of {' to '.join(ends)} points" if utility.shape == "soft" else ""
    yield f"The shape is {utility.shape}: a case scores {_SHAPES[utility.shape]}{softness}."
    if event.requirements[1:] and utility.roll_up == "all":
        yield "Scores are multiplied, so every case must be good."
    elif event.requirements[1:]:
        exception = ", except the mandatory ones" if any(case.mandatory for case in event.requirements) else ""
        yield f"Scores are averaged, so good cases offset bad ones{exception}."
    settings = keys_in_words({"confidence": utility.confidence, "uses": utility.uses})
    yield f"The construction is {utility.construction}" + (f" ({settings})." if settings else ".")
    if (even := shown_break_even(event, report.assessment)) is not None:
        yield f"The money breaks even at an OE of {percent(even, 1)}."


def _costs(event: Event) -> Iterator[str]:
    costs = event.costs
    running = [f"{_exact(event, costs.per_run_time)} a unit of running time"] if costs.per_run_time else []
    yield listed([f"{_exact(event, costs.per_day)} a day", f"{_exact(event, costs.per_trial)} a trial", *running]) + "."
    for name, extras in costs.per_level.items():
        yield f"Extra by {name}: {listed([f'{level} {_exact(event, cost)}' for level, cost in extras.items()])}."


def _plans(report: Report) -> Iterator[str]:
    event = report.event
    for name, plan in report.assessment.plans.items():
        yield f"“{name}” has {counted(plan.days_left, event.step_name)} left."
    if not report.assessment.plans:
        yield "No planned testing is left, so further testing is not priced."
    if limits := keys_in_words(event.limits.model_dump()):
        yield f"{limits}."
