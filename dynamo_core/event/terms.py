"""The terms of a regression and the coefficients that they stand for."""

from dataclasses import dataclass
from itertools import product
from math import prod

from .definition import Event
from .names import INTERCEPT
from .outcomes import LogisticPrior, RegressionPrior

Term = tuple[str, ...]
"""The factors multiplied together; none for the intercept."""


@dataclass(frozen=True)
class Coefficient:
    name: str
    term: str

    def prior_mean(self, prior: RegressionPrior | LogisticPrior) -> float:
        return prior.mean.get(self.name, 0.0)

    def prior_sd(self, prior: RegressionPrior | LogisticPrior) -> float | None:
        return next((prior.sd[key] for key in (self.name, self.term, "default") if key in prior.sd), None)


def terms_of(event: Event, outcome: str) -> list[Term]:
    """The intercept, then the outcome's terms: every factor, unless the event lists them."""
    listed = event.outcomes[outcome].terms
    names = event.factors if listed is None else listed
    return [(), *(tuple(part.strip() for part in name.split(":")) for name in names)]


def width_of(event: Event, term: Term) -> int:
    return prod(len(event.factors[name].levels) or 1 for name in term)


def coefficients_of(event: Event, outcome: str) -> list[Coefficient]:
    """One for each column of x. In a product, the last factor's level changes fastest."""

    def labels(name: str) -> list[str]:
        return [f"{name}[{level}]" for level in event.factors[name].levels] or [name]

    return [
        Coefficient(":".join(parts) or INTERCEPT, ":".join(term) or INTERCEPT)
        for term in terms_of(event, outcome)
        for parts in product(*map(labels, term))
    ]
