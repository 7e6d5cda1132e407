"""Results so far out that a test of this size rarely has even one."""

from typing import NamedTuple

import numpy as np

from dynamo_core.event import Trials
from dynamo_core.knowledge import Array, Knowledge

from .fit import Fit, linear, quick

RARELY = 0.05
FINEST = 2e-6
"""About the smallest chance that the pooled draws resolve."""


class Outliers(NamedTuple):
    positions: Array
    """In the fit's trials, wildest first."""
    fit: Fit
    """The one that judged them."""


def outliers(fit: Fit, trials: Trials, prior: Knowledge) -> Outliers:
    """One wild trial widens the scatter enough to hide the next, so they are judged again without the first found."""
    if len(first := _beyond(fit)):
        rest = trials.drop(index=fit.trials.index[first])
        others = quick(prior, prior.update(rest), rest)
        fit = Fit.of(fit.event, fit.name, fit.trials, others, np.random.default_rng(0))
    chosen = _beyond(fit)
    values, predicted = (linear(fit.outcome, part[chosen]) for part in (fit.completed, fit.predicted))
    return Outliers(chosen[np.argsort(-np.abs(values - predicted))], fit)


def _beyond(fit: Fit) -> Array:
    return np.flatnonzero(fit.surprise < max(RARELY / max(len(fit.trials), 10), FINEST))
