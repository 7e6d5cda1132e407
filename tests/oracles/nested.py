"""The value of a plan by nested Monte Carlo.

Each future draws a true system and runs every trial on it. Each evening it measures what it believes by inner draws
from its own posterior. A stopping rule is fitted on one set of futures and valued on another, and a decision is paid
on fresh inner draws. So each value is unbiased for the rule that it follows, and no rule beats the optimal one.
"""

from typing import NamedTuple

import numpy as np

from . import regression, utility

BLOCK = 2048  # futures in memory at a time
KNOTS = 20


class Value(NamedTuple):
    value: float
    se: float


class Nested:
    def __init__(self, today, days, inner=64, paid=16):
        self.today, self.days, self.inner, self.paid = today, days, inner, paid
        self.tables = today.judge.tables
        self.costs = np.array([utility.day_cost(self.tables, rows) for rows in days])

    def evenings(self, count, rng):
        """Each evening's posteriors, and their (merit, variance) as the rule sees them."""
        known = self.today.known
        truth = regression.random_parameters(known, (count,), rng)
        for rows in self.days:
            known = regression.run_day(self.tables, known, truth, rows, rng)
            draws = regression.parameters(known, *utility.even_draws(known, self.inner, seed=2))
            yield known, np.array(self.today.judge.belief(*draws))

    def rule(self, count, rng):
        """For each evening but the last, the gain from going on as a function of belief (Longstaff and Schwartz)."""
        blocks = [[belief for _, belief in self.evenings(size, rng)] for size in _blocks(count)]
        beliefs = np.concatenate(blocks, axis=-1)
        value, final = utility.utilities(self.tables, *beliefs[-1]).max(axis=0), beliefs[-1, 0]
        gains = []
        for belief, cost in zip(beliefs[-2::-1], self.costs[:0:-1], strict=True):
            now = utility.utilities(self.tables, *belief).max(axis=0)
            gains.insert(0, self._fit(belief, value - cost - now, final - belief[0]))
            going = gains[0](belief) > 0
            value, final = np.where(going, value - cost, now), np.where(going, final, belief[0])
        return gains

    def _fit(self, belief, gained, drift):
        """Piecewise linear in merit, with knots at the kinks of utility. Merit's drift has mean zero: it is noise."""
        merits = np.linspace(0, 1, 2001)
        kinks = merits[1:][np.diff(utility.utilities(self.tables, merits, belief[1].mean()).argmax(axis=0)) != 0]
        knots = np.unique([*np.quantile(belief[0], np.linspace(0, 1, KNOTS)), *kinks, *(kinks - 0.1), *(kinks + 0.1)])

        def basis(state):
            hats = np.array([np.interp(state[0], knots, row) for row in np.eye(len(knots))])
            usual = hats.T @ (first @ belief[1] / (first.sum(axis=1) + 1e-9))
            return np.vstack([hats, hats * ((state[1] - usual) / (usual + 1e-9)).clip(-1, 2)])

        first = np.array([np.interp(belief[0], knots, row) for row in np.eye(len(knots))])
        features = np.vstack([basis(belief), first * drift])
        ridge = np.repeat([1e-3, 1, 1e-3], len(knots))
        weights = np.linalg.solve(features @ features.T + np.diag(ridge), features @ gained)[: 2 * len(knots)]
        return lambda state: weights @ basis(state)

    def values(self, rule, count, rng):
        """`one_day`, `whole_plan` and `sequential`. Merit at the stop averages to today's: a control variate."""
        paths = np.concatenate([self._paid(rule, size, rng) for size in _blocks(count)], axis=-1)
        values = {}
        for name, (money, merit) in zip(("one_day", "whole_plan", "sequential"), paths, strict=True):
            slope = np.cov(money, merit)[0, 1] / (merit.var(ddof=1) + 1e-300)
            net = money - slope * (merit - self.today.merit)
            values[name] = Value(net.mean(), net.std(ddof=1) / np.sqrt(count))
        return values

    def _paid(self, rule, count, rng):
        paths, going, last = np.zeros((3, 2, count)), np.ones(count, dtype=bool), len(self.days) - 1
        for evening, (known, belief) in enumerate(self.evenings(count, rng)):
            stopping = going & (rule[evening](belief) <= 0) if evening < last else going
            going = going & ~stopping
            due = np.flatnonzero(stopping | (evening in (0, last)))
            if not len(due):
                continue
            v = known.v[due] if known.v.ndim == 3 else known.v
            theirs = regression.Nnig(known.mean[due], v, known.alpha, known.beta[due])
            merit, variance = self.today.judge.belief(*regression.random_parameters(theirs, (len(due), self.paid), rng))
            chosen = utility.utilities(self.tables, *belief[:, due]).argmax(axis=0)
            money = utility.utilities(self.tables, merit, variance)[chosen, np.arange(len(due))]
            paid = np.array([money - self.costs[: evening + 1].sum(), merit])
            paths[2][:, stopping] = paid[:, stopping[due]]
            for course, day in enumerate((0, last)):
                if evening == day:
                    paths[course] = paid
        return paths


def _blocks(count):
    return [min(BLOCK, count - start) for start in range(0, count, BLOCK)]


def plan_values(today, days, futures, training, inner=64, seed=0):
    nested, rng = Nested(today, days, inner), np.random.default_rng(seed)
    return nested.values(nested.rule(training, rng), futures, rng)
