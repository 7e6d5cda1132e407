"""The recursion of `bellman`, for the constructions. Their merits can jump, so a day takes many more nodes.

At a margin m, the mean OE is T(m / √(1 + v)) for Student's T, and the chance that the case is met is noncentral t.
"""

import numpy as np
from scipy import stats
from scipy.special import betaincinv, ndtri

from . import bellman, utility


def values(tables, trials, days, nodes=301):
    """Today's merit, and `one_day`, `whole_plan` and `sequential`."""
    case, start, states = bellman.course(tables, trials, days)
    grid = bellman._Grid(ndtri(case["probability"]), 400)

    def stop(evening):
        variance = grid.refined(bellman._belief(tables, case, grid, *states[evening], 1)[1])
        return utility.utilities(tables, _merit(tables, case, grid, *states[evening], nodes), variance).max(axis=0)

    def go(evening, margins, later, count):
        cost = utility.day_cost(tables, days[evening])
        return [mean - cost for mean in _expected(grid, margins, later, *states[evening], *states[evening + 1], count)]

    whole = best = stop(len(days))
    for evening in range(len(days) - 1, 0, -1):
        whole, best = map(grid.refined, go(evening, grid.coarse, [whole, best], nodes))
        best = np.maximum(best, stop(evening))
    found = [float(value[0]) for value in go(0, start, [stop(1), whole, best], 20_001)]
    today = float(_merit(tables, case, grid, *states[0], 20_001, start)[0])
    return today, dict(zip(("one_day", "whole_plan", "sequential"), found, strict=True))


def _merit(tables, case, grid, alpha, v, nodes, margins=None):
    """At these margins, or on the fine grid."""
    stated, at = tables["utility"], grid.fine if margins is None else margins
    if stated["construction"] == "compliance":
        least = np.sqrt(v) * stats.nct.ppf(stated["confidence"], alpha, ndtri(case["probability"]) / np.sqrt(v))
        return 1.0 * (at >= least)
    uses = stated.get("uses", 0)
    later = (alpha + uses, v / (1 + uses * v))
    merit = utility.score(tables, case, stats.t.cdf(grid.fine / np.sqrt(1 + later[1]), later[0]))
    if not uses:
        return np.interp(at, grid.fine, merit)
    (expected,) = _expected(grid, grid.coarse if margins is None else at, [merit], alpha, v, *later, nodes)
    return grid.refined(expected) if margins is None else expected


def _expected(grid, margins, later, alpha, v, next_alpha, next_v, nodes):
    trials = round(next_alpha - alpha)
    (t_levels, t_weights), (g_levels, g_weights) = (
        bellman._nodes(nodes),
        bellman._nodes(13 if len(margins) > 1 else 201),
    )
    t = stats.t.ppf(t_levels, alpha)
    g = 1 / betaincinv((alpha + 1) / 2, (trials - 1) / 2, g_levels) - 1 if trials > 1 else np.zeros_like(g_levels)
    scales = np.sqrt(np.outer(1 + g, alpha + t**2) / next_alpha)
    moved = (margins[:, None, None] + np.sqrt(max(v - next_v, 0)) * t) / scales
    return [np.interp(moved, grid.fine, value) @ t_weights @ g_weights for value in later]
