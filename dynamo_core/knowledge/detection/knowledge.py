"""The likelihood of a trial is P(detected) · P(value | detected), so the posteriors are separate and only OE is not."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from dynamo_core.event import Event, Trials
from dynamo_core.knowledge.design import Coded, coded_case, completed
from dynamo_core.knowledge.protocol import Array
from dynamo_core.knowledge.sampled import SampledKnowledge
from dynamo_core.knowledge.sampled.model import COEFFICIENTS, LOG_TAU

from .detector import detector_of
from .futures import DetectionFutures
from .pairing import Pairing


@dataclass(frozen=True)
class DetectionKnowledge:
    event: Event
    parts: dict[str, SampledKnowledge]
    """By outcome: the detector, then its measurements."""

    conjugate = False
    expected_run_time = 0.0

    @classmethod
    def from_prior(cls, event: Event) -> Self:
        """The event has one hit/miss outcome, and every other is given it."""
        (detector,) = (name for name, outcome in event.outcomes.items() if outcome.hit_miss)
        others = {name: SampledKnowledge.from_prior(event.only([name]), name) for name in event.given(detector)}
        return cls(event, {detector: detector_of(event, detector)} | others)

    @property
    def effective_draws(self) -> float:
        """The clouds' errors are independent, so their variances add."""
        return 1 / sum(1 / part.effective_draws for part in self.parts.values())

    @property
    def draw_width(self) -> int:
        return sum(part.draw_width for part in self.parts.values())

    @property
    def draw_cost(self) -> float:
        return self._pairing.cost + self.draw_width

    def update(self, trials: Trials) -> Self:
        return replace(
            self, parts={name: part.update(trials[trials[name].notna()]) for name, part in self.parts.items()}
        )

    def summary(self) -> dict[str, dict[str, Any]]:
        return {name: self.parts[name].summary()[name] for name in self.event.outcomes}

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        """A measurement is NaN where the trial was not detected."""
        (detector, *_), requirement = self.parts.values(), self.event.requirements[case]
        conditions = completed(self.event, coded_case(self.event, requirement), (count,), rng)
        location, parameters = _locations(detector, conditions, count, rng)
        hits = rng.random(count) < expit(location + np.exp(parameters[LOG_TAU]) * rng.standard_normal(count))
        if (part := self.parts[self.event.outcome_of(requirement)]) is detector:
            return np.asarray(hits, dtype=float)
        return np.where(hits, part.outcomes_at(*_locations(part, conditions, count, rng), rng), np.nan)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self.parts[outcome].coefficient_draws(outcome, count, rng)

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        """A measurement is drawn as if the trial was detected."""
        return self.parts[outcome].outcome_draws(outcome, conditions, count, rng)

    def futures(self, count: int) -> DetectionFutures:
        return DetectionFutures(self._pairing, tuple(part.futures(count) for part in self.parts.values()))

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing.of(self.event, [part.posterior for part in self.parts.values()])


def _locations(part: SampledKnowledge, conditions: Coded, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """x·c for each trial, under parameters of its own, and those parameters."""
    parameters = part.parameter_draws(count, rng)
    return np.einsum("di,id->d", part.model.design.matrix(conditions, (count,)), parameters[COEFFICIENTS]), parameters
