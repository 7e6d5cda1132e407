"""The OE of "detected, and meets the threshold": the profile's average of a product, not a product of averages.

    OE = Σ weight · P(detected | node) · P(meets | detected, node)

The nodes fix only the free factors that both models use. Given those the two are independent, so each model averages
over its other factors in its own way, and over its own day-to-day shift.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.errors import DynamoError
from dynamo_core.event import Factor, Requirement
from dynamo_core.knowledge.design import Design, from_profile
from dynamo_core.knowledge.profile import ORDERS, axis_of
from dynamo_core.knowledge.protocol import Array
from dynamo_core.knowledge.sampled.cases import Cases
from dynamo_core.knowledge.sampled.model import Model
from dynamo_core.knowledge.sobol import sobol_points

TOLERANCE = 1e-4  # in OE, on average over the posterior
MOST_NODES = 4096
SOBOL_NODES = (1024, 2048, MOST_NODES)
PIECE = 2**19  # numbers in memory at a time


class Side(NamedTuple):
    """One of the two models, its reading of the case, and some parameters from its posterior."""

    model: Model
    case: Requirement
    sample: Array

    def at(self, nodes: Sequence[dict[str, str | float]]) -> Cases:
        cases = tuple(self.case.model_copy(update={"where": self.case.where | node}) for node in nodes)
        design = self.model.design
        event = design.event.model_copy(update={"requirements": cases})
        return Cases.fitted(Model(Design(event, design.outcome)), self.sample)


@dataclass(frozen=True)
class Overlap:
    """For one case."""

    detected: Cases
    met: Cases
    weights: Array

    @classmethod
    def fitted(cls, detector: Side, measurement: Side) -> Self:
        """The smallest rule that a finer one confirms."""
        used, case = measurement.model.design.factors, measurement.case
        shared = {
            name: f for name, f in detector.model.design.factors.items() if name in used and name not in case.where
        }
        coarse, coarse_oe = None, np.zeros(1)
        for settings, weights, exact in _rules(list(shared.values())):
            nodes = [dict(zip(shared, map(_setting, shared.values(), row), strict=True)) for row in settings]
            fine = cls(detector.at(nodes), measurement.at(nodes), weights)
            if exact:
                return fine
            fine_oe = fine.oe(detector.sample, measurement.sample)
            if coarse and np.abs(fine_oe - coarse_oe).mean() < TOLERANCE:
                return coarse
            coarse, coarse_oe = fine, fine_oe
        raise DynamoError(
            f"The OE of '{case.name}' cannot be averaged precisely over the factors that detection and measurement "
            f"share: {', '.join(shared)}. Fix some with 'where', or take them out of one outcome's 'terms'."
        )

    @property
    def cost(self) -> float:
        return self.detected.cost + self.met.cost

    def oe(self, detector: Array, measurement: Array) -> Array:
        """(draws,), from each model's parameters."""
        step = max(PIECE // len(self.weights), 64)
        pieces = (slice(start, start + step) for start in range(0, detector.shape[1], step))
        both = (self.detected.oe(detector[:, at]) * self.met.oe(measurement[:, at]) for at in pieces)
        return np.concatenate([self.weights @ chances for chances in both]).clip(0, 1)


def _rules(factors: Sequence[Factor]) -> Iterator[tuple[Sequence[Sequence[float]], Array, bool]]:
    """Ever finer: each node's coded settings, their weights, and whether the rule is exact."""
    for order in ORDERS:
        axes = [axis_of(factor, order) for factor in factors]
        if prod(len(points) for points, _ in axes) > MOST_NODES:
            break
        weights = np.array([prod(shares) for shares in product(*(shares for _, shares in axes))], dtype=float)
        yield list(product(*(points for points, _ in axes))), weights, all(factor.levels for factor in factors)
    for count in SOBOL_NODES:
        uniforms = sobol_points(len(factors), 0, count, np.random.default_rng(count)).T / 2.0**32
        yield list(zip(*map(from_profile, factors, uniforms), strict=True)), np.full(count, 1 / count), False


def _setting(factor: Factor, code: float) -> str | float:
    return float(np.interp(code, (-1, 1), factor.range)) if factor.range else factor.levels[int(code)]
