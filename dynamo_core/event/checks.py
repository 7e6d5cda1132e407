"""The rules that span an event's tables: names that must refer to something, and values that must agree."""

from collections import Counter
from collections.abc import Iterator

from .builds import tracks_builds
from .definition import Event, Requirement
from .detection import detection_faults
from .names import DAY, INTERCEPT, TRIAL, fold, hint
from .outcomes import Logistic, LogisticPrior, Regression, RegressionPrior
from .stages import stage_faults
from .suitability import Fault, construction_faults, running_faults, threshold_faults
from .terms import coefficients_of, terms_of, width_of

CONTINUE = "continue"
CHOOSING = "choose each evening"
MAX_COEFFICIENTS = 400


def faults(event: Event) -> Iterator[Fault]:
    yield from _column_faults(event)
    for name, outcome in event.outcomes.items():
        if isinstance(outcome, Regression | Logistic):
            sound = not any(_term_faults(event, name))
            yield from _prior_faults(event, name, outcome.prior) if sound else _term_faults(event, name)
    for number, case in enumerate(event.requirements, start=1):
        yield from ((f"requirements[{number}].{key}".rstrip("."), fault) for key, fault in _case_faults(event, case))
    yield from detection_faults(event)
    yield from _unjudged_outcomes(event)
    yield from _roll_up_faults(event)
    yield from _money_faults(event)
    yield from construction_faults(event.utility)
    yield from running_faults(event)
    yield from stage_faults(event)


def _column_faults(event: Event) -> Iterator[Fault]:
    if event.builds and not tracks_builds(event):
        yield "builds", "This needs the column 'build', which a factor or an outcome has taken. Rename that."
    seen: set[str] = set()
    for table, names in (("factors", event.factors), ("outcomes", event.outcomes)):
        for name in names:
            if fold(name) in (DAY, TRIAL, INTERCEPT, "default"):
                yield f"{table}.{name}", "This name is reserved. Choose another."
            elif fold(name) in seen:
                yield f"{table}.{name}", "Another column has this name, letter case and spacing aside."
            elif table == "factors" and ":" in name:
                yield f"{table}.{name}", "A factor's name cannot hold ':', which marks a product."
            seen.add(fold(name))


def _term_faults(event: Event, outcome: str) -> Iterator[Fault]:
    key, terms = f"outcomes.{outcome}.terms", terms_of(event, outcome)
    if unknown := sorted({name for term in terms for name in term} - set(event.factors)):
        yield from ((key, f"'{name}' is not a factor. {hint(name, event.factors)}") for name in unknown)
        return
    for term, count in Counter(tuple(sorted(term)) for term in terms).items():
        if count > 1:
            yield key, f"'{':'.join(term)}' is listed twice."
        if any(event.factors[name].levels and times > 1 for name, times in Counter(term).items()):
            yield key, f"'{':'.join(term)}' squares a factor that has levels. Only a number has a square."
    if (width := sum(width_of(event, term) for term in terms)) > MAX_COEFFICIENTS:
        count_of = f"{width:,}" if width < 10**9 else "over a billion"
        yield key, f"These terms make {count_of} coefficients, and the limit is {MAX_COEFFICIENTS}."


def _prior_faults(event: Event, outcome: str, prior: RegressionPrior | LogisticPrior) -> Iterator[Fault]:
    key = f"outcomes.{outcome}.prior"
    coefficients = coefficients_of(event, outcome)
    names = [coefficient.name for coefficient in coefficients]
    spreads = list(dict.fromkeys(["default", *(coefficient.term for coefficient in coefficients), *names]))
    for name in prior.mean:
        if name not in names:
            yield f"{key}.mean", f"'{name}' is not a coefficient. {hint(name, names)}"
    for name in prior.sd:
        if name not in spreads:
            yield f"{key}.sd", f"'{name}' is not a coefficient or a term. {hint(name, spreads)}"
    if missing := dict.fromkeys(c.term for c in coefficients if c.prior_sd(prior) is None):
        yield f"{key}.sd", f"There is no value for {', '.join(missing)}. Add one for each, or a 'default'."


def _case_faults(event: Event, case: Requirement) -> Iterator[Fault]:
    if case.outcome is None and len(event.outcomes) > 1:
        yield "outcome", f"Missing. With several outcomes, each case names its own: {', '.join(event.outcomes)}."
    elif (outcome := event.outcome_of(case)) not in event.outcomes:
        yield "outcome", f"'{outcome}' is not an outcome. {hint(outcome, event.outcomes)}"
    else:
        yield from threshold_faults(case, outcome, event.outcomes[outcome])
        if case.where and event.outcomes[outcome].ignores_factors:
            yield "where", f"The model of '{outcome}' ignores factors, so it cannot tell conditions apart. Remove this."
            return
    for name, value in case.where.items():
        factor = event.factors.get(name)
        if factor is None:
            yield "where", f"'{name}' is not a factor. {hint(name, event.factors)}"
        elif factor.range is None:
            if factor.level(value) is None:
                yield f"where.{name}", f"'{value}' is not one of its levels. {hint(str(value), factor.levels)}"
        elif isinstance(value, str):
            yield f"where.{name}", f"Must be a number, not '{value}'."
        elif not factor.range[0] <= value <= factor.range[1]:
            low, high = factor.range
            yield f"where.{name}", f"{value:g} is outside its range, {low:g} to {high:g}. Change one or the other."


def _unjudged_outcomes(event: Event) -> Iterator[Fault]:
    judged = {case.outcome for case in event.requirements}
    if judged <= set(event.outcomes):
        for name in event.outcomes:
            if name not in judged and not event.given(name):
                yield f"outcomes.{name}", "No requirement names this outcome. Add one, or remove the outcome."


def _roll_up_faults(event: Event) -> Iterator[Fault]:
    cases = event.requirements
    for name, count in Counter(case.name for case in cases).items():
        if count > 1:
            yield "requirements", f"{count} cases have the name '{name}'. Give each its own."
    if len(cases) > 1 and event.utility.roll_up is None:
        yield "utility.roll_up", 'With several cases, choose "mean" (good cases offset bad ones) or "all" (none do).'
    optional = [case for case in cases if not case.mandatory and event.utility.roll_up != "all"]
    if not any(case.weight for case in optional or cases):
        yield "requirements", "Every 'weight' in the mean is zero. Give at least one case some weight."


def _money_faults(event: Event) -> Iterator[Fault]:
    if CHOOSING in event.plans:
        yield f"plans.{CHOOSING}", "This name is reserved for choosing among the plans. Choose another."
    cases = [case.name for case in event.requirements]
    for name, decision in event.decisions.items():
        for case in decision.repairs:
            if case not in cases:
                yield f"decisions.{name}.repairs", f"'{case}' is not a case. {hint(case, cases)}"
        if fold(name) == CONTINUE:
            yield f"decisions.{name}", "This name is reserved for testing on. Choose another."
    for name, extras in event.costs.per_level.items():
        if name not in event.factors or not event.factors[name].levels:
            categorical = [other for other, factor in event.factors.items() if factor.levels]
            yield "costs.per_level", f"'{name}' is not a factor with levels. {hint(name, categorical)}"
            continue
        levels = event.factors[name].levels
        for level in extras:
            if level not in levels:
                yield f"costs.per_level.{name}", f"'{level}' is not one of its levels. {hint(level, levels)}"
