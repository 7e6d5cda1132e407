"""Stage repairs from their definition, with no use of the product's code."""

from functools import cache
from itertools import product

import numpy as np
from scipy.stats import beta, dirichlet_multinomial, norm, qmc


def repaired(p, shares, stage):
    """The product of the other stages' chances of passing. `shares` is (stages, draws)."""
    failing = (1 - p) * shares
    passing = 1 - failing / (1 - (np.cumsum(failing, axis=0) - failing))
    return np.delete(passing, stage, axis=0).prod(axis=0)


def utilities(p, shares):
    """Of accepting, rejecting and repairing the second stage, with the truth known."""
    as_it_is, fixed = (norm.cdf((oe - 0.75) / 0.05) for oe in (p, repaired(p, shares, 1)))
    return np.array([-1.5 + 2.5 * as_it_is, 0 * p, -1.7 + 2.5 * (0.8 * fixed + 0.2 * as_it_is)])


def enumerated(a, b, counts, sizes, cost, power=14):
    """One day, the whole plan and the best stopping, over every way that the trials can fall among three stages.

    Each state's belief is today's draws, weighted by its likelihood.
    """
    first, second, third = qmc.Sobol(3, seed=0).random_base2(power).T
    p, launch = beta.ppf(first, a, b), beta.ppf(second, counts[0], sum(counts[1:]))
    guidance = (1 - launch) * beta.ppf(third, *counts[1:])
    shares = np.array([launch, guidance, 1 - launch - guidance])
    known, logs = utilities(p, shares), np.log([p, *((1 - p) * shares)])

    @cache
    def stopping(state):
        weights = np.exp(np.array(state) @ logs)
        return (known @ weights / weights.sum()).max()

    @cache
    def going(state, day, last, may_stop):
        size, (hits, *misses) = sizes[day], state
        value = -cost * size
        for failed in product(range(size + 1), repeat=3):
            if (missed := sum(failed)) <= size:
                chance = dirichlet_multinomial.pmf([size - missed, missed], [a + hits, b + sum(misses)], size)
                chance *= dirichlet_multinomial.pmf(failed, np.add(counts, misses), missed) if missed else 1
                later = tuple(np.add(state, [size - missed, *failed]).tolist())
                options = [going(later, day + 1, last, may_stop)] if day < last else []
                value += chance * max(options + ([stopping(later)] if may_stop or day == last else []))
        return value

    start, last = (0, 0, 0, 0), len(sizes) - 1
    return going(start, 0, 0, False), going(start, 0, last, False), going(start, 0, last, True)
