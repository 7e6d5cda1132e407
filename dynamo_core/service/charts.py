"""An event's decision chart with its path, at the stated costs or at a multiple of them. Nothing is stored."""

from collections.abc import Sequence

import numpy as np

from dynamo_core.decision.charts import MAX_DEPTH, Chart, RateChart, Steps, chart_for, solve, steps_of
from dynamo_core.decision.position import Position
from dynamo_core.decision.scoring_loss import ScoringLoss, scoring_loss
from dynamo_core.event import (
    DAY,
    Event,
    PlanDay,
    Trials,
    censoring,
    checked_trials,
    day_cost,
    day_order,
    remaining_plans,
)
from dynamo_core.event.definition import Costs
from dynamo_core.event.trials import weights_of
from dynamo_core.figures.standing import Frontier, Lattice, Standing, intrinsic_twin
from dynamo_core.knowledge import BetaBelief, prior_knowledge

from .jobs import Job
from .situation import Situation
from .workspace import Workspace

LONGEST_PAST = 200  # trials: the chart of a longer event starts today


def charted(
    workspace: Workspace, situation: Situation, plan: str | None, ahead: int, times: float, *, intrinsic: bool
) -> Job[Standing]:
    event = costed(intrinsic_twin(situation.event) if intrinsic else situation.event, times)
    order = situation.trials[list(event.outcomes)].to_numpy(dtype=float).tobytes()  # the fingerprint ignores it
    key = ("chart", situation.fingerprint, hash(order), plan, ahead, times, intrinsic)
    changed = Situation(event, situation.trials, situation.closed)
    return workspace.studies.ensure(key, lambda _job: standing(changed, plan, ahead))


def scored(workspace: Workspace, situation: Situation) -> Job[list[ScoringLoss]]:
    """What scoring the distances as hits and misses would lose: an empty list for any other outcome."""

    def run(_job: Job[list[ScoringLoss]]) -> list[ScoringLoss]:
        loss = scoring_loss(Position.of(situation.event, situation.trials, closed=situation.closed))
        return [loss] if loss else []

    return workspace.studies.ensure(("scoring", situation.fingerprint), run)


def costed(event: Event, times: float) -> Event:
    """With every cost of testing multiplied."""
    costs = event.costs
    levels = {name: {level: times * cost for level, cost in extra.items()} for name, extra in costs.per_level.items()}
    flat = {key: times * getattr(costs, key) for key in ("per_day", "per_trial", "per_run_time")}
    return event.model_copy(update={"costs": Costs(per_level=levels, **flat)})


def standing(situation: Situation, plan: str | None = None, ahead: int = 0) -> Standing:
    """For the named plan, or else the most valuable. A hit/miss chart shows `ahead` trials past today."""
    event, every = situation.event, _by_day(checked_trials(situation.event, situation.trials))
    # The path is of whole trials. Those that are discounted join the prior that it starts from.
    trials, discounted = every[weights_of(every) == 1], every[weights_of(every) < 1]
    plan, chart = _from_today(situation, plan)
    (name,) = event.outcomes
    values = trials[name].to_numpy(dtype=float)
    if isinstance(chart, RateChart):
        exposures = values**chart.valuation.outcome.power
        return Frontier(event, chart, _running([censoring(trials, name) == 0, exposures]), plan)
    past, future = _past(event, trials if len(trials) <= LONGEST_PAST else trials.iloc[:0]), chart.rule.steps
    steps = Steps(np.append(past.trials, future.trials), np.append(past.costs, future.costs))
    start = prior_knowledge(event).update(discounted) if len(past) else chart.rule
    assert isinstance(start, BetaBelief)
    depth = min(past.horizon + max(ahead, int(future.trials[:1].sum())), steps.horizon, MAX_DEPTH)
    path = _running([values, 1 - values]).astype(int)
    return Lattice(event, solve(event, start.a, start.b, steps, depth), path, len(past), plan)


def _from_today(situation: Situation, plan: str | None) -> tuple[str | None, Chart | RateChart]:
    event, trials, closed = situation.event, situation.trials, situation.closed
    open_plans: Sequence[str | None] = [name for name, days in remaining_plans(event, trials, closed).items() if days]
    charts = {name: chart_for(event, trials, closed, name) for name in ([plan] if plan else open_plans or [None])}
    return max(charts.items(), key=lambda item: item[1].worth.sequential if item[1].worth else 0)


def _past(event: Event, trials: Trials) -> Steps:
    """The steps as they were run, which need not be as they were planned. Their costs bear on no state to come."""
    if event.trial_by_trial:
        (days,) = remaining_plans(event, trials.iloc[:0], ()).values()
        return Steps(np.ones(len(trials)), np.resize(steps_of(event, days[: len(trials)]).costs, len(trials)))
    run = [rows[list(event.factors)] for _, rows in trials.groupby(DAY, sort=False, dropna=False)]
    return Steps.of((len(rows), day_cost(event, PlanDay(0, rows, begun=False), event.costs)) for rows in run)


def _by_day(trials: Trials) -> Trials:
    places = [-np.inf if day is None else day_order(day) for day in trials[DAY]]
    return trials.iloc[np.argsort(places, kind="stable")]


def _running(rows: Sequence[np.ndarray]) -> np.ndarray:
    return np.pad(np.array(rows, dtype=float).cumsum(axis=1), ((0, 0), (1, 0)))
