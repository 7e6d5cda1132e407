"""The hit/miss outcome as a part of the sampled engine, which runs single trials and so knows which were detected."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv, logit

from dynamo_core.event import Event
from dynamo_core.event.outcomes import HitMiss, HitMissPrior, Logistic, LogisticPrior
from dynamo_core.knowledge.design import Design
from dynamo_core.knowledge.hit_miss import HitMissKnowledge
from dynamo_core.knowledge.sampled import SampledKnowledge
from dynamo_core.knowledge.sampled.model import COEFFICIENTS, LOG_TAU, NO_SHIFT, Model
from dynamo_core.knowledge.sampled.sampler import Cloud

QUANTILES = 2**15
SUREST = 30.0  # log-odds


def detector_of(event: Event, name: str) -> SampledKnowledge:
    """It has a case for each of the event's: the chance of a hit in that case's conditions."""
    cases = tuple(
        case.model_copy(update={"outcome": name, "at_most": None, "at_least": None}) for case in event.requirements
    )
    event = event.model_copy(update={"requirements": cases})
    if isinstance(outcome := event.outcomes[name], HitMiss):
        return OneChance.believing(event, name, outcome.prior)
    return SampledKnowledge.from_prior(event, name)


@dataclass(frozen=True, kw_only=True)
class OneChance(SampledKnowledge):
    """A Beta belief, as a logistic model with no terms. Its cloud is the Beta's own quantiles."""

    prior: HitMissPrior

    @classmethod
    def believing(cls, event: Event, name: str, prior: HitMissPrior) -> Self:
        outcome = Logistic(model="logistic", terms=(), prior=LogisticPrior(sd={"default": 1.0}))
        return cls(Model(Design(event.model_copy(update={"outcomes": {name: outcome}}), name)), prior=prior)

    @cached_property
    def cloud(self) -> Cloud:
        chances = betaincinv(self._exact.a, self._exact.b, (np.arange(QUANTILES) + 0.5) / QUANTILES)
        parameters = np.zeros((self.model.width, QUANTILES))
        parameters[COEFFICIENTS], parameters[LOG_TAU] = logit(chances).clip(-SUREST, SUREST), NO_SHIFT
        return Cloud(parameters, np.full(QUANTILES, 1 / QUANTILES), np.inf)

    def summary(self) -> dict[str, dict[str, Any]]:
        return self._exact.summary()

    @cached_property
    def _exact(self) -> HitMissKnowledge:
        name = self.model.design.outcome
        known = HitMissKnowledge(name, self.prior, 1)
        for trials in self.batches:
            known = known.update(trials[trials[name].notna()])
        return known
