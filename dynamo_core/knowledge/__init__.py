"""What the trials have taught: one module a model, behind the `Knowledge` and `Futures` protocols."""

from dynamo_core.event import Event
from dynamo_core.event.outcomes import HitMiss, Logistic, MissDistance, Regression, TimeToFailure

from .hit_miss import HitMissKnowledge
from .normal import NormalKnowledge
from .protocol import Array, BetaBelief, Futures, GammaBelief, Knowledge, Margins
from .rate import RateKnowledge, RateModel
from .sampled import SampledKnowledge

__all__ = ["Array", "BetaBelief", "Futures", "GammaBelief", "Knowledge", "Margins", "prior_knowledge"]


def prior_knowledge(event: Event) -> Knowledge:
    """What is known before the first trial."""
    ((name, outcome),) = event.outcomes.items()
    match outcome:
        case Regression() if outcome.conjugate:
            return NormalKnowledge.from_prior(event, name)
        case Regression() | Logistic():
            return SampledKnowledge.from_prior(event, name)
        case HitMiss():
            return HitMissKnowledge(name, outcome.prior, len(event.requirements))
        case MissDistance() | TimeToFailure():
            return RateKnowledge(RateModel(event, name, outcome))
