"""Settling futures that are not conjugate, and so know only one exact draw from their posterior: their own truth.

Its merit is unbiased for the merit that the future expects. With m₁ and m₂ independent estimates of the mean OE that
the future believes in, (OE − m₁)(OE − m₂) is unbiased for the variance of OE plus the square of that belief's error.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from dynamo_core.decision.sampling import unit
from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.payoffs import Belief
from dynamo_core.knowledge import Array, Futures

from .settle import Drawable, Settler


@dataclass(frozen=True)
class _Believed:
    futures: Futures

    def __len__(self) -> int:
        return len(self.futures)

    def take(self, chosen: Array) -> Self:
        return type(self)(self.futures.take(chosen))

    def draw_oe(self, normals: Array) -> Array:
        return self.futures.believed_oe(normals)


class TruthSettler(Settler):
    @classmethod
    def tuned(cls, scoring: Merit, futures: Drawable, width: int, rng: np.random.Generator) -> tuple[Self, Belief]:
        """More draws would only repeat the truth."""
        settler = cls(scoring, unit(np.ones(width)), 1)
        return settler, settler.belief(futures, rng)

    def draws(self, futures: Drawable, rng: np.random.Generator) -> Iterator[Array]:
        """As the futures believe."""
        return super().draws(_Believed(cast(Futures, futures)), rng)

    def belief(self, futures: Drawable, rng: np.random.Generator) -> Belief:
        merit, variance = [], []
        for exact, believed in zip(super().draws(futures, rng), self.draws(futures, rng), strict=True):
            halves = self.scoring.event_oe(believed).reshape(believed.shape[1], -1, 2).mean(axis=1)
            errors = self.scoring.event_oe(exact)[..., None] - halves[:, None]
            merit.append(self.scoring.of(exact).mean(axis=-1))
            variance.append(errors.prod(axis=-1).mean(axis=-1))
        return Belief(np.concatenate(merit, axis=-1), np.concatenate(variance))
