"""Made-up events for the sampled models."""

from dataclasses import replace

import numpy as np

from tests.events import case, example, made_up
from tests.oracles import regression

LOAD = {"load": {"range": [0, 50]}}


def with_outcome(scenario, **keys):
    name, outcome = regression.outcome(scenario.tables)
    return scenario.but(outcomes={name: outcome | keys})


def censored(scenario, above=np.inf, below=-np.inf):
    name, _ = regression.outcome(scenario.tables)
    values = scenario.trials[name]
    shown = values.clip(below, above)
    return scenario.with_trials(scenario.trials.assign(**{name: shown, f"{name}:censored": np.sign(values - shown)}))


def logistic(factors=LOAD, *, trials=10, sd=1.0, seed=0, **keys):
    """An event whose OE, about 0.8 at the prior's centre, is just what is required."""
    base = made_up(factors, [{"name": "Case", "probability": 0.8}], trials=trials, seed=seed)
    outcome = {"model": "logistic", "prior": {"mean": {"intercept": 1.5}, "sd": {"default": sd}}} | keys
    hits = np.random.default_rng(seed).random(trials) < 0.8
    return replace(base, tables=base.tables | {"outcomes": {"y": outcome}}, trials=base.trials.assign(y=hits * 1.0))


def small(kind, trials=8):
    """One case and one free number."""
    base = made_up(LOAD, [case(at_most=10.95)], trials=trials, seed=3)
    return {
        "logistic": lambda: logistic(trials=trials),
        "logistic with day shift": lambda: logistic(trials=trials, day_shift=0.7),
        "tails": lambda: with_outcome(base, tails=4),
        "censored": lambda: censored(base, above=11),
        "day shift": lambda: with_outcome(base, day_shift=0.4),
        "all at once": lambda: censored(with_outcome(base, tails=4, day_shift=0.4), above=11),
    }[kind]()


KINDS = ("logistic", "logistic with day shift", "tails", "censored", "day shift", "all at once")


def radar(kind):
    """The radar example, under a sampled model."""
    base = example("radar")
    if not kind.startswith("logistic"):
        keys = {"tails": {"tails": 4}, "day shift": {"day_shift": 0.15}, "censored": {}}
        base = with_outcome(base, **keys.get(kind, keys["tails"] | keys["day shift"]))
        return censored(base, above=100) if kind in ("censored", "all at once") else base
    outcome = {"model": "logistic", "prior": {"mean": {"intercept": 1.5}, "sd": {"intercept": 1, "default": 0.5}}}
    cases = [{key: entry[key] for key in ("name", "where", "probability")} for entry in base.tables["requirements"]]
    trials = base.trials.assign(hit=1.0 * (base.trials["poo_error_m"] < base.trials["poo_error_m"].quantile(0.83)))
    outcome |= {"day_shift": 0.5} if "day" in kind else {}
    return base.but(outcomes={"hit": outcome}, requirements=cases).with_trials(trials)
