"""A full assessment beside nested Monte Carlo at the same precision, as a Markdown table.

    uv run python -m benchmarks.assessment

The baseline is the tests' oracle: vectorised NumPy that runs every trial of every future, and measures each evening's
belief by inner draws. It is given a control variate, Sobol inner draws and a coarse grid over the profile, and is not
charged for today's figures. It runs a share of the futures that it needs, and its time is scaled by its measured
variance: once to the engine's largest standard error, and once to the largest that is allowed, 0.03% of the stake.

Each event runs in a fresh process on one thread. Peak memory is that whole process's, before the baseline starts.
"""

import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

import numpy as np

from benchmarks.timing import print_table, timed
from dynamo_core import assess
from tests.events import example
from tests.oracles.nested import Nested
from tests.oracles.utility import Today

ALLOWED_ERROR = 3e-4
SEEDS = 3
TRAINING, FUTURES, INNER, NODES = 2048, 4096, 32, 3
HEADINGS = (
    "Event",
    "Engine, CPU-s",
    "Peak, MB",
    "Largest se, % of stake",
    "Nested at that se, CPU-s",
    "Ratio",
    "Nested at 0.03%, CPU-s",
    "Ratio",
    "Engine − nested `sequential`, % of stake",
)


def scenarios():
    radar = example("radar")
    eased = [case | {"probability": 0.65} for case in radar.tables["requirements"]]
    return {
        "radar": radar,
        "battery": example("battery"),
        "radar, step": radar.but(utility={"shape": "step", "roll_up": "mean"}),
        "radar, all must meet 0.65": radar.but(utility={"softness": 0.05, "roll_up": "all"}, requirements=eased),
    }


def engine(scenario):
    """Medians over seeds of the time and the largest standard error, and the first seed's `sequential`."""
    assess(scenario.event, scenario.trials, seed=SEEDS)  # pays for imports
    runs = [timed(partial(assess, scenario.event, scenario.trials, seed=seed)) for seed in range(SEEDS)]
    plans = [assessment.plans["baseline"] for _, assessment in runs]
    errors = [max(plan.one_day.se, plan.whole_plan.se, plan.sequential.se) for plan in plans]
    return median(seconds for seconds, _ in runs), median(errors), plans[0].sequential


def baseline(scenario):
    """The time to reach a given standard error, and the `sequential` of the share that was run."""
    nested, rng = (
        Nested(Today(scenario.tables, scenario.trials, NODES), scenario.days(), INNER),
        np.random.default_rng(0),
    )
    learning, rule = timed(lambda: nested.rule(TRAINING, rng))
    valuing, values = timed(lambda: nested.values(rule, FUTURES, rng))
    reached = max(value.se for value in values.values())
    return lambda error: learning + valuing * (reached / error) ** 2, values["sequential"]


def row(name):
    scenario = scenarios()[name]
    percent = scenario.stake / 100
    seconds, error, ours = engine(scenario)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    time_for, theirs = baseline(scenario)
    same, allowed = time_for(error), time_for(ALLOWED_ERROR * scenario.stake)
    return (
        name,
        f"{seconds:.2f}",
        f"{peak:.0f}",
        f"{error / percent:.3f}",
        *(f"{figure:.0f}" for figure in (same, same / seconds, allowed, allowed / seconds)),
        f"{(ours.value - theirs.value) / percent:+.2f} ± {np.hypot(ours.se, theirs.se) / percent:.2f}",
    )


def main():
    os.environ |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(HEADINGS, pool.map(row, scenarios()))
    print(f"\nNested times are scaled from {FUTURES:,} futures, by their measured variance.")


if __name__ == "__main__":
    main()
