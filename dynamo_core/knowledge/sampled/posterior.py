"""Today's cloud of draws, ready to be drawn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from dynamo_core.event import Day
from dynamo_core.knowledge.protocol import Array

from .belief import Belief
from .cases import Cases
from .likelihood import Likelihood
from .model import Evidence, Model
from .sampler import Cloud

PIECE = 2**13  # draws ranked at a time


@dataclass(frozen=True)
class Posterior:
    model: Model
    likelihood: Likelihood
    """Of further trials."""
    latest_day: Day | None
    cases: Cases
    belief: Belief
    parameters: Array
    """From the lowest event OE to the highest, roughly, so that stratifying one normal stratifies OE."""
    levels: Array
    """The weight of each draw and those before it."""

    @classmethod
    def of(cls, model: Model, evidence: Evidence, cloud: Cloud) -> Self:
        parameters, weights, _ = cloud
        cases = Cases.fitted(model, parameters[:, np.searchsorted(np.cumsum(weights), (np.arange(64) + 0.5) / 64)])
        shares = np.array([case.weight for case in model.design.event.requirements]) + 1e-9
        pieces = np.array_split(parameters, -(-len(weights) // PIECE), axis=1)
        order = np.argsort(np.concatenate([shares @ cases.rough_oe(piece) for piece in pieces]), kind="stable")
        likelihood, latest = model.likelihood(evidence.limits), evidence.latest_day
        belief = Belief.matching(parameters, weights)
        return cls(model, likelihood, latest, cases, belief, parameters[:, order], np.cumsum(weights[order]))

    def draws(self, normals: Array) -> Array:
        """Parameters, on a new first axis: one draw for each standard normal."""
        return self.parameters[:, np.searchsorted(self.levels[:-1], ndtr(normals.astype(float)))]
