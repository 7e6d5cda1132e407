"""From the cases' OE to merit: the number in [0, 1] that says how far a system is the one that was asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from dynamo_core.event import Decision, Event
from dynamo_core.event.stages import Stage, repaired_rows, stage_repaired
from dynamo_core.knowledge import Array, Margins

PARTS = 3  # normal curves that stand in for a smooth score in forecasts


class Repair(NamedTuple):
    cases: frozenset[str] = frozenset()
    stage: Stage | None = None
    chance: float = 0.0


def repair_of(event: Event, decision: Decision) -> Repair:
    return Repair(frozenset(decision.repairs), stage_repaired(event, decision), decision.repair_chance or 0.0)


def repairs_of(event: Event) -> list[Repair]:
    """The states that the decisions can leave the system in, starting with no repair."""
    return list(dict.fromkeys([Repair(), *(repair_of(event, decision) for decision in event.decisions.values())]))


def softness_of(event: Event) -> Array:
    """Each case's. The default is a quarter of the way from its required probability to the nearer of 0 and 1."""
    usual = [min(case.probability, 1 - case.probability) / 4 for case in event.requirements]
    return np.array([max(event.utility.softness or softness, 1e-12) for softness in usual])


@dataclass(frozen=True)
class Merit:
    """An event's scoring. Arrays have the cases on their first axis, and after them any `repaired_rows`.

    Those have no weight: they count only when a repair puts them in their cases' places.
    """

    event: Event

    @property
    def constructed(self) -> bool:
        """Whether decisions are priced on something other than expected merit."""
        return self.event.utility.construction != "intrinsic"

    @property
    def shape(self) -> str:
        """With the truth known, compliance is a step whatever the event's shape."""
        return "step" if self.event.utility.construction == "compliance" else self.event.utility.shape

    @cached_property
    def cases(self) -> Array:
        """Each row's."""
        return np.array([*range(len(self.event.requirements)), *(case for _, case in repaired_rows(self.event))])

    @cached_property
    def required(self) -> Array:
        return np.array([case.probability for case in self.event.requirements])[self.cases]

    @cached_property
    def weights(self) -> Array:
        weights = np.array([case.weight for case in self.event.requirements])
        return self._padded(weights / weights.sum())

    def event_oe(self, oe: Array) -> Array:
        return _weighted(self.weights, oe)

    def met(self, oe: Array) -> Array:
        return oe >= _along(self.required, oe)

    def scores(self, oe: Array) -> Array:
        match self.shape:
            case "linear":
                return oe
            case "quadratic":
                return np.square(oe)
            case "cubic":
                return np.asarray(np.square(oe) * (3 - 2 * oe))
            case "step":
                return self.met(oe).astype(oe.dtype)
            case _:
                return np.asarray(ndtr((oe - _along(self.required, oe)) / _along(self.softness, oe)))

    def roll_up(self, scores: Array) -> Array:
        """Merit, on a first axis that follows `repairs_of`: the system as it is, then after each repair."""
        as_it_is = self._rolled(scores)
        mended = [as_it_is + chance * (self._rolled(fixed) - as_it_is) for chance, *_, fixed in self._mended(scores)]
        return np.stack([as_it_is, *mended]) if mended else as_it_is[None]

    def leverage(self, scores: Array) -> Array:
        """(merits, cases, ...): how fast merit rises with each case's score."""
        as_it_is = self._slopes(scores)
        mended = [
            (1 - chance) * as_it_is + chance * (self._slopes(fixed) * ~cases)[swaps]
            for chance, cases, swaps, fixed in self._mended(scores)
        ]
        return np.stack([as_it_is, *mended])

    def of(self, oe: Array) -> Array:
        return self.roll_up(self.scores(oe))

    def expected_scores(self, margins: Margins) -> Array:
        """Each case's expected score under a normal belief about Φ⁻¹(OE), to about a hundredth."""
        floor, height, centres, spreads = self._as_normal_curves
        mean, variance = margins.single()
        total = np.zeros_like(mean)
        for centre, spread in zip(centres, spreads, strict=True):
            z = (mean - centre) / np.sqrt(variance + spread)
            total += np.tanh(z * (0.79788 + 0.035677 * np.minimum(z * z, 100)))  # 2Φ(z) − 1, several times quicker
        return np.asarray(floor + height * (0.5 + total / (2 * len(centres))))

    def _rolled(self, scores: Array) -> Array:
        mean = _weighted(self._shares, scores) if self._shares.any() else 1
        return np.asarray(scores[self._gates].prod(axis=0) * mean if self._gates.any() else mean)

    def _slopes(self, scores: Array) -> Array:
        scores = np.maximum(scores, 1e-12, dtype=float)
        of_mean = _along(self._shares, scores) * scores[self._gates].prod(axis=0)
        return np.where(_along(self._gates, scores), self._rolled(scores) / scores, of_mean)

    def _mended(self, scores: Array) -> Iterator[tuple[float, Array, Array, Array]]:
        """For each repair: its chance, its cases, its `_swaps`, and the scores if it works."""
        for names, stage, chance in repairs_of(self.event)[1:]:
            cases = _along(self._padded([case.name in names for case in self.event.requirements]), scores) > 0
            swaps = self._swaps(stage)
            yield chance, cases, swaps, np.where(cases, 1, scores[swaps])

    def _swaps(self, stage: Stage | None) -> Array:
        """The order of the rows in which each case has changed places with itself after this stage's repair."""
        order = np.arange(len(self.cases))
        for row, (repaired, case) in enumerate(repaired_rows(self.event), start=len(self.event.requirements)):
            if repaired == stage:
                order[[case, row]] = row, case
        return order

    def _padded(self, per_case: Array | list[bool]) -> Array:
        return np.pad(per_case, (0, len(self.cases) - len(per_case)))

    @cached_property
    def _shares(self) -> Array:
        """Each case's share in the mean of those that are not gates."""
        weights = np.where(self._gates, 0, self.weights)
        return np.asarray(weights / (weights.sum() or 1))

    @cached_property
    def _gates(self) -> Array:
        """The cases whose scores multiply."""
        return self._padded([case.mandatory or self.event.utility.roll_up == "all" for case in self.event.requirements])

    @cached_property
    def softness(self) -> Array:
        return np.asarray(softness_of(self.event)[self.cases])

    @cached_property
    def _as_normal_curves(self) -> tuple[Array, Array, Array, Array]:
        """A score rises with z = Φ⁻¹(OE) like a distribution function. Match a normal one to each third of the rise."""
        cases = len(self.required)
        if self.shape == "step":
            floor, height = np.zeros((cases, 1)), np.ones((cases, 1))
            steps = ndtri(self.required)[None, :, None]
        else:
            z = np.linspace(-7, 7, 701)
            curves = self.scores(np.broadcast_to(ndtr(z), (cases, len(z))))
            floor, height = curves[:, :1], curves[:, -1:] - curves[:, :1]
            levels = floor + height * (np.arange(32 * PARTS) + 0.5) / (32 * PARTS)
            steps = np.array([np.interp(level, curve, z) for level, curve in zip(levels, curves, strict=True)])
            steps = steps.reshape(cases, PARTS, -1).swapaxes(0, 1)
        centres, spreads = steps.mean(axis=-1, keepdims=True), steps.var(axis=-1, keepdims=True) + 1e-12
        return floor.astype("f4"), height.astype("f4"), centres.astype("f4"), spreads.astype("f4")


def _along(per_case: Array, like: Array) -> Array:
    return per_case.astype(like.dtype).reshape(-1, *[1] * (like.ndim - 1))


def _weighted(weights: Array, values: Array) -> Array:
    return np.asarray(weights.astype(values.dtype) @ values.reshape(len(values), -1)).reshape(values.shape[1:])
