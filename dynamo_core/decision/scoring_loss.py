"""What scoring miss distances as hits and misses would throw away."""

from .assessment import Result
from .position import Position


class ScoringLoss(Result):
    case: str
    oe: float
    """The case's mean OE: the chance of a hit, were its threshold the edge of the target."""
    ratio: float
    """The hit/miss trials that tell as much as one distance, at that OE."""
    plan: str | None = None
    """The most valuable plan. The figures below are None where no plan can be priced."""
    value_lost: float | None = None
    """How much less the event is worth, with the best stopping, if the plan's trials are scored hit/miss."""
    extra_trials: float | None = None
    """How many more hit/miss trials would tell as much as the distances that the plan is expected to measure."""
    extra_cost: float | None = None
    """What those would cost, at the plan's average cost of a trial."""


def scoring_loss(position: Position) -> ScoringLoss | None:
    """None unless the outcome is a miss distance."""
    return None
