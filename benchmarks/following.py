"""The stated worth of continuing, against what following the advice earns when each evening is really re-assessed.

    uv run python -m benchmarks.following [--events N] [MODEL...]

The truths, the trials and the pay all come from `tests/oracles`, which shares no code with the product. Re-assessing is
slow, so a plain stopping rule is valued on thousands of events, and the advice against that rule on a few of the same.
"""

import argparse
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dynamo_core import assess
from dynamo_core.decision import Position
from dynamo_core.decision.simulation import PLAN_ERROR, Simulation, precise_terminal
from dynamo_core.event import CONTINUE
from tests.model_events import DISCOUNTED, MODELS
from tests.oracles.following import Events

DAYS, LOADS = 3, [3.0, 12.0, 21.0, 29.0, 38.0, 47.0]
COST = 30_000  # a day; the stake is 2,000,000
BATCHES, BATCH, POPULATION = 32, 256, 4096
EVERY_MODEL = MODELS | DISCOUNTED
QUICK = ("logistic", "day shift", "detect, then measure")


def planned(model):
    rows = pd.DataFrame({"load": LOADS * DAYS, "day": np.repeat(np.arange(2, DAYS + 2), len(LOADS))})
    return model.begun().but(costs={"per_day": COST}).with_plans(baseline=rows)


def advice(event, trials):
    """As `assess` gives it, but with no look-ahead where even the truth is not worth a day."""
    position = Position.of(event, trials)
    terminal = precise_terminal(event, position.present)
    if not position.plans or terminal.ceiling < COST:
        return terminal.payoffs.names[terminal.best]
    options = {name: [days] for name, days in position.plans.items()}
    return Simulation.over(position, options, error=4 * PLAN_ERROR).verdict.contest[0]


def followed(model, events, event):
    """The days that one event runs, and the decision that it ends on."""
    trials, build = model.trials, {"build": "new"} if "build" in model.trials else {}
    for day in range(DAYS):
        trials = pd.concat([trials, events.trials(event, day).assign(day=day + 2, **build)])
        if (advised := advice(model.event, trials)) != CONTINUE:
            break
    return day + 1, list(model.tables["decisions"]).index(advised)


def lead_over(worth_a_day, model, events, count):
    """What the advice earns over the plain rule, in each of the first events."""
    days, chosen = np.ones(BATCH, dtype=int), np.zeros(BATCH, dtype=int)
    days[:count], chosen[:count] = np.transpose([followed(model, events, event) for event in range(count)])
    return (events.earned(days, COST, chosen) - events.earned(events.stops(worth_a_day), COST))[:count]


def measure(name, count):
    """Stopping now, the stated `sequential`, what was earned and the gap's standard error, in percent of the stake."""
    model, rng = planned(EVERY_MODEL[name]), np.random.default_rng(1)
    first, *batches = (Events.simulated(model, BATCH, POPULATION, rng) for _ in range(1 + BATCHES))
    worth = max(COST * np.geomspace(1, 8, 10), key=lambda worth: first.earned(first.stops(worth), COST).mean())
    plain = [events.earned(events.stops(worth), COST).mean() for events in batches]
    leads = np.concatenate([lead_over(worth, model, events, -(-count // BATCHES)) for events in batches])
    today = assess(model.event, model.trials)
    stated = today.plans["baseline"].sequential
    error = np.sqrt(np.var(plain, ddof=1) / len(plain) + leads.var(ddof=1) / len(leads) + stated.se**2)
    figures = max(today.decisions.values()), stated.value, np.mean(plain) + leads.mean(), error
    return np.array(figures) * 100 / model.stake


def main(models: Sequence[str] = QUICK, events: int = 32) -> None:
    print("| Model | Stop now | Stated `sequential` | Earned | Gap |\n|---|--:|--:|--:|--:|")
    for name in models:
        now, stated, earned, error = measure(name, events)
        print(
            f"| {name} | {now:.2f} | {stated:.2f} | {earned:.2f} | {earned - stated:+.2f} ± {error:.2f} |", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", default=list(EVERY_MODEL))
    parser.add_argument("--events", type=int, default=128, help="that are re-assessed, for each model")
    main(**vars(parser.parse_args()))
