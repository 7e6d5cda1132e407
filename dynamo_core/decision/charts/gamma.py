"""Exact beliefs about a rate λ ~ Gamma(shape, rate).

A trial's *exposure*, its running time or its squared miss distance, is exponential with rate λ. It exceeds a case's
threshold t with chance exp(−λt), whose mean is (rate/(rate + t))^shape. That chance is the OE of an `at_least` case,
and its complement that of an `at_most` case. After `uses` complete outcomes, rate/(new rate) ~ Beta(shape, uses).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainc, gammaincc, gammainccinv, gammaincinv

from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.event.outcomes import MissDistance, TimeToFailure
from dynamo_core.knowledge import Array

from .quadrature import beta_means, gamma_means
from .valuation import Valuation

MAX_SHAPE = 1e7
SLOPES = np.array([-26, -16, -10, -6, -3, -1, 0, 1, 2, 3, 4])  # ln λt, across the fall of exp(−λt)


def rate_belief(event: Event, shape: float, rate: ArrayLike) -> Belief:
    """Merit under the event's construction, and Var[event OE], in the shape of `rate`."""
    rates = np.asarray(rate, dtype=float)
    merit, variance = GammaValuation(event).belief(shape, rates.ravel())
    return Belief(merit.reshape(len(merit), *rates.shape), variance.reshape(rates.shape))


def intrinsic_rate_belief(event: Event, shape: float, rate: ArrayLike) -> Belief:
    """The same for the intrinsic part of the event's utility, which `Payoffs.intrinsic` prices."""
    return rate_belief(Valuation(event).intrinsic.event, shape, rate)


@dataclass(frozen=True, eq=False)
class GammaValuation(Valuation):
    @cached_property
    def outcome(self) -> MissDistance | TimeToFailure:
        (outcome,) = self.event.outcomes.values()
        if not isinstance(outcome, MissDistance | TimeToFailure):
            raise DynamoError("Only a miss-distance or time-to-failure event has this chart.")
        return outcome

    @cached_property
    def thresholds(self) -> Array:
        """As exposures."""
        return np.array([(case.threshold or 0.0) ** self.outcome.power for case in self.event.requirements])

    @cached_property
    def required_rates(self) -> Array:
        """The λ at which each case is just met."""
        return np.asarray(self._hazards(self.merit.required[:, None])[:, 0] / self.thresholds)

    @property
    def is_martingale(self) -> bool:
        linear = self.shape == "linear" and self.is_cubic and self.construction != "compliance"
        return linear or self.construction == "intrinsic"

    def belief(self, shape: float, rate: Array) -> Belief:
        if not (0 < shape <= MAX_SHAPE and np.all((rate > 0) & np.isfinite(rate))):
            raise DynamoError(f"The prior's weight must be above 0 and at most {MAX_SHAPE:,.0f}, with a finite scale.")
        return Belief(self.merit_of(shape, rate), self.variance_of(shape, rate))

    def merit_of(self, shape: float, rate: Array) -> Array:
        if self.construction == "compliance":
            return self.complies(self._chances_met(shape, rate))
        if self.construction == "instantaneous":
            return self._instantaneous(shape, np.log(rate))
        if self.uses:
            return self._after_uses(shape, np.log(rate))
        logs = np.log(rate)[:, None]
        return gamma_means(lambda states, x: self.of(x - logs[states]), shape, self._edges + logs, self.cases)

    def of(self, log_rate: Array) -> Array:
        """Merit, were ln λ known."""
        return self._from_hazards(np.multiply.outer(self.thresholds, np.exp(np.minimum(log_rate, 400))))

    def perfect_information(self, shape: float, rate: float) -> float:
        known = self.known
        edges, log = np.concatenate([known._edges, known._switches]), np.log(rate)
        means = gamma_means(lambda _, x: known.informed(known.of(x - log)), shape, edges[None] + log, self.cases)
        return float(means[0, 0])

    def chances_wrong(self, shape: float, rate: float) -> Array:
        """For each decision: that with λ known, another would prove better."""
        known = self.known
        edges = np.concatenate([[known._slopes[0] - 1], known._switches, [known._slopes[-1] + 1]])
        chances = np.diff(gammainc(shape, rate * np.exp(known._switches)), prepend=0, append=1)
        return np.asarray(known.wrong(known.of((edges[1:] + edges[:-1]) / 2)) @ chances)

    def case_figures(self, shape: float, rate: float) -> tuple[Array, Array]:
        """Each case's mean OE, and its chance of being met."""
        hazards = shape * np.log1p(self.thresholds / rate)
        means = np.where(self._at_least, np.exp(-hazards), -np.expm1(-hazards))
        return means, self._chances_met(shape, np.array([rate]))[:, 0]

    @cached_property
    def known(self) -> "GammaValuation":
        """The valuation of a system whose λ is known."""
        return GammaValuation(self.intrinsic.event, self.money)

    def jumps(self, shape: float) -> Array:
        """The rates at which merit is discontinuous."""
        if self.construction == "compliance":
            confidence, limits = self.event.utility.confidence, self._hazards(self.merit.required[:, None])[:, 0]
            quantiles = np.where(self._at_least, gammaincinv(shape, confidence), gammainccinv(shape, confidence))
            return np.asarray(quantiles * self.thresholds / limits)
        stepped = self.construction == "instantaneous" and self.shape == "step"
        return np.exp(self._bent_rates(shape)).ravel() if stepped else np.zeros(0)

    def foci(self, shape: float) -> tuple[Array, float]:
        """The ln rates about which the utility changes fastest, and over how short a distance it can."""
        foci = np.log(shape) - np.concatenate([np.log(self.required_rates), self._switches])
        if self.is_martingale:
            return foci, min(1 / np.sqrt(shape), 1)
        width = min(2 / shape, 1.0)
        if self.construction == "compliance":
            return np.log(np.maximum(self.jumps(shape), 1e-300)), width
        if self.shape == "soft" and not self.uses:
            width = float(np.clip(self.merit.softness.min(), 1e-6, width))
        met = self._mean_at(shape + self.uses, self.merit.required[:, None])[:, 0] - np.log1p(self.uses / shape)
        return np.concatenate([foci, met]), width

    def _chances_met(self, shape: float, rate: Array) -> Array:
        bounds = self._hazards(self.merit.required[:, None]) / self.thresholds[:, None] * rate
        return np.asarray(np.where(self._at_least[:, None], gammainc(shape, bounds), gammaincc(shape, bounds)))

    def _instantaneous(self, shape: float, log_rate: Array) -> Array:
        return self._from_hazards(shape * np.logaddexp(0, np.subtract.outer(np.log(self.thresholds), log_rate)))

    def _after_uses(self, shape: float, log_rate: Array) -> Array:
        later, logs = shape + self.uses, log_rate[:, None]
        growth = np.concatenate([self._bent_rates(later).ravel(), np.log(later) - self._slopes]) - logs
        edges = np.where(growth > 0, -np.log(np.expm1(np.clip(growth, 1e-300, 700))), np.inf)
        a, b = np.full(len(logs), shape), np.full(len(logs), float(self.uses))
        return beta_means(
            lambda states, x: self._instantaneous(later, logs[states] + np.logaddexp(0, -x)), a, b, edges, self.cases
        )

    def variance_of(self, shape: float, rate: Array) -> Array:
        """From Cov[exp(−λs), exp(−λt)], written so that nothing cancels."""
        exposures = self.thresholds[:, None] / rate
        weights = np.where(self._at_least, 1, -1) * self.merit.weights
        total = np.zeros(len(rate))
        for weight, own in zip(weights, exposures, strict=True):
            joint = np.exp(-shape * np.log1p(own + exposures))
            total -= weight * weights @ (joint * np.expm1(-shape * np.log1p(own / (1 + own + exposures) * exposures)))
        return np.maximum(total, 0)

    def _from_hazards(self, hazards: Array) -> Array:
        """Merit where each case's threshold is exceeded with chance exp(−hazard)."""
        oe = np.exp(-hazards)
        oe[~self._at_least] = 1 - oe[~self._at_least]
        return self.merit_at(oe)

    def _hazards(self, oe: Array) -> Array:
        """The λt that gives each case these OEs, (cases, any)."""
        return np.where(self._at_least[:, None], -np.log(oe), -np.log1p(-oe))

    def _mean_at(self, shape: float, oe: Array) -> Array:
        """The ln rates at which each case's mean OE has these values."""
        hazards = np.clip(self._hazards(oe) / shape, 1e-300, 700)
        return np.asarray(np.log(self.thresholds)[:, None] - np.log(np.expm1(hazards)))

    def _bent_rates(self, shape: float) -> Array:
        return self._mean_at(shape, self.bends)

    @cached_property
    def _at_least(self) -> Array:
        return np.array([case.at_most is None for case in self.event.requirements])

    @cached_property
    def _slopes(self) -> Array:
        return np.unique(np.subtract.outer(SLOPES, np.round(np.log(self.thresholds))))

    @cached_property
    def _edges(self) -> Array:
        """In ln λ."""
        return np.union1d(np.log(self._hazards(self.bends)) - np.log(self.thresholds)[:, None], self._slopes)

    @cached_property
    def _switches(self) -> Array:
        return self.switches(self.of, np.union1d(self._edges, np.linspace(self._slopes[0], self._slopes[-1], 2001)))
