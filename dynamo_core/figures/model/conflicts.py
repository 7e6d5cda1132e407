"""Where a model conflicts with its trials, and what to try: the same words on every screen and in a terminal."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dynamo_core.diagnostics import Conflict, Diagnosis, Kind
from dynamo_core.diagnostics.fit import Fit, has

from ..formats import counted, listed, percent

LOGNORMAL = 'model = "lognormal"'


class Caution(NamedTuple):
    finding: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.finding}. {self.remedy}."


def cautions(diagnoses: Mapping[str, Diagnosis]) -> list[Caution]:
    return [caution(found.fit, conflict) for found in diagnoses.values() for conflict in found.conflicts]


def headline(diagnoses: Mapping[str, Diagnosis]) -> tuple[str, str]:
    if count := len(cautions(diagnoses)):
        return counted(count, "warning"), "The advice rests on this model, so it may be wrong or too sure."
    if all(found.fit.trials.empty for found in diagnoses.values()):
        return "Nothing to check yet", "There are no trials, so this page shows the prior alone."
    if few := [name for name, found in diagnoses.items() if not found.checked]:
        return "Too early to tell", f"There are too few trials of {listed(few)} to look for patterns in them."
    return (
        "No conflict found",
        "The trials agree with the model and its prior, as far as this many trials can show.",
    )


def caution(fit: Fit, conflict: Conflict) -> Caution:
    name, factors, higher = fit.name, listed(list(dict.fromkeys(conflict.about))), conflict.size > 0
    match conflict.kind:
        case Kind.RIGHT_SKEW:
            return Caution(f"{name} is skewed towards high values", _try(_logs(fit) or _tails(fit)))
        case Kind.LEFT_SKEW:
            remedy = 'model = "normal"' if fit.outcome.positive else None
            return Caution(f"{name} is skewed towards low values", _try(remedy, _tails(fit)))
        case Kind.OUTLIERS:
            finding = "is skewed by a few wild trials" if conflict.size else "has wild trials or heavy tails"
            return Caution(f"{name} {finding}", _try(_tails(fit), _logs(fit) if higher else None))
        case Kind.SPREAD:
            return Caution(f"{name} scatters {'more' if higher else 'less'} than its model allows", _try(LOGNORMAL))
        case Kind.DAY_SHIFTS:
            return Caution(f"{name} shifts from day to day", _try(_day_shift(fit)))
        case Kind.MISSING_TERM:
            return _missing_term(fit, conflict.about)
        case Kind.UNEQUAL_SCATTER:
            remedy = _try(_logs(fit), otherwise=f"Try a separate event for each part of {factors}")
            return Caution(f"The scatter of {name} changes with {factors}", remedy)
        case Kind.POOR_COVERAGE:
            finding = f"Only {percent(conflict.size)} of {name} fell in the previous evening's 80% interval"
            return Caution(finding, _try(_day_shift(fit), "a weaker prior"))
        case Kind.PRIOR_LEVEL:
            return Caution(f"{name} is far {'above' if higher else 'below'} what its prior expects", _weaker(fit))
        case Kind.PRIOR_EFFECT:
            return Caution(f"The effect of {factors} on {name} is far from its prior", "Try a larger prior sd")
        case Kind.PRIOR_SCATTER:
            finding = f"{name} scatters far {'more' if higher else 'less'} than its prior expects"
            return Caution(finding, "Check the prior's sigma, or lower sigma_weight")
        case Kind.CONFOUNDED_WITH_DAY:
            shift = f", or try {option}" if (option := _day_shift(fit)) else ""
            effect, verb, them = ("effects", "are", "them") if len(conflict.about) > 1 else ("effect", "is", "it")
            finding = f"The {effect} of {factors} on {name} {verb} confounded with the day"
            return Caution(finding, f"Vary {them} within a day{shift}")
        case Kind.CONFOUNDED:
            return Caution(f"The effects of {factors} on {name} are confounded", "Vary one without the other")


def _missing_term(fit: Fit, term: tuple[str, ...]) -> Caution:
    if len(term) == 1:
        finding = f"{fit.name} depends on {term[0]}, which its model leaves out"
    elif term[0] == term[1]:
        finding = f"{fit.name} curves with {term[0]}"
    else:
        finding = f"The effect of {term[0]} on {fit.name} depends on {term[1]}"
    # Listing terms replaces the default, which is every factor.
    kept = "each factor and " if fit.outcome.terms is None else ""
    return Caution(finding, _try(_with_factors(fit, f'{kept}"{":".join(term)}" in terms')))


def _try(*remedies: str | None, otherwise: str = "Look for a cause that is not among the factors") -> str:
    return f"Try {', or '.join(filter(None, remedies))}" if any(remedies) else otherwise


def _logs(fit: Fit) -> str | None:
    return LOGNORMAL if not fit.outcome.positive and (fit.trials[fit.name] > 0).all() else None


def _tails(fit: Fit) -> str | None:
    return None if has(fit.outcome, "tails") else _with_factors(fit, "tails = 4")


def _day_shift(fit: Fit) -> str | None:
    """On the scale of the trials' scatter, which leaves the data free to find the shifts' true size."""
    if has(fit.outcome, "day_shift"):
        return None
    scatter = 0.5 if fit.outcome.hit_miss else float(np.ptp(np.quantile(fit.errors, [0.16, 0.84]))) / 2
    return _with_factors(fit, f"day_shift = {float(f'{scatter:.1g}'):g}")


def _with_factors(fit: Fit, option: str) -> str:
    """Only a regression takes options."""
    if not fit.outcome.ignores_factors:
        return option
    return f'model = "{"logistic" if fit.outcome.hit_miss else "lognormal"}" with {option}'


def _weaker(fit: Fit) -> str:
    return "Check the prior, or weaken it" if fit.outcome.ignores_factors else "Check the prior's mean, or raise its sd"
