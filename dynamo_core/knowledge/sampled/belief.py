"""A normal belief for each future, which learns trial by trial: assumed-density filtering in square-root form.

Doubt about c and the day's shift is in units of σ, so that for normal errors this is the conjugate update. With the
covariance RRᵀ, a trial along a with the score g and the information h gives

    f = Rᵀa,    mean⁺ = mean + g·Rf,    R⁺ = R − γ·Rffᵀ,    γ = h / (1 + √(1 − h·|f|²))

σ² and τ² move linearly with their scores, as a mean of squares does. The belief only chooses; it prices nothing.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.knowledge.protocol import Array

from .likelihood import Likelihood
from .model import COEFFICIENTS, LOG_SIGMA, LOG_TAU, SHIFT

BLOCK = 6  # trials between updates of σ
SHARP = 10.0  # σ: with less doubt than this in each parameter, single precision holds the root, and is quicker


class Observed(NamedTuple):
    """A day's trials in many futures. Each array ends in (trials, futures)."""

    x: Array
    y: Array
    side: Array
    measured: Array

    def at(self, futures: slice) -> "Observed":
        return Observed(*(array[..., futures] for array in self))


@dataclass(frozen=True)
class Belief:
    mean: Array  # (parameters, futures)
    root: Array  # (parameters, normals, futures)

    @classmethod
    def matching(cls, parameters: Array, weights: Array) -> Self:
        """One future with a cloud's moments."""
        precision = weights * np.exp(-2 * parameters[LOG_SIGMA])
        mean = parameters @ precision / precision.sum()
        mean[LOG_SIGMA] = -np.log(precision.sum()) / 2
        mean[LOG_TAU] = np.log(weights @ np.exp(2 * parameters[LOG_TAU])) / 2
        spread = (parameters - mean[:, None]) / np.exp(parameters[LOG_SIGMA])
        spread[LOG_SIGMA] = parameters[LOG_SIGMA] - weights @ parameters[LOG_SIGMA]
        spread[LOG_TAU] = np.expm1(2 * (parameters[LOG_TAU] - mean[LOG_TAU])) / 2
        return cls(mean[:, None], _square(spread * np.sqrt(weights))[..., None])

    def at(self, futures: Array | slice) -> Self:
        return type(self)(self.mean[:, futures], self.root[..., futures])

    def repeated(self, count: int) -> Self:
        return type(self)(*(np.broadcast_to(one, (*one.shape[:-1], count)) for one in (self.mean, self.root)))

    def draws(self, normals: Array) -> Array:
        """(parameters, futures, draws), from (futures, draws, normals)."""
        steps = np.moveaxis(normals @ self.root.T, -1, 0)
        steps[[LOG_SIGMA, LOG_TAU]] = steps[[LOG_SIGMA, LOG_TAU]].clip(-20, 20)
        sigma = np.exp(self.mean[LOG_SIGMA, :, None] + steps[LOG_SIGMA])
        steps[COEFFICIENTS] *= sigma
        steps[SHIFT] *= sigma
        return np.asarray(self.mean[..., None] + steps)

    def taught(self, likelihood: Likelihood, trials: Observed, *, new_shift: bool) -> Self:
        belief = self._at_dawn() if new_shift else self
        kind = np.float32 if np.abs(belief.root).max() < SHARP else float
        belief = type(self)(belief.mean.copy(), belief.root.astype(kind, order="C"))
        for start in range(0, len(trials.y), BLOCK):
            block = range(start, min(start + BLOCK, len(trials.y)))
            score, information = np.sum([belief._learn_trial(likelihood, trials, row) for row in block], axis=0)
            if likelihood.scale_information:
                belief._learn_scale(LOG_SIGMA, score, information)
        if new_shift:
            expected = np.exp(2 * (self.mean[LOG_TAU] - self.mean[LOG_SIGMA]))
            left = np.minimum(np.square(belief.root[SHIFT]).sum(axis=0) / expected, 1)
            seen = np.square(belief.mean[SHIFT] / np.exp(self.mean[LOG_TAU]))
            belief._learn_scale(LOG_TAU, seen + left - 1, 2 * np.square(1 - left))
        return type(self)(belief.mean, belief.root.astype(float))

    def _at_dawn(self) -> Self:
        """Yesterday's shift forgotten, and today's unknown."""
        mean, root = self.mean.copy(), np.zeros(self.root.shape)
        root[:SHIFT, :SHIFT] = _square(self.root[:SHIFT])
        mean[SHIFT], root[SHIFT, SHIFT] = 0, np.exp(mean[LOG_TAU] - mean[LOG_SIGMA])
        return type(self)(mean, root)

    # What follows works in place, on the copy that `taught` makes.

    def _learn_trial(self, likelihood: Likelihood, trials: Observed, row: int) -> tuple[Array, Array]:
        """Returns the score and the information that are left for ln σ."""
        x, y, side, measured = (array[..., row, :] for array in trials)
        along = np.einsum("if,ijf->jf", x.astype(self.root.dtype), self.root[COEFFICIENTS]) + self.root[SHIFT]
        location = np.einsum("if,if->f", x, self.mean[COEFFICIENTS]) + self.mean[SHIFT]
        doubt = np.einsum("jf,jf->f", along, along).astype(float)
        lesson = likelihood.lesson(y, side, location, np.exp(self.mean[LOG_SIGMA]), doubt)
        damping = np.ones(1)
        if side.any():
            along += lesson.tilt * self.root[LOG_SIGMA]
            damping = 1 + lesson.information * np.maximum(np.einsum("jf,jf->f", along, along) - doubt, 0)
        self._learn(along, measured * lesson.score / damping, measured * lesson.information / damping)
        return measured * lesson.scale_score, measured * lesson.scale_information

    def _learn_scale(self, row: int, score: Array, information: Array) -> None:
        along = self.root[row].copy()
        doubt = np.square(along, dtype=float).sum(axis=0) + 1e-300
        damping = 1 + doubt * information
        step = np.log1p(np.maximum(2 * doubt * score / damping, -0.9)) / 2
        self._learn(along, step / doubt, information / damping)

    def _learn(self, along: Array, score: Array, information: Array) -> None:
        gain = np.einsum("ijf,jf->if", self.root, along)
        step, sigma = gain * score, np.exp(self.mean[LOG_SIGMA])
        step[COEFFICIENTS] *= sigma
        step[SHIFT] *= sigma
        step[[LOG_SIGMA, LOG_TAU]] = step[[LOG_SIGMA, LOG_TAU]].clip(-3, 3)
        self.mean[...] += step
        kept = np.maximum(1 - information * np.einsum("jf,jf->f", along, along), 0)
        self.root[...] -= gain[:, None] * (along * (information / (1 + np.sqrt(kept)))).astype(gain.dtype)


def _square(root: Array) -> Array:
    """A square root of the same covariance, with only as many normals as rows."""
    return np.asarray(np.linalg.qr(root.T, mode="r")).T
