"""What the trials have taught: one module a model, behind the `Knowledge` and `Futures` protocols."""

from dynamo_core.event import Event
from dynamo_core.event.outcomes import HitMiss, MissDistance, Regression, TimeToFailure

from .hit_miss import HitMissKnowledge
from .joint import JointKnowledge, parts_of
from .normal import NormalKnowledge
from .protocol import Array, BetaBelief, Futures, GammaBelief, Knowledge, Margins
from .rate import RateKnowledge, RateModel

__all__ = ["Array", "BetaBelief", "Futures", "GammaBelief", "Knowledge", "Margins", "prior_knowledge"]


def prior_knowledge(event: Event) -> Knowledge:
    """What is known before the first trial."""
    if len(parts := parts_of(event)) > 1:
        return JointKnowledge(event, tuple(_prior_of_part(event.only(names)) for names in parts))
    return _prior_of_part(event)


def _prior_of_part(event: Event) -> Knowledge:
    ((name, outcome),) = event.outcomes.items()
    match outcome:
        case Regression():
            return NormalKnowledge.from_prior(event, name)
        case HitMiss():
            return HitMissKnowledge(name, outcome.prior, len(event.requirements))
        case MissDistance() | TimeToFailure():
            return RateKnowledge(RateModel(event, name, outcome))
