"""Stage repairs from their definition, with no use of the product's code."""

import numpy as np
from scipy.special import softmax
from scipy.stats import beta, norm, qmc


def repaired(p, shares, stage):
    """The product of the other stages' chances of passing. `shares` is (stages, draws)."""
    failing = (1 - p) * shares
    passing = 1 - failing / (1 - (np.cumsum(failing, axis=0) - failing))
    return np.delete(passing, stage, axis=0).prod(axis=0)


def utilities(p, shares):
    """Of accepting, rejecting and repairing the second stage, with the truth known."""
    as_it_is, fixed = (norm.cdf((oe - 0.75) / 0.05) for oe in (p, repaired(p, shares, 1)))
    return np.array([-1.5 + 2.5 * as_it_is, 0 * p, -1.7 + 2.5 * (0.8 * fixed + 0.2 * as_it_is)])


def enumerated(a, b, counts, sizes, cost, power=11):
    """One day, the whole plan and the best stopping, over every way that the trials can fall among three stages.

    Values are lists by the count of misses, of arrays by those at the first stage and at the second.
    """
    evenings = np.cumsum(sizes).tolist()
    stopping = _stopping(a, b, counts, evenings, power)

    def worth(last, may_stop):
        value = stopping[last]
        for trials in reversed(range(last)):
            value = [_next_trial(value, a + trials - m, b + m, counts, m) - cost for m in range(trials + 1)]
            if may_stop and trials in stopping:
                value = list(map(np.maximum, value, stopping[trials]))
        return value[0].item()

    return worth(evenings[0], False), worth(evenings[-1], False), worth(evenings[-1], True)


def _next_trial(value, a, b, counts, misses):
    first, second, third = _split(misses) + np.reshape(counts, (3, 1, 1))
    later = value[misses + 1]
    missed = (first * later[1:, :-1] + second * later[:-1, 1:] + third * later[:-1, :-1]) / (first + second + third)
    return (a * value[misses] + b * missed) / (a + b)


def _split(misses):
    """The misses at each stage. Cells in which the first two exceed the whole are never reached."""
    first, second = np.indices((misses + 1, misses + 1))
    return np.array([first, second, np.maximum(misses - first - second, 0)])


def _stopping(a, b, counts, evenings, power):
    """Each state's belief is a grid of p and today's draws of the shares, weighted by its likelihood."""
    p, (u, v) = (np.arange(200) + 0.5) / 200, qmc.Sobol(2, seed=0).random_base2(power).T
    first = beta.ppf(u, counts[0], sum(counts[1:]))
    second = (1 - first) * beta.ppf(v, *counts[1:])
    shares = np.array([first, second, 1 - first - second])
    known, found = np.array([utilities(np.full(len(u), at), shares) for at in p]), {n: [] for n in evenings}
    for misses in range(evenings[-1] + 1):
        weights = softmax(np.moveaxis(_split(misses), 0, -1) @ np.log(shares), axis=-1)
        for trials in (trials for trials in evenings if trials >= misses):
            given_shares = np.tensordot(softmax(beta.logpdf(p, a + trials - misses, b + misses)), known, 1)
            found[trials].append((weights @ given_shares.T).max(axis=-1))
    return found
