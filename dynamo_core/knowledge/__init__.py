"""What the trials have taught: one module a model, behind the `Knowledge` and `Futures` protocols."""

from dynamo_core.event import Event
from dynamo_core.event.outcomes import HitMiss, Logistic, MissDistance, Regression, TimeToFailure

from .averaging import check_averaging
from .bands import BandKnowledge, bands_of, one_sided
from .design import Design
from .detection import DetectionKnowledge
from .earlier import earlier_trials
from .hit_miss import HitMissKnowledge
from .joint import JointKnowledge, parts_of
from .normal import NormalKnowledge
from .protocol import Array, BetaBelief, Futures, GammaBelief, Knowledge, Margins
from .rate import RateKnowledge, RateModel
from .sampled import SampledKnowledge

__all__ = ["Array", "BetaBelief", "Futures", "GammaBelief", "Knowledge", "Margins", "prior_knowledge"]


def prior_knowledge(event: Event) -> Knowledge:
    """What is known before the first trial: the stated prior, and the results of any earlier tests."""
    if len(parts := parts_of(event)) > 1:
        known: Knowledge = JointKnowledge(event, tuple(_with_bands(event.only(names)) for names in parts))
    else:
        known = _with_bands(event)
    return known.update(earlier_trials(event)) if event.earlier_tests else known


def _with_bands(event: Event) -> Knowledge:
    if len(event.outcomes) > 1:
        return DetectionKnowledge.from_prior(event)
    return BandKnowledge.of(event, _prior_of_part(one_sided(event))) if bands_of(event) else _prior_of_part(event)


def _prior_of_part(event: Event) -> Knowledge:
    ((name, outcome),) = event.outcomes.items()
    check_averaging(Design(event, name))
    match outcome:
        case Regression() if outcome.conjugate:
            return NormalKnowledge.from_prior(event, name)
        case Regression() | Logistic():
            return SampledKnowledge.from_prior(event, name)
        case HitMiss():
            return HitMissKnowledge(name, outcome.prior, len(event.requirements))
        case MissDistance() | TimeToFailure():
            return RateKnowledge(RateModel(event, name, outcome))
