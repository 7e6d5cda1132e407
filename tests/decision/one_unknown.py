"""Made-up events with one unknown."""

import pandas as pd

from tests.events import Scenario

MONEY = {"accept": {"if_meets": 1, "if_fails": -1}, "reject": {"if_meets": 0, "if_fails": 0}}
CONSTRUCTIONS = {
    "intrinsic": {"shape": "step"},
    "instantaneous": {"construction": "instantaneous"},
    "compliance": {"construction": "compliance", "confidence": 0.8},
    "mid-term": {"construction": "mid-term", "uses": 4, "shape": "step"},
}


def hit_miss(**tables):
    return _event({"model": "bernoulli", "prior": {"a": 6, "b": 4}}, {"probability": 0.61}, tables)


def miss_distance(**tables):
    outcome = {"model": "rayleigh", "prior": {"sigma": 5.5, "sigma_weight": 5}}
    return _event(outcome, {"at_most": 10, "probability": 0.8}, tables)


def reliability(**tables):
    outcome = {"model": "exponential", "prior": {"mean": 250, "weight": 4}}
    running = {"limits": {"run_length": 150}, "costs": {"per_trial": 0.002, "per_run_time": 2e-5}}
    return _event(outcome, {"mtbf": 260}, running | tables)


def days(*sizes):
    return pd.DataFrame({"day": [day for day, size in enumerate(sizes, start=1) for _ in range(size)]})


def _event(outcome, case, tables):
    usual = {
        "name": "Made up",
        "outcomes": {"y": outcome},
        "requirements": [{"name": "Case"} | case],
        "utility": {"shape": "step"},
        "decisions": MONEY,
        "costs": {"per_trial": 0.004},
    }
    return Scenario(usual | tables, None)
