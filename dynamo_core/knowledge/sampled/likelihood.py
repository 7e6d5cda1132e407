"""One trial's outcome, given its location η = x·c + shift and the scale σ.

Both kinds are η + σ·ε with a symmetric error ε. A measurement shows that sum, unless it is censored. A hit says only
that it was above zero, with σ = 1 and a logistic ε. Arguments broadcast; `side` is a trial's censoring, as in `Trials`.
"""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import betaln, expit, log_ndtr, stdtr

from dynamo_core.knowledge.protocol import Array

from .mixture import NORMAL, Mixture, mixture_for


class Lesson(NamedTuple):
    """The score and the information of a trial: about η/σ + `tilt` · ln σ, and apart from that about ln σ."""

    score: Array
    information: Array
    tilt: Array | float = 0.0
    scale_score: Array | float = 0.0
    scale_information: Array | float = 0.0


class Likelihood(Protocol):
    @property
    def concave(self) -> bool:
        """Whether the log-likelihood is, so that the posterior has one peak."""

    @property
    def mixture(self) -> Mixture:
        """ε, from which the chance of meeting a bound follows."""

    @property
    def scale_information(self) -> float:
        """Fisher's, about ln σ."""

    def log_density(self, y: Array, side: Array, location: Array, sigma: Array) -> Array:
        """(trials, draws), up to a constant. `y` and `side` are (trials,), and `sigma` is (draws,)."""

    def lesson(self, y: Array, side: Array, location: Array, sigma: Array, doubt: Array) -> Lesson:
        """From the trial's predictive distribution, where η/σ has the variance `doubt`."""

    def information(self, location: Array, sigma: Array, doubt: Array) -> Array:
        """Fisher's, about η/σ."""

    def simulate(self, location: Array, sigma: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """y and its side. y rises with the standard normals."""


@dataclass(frozen=True)
class Hits:
    concave = True
    scale_information = 0.0

    @property
    def mixture(self) -> Mixture:
        return _logistic_mixture()

    def log_density(self, y: Array, side: Array, location: Array, sigma: Array) -> Array:
        odds = location.astype(np.float32)
        odds *= (2 * y - 1).astype(np.float32)[:, None]
        return np.asarray(np.minimum(odds, 0) - np.log(1 + np.exp(-np.minimum(np.abs(odds), 30))))

    def lesson(self, y: Array, side: Array, location: Array, sigma: Array, doubt: Array) -> Lesson:
        slope = _flattening(doubt)
        chance = expit(slope * location)
        return Lesson(slope * (y - chance), np.square(slope) * chance * (1 - chance))

    def information(self, location: Array, sigma: Array, doubt: Array) -> Array:
        slope = _flattening(doubt)
        chance = expit(slope * location)
        return np.asarray(slope * chance * (1 - chance))

    def simulate(self, location: Array, sigma: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        hit = location + log_ndtr(normals) - log_ndtr(-normals) > 0
        return hit.astype(float), np.zeros(hit.shape)


@dataclass(frozen=True)
class Measurements:
    """Normal errors, or Student-t ones with `tails` degrees of freedom."""

    tails: float | None = None
    limits: tuple[float, float] = (-np.inf, np.inf)
    """Beyond which a simulated value is censored."""

    @property
    def concave(self) -> bool:
        return self.tails is None

    @property
    def mixture(self) -> Mixture:
        return NORMAL if self.tails is None else _student_mixture(self.tails)

    @property
    def scale_information(self) -> float:
        return 2.0 if self.tails is None else 2 * self.tails / (self.tails + 3)

    def log_density(self, y: Array, side: Array, location: Array, sigma: Array) -> Array:
        z = (y[:, None] - location) / sigma
        logs = self._log_kernel(z) - np.log(sigma)
        if (censored := side != 0).any():
            logs[censored] = self._log_beyond(side[censored, None] * z[censored])
        return np.asarray(logs)

    def lesson(self, y: Array, side: Array, location: Array, sigma: Array, doubt: Array) -> Lesson:
        widening = 1 + doubt * self._efficiency
        z = (y - location) / (sigma * np.sqrt(widening))
        trust = self._trust(z)
        score, information = trust * z * np.sqrt(widening) / (1 + doubt * trust), self._efficiency / widening
        exact = side == 0
        if not exact.all():
            at, beyond = ~exact, (side * z)[~exact]
            hazard = np.exp(self._log_kernel(beyond) + self._log_height - self._log_beyond(beyond))
            score[at] = side[at] * hazard / np.sqrt(widening[at])
            information[at] = (hazard * (hazard - trust[at] * beyond)).clip(0.1 * np.minimum(hazard, 1) ** 2, 1)
            information[at] /= np.maximum(widening[at], doubt[at])
        tilt = np.where(exact, 0, z * np.sqrt(widening))
        return Lesson(score, information, tilt, exact * (trust * z * z - 1), exact * self.scale_information)

    def information(self, location: Array, sigma: Array, doubt: Array) -> Array:
        return np.full(location.shape, self._efficiency)

    def simulate(self, location: Array, sigma: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        if self.tails is not None:
            normals = normals / np.sqrt(rng.chisquare(self.tails, normals.shape) / self.tails)
        y = location + sigma * normals
        shown = y.clip(*self.limits)
        return shown, np.sign(y - shown)

    @property
    def _efficiency(self) -> float:
        return 1.0 if self.tails is None else (self.tails + 1) / (self.tails + 3)

    @property
    def _log_height(self) -> float:
        return float(
            -np.log(2 * np.pi) / 2 if self.tails is None else -np.log(self.tails) / 2 - betaln(0.5, self.tails / 2)
        )

    def _trust(self, z: Array) -> Array:
        return np.ones_like(z) if self.tails is None else (self.tails + 1) / (self.tails + z * z)

    def _log_kernel(self, z: Array) -> Array:
        return np.asarray(-z * z / 2 if self.tails is None else -(self.tails + 1) / 2 * np.log(1 + z * z / self.tails))

    def _log_beyond(self, z: Array) -> Array:
        return np.asarray(log_ndtr(-z) if self.tails is None else np.log(np.maximum(stdtr(self.tails, -z), 1e-300)))


def _flattening(doubt: Array) -> Array:
    """E[expit(η)] ≈ expit(this · E[η]), by the probit approximation."""
    return np.asarray(1 / np.sqrt(1 + np.pi / 8 * doubt))


@cache
def _logistic_mixture() -> Mixture:
    return mixture_for(expit)


@cache
def _student_mixture(tails: float) -> Mixture:
    return mixture_for(partial(stdtr, tails))
