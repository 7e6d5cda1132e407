"""A full assessment of the radar, and of the radar with ten times its trials, cases, days or coefficients.

The money is moved to keep each near break-even, where the work is greatest. Times are medians over three seeds.
"""

from statistics import median

import numpy as np
import pandas as pd

from benchmarks.timing import peak_megabytes, print_table, timed
from dynamo_core import assess
from tests.events import example

TIMES = 10
HEADINGS = ("Event", "CPU-s", "Times the radar's", "MB", "Times the radar's", "Largest se, % of stake")


def more_trials(radar):
    return radar.with_trials(pd.concat([radar.trials] * TIMES))


def more_cases(radar):
    cases = [
        case | {"name": f"{case['name']} at {km:g} km", "where": case["where"] | {"range_km": float(km)}}
        for case in radar.tables["requirements"]
        for km in np.linspace(8, 16, TIMES)
    ]
    return radar.but(requirements=cases)


def more_days(radar):
    days = radar.days() * TIMES
    first = radar.trials["day"].max() + 1
    return radar.with_plans(baseline=pd.concat([rows.assign(day=day) for day, rows in enumerate(days, first)]))


def more_coefficients(radar):
    """One further factor, with a level for each new coefficient. The cases average over it."""
    levels, rng = [f"Lot {number}" for number in range(10 * (TIMES - 1))], np.random.default_rng(0)

    def with_lots(table):
        return table.assign(lot=rng.choice(levels, len(table)))

    wider = radar.but(factors=radar.tables["factors"] | {"lot": {"levels": levels}})
    return wider.with_trials(with_lots(radar.trials)).with_plans(baseline=with_lots(radar.plans["baseline"]))


def measured(scenario):
    accept, stake = assess(scenario.event, scenario.trials).decisions["accept"], scenario.stake
    money = {key: amount - accept + stake / 50 for key, amount in scenario.tables["decisions"]["accept"].items()}
    scenario = scenario.but(decisions=scenario.tables["decisions"] | {"accept": money})
    runs = [timed(lambda seed=seed: assess(scenario.event, scenario.trials, seed=seed)) for seed in range(3)]
    plans = [found.plans["baseline"] for _, found in runs]
    error = max(value.se for plan in plans for value in (plan.one_day, plan.whole_plan, plan.sequential))
    memory = peak_megabytes(lambda: assess(scenario.event, scenario.trials))
    return median(seconds for seconds, _ in runs), memory, error / stake


def rows():
    radar = example("radar")
    base = measured(radar)
    grown = {
        "540 trials": more_trials,
        "90 cases": more_cases,
        "90 days": more_days,
        "100 coefficients": more_coefficients,
    }
    for name, grow in {"Radar: 54 trials, 9 cases, 9 days, 10 coefficients": None, **grown}.items():
        seconds, memory, error = measured(grow(radar)) if grow else base
        figures = f"{seconds:.2f}", f"{seconds / base[0]:.1f}", f"{memory:.0f}", f"{memory / base[1]:.1f}"
        yield name, *figures, f"{100 * error:.3f}"


def main():
    print_table(HEADINGS, rows())


if __name__ == "__main__":
    main()
