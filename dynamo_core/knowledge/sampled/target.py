"""The posterior, in coordinates that make it nearly a standard normal.

Laplace's method replaces each trial's likelihood by a normal one about the peak. Given σ and τ, that makes the day
shifts and c jointly normal. With K = U·diag(κ)·Uᵀ the shifts' precision once c is integrated out, and SSᵀ the
covariance of c given the shifts, both in units of σ:

    shifts = U·(b/λ + σ·z/√λ),    λ = κ + σ²/τ²,    c = centre + S·(σ·z' − Gᵀ·shifts)

That is only a change of variables, so the density in z is exact. It removes the funnels between c, σ, τ and the shifts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import log_ndtr, ndtri_exp

from dynamo_core.knowledge.protocol import Array

from .discount import DiscountedDays
from .model import NO_SHIFT, Evidence, Model, Point

CHUNK = 2**15  # elements that stay in the processor's cache
MOST_STEPS = 100
FURTHEST = 150.0  # ln σ from its peak, past which squares overflow
_SHARES = 0.5 ** np.arange(8)  # of a Newton step


@dataclass(frozen=True)
class Target:
    model: Model
    evidence: Evidence
    peak: Point
    centre: Array
    root: Array  # S
    coupling: Array  # G
    axes: Array  # U
    precisions: Array  # κ
    pulls: Array  # b
    discounted: DiscountedDays

    @classmethod
    def of(cls, model: Model, evidence: Evidence) -> Self:
        """By Fisher scoring. A peak that is found only roughly costs the sampler time, never accuracy."""
        prior = model.scale_prior
        start = model.guess if prior else np.zeros_like(model.guess)
        sigma = np.hypot(prior.sigma, np.abs(evidence.y - evidence.x @ start).max(initial=0)) if prior else 1.0
        scales = np.array([[sigma], [model.outcome.day_shift or np.exp(NO_SHIFT)]])
        target = cls._about(model, evidence, Point(start[:, None], np.zeros((len(evidence.powers), 1)), *scales))
        for _ in range(MOST_STEPS):
            before, target = target, cls._about(model, evidence, target._climbed())
            moved = np.abs(target._location(target.peak) - target._location(before.peak)).max(initial=0)
            if max(moved, abs(target.peak.sigma[0] - before.peak.sigma[0])) < 3e-3 * target.peak.sigma[0]:
                break
        return target

    @property
    def width(self) -> int:
        scales = bool(self.model.scale_prior) + bool(self.model.outcome.day_shift)
        return len(self.centre) + len(self.pulls) + scales

    @property
    def cost(self) -> int:
        """Of one draw's density, in trials."""
        return len(self.evidence.y) + self.discounted.cost + 4 * self.width

    def log_density(self, z: Array) -> Array:
        """Up to a constant, for (width, draws)."""
        point, logs = self._point(z), np.zeros(z.shape[1])
        if prior := self.model.scale_prior:
            logs -= prior.sigma_weight * (np.log(point.sigma) + np.square(prior.sigma / point.sigma) / 2)
            logs[np.abs(self._log_sigma(z)) > FURTHEST] = -np.inf
        if self.model.outcome.day_shift:
            # The Jacobian, with the prior's own powers of σ and τ taken out.
            logs -= np.log1p(self.precisions[:, None] * np.square(point.tau / point.sigma)).sum(axis=0) / 2
            logs -= np.square(self._tau_probit(z)) / 2
        if len(self.discounted.days):
            logs += np.concatenate([self.discounted.correction(some) for some in self._chunks(point)])
        return np.asarray(logs + self._log_fit(point))

    def parameters(self, z: Array) -> Array:
        coefficients, shifts, sigma, tau = self._point(z)
        return np.vstack([coefficients, np.log(sigma), np.log(tau), shifts[-1] if len(shifts) else 0 * tau])

    @classmethod
    def _about(cls, model: Model, evidence: Evidence, peak: Point) -> Self:
        x, y, side, weight, day, powers, _ = evidence
        stretch = 1 / np.sqrt(powers)
        coefficients, shifts = peak.coefficients[:, 0], (stretch * peak.shifts[:, 0])[day] if len(powers) else 0.0
        lesson = model.likelihood().lesson(y, side, x @ coefficients + shifts, peak.sigma, np.zeros(len(y)))
        information = weight * lesson.information
        pull = weight * lesson.score * peak.sigma + information * shifts

        triangle = np.linalg.qr(np.vstack([x * np.sqrt(information)[:, None], np.diag(model.sharpness)]), mode="r")
        root = linalg.solve_triangular(triangle, np.eye(len(triangle)))
        step = pull @ (x @ root) - (np.square(model.sharpness) * (coefficients - model.guess)) @ root

        coupling = stretch[:, None] * evidence.by_day(information[:, None] * (x @ root))
        precisions, axes = np.linalg.eigh(np.diag(evidence.by_day(information) / powers) - coupling @ coupling.T)
        pulls, centre = (stretch * evidence.by_day(pull) - coupling @ step) @ axes, coefficients + root @ step
        discounted = DiscountedDays.of(
            model.likelihood(), evidence, information, pull + information * (x @ coefficients)
        )
        return cls(model, evidence, peak, centre, root, coupling, axes, precisions.clip(0), pulls, discounted)

    def _climbed(self) -> Point:
        """The best share of a Newton step, and then a step of EM for σ and τ."""
        peak, full = self.peak, self._given(np.zeros((self.width, 1)), self.peak.sigma, self.peak.tau)
        tried = Point(*(old + (new - old) * _SHARES for old, new in zip(peak, full, strict=True)))
        best = Point(*(values[..., [self._log_fit(tried).argmax()]] for values in tried))
        if scale := self.model.outcome.day_shift:
            doubt = np.square(peak.sigma) / (self.precisions + np.square(peak.sigma / peak.tau))
            squares = np.square(best.shifts).sum() + self.evidence.powers @ np.square(self.axes) @ doubt + scale**2
            best = best._replace(tau=np.sqrt([squares / (self.evidence.powers.sum() + 1)]))
        return best._replace(sigma=replace(self, peak=best)._next_sigma())

    def _next_sigma(self) -> Array:
        peak, (_, y, side, weight, *_) = self.peak, self.evidence
        if not (prior := self.model.scale_prior):
            return peak.sigma
        lesson = self.model.likelihood().lesson(y, side, self._location(peak)[:, 0], peak.sigma, np.zeros(len(y)))
        squares = np.square(peak.sigma) * (weight @ np.maximum(1 + lesson.scale_score + lesson.tilt * lesson.score, 0))
        squares += np.square(self.model.sharpness * (peak.coefficients[:, 0] - self.model.guess)).sum()
        return np.asarray(
            np.sqrt((squares + prior.sigma_weight * prior.sigma**2) / (prior.sigma_weight + weight.sum()))
        )

    def _point(self, z: Array) -> Point:
        sigma, tau = np.ones(z.shape[1]), np.full(z.shape[1], np.exp(NO_SHIFT))
        if self.model.scale_prior:
            sigma = self.peak.sigma * np.exp(self._log_sigma(z).clip(-FURTHEST, FURTHEST))
        if scale := self.model.outcome.day_shift:
            tau = scale * np.maximum(-ndtri_exp(log_ndtr(-self._tau_probit(z)) - np.log(2)), 1e-9)
        return self._given(z, sigma, tau)

    def _given(self, z: Array, sigma: Array, tau: Array) -> Point:
        width, precisions = (
            len(self.centre),
            self.precisions[:, None] + np.square(sigma / tau if len(self.pulls) else 1),
        )
        noise = sigma * z[width : width + len(self.pulls)] / np.sqrt(precisions)
        shifts = self.axes @ (self.pulls[:, None] / precisions + noise)
        coefficients = self.centre[:, None] + self.root @ (sigma * z[:width] - self.coupling.T @ shifts)
        return Point(coefficients, shifts, sigma, tau)

    def _log_sigma(self, z: Array) -> Array:
        """From its peak."""
        assert self.model.scale_prior
        measured = self.evidence.weight @ (self.evidence.side == 0)
        information = 2 * self.model.scale_prior.sigma_weight + measured * self.model.likelihood().scale_information
        return np.asarray(z[len(self.centre) + len(self.pulls)] / np.sqrt(information))

    def _tau_probit(self, z: Array) -> Array:
        """τ as the standard normal at the same quantile of its prior."""
        peak = -ndtri_exp(log_ndtr(-self.peak.tau / self.model.outcome.day_shift) + np.log(2))
        return np.asarray(peak + z[-1] / np.sqrt(1 + self.evidence.powers.sum() / 4))

    def _location(self, point: Point) -> Array:
        location = self.evidence.x @ point.coefficients
        shifts = point.shifts / np.sqrt(self.evidence.powers[:, None])
        return np.asarray(location + shifts[self.evidence.day] if len(shifts) else location)

    def _chunks(self, point: Point) -> Iterator[Point]:
        step = max(CHUNK // max(len(self.evidence.y), 1), 16)
        return (Point(*(values[..., at : at + step] for values in point)) for at in range(0, len(point.tau), step))

    def _log_fit(self, point: Point) -> Array:
        """The log-likelihood, and the exponents of the priors of c and of the shifts."""
        (_, y, side, weight, *_), likelihood = self.evidence, self.model.likelihood()
        strain = (point.coefficients - self.model.guess[:, None]) * self.model.sharpness[:, None] / point.sigma
        logs = -(np.square(strain).sum(axis=0) + np.square(point.shifts / point.tau).sum(axis=0)) / 2
        fits = [weight @ likelihood.log_density(y, side, self._location(one), one.sigma) for one in self._chunks(point)]
        return np.asarray(logs + np.concatenate(fits))
