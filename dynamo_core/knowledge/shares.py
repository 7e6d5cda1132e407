"""How a hit/miss outcome's misses divide among its stages.

    shares ~ Dirichlet(1, …, 1),    and after m_k misses at stage k,    Dirichlet(1 + m_1, …, 1 + m_K)

They are independent of the chance of a hit and of the conditions, before and after any trials.
"""

import numpy as np
from scipy.special import ndtr, softmax

from dynamo_core.event import Event, Trials
from dynamo_core.event.stages import failed_stages, stage_columns, stages_of
from dynamo_core.event.trials import earlier_results, total, weights_of

from .hit_miss import beta_binomial_cdf
from .protocol import Array
from .quantiles import log_gamma

PRIOR = 1.0


def stage_counts(event: Event, outcome: str, trials: Trials) -> Array:
    """The misses at each stage, each at its trial's weight."""
    failed, weights = failed_stages(event, trials)[stage_columns(event)[outcome]], weights_of(trials)
    return np.array([total(weights[failed == stage]) for stage in stages_of(event)[outcome]], dtype=float)


def prior_counts(event: Event, outcome: str) -> Array:
    """The Dirichlet's parameters before the first trial, with the results of any earlier tests."""
    earlier = stage_counts(event, outcome, earlier_results(event)) if event.earlier_tests else 0
    return np.asarray(np.full(len(stages_of(event)[outcome]), PRIOR) + earlier)


def drawn_shares(counts: Array, normals: Array) -> Array:
    """(stages, futures, draws). `counts` is (stages, futures), and `normals` is (futures, draws, stages)."""
    return np.asarray(softmax([log_gamma(own, normals[..., place]) for place, own in enumerate(counts)], axis=0))


def repaired(oe: Array, shares: Array, place: int) -> Array:
    """The chance of a hit if one stage always passed: p, over the chance of passing that stage once it is reached."""
    hit = np.maximum(oe, 1e-30)
    passes = hit + (1 - hit) * shares[place + 1 :].sum(axis=0)
    return np.asarray(np.minimum(hit + hit / passes * (1 - hit) * shares[place], 1))


def shared_out(misses: Array, counts: Array, normals: Array) -> Array:
    """(stages, futures): each future's new misses, by stage. Each stage in turn takes a beta-binomial part of the rest.

    `normals` is (futures, stages − 1).
    """
    found, left = np.zeros(counts.shape, dtype=int), misses.copy()
    for place, levels in enumerate(ndtr(normals.T.astype(float))):
        own, later = counts[place], counts[place + 1 :].sum(axis=0)
        for size in np.unique(left[left > 0]).tolist():
            at = left == size
            found[place, at] = (beta_binomial_cdf(size, own[at], later[at]) < levels[at, None]).sum(axis=1)
        left -= found[place]
    found[-1] = left
    return found
