"""Today's posteriors of a detector and its measurements, and how their chances make each case's OE."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtri

from dynamo_core.event import Event
from dynamo_core.knowledge.protocol import Array
from dynamo_core.knowledge.sampled.posterior import Posterior

from .overlap import Overlap, Side

SAMPLE = 64
EDGE = 1e-9


@dataclass(frozen=True)
class Pairing:
    """Sequences over parts have the detector first. It has every case, and a measurement has only its own."""

    event: Event
    posteriors: Sequence[Posterior]
    cases: Sequence[list[int]]
    """For each measurement, where its cases are among the event's."""
    overlaps: dict[int, tuple[int, Overlap]]
    """For each case on a measurement, its part and its rule."""

    @classmethod
    def of(cls, event: Event, posteriors: Sequence[Posterior]) -> Self:
        cases = [event.cases_of([one.model.design.outcome]) for one in posteriors[1:]]
        samples, overlaps = _samples(posteriors), {}

        def side(part: int, case: int) -> Side:
            model = posteriors[part].model
            return Side(model, model.design.event.requirements[case], samples[part])

        for part, own in enumerate(cases, start=1):
            for place, case in enumerate(own):
                overlaps[case] = part, Overlap.fitted(side(0, case), side(part, place))
        return cls(event, posteriors, cases, overlaps)

    @property
    def cost(self) -> float:
        return self.posteriors[0].cases.cost + sum(overlap.cost for _, overlap in self.overlaps.values())

    def oe(self, parameters: Sequence[Array]) -> Array:
        """(cases, ...), from each part's (parameters, ...)."""
        flat = [one.reshape(len(one), -1) for one in parameters]
        shape = (len(self.event.requirements), flat[0].shape[1])
        oe = np.empty(shape) if len(self.overlaps) == shape[0] else self.posteriors[0].cases.oe(flat[0])
        for case, (part, overlap) in self.overlaps.items():
            oe[case] = overlap.oe(flat[0], flat[part])
        return oe.reshape(-1, *parameters[0].shape[1:])

    def by_case(self, by_measurement: Sequence[Array], elsewhere: float) -> Array:
        """The measurements' (own cases, ...) as one array, with `elsewhere` for a case on the detector itself."""
        values = np.full((len(self.event.requirements), *by_measurement[0].shape[1:]), elsewhere)
        for own, found in zip(self.cases, by_measurement, strict=True):
            values[own] = found
        return values

    @cached_property
    def lift(self) -> Array:
        """(cases, 1): how far Φ⁻¹(OE) lies above that of the product of averages, as believed today."""
        samples = _samples(self.posteriors)
        detected, *met = (one.cases.oe(sample) for one, sample in zip(self.posteriors, samples, strict=True))
        lifts = probit(self.oe(samples)) - probit(detected * self.by_case(met, 1.0))
        return np.asarray(lifts.mean(axis=1, keepdims=True))


def probit(chance: Array) -> Array:
    return np.asarray(ndtri(chance.astype(float).clip(EDGE, 1 - EDGE)))


def _samples(posteriors: Sequence[Posterior]) -> list[Array]:
    rng, strata = np.random.default_rng(0), ndtri((np.arange(SAMPLE) + 0.5) / SAMPLE)
    return [posterior.draws(rng.permutation(strata)) for posterior in posteriors]
