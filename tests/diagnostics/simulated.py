"""Events whose truth is drawn from their own prior, as the contract states it, with or without a planted fault."""

import numpy as np
import pandas as pd

from dynamo_core.diagnostics import Kind, diagnose
from dynamo_core.event.toml import checked_event
from tests.events import ACCEPT_OR_REJECT

FACTORS = {"mode": {"levels": ["A", "B", "C"]}, "load": {"range": [0, 50]}, "wind": {"range": [0, 10]}}
SD, SIGMA, WEIGHT = 0.4, 0.5, 8
REGRESSION = {"mean": {"intercept": 10}, "sd": {"default": SD}, "sigma": SIGMA, "sigma_weight": WEIGHT}
KINDS = {
    "normal": {"model": "normal", "prior": REGRESSION},
    "lognormal": {"model": "lognormal", "prior": REGRESSION},
    "heavy tails": {"model": "normal", "tails": 4, "prior": REGRESSION},
    "shifting": {"model": "normal", "day_shift": 0.5, "prior": REGRESSION},
    "censored": {"model": "normal", "prior": REGRESSION},
    "all three": {"model": "normal", "tails": 4, "day_shift": 0.5, "prior": REGRESSION},
    "logistic": {"model": "logistic", "prior": {"sd": {"default": 1}}},
    "shifting logistic": {"model": "logistic", "day_shift": 0.5, "prior": {"sd": {"default": 1}}},
    "bernoulli": {"model": "bernoulli", "prior": {"a": 6, "b": 2}},
    "rayleigh": {"model": "rayleigh", "prior": {"sigma": 5, "sigma_weight": 4}},
    "exponential": {"model": "exponential", "prior": {"mean": 100, "weight": 4}},
}
FAULTS = {
    "skew": Kind.RIGHT_SKEW,
    "wild trial": Kind.OUTLIERS,
    "day shifts": Kind.DAY_SHIFTS,
    "curve": Kind.MISSING_TERM,
    "interaction": Kind.MISSING_TERM,
    "unequal scatter": Kind.UNEQUAL_SCATTER,
    "far prior": Kind.PRIOR_LEVEL,
}


def event_of(outcome, factors=FACTORS):
    bound = {} if outcome["model"] in ("bernoulli", "logistic") else {"at_most": 11}
    tables = {
        "name": "Simulated",
        "factors": factors,
        "outcomes": {"y": outcome},
        "requirements": [{"name": "All", "probability": 0.8} | bound],
        "decisions": ACCEPT_OR_REJECT,
    }
    return checked_event(tables, "event.toml")


def conflicts(event, trials):
    return diagnose(event, trials)["y"].conflicts


def simulated(kind, days, per_day, seed, fault=None):
    rng, count = np.random.default_rng([seed, days]), days * per_day
    trials = pd.DataFrame(
        {
            "trial": [f"T{number}" for number in range(count)],
            "day": np.repeat(np.arange(days) + 1, per_day),
            "mode": rng.choice(["A", "B", "C"], count),
            "load": rng.uniform(0, 50, count),
            "wind": rng.uniform(0, 10, count),
        }
    )
    return event_of(KINDS[kind]), trials.assign(**_results(kind, trials, rng, fault))


def _results(kind, trials, rng, fault):
    count = len(trials)
    if kind == "bernoulli":
        return {"y": 1.0 * (rng.random(count) < rng.beta(6, 2))}
    if kind == "rayleigh":
        return {"y": np.sqrt(rng.exponential(200 / rng.gamma(4), count))}
    if kind == "exponential":
        times = rng.exponential(400 / rng.gamma(4), count)
        return {"y": np.minimum(times, 150), "y:censored": 1.0 * (times > 150)}
    x = np.column_stack(
        [np.ones(count), *(trials["mode"] == m for m in "ABC"), trials.load / 25 - 1, trials.wind / 5 - 1]
    )
    outcome, shifts = KINDS[kind], 0
    if "day_shift" in outcome:
        shifts = rng.normal(0, abs(rng.normal(0, outcome["day_shift"])), trials.day.max() + 1)[trials.day]
    if outcome["model"] == "logistic":
        return {"y": 1.0 * (rng.logistic(size=count) < x @ rng.standard_normal(6) + shifts)}
    sigma = SIGMA * np.sqrt(WEIGHT / rng.chisquare(WEIGHT))
    y = 10 + shifts + sigma * x @ rng.normal(0, SD / SIGMA, 6)
    y += sigma * (rng.standard_t(outcome["tails"], count) if "tails" in outcome else _errors(trials, rng, fault))
    if kind in ("censored", "all three"):
        return {"y": np.minimum(y, 10.7), "y:censored": 1.0 * (y > 10.7)}
    return {"y": np.exp(y) if kind == "lognormal" else y}


def _errors(trials, rng, fault):
    """In sigmas."""
    noise, load, in_c = rng.standard_normal(len(trials)), trials.load.to_numpy() / 25 - 1, trials["mode"] == "C"
    return {
        None: noise,
        "skew": np.exp(0.7 * noise) - 1.28,
        "wild trial": noise - 8 * (np.arange(len(trials)) == 7),
        "day shifts": noise + rng.standard_normal(trials.day.max() + 1)[trials.day],
        "curve": noise + 2 * (load**2 - 1 / 3),
        "interaction": noise + 2 * load * in_c.to_numpy(),
        "unequal scatter": noise * np.where(in_c, 2.1, 0.7),
        "far prior": noise + 6,
    }[fault]
