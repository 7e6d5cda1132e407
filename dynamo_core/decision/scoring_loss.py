"""What scoring miss distances as hits and misses would throw away.

The price compares two exact charts over the same remaining plan: that of the distances, and that of hits and misses
from the Beta belief with the same mean and variance of OE.
"""

from dynamo_core.errors import DynamoError
from dynamo_core.event.outcomes import MissDistance
from dynamo_core.knowledge.classical import distance_ratio

from .assessment import Result
from .charts import has_chart, solve, steps_of
from .lookahead.courses import Weighted
from .lookahead.exact import ExactOutlook
from .lookahead.pricing import Terminal
from .position import Position
from .today.payoffs import Payoffs

NEARLY_SURE = 1e-9


class ScoringLoss(Result):
    case: str
    """The case of most weight."""
    oe: float
    """The case's mean OE: the chance of a hit, were its threshold the edge of the target."""
    ratio: float
    """The hit/miss trials that tell as much as one distance, at that OE."""
    plan: str | None = None
    """The most valuable. It and the figures below are None with several cases, or no plan that a chart can price."""
    value_lost: float | None = None
    """How much less testing on gains over deciding now, if the plan's trials are scored hit/miss."""
    extra_trials: float | None = None
    """How many more hit/miss trials would tell as much as the distances that the plan is expected to measure."""
    extra_cost: float | None = None
    """What those would cost, at the plan's average cost of a trial."""


def scoring_loss(position: Position) -> ScoringLoss | None:
    """None unless the outcome is a miss distance."""
    event = position.event
    if not has_chart(event) or not all(isinstance(outcome, MissDistance) for outcome in event.outcomes.values()):
        return None
    case = max(event.requirements, key=lambda case: case.weight)
    oe = position.status.cases[case.name].oe.mean
    within = min(max(oe if case.at_least is None else 1 - oe, NEARLY_SURE), 1 - NEARLY_SURE)
    unpriced = ScoringLoss(case=case.name, oe=oe, ratio=distance_ratio(within))
    if len(event.requirements) > 1 or not position.plans or not NEARLY_SURE < oe < 1 - NEARLY_SURE:
        return unpriced
    try:
        return _priced(position, unpriced)
    except DynamoError:  # past a solver's limit
        return unpriced


def _priced(position: Position, loss: ScoringLoss) -> ScoringLoss:
    event = position.event
    terminal = Terminal(Payoffs.of(event), position.present)
    outlooks = {n: ExactOutlook.of(event, position.knowledge, d, position.seed) for n, d in position.plans.items()}
    gains = {name: outlook.priced(event, terminal).sequential.gain for name, outlook in outlooks.items()}
    plan = max(gains, key=gains.__getitem__)
    steps, (days, spends) = steps_of(event, position.plans[plan]), outlooks[plan].ending()

    weight = loss.oe * (1 - loss.oe) / float(position.present.belief.variance[0]) - 1
    scored = float(solve(event, weight * loss.oe, weight * (1 - loss.oe), steps).gain[0])
    trials = Weighted(steps.counts[days.values.astype(int)], days.chances).mean()
    figures = {
        "plan": plan,
        "value_lost": max(max(gains[plan], 0) - max(scored, 0), 0.0),
        "extra_trials": (loss.ratio - 1) * trials,
        "extra_cost": (loss.ratio - 1) * spends.mean(),
    }
    return loss.model_copy(update=figures)
