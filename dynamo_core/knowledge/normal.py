"""Bayesian linear regression for `normal` and `lognormal` outcomes: the paper's NNIG model (section IV).

    y | c, σ ~ Normal(x·c, σ²),    c | σ ~ Normal(μ, σ²V),    σ² ~ InvGamma(α/2, β/2)

The paper's updates (18) and (19) are exact on paper, but (19) finds β as a small difference of large sums. Here the
trials are kept as a triangular factor of [X y] and the prior is stacked under it, so that one QR decomposition gives
μ, a square root of V, and β as a sum of squares.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.special import stdtrit

from dynamo_core.event import Event, Trials, censoring
from dynamo_core.event.outcomes import Regression
from dynamo_core.event.terms import coefficients_of
from dynamo_core.event.trials import total, weights_of

from .design import Coded, Design, coded, coded_case, completed
from .normal_futures import NormalFutures, Posterior, parameter_draws
from .profile import Bound, Profile
from .protocol import Array
from .sampled import SampledKnowledge

BLOCK = 4096  # rows a QR step, so that memory does not grow with the trials


class StudentT(NamedTuple):
    """Equation (20), trial by trial: y, or ln y, is `location` + `scale` · t with `dof` degrees of freedom."""

    location: Array
    scale: Array
    dof: float


@dataclass(frozen=True)
class NormalKnowledge:
    design: Design
    triangle: Array
    """R with RᵀR = [X y]ᵀ[X y]: all that the trials have to say."""
    trials: float = 0
    """Their total weight."""
    batches: tuple[Trials, ...] = field(default=(), compare=False, repr=False)
    """Kept for the day when a censored trial ends conjugacy."""

    conjugate = True
    effective_draws = np.inf

    @classmethod
    def from_prior(cls, event: Event, outcome: str) -> Self:
        design = Design(event, outcome)
        return cls(design, np.zeros((design.width + 1, design.width + 1)))

    def update(self, trials: Trials) -> Self | SampledKnowledge:
        batches = (*self.batches, trials.copy(deep=False))
        if (censoring(trials, self.design.outcome) * weights_of(trials)).any():
            prior = SampledKnowledge.from_prior(self.design.event, self.design.outcome)
            return reduce(SampledKnowledge.update, batches, prior)
        conditions = coded(self.design.event, trials)
        y = self._scaled(trials[self.design.outcome].to_numpy(dtype=float))
        triangle, weights = self.triangle, weights_of(trials)
        for start in range(0, len(y), BLOCK):
            rows = slice(start, start + BLOCK)
            x = self.design.matrix({name: values[rows] for name, values in conditions.items()}, y[rows].shape)
            triangle = _triangular(np.vstack([triangle, np.column_stack([x, y[rows]]) * np.sqrt(weights[rows, None])]))
        return replace(self, triangle=triangle, trials=self.trials + total(weights), batches=batches)

    @cached_property
    def posterior(self) -> Posterior:
        prior, width = self._outcome.prior, self.design.width
        coefficients = coefficients_of(self.design.event, self.design.outcome)
        sharpness = prior.sigma / np.array([coefficient.prior_sd(prior) for coefficient in coefficients])
        guess = np.array([coefficient.prior_mean(prior) for coefficient in coefficients])

        evidence, order = _without_rounding_noise(self.triangle)
        belief = np.column_stack([np.diag(sharpness[order]), (sharpness * guess)[order]])
        # Rows that hold only residuals go last, or their rounding would swamp a nearly flat prior.
        rank = np.count_nonzero(evidence.diagonal()[:width])
        joint = _triangular(np.vstack([evidence[:rank], belief, evidence[rank:]]))
        root, mean = np.empty((width, width)), np.empty(width)
        root[order] = linalg.solve_triangular(joint[:width, :width], np.eye(width))
        mean[order] = linalg.solve_triangular(joint[:width, :width], joint[:width, width])
        scatter = prior.sigma_weight * prior.sigma**2 + joint[width, width] ** 2
        return Posterior(mean, _canonical(root), prior.sigma_weight + self.trials, float(scatter))

    def summary(self) -> dict[str, dict[str, Any]]:
        mean, root, dof, scatter = self.posterior
        sds = np.sqrt(scatter / (dof - 2) * np.square(root).sum(axis=1)).tolist() if dof > 2 else [None] * len(mean)
        names = [coefficient.name for coefficient in coefficients_of(self.design.event, self.design.outcome)]
        coefficients = {name: {"mean": m, "sd": sd} for name, m, sd in zip(names, mean.tolist(), sds, strict=True)}
        return {self.design.outcome: {"coefficients": coefficients, "sigma": (scatter / dof) ** 0.5, "dof": dof}}

    def predictive(self, conditions: pd.DataFrame) -> StudentT:
        """The distribution of the next trial at each row's conditions."""
        return self._predictive(coded(self.design.event, conditions), len(conditions))

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        event = self.design.event
        fixed = coded_case(event, event.requirements[case])
        location, scale, dof = self._predictive(completed(event, fixed, (count,), rng), count)
        y = location + scale * stdtrit(dof, (np.arange(count) + 0.5) / count).clip(-1e30, 1e30)
        return np.asarray(np.exp(y.clip(-200, 200)) if self._outcome.positive else y)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self._systems(count, rng)[0]

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        coefficients, sigmas = self._systems(count, rng)
        x = self.design.matrix(coded(self.design.event, conditions), (len(conditions),))
        y = x @ coefficients.T + sigmas * rng.standard_normal((len(conditions), count))
        return np.asarray(np.exp(y.clip(-200, 200)) if self._outcome.positive else y)

    def _systems(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Draws of c and of σ."""
        mean, root, dof, scatter = self.posterior
        sigmas = np.sqrt(scatter / rng.chisquare(dof, count).clip(1e-60))
        return mean + sigmas[:, None] * (rng.standard_normal((count, len(mean))) @ root.T), sigmas

    @property
    def draw_width(self) -> int:
        return 1 + self.design.width

    @property
    def draw_cost(self) -> float:
        return self._profile.cost + self.draw_width

    @property
    def expected_run_time(self) -> float:
        return 0.0

    def futures(self, count: int) -> NormalFutures:
        return NormalFutures.copies(self.design, self._profile, self._oriented, count)

    @property
    def _outcome(self) -> Regression:
        return cast(Regression, self.design.event.outcomes[self.design.outcome])

    @cached_property
    def _bounds(self) -> list[Bound]:
        event = self.design.event
        return [
            Bound(
                coded_case(event, case),
                float(self._scaled(np.array(case.threshold))),
                1.0 if case.at_least is None else -1.0,
            )
            for case in event.requirements
        ]

    @property
    def _oriented(self) -> Posterior:
        """The root's sign is free. Tying it to the requirement's makes a mirrored event draw the same futures."""
        return self.posterior._replace(root=self.posterior.root * self._bounds[0].sign)

    @cached_property
    def _profile(self) -> Profile:
        normals = np.random.default_rng(0).standard_normal((64, self.draw_width))
        return Profile.fitted(self.design, self._bounds, parameter_draws(self._oriented, normals))

    def _predictive(self, conditions: Coded, count: int) -> StudentT:
        mean, root, dof, scatter = self.posterior
        x = self.design.matrix(conditions, (count,))
        return StudentT(x @ mean, np.sqrt(scatter / dof * (1 + np.square(x @ root).sum(axis=1))), dof)

    def _scaled(self, values: Array) -> Array:
        return np.log(values) if self._outcome.positive else values


def _triangular(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _without_rounding_noise(triangle: Array) -> tuple[Array, Array]:
    """The factor with pivoted columns, and exact zeros where the trials say nothing; and the columns' order.

    A column for every level makes X rank-deficient. Under a nearly flat prior, rounding noise left in those
    directions would pass for evidence.
    """
    rotation, factor, order = linalg.qr(triangle[:, :-1], pivoting=True)
    pivots = np.abs(factor.diagonal())
    factor[np.count_nonzero(pivots > 1e-13 * pivots[0]) :] = 0
    return np.column_stack([factor, rotation.T @ triangle[:, -1]]), order


def _canonical(root: Array) -> Array:
    """The one lower-triangular root with a positive diagonal, so that pivoting cannot change which draws are made."""
    lower = _triangular(root.T).T
    return np.asarray(lower * np.where(lower.diagonal() < 0, -1, 1))
