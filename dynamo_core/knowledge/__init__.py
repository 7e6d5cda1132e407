"""What the trials have taught: one module a model, behind the `Knowledge` and `Futures` protocols."""

from dynamo_core.event import Event

from .normal import NormalKnowledge
from .protocol import Array, Futures, Knowledge, Margins

__all__ = ["Array", "Futures", "Knowledge", "Margins", "prior_knowledge"]


def prior_knowledge(event: Event) -> Knowledge:
    """What is known before the first trial."""
    (outcome,) = event.outcomes
    return NormalKnowledge.from_prior(event, outcome)
