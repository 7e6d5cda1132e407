"""Two-sided requirements, for any model: P(low ≤ y ≤ high) = P(y ≤ high) − P(y ≤ low).

The model sees only one-sided cases: the event's own, each band cut down to its upper bound, and after them one more
for each band's lower bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from dynamo_core.event import Event, Trials

from .protocol import Array, Futures, Information, Knowledge, Margins

LEAST = 1e-7  # OE is drawn in single precision
_WIDTHS, _WIDTH_WEIGHTS = np.sqrt(3) * np.array([-1, 0, 1]), np.array([1, 4, 1]) / 6
_PLACES, _PLACE_WEIGHTS = np.polynomial.hermite_e.hermegauss(6)


def bands_of(event: Event) -> list[int]:
    return [index for index, case in enumerate(event.requirements) if case.two_sided]


def one_sided(event: Event) -> Event:
    cases = event.requirements
    upper = [case.model_copy(update={"at_least": None}) if case.two_sided else case for case in cases]
    lower = [case.model_copy(update={"at_least": None, "at_most": case.at_least}) for case in cases if case.two_sided]
    return event.model_copy(update={"requirements": (*upper, *lower)})


@dataclass(frozen=True)
class BandKnowledge:
    sides: Knowledge
    """Of the event's `one_sided` form."""
    bands: list[int]

    @classmethod
    def of(cls, event: Event, sides: Knowledge) -> Self:
        return cls(sides, bands_of(event))

    @property
    def draw_width(self) -> int:
        return self.sides.draw_width

    @property
    def draw_cost(self) -> float:
        return self.sides.draw_cost

    @property
    def expected_run_time(self) -> float:
        return self.sides.expected_run_time

    @property
    def conjugate(self) -> bool:
        return self.sides.conjugate

    @property
    def effective_draws(self) -> float:
        return self.sides.effective_draws

    def update(self, trials: Trials) -> Self:
        return replace(self, sides=self.sides.update(trials))

    def summary(self) -> dict[str, dict[str, Any]]:
        return self.sides.summary()

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        return self.sides.predict(case, count, rng)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self.sides.coefficient_draws(outcome, count, rng)

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        return self.sides.outcome_draws(outcome, conditions, count, rng)

    def futures(self, count: int) -> "BandFutures":
        return BandFutures(self.sides.futures(count), self.bands)


@dataclass(frozen=True)
class BandFutures:
    sides: Futures
    bands: list[int]

    def __len__(self) -> int:
        return len(self.sides)

    @property
    def run_time(self) -> Array:
        return self.sides.run_time

    def day_width(self, settings: pd.DataFrame) -> int:
        return self.sides.day_width(settings)

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        return replace(self, sides=self.sides.after(settings, normals, seed))

    def draw_oe(self, normals: Array) -> Array:
        return self._between(self.sides.draw_oe(normals))

    def believed_oe(self, normals: Array) -> Array:
        return self._between(self.sides.believed_oe(normals))

    def _between(self, sides: Array) -> Array:
        oe, below = np.split(sides, [-len(self.bands)])
        oe[self.bands] = np.maximum(oe[self.bands] - below, 0)
        return oe

    def margins(self) -> Margins:
        mean, sd = map(np.array, self.sides.margins())
        cases = len(mean) - len(self.bands)
        for lower, upper in enumerate(self.bands, start=cases):
            both = [upper, lower]
            mean[upper], sd[upper] = _band_margins(mean[both], sd[both], self._correlation(both, len(mean)))
        return Margins(mean[:cases], sd[:cases])

    def information(self, settings: pd.DataFrame) -> Information:
        return self.sides.information(settings)

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        z = self.sides.margins().mean if at is None else ndtri(self.sides.draw_oe(at[:, None])[..., 0].astype(float))
        upper, lower = z[self.bands].clip(-5, 5), z[len(sway) :].clip(-5, 5)
        band, own = _probit_between(upper, lower), sway[self.bands]
        shares = [np.exp(np.minimum(np.square(band) - np.square(side), 4) / 2) for side in (upper, lower)]
        sways = np.concatenate([sway, -own * shares[1]])
        sways[self.bands] = own * shares[0]
        return self.sides.gradient(sways, at)

    def take(self, chosen: Array) -> Self:
        return replace(self, sides=self.sides.take(chosen))

    def joined(self, others: Sequence[Self]) -> Self:
        return replace(self, sides=self.sides.joined([other.sides for other in others]))

    def _correlation(self, both: list[int], cases: int) -> Array:
        """Doubt about the mean moves two sides' margins together, and doubt about the spread moves them apart."""
        one, other = (self.sides.gradient(np.outer(np.arange(cases) == side, np.ones(len(self)))) for side in both)
        lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
        return np.asarray((one * other).sum(axis=1) / (lengths + 1e-300))


def _band_margins(mean: Array, sd: Array, correlation: Array) -> Margins:
    """By quadrature over the band's half-width in sigmas, which is lognormal, and over where its middle lies."""
    half, middle = np.maximum(mean[0] - mean[1], 1e-6) / 2, mean.mean(axis=0)
    variances, shared = np.square(sd).sum(axis=0), 2 * correlation * sd.prod(axis=0)
    half_sd = np.sqrt(np.maximum(variances - shared, 1e-12)) / 2
    middle_sd = np.sqrt(np.maximum(variances + shared, 1e-12)) / 2
    lean = ((np.square(sd[0]) - np.square(sd[1])) / (4 * half_sd)).clip(-middle_sd, middle_sd)
    rest = np.sqrt(np.square(middle_sd) - np.square(lean))

    wobble = np.minimum(half_sd / half, 1)
    halves = half * np.exp(wobble * (_WIDTHS[:, None, None] - wobble / 2))
    middles = middle + lean * _WIDTHS[:, None, None] + rest * _PLACES[:, None]
    probits = _probit_between(middles + halves, middles - halves).reshape(-1, len(half))
    weights = np.outer(_WIDTH_WEIGHTS, _PLACE_WEIGHTS / _PLACE_WEIGHTS.sum()).ravel()
    centre = weights @ probits
    return Margins(centre, np.sqrt(weights @ np.square(probits - centre) + 1e-12))


def _probit_between(upper: Array, lower: Array) -> Array:
    return np.asarray(ndtri((ndtr(upper) - ndtr(lower)).clip(LEAST, 1 - 1e-12)))
