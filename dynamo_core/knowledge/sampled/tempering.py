"""Sequential Monte Carlo: carry a population from a proposal q to the posterior π through q^(1−β)·π^β.

Each stage raises β as far as keeps half of the population's worth, resamples, and moves every member by Metropolis.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from dynamo_core.knowledge.protocol import Array

from .proposal import Proposal, effective_size, normalised

MOST_STAGES = 80
MOST_MOVES = 40  # a stage
LogDensity: TypeAlias = Callable[[Array], Array]


@dataclass(frozen=True)
class Population:
    density: LogDensity
    start: Proposal
    points: Array
    logs: Array
    """ln π"""
    heat: float = 0.0
    """β"""
    stride: float = 0.7

    @classmethod
    def tempered(cls, density: LogDensity, start: Proposal, count: int, rng: np.random.Generator) -> Self:
        """Its `heat` is under 1 if the stages ran out."""
        points = start.points(rng.standard_normal((len(start.mean) + 1, count)))
        population = cls(density, start, points, density(points))
        for _ in range(MOST_STAGES):
            population = population._warmed(rng).mixed(rng)
            if population.heat == 1:
                break
        return population

    @property
    def shape(self) -> Proposal:
        return Proposal.fitted(self.points, np.full(len(self.logs), 1 / len(self.logs)))

    def mixed(self, rng: np.random.Generator) -> Self:
        """Moved until the average member has gone about as far as a fresh draw would."""
        population, shape, travelled = self, self.shape, 0.0
        for _ in range(MOST_MOVES):
            population, distance = population._moved(shape, rng)
            if (travelled := travelled + distance) > 1.5:
                break
        return population

    def _warmed(self, rng: np.random.Generator) -> Self:
        gaps, rise = self.logs - self.start.log_density(self.points), 1 - self.heat
        while effective_size(weights := normalised(rise * gaps)) < len(gaps) / 2 and rise > 1e-12:
            rise *= 0.8
        kept = np.searchsorted(np.cumsum(weights)[:-1], (np.arange(len(gaps)) + rng.random()) / len(gaps))
        heat = 1.0 if rise == 1 - self.heat else self.heat + rise
        return replace(self, points=self.points[:, kept], logs=self.logs[kept], heat=heat)

    def _moved(self, shape: Proposal, rng: np.random.Generator) -> tuple[Self, float]:
        def excess(points: Array, logs: Array) -> Array:
            cold = (1 - self.heat) * self.start.log_density(points) if self.heat < 1 else 0
            return np.asarray(self.heat * logs + cold - shape.log_density(points))

        strides = np.minimum(self.stride * np.exp(0.5 * rng.standard_normal(len(self.logs))), 1)
        points = shape.stepped(self.points, strides, rng)
        logs = self.density(points)
        taken = excess(points, logs) > excess(self.points, self.logs) - rng.exponential(size=len(logs))
        stride = min(self.stride * np.exp(2 * (taken.mean() - 0.3)), 2.0)
        moved = replace(self, points=np.where(taken, points, self.points), logs=np.where(taken, logs, self.logs))
        return replace(moved, stride=stride), float(np.mean(taken * (1 - np.sqrt(1 - np.square(strides)))))
