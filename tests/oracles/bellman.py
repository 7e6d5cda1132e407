"""The exact value of a plan, for one requirement at one point and a plan that sets every factor.

The state is one number: m, the margin to the threshold in units of s = √(β/α). With v = x·V·x at the case's point,

    Φ⁻¹(OE) = m·√(χ²(α)/α) + √v·Z,

and by equations (18) and (20) a day of n trials, which shrinks v to v⁺, moves m to

    m⁺ = (m + √(v − v⁺)·t) / √((α + t²)·(1 + G) / (α + n)),    t ~ Student(α),  G ~ χ²(n − 1) / χ²(α + 1).

Recursion (21) then runs on a grid of m.
"""

import numpy as np
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import betaincinv, ndtr, ndtri

from . import regression, utility


def course(tables, trials, days):
    """The one case, today's margin, and each evening's degrees of freedom and variance."""
    (case,) = tables["requirements"]
    (point,), _ = utility.conditions(tables, case, 2)
    threshold, sign = utility.bound(tables, case)
    known = regression.posterior(tables, trials)
    start = np.array([sign * (threshold - point @ known.mean) / np.sqrt(known.beta / known.alpha)])

    states = [(known.alpha, point @ known.v @ point)]
    for rows in days:
        known = regression.equation_18(known, regression.design(tables, rows, (len(rows),)), np.zeros(len(rows)))
        states.append((known.alpha, point @ known.v @ point))
    return case, start, states


def plan_values(tables, trials, days, fineness=1):
    """`one_day`, `whole_plan` and `sequential`, for a list of days' rows."""
    case, start, states = course(tables, trials, days)
    costs = [utility.day_cost(tables, rows) for rows in days]
    grid = _Grid(ndtri(case["probability"]), 500 * fineness)

    def stop(evening):
        merit, variance = map(grid.refined, _belief(tables, case, grid, *states[evening], fineness))
        return utility.utilities(tables, merit, variance).max(axis=0)

    def go(evening, margins, values):
        moved, weights = _moved(margins, *states[evening], *states[evening + 1], fineness)
        return [weights @ np.interp(moved, grid.fine, value) - costs[evening] for value in values]

    whole = best = stop(len(days))
    for evening in range(len(days) - 1, 0, -1):
        whole, best = map(grid.refined, go(evening, grid.coarse, [whole, best]))
        best = np.maximum(best, stop(evening))
    values = go(0, start, [stop(1), whole, best])
    return {name: float(v[0]) for name, v in zip(("one_day", "whole_plan", "sequential"), values, strict=True)}


class _Grid:
    """Margins, crowded about the required one. Smooth functions are found on a few and splined to many."""

    def __init__(self, centre, count):
        self.coarse, self.fine = (centre + 0.25 * np.sinh(np.linspace(-12, 12, n + 1)) for n in (count, 32 * count))

    def refined(self, values):
        return CubicSpline(self.coarse, values)(self.fine)


def _nodes(count):
    """Probabilities evenly spaced on the normal scale, and their weights."""
    z = np.linspace(-5.5, 5.5, count)
    return ndtr(z), stats.norm.pdf(z) / stats.norm.pdf(z).sum()


def _moved(margins, alpha, v, next_alpha, next_v, fineness):
    trials = round(next_alpha - alpha)
    (t_levels, t_weights), (g_levels, g_weights) = _nodes(81 * fineness), _nodes(13 * fineness)
    t = stats.t.ppf(t_levels, alpha)[:, None]
    g = 1 / betaincinv((alpha + 1) / 2, (trials - 1) / 2, g_levels) - 1 if trials > 1 else np.zeros_like(g_levels)
    moved = (margins[:, None, None] + np.sqrt(max(v - next_v, 0)) * t) / np.sqrt((alpha + t**2) * (1 + g) / next_alpha)
    return moved.reshape(len(margins), -1).T, np.outer(t_weights, g_weights).ravel()


def _belief(tables, case, grid, alpha, v, fineness):
    """E[score] and Var[OE] at each m. Φ⁻¹(OE) is cut into cells, with an edge where a step would be."""
    edges = ndtri(case["probability"]) + 0.25 * np.sinh(np.linspace(-4.2, 4.2, 240 * fineness + 1))
    p = ndtr((edges[1:] + edges[:-1]) / 2)
    cells = np.diff(ndtr((edges[1:-1] - grid.coarse[:, None]) / np.sqrt(v)), prepend=0, append=1)
    levels, weights = _nodes(41 * fineness)
    centres = np.outer(grid.coarse, np.sqrt(stats.chi2.ppf(levels, alpha) / alpha))
    moments = (grid.refined(cells @ f) for f in (utility.score(tables, case, p), p, p**2))
    merit, mean, square = (np.interp(centres, grid.fine, moment) @ weights for moment in moments)
    return merit, square - mean**2
