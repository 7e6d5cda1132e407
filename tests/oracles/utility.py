"""OE, merit and money, by averaging over a grid of conditions and over draws of the parameters."""

from itertools import product

import numpy as np
from scipy import stats
from scipy.special import ndtr, ndtri

from . import regression


def conditions(tables, case, order):
    """x and weights over a case's free factors: every level, and `order` Gauss-Legendre nodes a number."""
    used = {name for term in regression.terms(tables) for name in term.split(":")}
    nodes, weights = np.polynomial.legendre.leggauss(order)
    axes = {}
    for name, factor in tables.get("factors", {}).items():
        if name in case.get("where", {}):
            axes[name] = [(case["where"][name], 1.0)]
        elif name in used and "levels" in factor:
            axes[name] = list(zip(factor["levels"], regression.shares(factor), strict=True))
        elif name in used:
            axes[name] = list(zip(np.interp(nodes, [-1, 1], factor["range"]), weights / 2, strict=True))
    grid = list(product(*axes.values()))
    settings = {name: [point[axis][0] for point in grid] for axis, name in enumerate(axes)}
    return regression.design(tables, settings, (len(grid),)), np.array([np.prod([w for _, w in p]) for p in grid])


def bound(tables, case):
    """The threshold on the model's scale, and +1 for `at_most` or −1 for `at_least`."""
    key = "at_most" if "at_most" in case else "at_least"
    return regression.on_model_scale(tables, case[key]), 1 if key == "at_most" else -1


def score(tables, case, p):
    utility, required = tables.get("utility", {}), case["probability"]
    return {
        "linear": lambda: p,
        "quadratic": lambda: p**2,
        "cubic": lambda: 3 * p**2 - 2 * p**3,
        "step": lambda: 1.0 * (p >= required),
        "soft": lambda: ndtr((p - required) / utility.get("softness", min(required, 1 - required) / 4)),
    }[utility.get("shape", "soft")]()


def utilities(tables, merit, variance):
    """(decisions, ...)"""
    return np.array(
        [
            d["if_fails"] + (d["if_meets"] - d["if_fails"]) * merit - d.get("imprecision", 0) * variance / 0.01
            for d in tables["decisions"].values()
        ]
    )


def day_cost(tables, rows):
    costs = tables.get("costs", {})
    total = costs.get("per_day", 0) + len(rows) * costs.get("per_trial", 0)
    for name, extras in costs.get("per_level", {}).items():
        factor = tables["factors"][name]
        for level, share in zip(factor["levels"], regression.shares(factor), strict=True):
            total += extras.get(level, 0) * ((rows[name] == level).sum() if name in rows else share * len(rows))
    return float(total)


def even_draws(known, count, seed):
    """Chi-squares and normals at scrambled Sobol points."""
    points = stats.qmc.Sobol(1 + known.mean.shape[-1], rng=seed).random(count).clip(1e-12)
    return stats.chi2.ppf(points[:, 0], known.alpha), ndtri(points[:, 1:])


class Judge:
    """What a system with given parameters is worth."""

    def __init__(self, tables, order=8):
        self.tables, self.cases = tables, tables["requirements"]
        self.grids = [conditions(tables, case, order) for case in self.cases]
        self.weights = np.array([case.get("weight", 1) for case in self.cases], dtype=float)

    def oe(self, c, sigma):
        """(cases, ...)"""
        scaled = np.concatenate([1 / sigma[..., None], c / sigma[..., None]], axis=-1).reshape(sigma.size, -1)
        oe = np.empty((len(self.cases), sigma.size))
        for index, (case, (x, weights)) in enumerate(zip(self.cases, self.grids, strict=True)):
            threshold, sign = bound(self.tables, case)
            rows, step = sign * np.column_stack([np.full(len(x), threshold), -x]), 2**17 // len(x) + 1
            for at in range(0, sigma.size, step):
                oe[index, at : at + step] = ndtr(scaled[at : at + step] @ rows.T) @ weights
        return oe.reshape(-1, *sigma.shape)

    def event_oe(self, oe):
        return np.average(oe, axis=0, weights=self.weights)

    def merit(self, oe):
        scores = np.array([score(self.tables, case, p) for case, p in zip(self.cases, oe, strict=True)])
        mandatory = np.array([case.get("mandatory", False) for case in self.cases])
        if self.tables.get("utility", {}).get("roll_up") == "all" or mandatory.all():
            return scores.prod(axis=0)
        return scores[mandatory].prod(axis=0) * np.average(scores[~mandatory], 0, self.weights[~mandatory])

    def belief(self, c, sigma):
        """E[merit] and Var[event OE], over the last axis of draws."""
        oe = self.oe(c, sigma)
        return self.merit(oe).mean(axis=-1), self.event_oe(oe).var(axis=-1, ddof=1)


class Today:
    """An assessment's figures that need no look-ahead."""

    def __init__(self, tables, trials, order=8, draws=2**16):
        self.judge, self.known = Judge(tables, order), regression.posterior(tables, trials)
        self.oe = self.judge.oe(*regression.parameters(self.known, *even_draws(self.known, draws, seed=1)))
        self.event_oe, merits = self.judge.event_oe(self.oe), self.judge.merit(self.oe)
        self.merit = merits.mean()
        self.decisions = dict(zip(tables["decisions"], utilities(tables, self.merit, self.event_oe.var()), strict=True))
        self.perfect_information = utilities(tables, merits, 0).max(axis=0).mean()
        self.probability_met = [(p >= c["probability"]).mean() for p, c in zip(self.oe, self.judge.cases, strict=True)]


def spread(oe):
    return {"mean": oe.mean(), "sd": oe.std(), "low": np.quantile(oe, 0.1), "high": np.quantile(oe, 0.9)}
