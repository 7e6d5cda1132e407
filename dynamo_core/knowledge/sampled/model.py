"""One outcome's regression: its prior, its likelihood, and its trials as numbers.

    η = x·c + shift of the day,    shift ~ Normal(0, τ²),    τ ~ HalfNormal(day_shift)

Parameters come as columns: c, then ln σ, ln τ and the latest day's shift. A logistic model keeps σ at 1, and a model
with no day-to-day shift keeps τ at all but zero, so that every model has the same rows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Day, Trials, censoring
from dynamo_core.event.outcomes import Logistic, Regression, RegressionPrior
from dynamo_core.event.terms import coefficients_of
from dynamo_core.event.trials import weights_of
from dynamo_core.knowledge.design import Design, coded
from dynamo_core.knowledge.earlier import EARLIER_DAY
from dynamo_core.knowledge.protocol import Array

from .likelihood import Hits, Likelihood, Measurements

COEFFICIENTS, LOG_SIGMA, LOG_TAU, SHIFT = slice(-3), -3, -2, -1
NO_SHIFT = -200.0  # ln τ


class Point(NamedTuple):
    """All the unknowns, with the draws on the last axis."""

    coefficients: Array
    shifts: Array
    """Each day's, times the square root of its power."""
    sigma: Array
    tau: Array


class Evidence(NamedTuple):
    """The distinct measured trials, sorted, so that neither their order nor their batches can matter."""

    x: Array
    y: Array
    side: Array
    weight: Array
    day: Array
    """Positions in `powers`. The days of earlier tests come first."""
    powers: Array
    """Each day's discount: the largest weight of its trials. Empty where days have no shifts."""
    latest_day: Day | None
    """If further trials could share its shift."""

    @classmethod
    def of(cls, model: "Model", trials: Trials) -> Self:
        name = model.design.outcome
        trials = trials[trials[name].notna().to_numpy() & (weights_of(trials) > 0)]
        day, powers, latest = np.zeros(len(trials)), np.zeros(0), None
        if model.outcome.day_shift and len(trials):
            day, latest = _days(trials, name)
            powers = pd.Series(weights_of(trials)).groupby(day).max().to_numpy()
            latest = latest if powers[-1] == 1 else None
        y = model.scaled(trials[name].to_numpy(dtype=float))
        rows = np.column_stack([day, y, censoring(trials, name), weights_of(trials), model.matrix(trials)]) + 0.0
        rows = rows[np.lexsort(rows.T[::-1])]
        starts = np.flatnonzero(np.diff(rows, axis=0, prepend=np.nan).any(axis=1))
        repeats, rows = np.diff(starts, append=len(rows)), rows[starts]
        return cls(rows[:, 4:], rows[:, 1], rows[:, 2], rows[:, 3] * repeats, rows[:, 0].astype(int), powers, latest)

    def by_day(self, values: Array) -> Array:
        """Sums over the first axis."""
        starts = np.searchsorted(self.day, range(len(self.powers)))
        return np.add.reduceat(values, starts) if len(starts) else values[:0]

    @property
    def limits(self) -> tuple[float, float]:
        """The furthest bounds that no measured value has passed. They are taken for the instrument's limits."""
        exact = self.y[self.side == 0]
        low = self.y[self.side < 0].min(initial=np.inf)
        high = self.y[self.side > 0].max(initial=-np.inf)
        low = low if np.isfinite(low) and low <= exact.min(initial=np.inf) else -np.inf
        high = high if np.isfinite(high) and high >= exact.max(initial=-np.inf) else np.inf
        return (low, high) if low <= high else (-np.inf, np.inf)


@dataclass(frozen=True)
class Model:
    design: Design

    @property
    def outcome(self) -> Regression | Logistic:
        return cast(Regression | Logistic, self.design.event.outcomes[self.design.outcome])

    @property
    def width(self) -> int:
        return self.design.width + 3

    @property
    def scale_prior(self) -> RegressionPrior | None:
        """None where σ is fixed."""
        return self.outcome.prior if isinstance(self.outcome, Regression) else None

    @cached_property
    def guess(self) -> Array:
        """The prior mean of c."""
        coefficients = coefficients_of(self.design.event, self.design.outcome)
        return np.array([coefficient.prior_mean(self.outcome.prior) for coefficient in coefficients])

    @cached_property
    def sharpness(self) -> Array:
        """σ over each coefficient's prior standard deviation."""
        coefficients = coefficients_of(self.design.event, self.design.outcome)
        sds = np.array([coefficient.prior_sd(self.outcome.prior) for coefficient in coefficients])
        return np.asarray((self.scale_prior.sigma if self.scale_prior else 1.0) / sds)

    def likelihood(self, limits: tuple[float, float] = (-np.inf, np.inf)) -> Likelihood:
        return Measurements(self.outcome.tails, limits) if isinstance(self.outcome, Regression) else Hits()

    def matrix(self, conditions: pd.DataFrame) -> Array:
        return self.design.matrix(coded(self.design.event, conditions), (len(conditions),))

    def scaled(self, values: Array) -> Array:
        return np.log(values) if self.outcome.positive else values

    def unscaled(self, y: Array) -> Array:
        return np.exp(y.clip(-200, 200)) if self.outcome.positive else y


def _days(trials: Trials, outcome: str) -> tuple[Array, Day | None]:
    """Each trial's place among the days, and this event's latest."""
    trials = trials.reindex(columns=[DAY, EARLIER_DAY])
    own = trials[EARLIER_DAY].isna()
    if (own & trials[DAY].isna()).any():
        raise DynamoError(f"'{outcome}' has a 'day_shift', so every trial needs a day. Add a 'day' column.")
    (positions, days), (before, earlier) = (pd.factorize(trials[name], sort=True) for name in (DAY, EARLIER_DAY))
    return np.where(own, len(earlier) + positions, before), days[-1] if len(days) else None
