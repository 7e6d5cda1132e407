"""What a future believes, measured without bias by drawing parameters from its own posterior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
from scipy.special import ndtri

from dynamo_core.decision.sampling import gradient, led, unit
from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.knowledge import Array

NOISE = 0.017  # in one future's merit; thousands of futures average it away
MOST_PAIRS = 64
PIECE = 2**18  # numbers in memory at a time


class Drawable(Protocol):
    """The part of `Futures` that settling needs."""

    def __len__(self) -> int: ...

    def take(self, chosen: Array) -> Self: ...

    def draw_oe(self, normals: Array) -> Array: ...


@dataclass(frozen=True)
class Settler:
    """Draws come in two independent halves, each of mirrored pairs, stratified along the direction that moves merit."""

    scoring: Merit
    lead: Array
    pairs: int

    @classmethod
    def aimed(cls, scoring: Merit, futures: Drawable, width: int, rng: np.random.Generator) -> Self:
        """With one pair of draws a half."""
        normals = rng.standard_normal((len(futures), 1, width), dtype=np.float32)
        merit = scoring.of(futures.draw_oe(np.concatenate([normals, -normals], axis=1))).sum(axis=0)
        return cls(scoring, unit(gradient(normals[:, 0], merit[:, 0] - merit[:, 1])), 1)

    @classmethod
    def tuned(cls, scoring: Merit, futures: Drawable, width: int, rng: np.random.Generator) -> tuple[Self, Belief]:
        """A settler with just enough draws for futures like these, and a fine measure of what these believe."""
        settler = cls.aimed(scoring, futures, width, rng)
        while True:
            halves, variance = settler._halves(futures, rng)
            excess = np.square(halves[..., 0] - halves[..., 1]).mean(axis=-1).max() / 4 / NOISE**2
            if excess <= 1.3 or settler.pairs == MOST_PAIRS:
                break
            settler = settler._scaled(excess)
        # Where futures differ widely, many are needed anyway, and each can be noisier.
        belief = Belief(halves.mean(axis=-1), variance)
        bearable = max(NOISE, 0.6 * belief.merit.var(axis=-1).max())
        return settler._scaled(min(excess * (NOISE / bearable) ** 2, 1)), belief

    def belief(self, futures: Drawable, rng: np.random.Generator) -> Belief:
        halves, variance = self._halves(futures, rng)
        return Belief(halves.mean(axis=-1), variance)

    def _scaled(self, excess: float) -> Self:
        """With the variance divided by `excess`. Stratifying makes it fall faster than the count of draws rises."""
        return replace(self, pairs=int(np.clip(np.ceil(self.pairs * excess**0.8), 1, MOST_PAIRS)))

    def draws(self, futures: Drawable, rng: np.random.Generator) -> Iterator[Array]:
        """OE as (cases, futures, draws), for some of the futures at a time. Draws alternate between the halves."""
        size = len(futures) * 4 * self.pairs * max(len(self.lead), len(self.scoring.required))
        for piece in np.array_split(np.arange(len(futures)), min(-(-size // PIECE), len(futures))):
            strata = (np.arange(self.pairs)[:, None] + 1 - rng.random((len(piece), self.pairs, 2))) / (2 * self.pairs)
            normals = led(self.lead, ndtri(strata), rng).reshape(len(piece), 2 * self.pairs, -1)
            yield futures.take(piece).draw_oe(np.concatenate([normals, -normals], axis=1))

    def _halves(self, futures: Drawable, rng: np.random.Generator) -> tuple[Array, Array]:
        halves, variances = zip(*map(self._averages, self.draws(futures, rng)), strict=True)
        return np.concatenate(halves, axis=1), np.concatenate(variances)

    def _averages(self, oe: Array) -> tuple[Array, Array]:
        halves = np.tile(np.eye(2, dtype=np.float32) / (2 * self.pairs), (2 * self.pairs, 1))
        event_oe = self.scoring.event_oe(oe)
        event_oe = event_oe - event_oe[:, :1]
        # The product of two independent means is unbiased for the squared mean, which the square of one is not.
        variance = (np.square(event_oe) @ halves).mean(axis=-1) - (event_oe @ halves).prod(axis=-1)
        return self.scoring.of(oe) @ halves, variance
