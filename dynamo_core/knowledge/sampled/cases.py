"""Each case's OE: the chance that a trial on a new day meets its bounds, averaged over the operational profile.

Each normal part of the error has the variance σ²·sⱼ² + τ². A case is a list of one-sided bounds, and with two,
P(low ≤ y ≤ high) = P(y ≥ low) + P(y ≤ high) − 1. A hit is the bound η + ε ≥ 0.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from dynamo_core.event import Requirement
from dynamo_core.knowledge.design import coded_case
from dynamo_core.knowledge.profile import Bound, Profile
from dynamo_core.knowledge.protocol import Array

from .mixture import Mixture
from .model import COEFFICIENTS, LOG_SIGMA, LOG_TAU, Model

FAR = 5.5  # standard deviations


class Sketch(NamedTuple):
    """Φ⁻¹(OE) if the free factors moved η normally, and its slopes along c/σ, ln σ and ln τ."""

    probit: Array  # (cases, draws)
    slopes: Array  # (draws, cases, parameters)


def bounds_of(model: Model, case: Requirement) -> list[Bound]:
    fixed = coded_case(model.design.event, case)
    sides = [(0.0, -1.0)] if model.outcome.hit_miss else [(case.at_most, 1.0), (case.at_least, -1.0)]
    return [Bound(fixed, float(model.scaled(np.array(at))), sign) for at, sign in sides if at is not None]


def chance(mixture: Mixture, bounds: list[Bound], x: Array, parameters: Array) -> Array:
    """(conditions, draws): of meeting all of a case's bounds, at each row of x."""
    location, total = x @ parameters[COEFFICIENTS], np.full((len(x), parameters.shape[1]), 1.0 - len(bounds))
    for weight, scale in zip(*mixture, strict=True):
        for bound in bounds:
            total += weight * ndtr(bound.sign * (bound.threshold - location) / _spread(parameters, scale))
    return total


@dataclass(frozen=True)
class Cases:
    mixture: Mixture
    profile: Profile
    """Of every bound."""
    starts: Array
    """Where each case's bounds begin."""

    @classmethod
    def fitted(cls, model: Model, sample: Array) -> Self:
        cases, mixture = (
            [bounds_of(model, case) for case in model.design.event.requirements],
            model.likelihood().mixture,
        )
        sharpest = _standardised(sample, _spread(sample, mixture.scales[mixture.weights > 0.01].min()))
        profile = Profile.fitted(model.design, [bound for bounds in cases for bound in bounds], sharpest)
        return cls(mixture, profile, np.cumsum([0, *map(len, cases)])[:-1])

    @property
    def cost(self) -> float:
        return self.profile.cost * len(self.mixture.scales)

    def oe(self, parameters: Array) -> Array:
        """(cases, draws)"""
        parts = zip(self.mixture.weights.tolist(), self.mixture.scales, strict=True)
        met = [weight * self.profile.oe(_standardised(parameters, _spread(parameters, s))) for weight, s in parts]
        return self._joined(np.sum(met, axis=0)).clip(0, 1)

    def rough_oe(self, parameters: Array) -> Array:
        """Quick, and good enough to rank draws by."""
        margin, slopes, shift = self._parts(parameters)
        extra = np.square(slopes).sum(axis=1)[self.profile.moments[2]] + shift
        return self._joined(ndtr(margin / np.sqrt(np.square(self.mixture.weights @ self.mixture.scales) + extra)))

    def sketch(self, parameters: Array) -> Sketch:
        rows, roots, root_of = self.profile.moments
        margin, slopes, shift = self._parts(parameters)
        spread = np.square(slopes).sum(axis=1)[root_of]
        variances = np.square(self.mixture.scales)[:, None, None] + spread + shift
        z = margin / np.sqrt(variances)
        # Far out, the slopes are those at the edge, where they still can be computed.
        z *= FAR / np.maximum(np.abs(z).min(axis=0), FAR)
        weights = self.mixture.weights[:, None, None]
        heights = weights * np.exp(-np.square(z) / 2)
        by_margin, by_variance = (heights / np.sqrt(variances)).sum(axis=0), -(heights * z / variances).sum(axis=0)

        moves = np.zeros((*margin.shape, len(parameters)))
        steepening = (slopes.mT @ roots)[root_of]
        moves[..., COEFFICIENTS] = by_margin[..., None] * rows[:, None, 1:] + by_variance[..., None] * steepening
        moves[..., LOG_SIGMA] = -(heights * z).sum(axis=0) - by_variance * (spread + shift)
        moves[..., LOG_TAU] = by_variance * shift
        probit = ndtri(self._joined((weights * ndtr(z)).sum(axis=0)).clip(1e-12, 1 - 1e-12))
        moves = np.add.reduceat(moves, self.starts) * np.exp(np.square(probit.clip(-FAR, FAR)) / 2)[..., None]
        return Sketch(probit, moves.swapaxes(0, 1))

    def blurring(self, parameters: Array, root: Array) -> Array:
        """(cases, draws): what doubt about the free factors' effects leaves of Φ⁻¹(OE).

        `root` is that of c/σ, as (draws, coefficients, normals).
        """
        _, roots, root_of = self.profile.moments
        _, slopes, shift = self._parts(parameters)
        variance = np.square(self.mixture.weights @ self.mixture.scales) + np.square(slopes).sum(axis=1) + shift
        doubt = np.tensordot(roots.mT @ roots, root @ root.mT, ((1, 2), (1, 2))).clip(0)
        return np.asarray(np.sqrt(variance / (variance + doubt))[root_of[self.starts]])

    def _parts(self, parameters: Array) -> tuple[Array, Array, Array]:
        """In units of σ: each bound's mean margin, the effects of the free factors, and τ²."""
        rows, roots, _ = self.profile.moments
        columns = _standardised(parameters, np.exp(parameters[LOG_SIGMA]))
        return rows @ columns, roots @ columns[1:], np.exp(2 * (parameters[LOG_TAU] - parameters[LOG_SIGMA]).clip(-30))

    def _joined(self, met: Array) -> Array:
        return met if len(met) == len(self.starts) else 1 - np.add.reduceat(1 - met, self.starts)


def _spread(parameters: Array, scale: float) -> Array:
    return np.asarray(np.hypot(scale * np.exp(parameters[LOG_SIGMA]), np.exp(parameters[LOG_TAU])))


def _standardised(parameters: Array, spread: Array) -> Array:
    return np.vstack([1 / spread, parameters[COEFFICIENTS] / spread])
