"""Knowledge with no sufficient statistics: it keeps the trials, and samples their posterior when first asked."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from dynamo_core.event import Event, Trials, censoring, censoring_column, no_trials
from dynamo_core.event.terms import coefficients_of
from dynamo_core.event.trials import WEIGHT, weights_of
from dynamo_core.knowledge.design import Design, coded_case, completed
from dynamo_core.knowledge.protocol import Array

from .futures import SampledFutures
from .model import COEFFICIENTS, LOG_SIGMA, LOG_TAU, Evidence, Model
from .posterior import Posterior
from .sampler import Cloud, sample
from .target import Target

DRAWS = 2**17  # effective ones; they leave an error in mean merit of at most 0.0014
FEW_DRAWS = 2**12


@dataclass(frozen=True)
class SampledKnowledge:
    model: Model
    batches: tuple[Trials, ...] = ()
    draws: int = DRAWS

    conjugate = False
    expected_run_time = 0.0

    @classmethod
    def from_prior(cls, event: Event, outcome: str) -> Self:
        return cls(Model(Design(event, outcome)))

    def update(self, trials: Trials) -> Self:
        name = self.model.design.outcome
        whole = trials.assign(**{WEIGHT: weights_of(trials), censoring_column(name): censoring(trials, name)})
        return replace(self, batches=(*self.batches, whole)) if len(trials) else self

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence.of(self.model, pd.concat(self.batches or [no_trials(self.model.design.event)]))

    @cached_property
    def cloud(self) -> Cloud:
        return sample(Target.of(self.model, self.evidence), self.draws)

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior.of(self.model, self.evidence, self.cloud)

    @property
    def effective_draws(self) -> float:
        return self.cloud.effective_draws

    @property
    def draw_width(self) -> int:
        return self.model.width

    @property
    def draw_cost(self) -> float:
        return self.posterior.cases.cost + self.draw_width

    def summary(self) -> dict[str, dict[str, Any]]:
        (parameters, weights, effective), design = self.cloud, self.model.design
        means = parameters[COEFFICIENTS] @ weights
        sds = np.sqrt(np.square(parameters[COEFFICIENTS] - means[:, None]) @ weights).tolist()
        scales: dict[str, Any] = {}
        if prior := self.model.scale_prior:
            dof = prior.sigma_weight + float(self.evidence.weight.sum())
            scales = {"sigma": float(weights @ np.exp(-2 * parameters[LOG_SIGMA])) ** -0.5, "dof": dof}
            if prior.sigma_weight + self.evidence.weight @ (self.evidence.side == 0) <= 2:
                sds = [None] * len(sds)
        if self.model.outcome.day_shift:
            tau = np.exp(parameters[LOG_TAU])
            scales["day_shift"] = {"mean": float(weights @ tau), "sd": float(np.cov(tau, aweights=weights)) ** 0.5}
        names = [coefficient.name for coefficient in coefficients_of(design.event, design.outcome)]
        coefficients = {name: {"mean": m, "sd": sd} for name, m, sd in zip(names, means.tolist(), sds, strict=True)}
        return {design.outcome: {"coefficients": coefficients, **scales, "effective_draws": round(effective)}}

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self.parameter_draws(count, rng)[COEFFICIENTS].T

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        """Each column is one new day, and nothing in it is censored."""
        parameters = self.parameter_draws(count, rng)
        return self.outcomes_at(self.model.matrix(conditions) @ parameters[COEFFICIENTS], parameters, rng)

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        event, parameters = self.model.design.event, self.parameter_draws(count, rng)
        x = self.model.design.matrix(
            completed(event, coded_case(event, event.requirements[case]), (count,), rng), (count,)
        )
        return self.outcomes_at(np.einsum("di,id->d", x, parameters[COEFFICIENTS]), parameters, rng)

    def parameter_draws(self, count: int, rng: np.random.Generator) -> Array:
        cloud = self._small_cloud if count <= FEW_DRAWS < self.draws else self.cloud
        return cloud.parameters[:, rng.choice(len(cloud.weights), count, p=cloud.weights)]

    @cached_property
    def _small_cloud(self) -> Cloud:
        """The model checks want a few draws from each evening's posterior."""
        return sample(Target.of(self.model, self.evidence), FEW_DRAWS)

    def futures(self, count: int) -> SampledFutures:
        return SampledFutures(self.posterior, self.posterior.belief.repeated(count))

    def outcomes_at(self, location: Array, parameters: Array, rng: np.random.Generator) -> Array:
        location = location + np.exp(parameters[LOG_TAU]) * rng.standard_normal(parameters.shape[1])
        sigma, normals = np.exp(parameters[LOG_SIGMA]), rng.standard_normal(location.shape)
        return self.model.unscaled(self.model.likelihood().simulate(location, sigma, normals, rng)[0])
