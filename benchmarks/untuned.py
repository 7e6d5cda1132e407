"""Assessments of regression events drawn at random: how long they take, and whether they reach the promised precision.

uv run python -m benchmarks.untuned [FIRST_SEED]
"""

import sys
from functools import partial
from statistics import median

import numpy as np

from benchmarks.timing import print_table, timed
from dynamo_core import assess
from tests.events import ACCEPT_OR_REJECT, WITH_IMPRECISION, WITH_REWORK, case, made_up
from tests.sampled_events import with_outcome

EVENTS = 16  # of each model
MODELS = {"Conjugate": ({}, 3e-4), "`tails`": ({"tails": 4}, 2e-3), "`day_shift`": ({"day_shift": 0.3}, 2e-3)}
"""Each one's keys, and its promised standard error as a share of the stake."""


def drawn(rng):
    """Up to 6 factors, 16 cases, 200 trials so far, and 40 days of 100 trials to go."""

    def one_of(*options):
        return options[rng.integers(len(options))]

    def setting(factor):
        return one_of(*factor.get("levels", range(11)))

    kinds = [{"levels": list("abcdef"[:count])} for count in (2, 3, 4, 6)] + [{"range": [0, 10]}] * 4
    factors = {f"f{at}": one_of(*kinds) for at in range(one_of(1, 2, 3, 4, 6))}
    terms = [*factors, *one_of([], ["f0:f1"] if "f1" in factors else [])]
    roll_up, count = one_of("mean", "mean", "all"), one_of(1, 2, 4, 9, 16)
    bounds = 11 + 0.15 * rng.standard_normal(count) + (roll_up == "all") * np.log2(count) / 4
    cases = [
        case(f"c{at}", at_most=bound, where={name: setting(f) for name, f in factors.items() if rng.random() < 0.5})
        for at, bound in enumerate(bounds.tolist())
    ]
    scenario = made_up(
        factors,
        cases,
        trials=one_of(0, 5, 30, 200),
        terms=terms,
        prior={"sd": {"default": one_of(0.1, 0.3, 1.0)}, "sigma_weight": one_of(2, 6, 30)},
        utility={"shape": one_of("soft", "soft", "step", "linear"), "roll_up": roll_up},
        decisions=one_of(ACCEPT_OR_REJECT, WITH_REWORK, WITH_IMPRECISION),
        costs={"per_day": one_of(500, 5000), "per_trial": one_of(10, 200)},
    )
    left_open = [name for name in factors if rng.random() < 0.25]
    return scenario.planned(one_of(1, 3, 8, 20, 40), one_of(2, 8, 30, 100), left_open)


def rows(first_seed):
    for seed, (name, (keys, promised)) in enumerate(MODELS.items(), start=first_seed):
        rng, times, errors = np.random.default_rng(seed), [], []
        for scenario in (with_outcome(drawn(rng), **keys) for _ in range(EVENTS)):
            seconds, found = timed(partial(assess, scenario.event, scenario.trials))
            plan = found.plans["baseline"]
            times.append(seconds)
            errors.append(max(plan.one_day.se, plan.whole_plan.se, plan.sequential.se) / scenario.stake)
        precise = f"{sum(error <= promised for error in errors)} of {EVENTS}"
        yield name, f"{median(times):.1f}", f"{max(times):.0f}", precise, f"{max(errors):.3%}"


if __name__ == "__main__":
    header = ("Model", "Median CPU-s", "Longest", "Within the promised error", "Largest error")
    print_table(header, rows(int(sys.argv[1]) if sys.argv[1:] else 100))
