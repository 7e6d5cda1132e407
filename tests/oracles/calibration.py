"""Simulation-based calibration: draw a truth from the prior, simulate trials, and rank the truth in the posterior.

If the posterior is right, the ranks are uniform (Talts et al., 2018). What is ranked is each case's OE, computed here
from the truth by the contract's formulas, so that a wrong average over the profile fails too.
"""

from dataclasses import replace

import numpy as np
from scipy import stats
from scipy.special import expit, ndtr, stdtr

from dynamo_core.knowledge import prior_knowledge
from tests.events import case, made_up, settings
from tests.oracles import regression
from tests.sampled_events import KINDS, LOAD, Truth, censored, simulated, small

TRIALS, DAYS, LIMITS = 16, 4, {"above": 10.8, "below": 9.0}
ONE_UNKNOWN = {
    "bernoulli": ({"a": 3, "b": 1}, {}),
    "rayleigh": ({"sigma": 2, "sigma_weight": 3}, {"at_most": 3.5}),
    "exponential": ({"mean": 100, "weight": 3}, {"at_least": 25}),
}
MODELS = (*ONE_UNKNOWN, "normal", "lognormal", *KINDS)


def ranks(kind, events, draws, seed=0):
    """(events,): the share of the posterior below the true OE. `draws` is the size of a sampled posterior."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(events):
        scenario, oe = _one_unknown(kind, rng) if kind in ONE_UNKNOWN else _regression(kind, rng)
        knowledge = prior_knowledge(scenario.event).update(scenario.trials)
        knowledge = knowledge if knowledge.conjugate else replace(knowledge, draws=draws)
        believed = knowledge.futures(1).draw_oe(rng.standard_normal((1, 499, knowledge.draw_width)))
        found.append(((believed < oe).sum() + rng.random()) / 500)
    return np.array(found)


def p_values(ranks):
    """Of uniformity: overall, and of the spread, which a posterior that is too sure or too vague gets wrong."""
    return stats.kstest(ranks, "uniform").pvalue, stats.kstest(np.abs(2 * ranks - 1), "uniform").pvalue


def true_oe(tables, truth):
    """Of the first case, for an event whose one factor is `load`."""
    (_, outcome), (nodes, weights) = regression.outcome(tables), np.polynomial.legendre.leggauss(24)
    shifts, shares = np.polynomial.hermite_e.hermegauss(24)
    location = (truth.coefficients[0] + truth.coefficients[1] * nodes)[:, None] + truth.tau * shifts
    if outcome["model"] == "logistic":
        met = expit(location)
    else:
        z = (regression.on_model_scale(tables, tables["requirements"][0]["at_most"]) - location) / truth.sigma
        met = stdtr(outcome["tails"], z) if "tails" in outcome else ndtr(z)
    return weights @ met @ shares / (2 * shares.sum())


def _regression(kind, rng):
    if kind in KINDS:
        scenario = small(kind)
    else:
        scenario = made_up(LOAD, [case(at_most=np.exp(11) if kind == "lognormal" else 11)], model=kind)
    (_, outcome), rows = regression.outcome(scenario.tables), settings(scenario.tables, TRIALS, rng)
    prior, sigma = outcome["prior"], 1.0
    if "sigma" in prior:
        sigma = prior["sigma"] * np.sqrt(prior["sigma_weight"] / rng.chisquare(prior["sigma_weight"]))
    coefficients = rng.normal([prior["mean"]["intercept"], 0], prior["sd"]["default"] * sigma / prior.get("sigma", 1))
    truth = Truth(coefficients, sigma, abs(rng.normal(0, outcome.get("day_shift", 0))))
    day, x = np.arange(TRIALS) % DAYS, regression.design(scenario.tables, rows, (TRIALS,))
    trials = rows.assign(day=day + 1, y=simulated(outcome, truth, x, rng.normal(0, truth.tau, DAYS)[day], rng))
    simulation = scenario.with_trials(trials)
    return censored(simulation, **LIMITS) if "y:censored" in scenario.trials else simulation, true_oe(
        scenario.tables, truth
    )


def _one_unknown(kind, rng):
    prior, bound = ONE_UNKNOWN[kind]
    requirements = [{"name": "Case", "probability": 0.8} | bound]
    scenario = made_up(trials=TRIALS).but(outcomes={"y": {"model": kind, "prior": prior}}, requirements=requirements)
    if kind == "bernoulli":
        oe = rng.beta(prior["a"], prior["b"])
        y = 1.0 * (rng.random(TRIALS) < oe)
    elif kind == "rayleigh":
        rate = rng.gamma(prior["sigma_weight"]) / (2 * prior["sigma_weight"] * prior["sigma"] ** 2)
        y, oe = np.sqrt(rng.exponential(1 / rate, TRIALS)), -np.expm1(-rate * bound["at_most"] ** 2)
    else:
        rate = rng.gamma(prior["weight"]) / (prior["weight"] * prior["mean"])
        y, oe = rng.exponential(1 / rate, TRIALS), np.exp(-rate * bound["at_least"])
    scenario = scenario.with_trials(scenario.trials.assign(y=y))
    return censored(scenario, above=150) if kind == "exponential" else scenario, oe
