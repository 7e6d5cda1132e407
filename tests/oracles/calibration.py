"""Simulation-based calibration: draw a truth from the prior, simulate trials, and rank the truth in the posterior.

If the posterior is right, the ranks are uniform (Talts et al., 2018), and independent of the trials. What is ranked is
each case's OE, and its OE after any repair of a stage, so that a wrong average over the profile fails too.
"""

from dataclasses import replace

import numpy as np
from scipy import stats

from dynamo_core.event import checked_trials
from dynamo_core.knowledge import prior_knowledge
from dynamo_core.knowledge.sampled import SampledKnowledge
from dynamo_core.knowledge.staged import with_stage_repairs

from .systems import Systems

DAYS, TRIALS_A_DAY = 4, 4


def ranks(model, events, draws, seed=0, *, believed=None):
    """The share of the posterior below the true OE, and the share of the trials that met the case: each (rows, events).

    `draws` is the size of a sampled posterior. `believed` is the model that is fitted, if not the true one.
    """
    rng, found, event = np.random.default_rng(seed), [], (believed or model).event
    systems = Systems.from_prior(model.tables, 2**15, rng).take(rng.choice(2**15, events))
    oe, prior = systems.oe(), with_stage_repairs(event, prior_knowledge(event))
    staged = [(at, case) for at, case in enumerate(model.tables["requirements"]) if _is_staged(model, case)]
    truths = np.array([*oe, *(systems.repaired(oe, "guidance")[at] for at, _ in staged)])
    for number, truth in enumerate(truths.T):
        trials = model.run(systems.take([number]), DAYS, TRIALS_A_DAY, rng)
        knowledge = with_draws(prior.update(checked_trials(event, trials)), draws)
        drawn = knowledge.futures(1).draw_oe(rng.standard_normal((1, 199, knowledge.draw_width)))[:, 0]
        met = [_met(case, trials).mean() for case in model.tables["requirements"]]
        met += [(_met(case, trials) | (trials["stage"] == "guidance")).mean() for _, case in staged]
        found.append((((drawn < truth[:, None]).sum(axis=1) + rng.random()) / 200, met))
    return np.moveaxis(found, 0, -1)


def p_values(ranks, met):
    """For each row: of uniformity; of the spread, which a posterior that is too sure or too vague gets wrong; and of
    independence from the trials, without which a posterior that ignored them would pass."""
    uniform, spread = (stats.kstest(values, "uniform", axis=1).pvalue for values in (ranks, np.abs(2 * ranks - 1)))
    return np.array([uniform, spread, stats.pearsonr(ranks, met, axis=1).pvalue])


def with_draws(known, draws):
    """With smaller clouds, in whatever wraps them."""
    if isinstance(known, SampledKnowledge):
        return replace(known, draws=draws)
    if isinstance(known, tuple):
        return tuple(with_draws(part, draws) for part in known)
    if isinstance(known, dict):
        return {name: with_draws(part, draws) for name, part in known.items()}
    wrapped = {
        key: with_draws(getattr(known, key), draws) for key in ("parts", "sides", "inner") if hasattr(known, key)
    }
    return replace(known, **wrapped)


def _is_staged(model, case):
    return "stages" in model.tables["outcomes"][case["outcome"]]


def _met(case, trials):
    values = trials[case["outcome"]]
    if "at_most" not in case and "at_least" not in case:
        return values == 1
    exceeded = trials.get(f"{case['outcome']}:censored", 0) > 0
    return values.between(case.get("at_least", -np.inf), case.get("at_most", np.inf)) & np.logical_not(exceeded)
