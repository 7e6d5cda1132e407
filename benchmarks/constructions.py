"""The constructions on sampled models, against posteriors by brute force. Figures are in percent of the stake.

    uv run python -m benchmarks.constructions [MODEL...]

For `mid-term` it is today's utility of accepting that is checked, since its look-ahead would need a nested simulation.
"""

import sys
from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.following import BATCH, BATCHES, COST, DAYS, POPULATION, planned
from dynamo_core.decision.sampling import standard_error
from dynamo_core.decision.simulation import Simulation
from tests.model_events import MODELS
from tests.oracles import utility
from tests.oracles.following import Events
from tests.oracles.systems import Systems

CONFIDENCE, USES = 0.8, 6
EVERY_MODEL = ("logistic", "tails", "day shift", "two-sided, day shift", "detect, then measure")


def constructed(model, rng, **keys):
    event = model.but(utility=model.tables["utility"] | keys).event
    return Simulation.run(event, model.trials, seed=int(rng.integers(1000)))


def worths(model, merit):
    return utility.utilities(model.tables, merit, 0)


def averaged(batches, evening, worth):
    """The mean and its error. The step in intrinsic utility has no mean, and is regressed out."""
    values = np.array([worth(events, evening) for events in batches])
    steps = np.array([events.utilities[evening, :, 0] - events.utilities[0, :, 0] for events in batches])
    means = (values - np.polyfit(steps.ravel(), values.ravel(), 1)[0] * steps).mean(axis=1)
    return means.mean(), means.std(ddof=1) / np.sqrt(len(means))


def gaps(model, rng):
    """Each stated value less the oracle's, with the standard error of that."""
    batches = [Events.simulated(model, BATCH, POPULATION, rng) for _ in range(BATCHES)]

    def instantaneous(events, evening):
        return worths(model, Systems(model.tables, {}).merit(events.oe[evening].T))

    def compliance(events, evening):
        return worths(model, (events.met[evening] >= CONFIDENCE).mean(axis=-1))

    for worth, keys in ((instantaneous, {}), (compliance, {"confidence": CONFIDENCE})):
        stated = constructed(model, rng, construction=worth.__name__, **keys).assessment.plans["baseline"]
        for days, estimate in ((1, stated.one_day), (DAYS, stated.whole_plan)):
            mean, error = averaged(batches, days, lambda *at, worth=worth: worth(*at).max(axis=0))
            yield estimate.value - (mean - days * COST), np.hypot(error, estimate.se)

    uses = (pd.DataFrame({"load": rng.uniform(0, 50, USES), "day": 2}) for _ in range(2 * BATCHES))
    batches = [Events.simulated(model.with_plans(baseline=rows), BATCH, POPULATION, rng) for rows in uses]
    mean, error = averaged(batches, 1, lambda *at: instantaneous(*at)[0])
    terminal = constructed(model.with_plans(), rng, construction="mid-term", uses=USES).verdict.terminal
    stated = terminal.utilities[terminal.payoffs.names.index("accept")]
    yield stated.mean() - mean, np.hypot(error, standard_error(stated))


def main(models: Sequence[str] = EVERY_MODEL[:1]) -> None:
    print("| Model | `instantaneous`: one day | Whole plan | `compliance`: one day | Whole plan | `mid-term`: today |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in models:
        model = planned(MODELS[name])
        found = np.array(list(gaps(model, np.random.default_rng(list(MODELS).index(name))))) * 100 / model.stake
        print(f"| {name} | {' | '.join(f'{gap:+.2f} ± {error:.2f}' for gap, error in found)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or EVERY_MODEL)
