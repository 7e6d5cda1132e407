"""The stated worth of continuing, against what following the advice earns when each evening is really re-assessed.

    uv run python -m benchmarks.following [--events N] [KIND...]

Each simulated event runs the next day, and then does as `assess` says. It earns the utility of the decision that it
ends on, less what it spent. The utility of accepting is a martingale, so its steps are regressed out as noise.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from dynamo_core import assess
from dynamo_core.knowledge import prior_knowledge
from tests.oracles import regression
from tests.sampled_events import KINDS, Truth, censored, simulated, small

DAYS, TRIALS_A_DAY = 3, 8
COSTS = {"per_day": 16_000, "per_trial": 500}


def after_day(scenario, settings, truth, limit, rng):
    name, outcome = regression.outcome(scenario.tables)
    x = regression.design(scenario.tables, settings, (len(settings),))
    results = simulated(outcome, truth, x, truth.tau * rng.standard_normal(), rng)
    day = scenario.with_trials(settings.assign(day=scenario.trials["day"].max() + 1, **{name: results}))
    return scenario.with_trials(pd.concat([scenario.trials, (censored(day, limit) if limit else day).trials]))


def followed(scenario, today, truth, limit, rng):
    """What one event earns, and two sums of steps whose means are zero."""
    spent, hedges, before = 0.0, np.zeros(2), today
    for settings in scenario.days():
        spent += before.plans["baseline"].next_day_cost
        scenario = after_day(scenario, settings, truth, limit, rng)
        now, lead = assess(scenario.event, scenario.trials), before.decisions["accept"]
        hedges += (now.decisions["accept"] - lead) * np.array([1, ndtr(lead / (0.15 * scenario.stake))])
        if (before := now).recommendation != "continue":
            break
    return max(before.decisions.values()) - spent, *hedges


def measure(kind, events):
    scenario, rng = small(kind).but(costs=COSTS).planned(DAYS, TRIALS_A_DAY), np.random.default_rng(1)
    limit = scenario.trials["y"].max() if "y:censored" in scenario.trials else None
    today, posterior = (
        assess(scenario.event, scenario.trials),
        prior_knowledge(scenario.event).update(scenario.trials).posterior,
    )
    draws = posterior.draws(ndtri((np.arange(events) + rng.random(events)) / events)).T
    truths = [Truth(draw[:-3], *np.exp(draw[-3:-1])) for draw in draws]
    results = np.array([followed(scenario, today, truth, limit, rng) for truth in truths]) * 100 / scenario.stake
    fit, squares, *_ = np.linalg.lstsq(np.column_stack([np.ones(events), results[:, 1:]]), results[:, 0])
    stated, percent = today.plans["baseline"].sequential, 100 / scenario.stake
    error = np.hypot(np.sqrt(squares[0] / (events - 3) / events), stated.se * percent)
    print(
        f"{kind:24} now {max(today.decisions.values()) * percent:5.2f}  stated {stated.value * percent:5.2f}  "
        f"earned {fit[0]:5.2f}  gap {fit[0] - stated.value * percent:+.2f} ± {error:.2f}  (% of the stake)",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--events", type=int, default=100)
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        measure(kind, arguments.events)
