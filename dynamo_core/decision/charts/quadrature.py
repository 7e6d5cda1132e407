"""Expectations under beta and gamma distributions, to about 1e-12, by Gauss-Legendre panels.

The variable is x = logit p, or the logarithm of a gamma variate: there both densities are smooth for any parameters.
Panels are three standard deviations wide. They are laid out in arcsin √p, or √gamma, where a standard deviation is the
same everywhere, and double in width along a tail that reaches the end of the range. The caller adds an edge wherever
its function bends or jumps. Weights are normalised by their sum, so no normalising constant is needed.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from dynamo_core.knowledge import Array

REACH = 11  # standard deviations
TAIL = 40  # e-foldings
GROUP = 8  # states
CHUNK = 2**17  # nodes at a time, counting each case

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)

Integrand = Callable[[Array, Array], Array]
"""From the states' indices, (panels,), and x, (panels, nodes), to values, (any, panels, nodes)."""


def beta_means(function: Integrand, a: Array, b: Array, edges: Array, cases: int = 1) -> Array:
    """(any, states): E[function] for logit p, p ~ Beta(a, b). `edges` is (states, any), or one row for all."""
    edges = np.broadcast_to(edges, (len(a), edges.shape[-1]))

    def part(states: Array) -> Array:
        owner, x, weights = _panels(_beta_edges(a[states], b[states], a[states] + b[states], cases), edges[states])
        owners = states[owner]
        density = -a[owners, None] * np.logaddexp(0, -x) - b[owners, None] * np.logaddexp(0, x)
        return _normalised(function(owners, x), density, weights, owner)

    return _in_chunks(part, len(a), cases, edges.shape[1])


def beta_row_means(function: Callable[[Array], Array], a: Array, b: Array, edges: Array, cases: int) -> Array:
    """E[function(p)] along a row of states, each with one more hit and one less miss than the last.

    They share their nodes. Within a group, each density is a common part times pʲ(1 − p)ᵏ, which saves exponentials.
    """
    _, x, weights = _panels(_beta_edges(a[:1], b[-1:], a[:1] + b[:1], cases), edges[None])
    x, size = x.ravel(), min(GROUP, len(a))
    logs = -np.logaddexp(0, np.array([-x, x]))
    members, firsts = np.arange(size), np.minimum(np.arange(0, len(a), size), len(a) - size)
    common = np.array([a[firsts], b[firsts + size - 1]]).T @ logs
    common = _exp(common - common.max(axis=1, keepdims=True)) * weights.ravel()
    own = _exp(logs.T @ np.array([members, members[::-1]]))
    grouped = (function(expit(x))[:, None] * common) @ own / (common @ own)
    means = np.empty((len(grouped), len(a)))
    means[:, firsts[:, None] + members] = grouped
    return means


def gamma_means(function: Integrand, shape: float, edges: Array, cases: int = 1) -> Array:
    """(any, states): E[function] for ln G, G ~ Gamma(shape, 1), with a row of `edges` for each state."""
    roots = 1.5 * np.arange(np.floor((np.sqrt(shape) - REACH / 2) / 1.5), (np.sqrt(shape) + REACH / 2) / 1.5 + 1)
    own = 2 * np.log(roots[roots > 0])
    if roots[0] <= 0:
        own = np.concatenate([own[0] - _doublings(shape)[::-1], own])

    def part(states: Array) -> Array:
        owner, x, weights = _panels(np.broadcast_to(own, (len(states), len(own))), edges[states])
        centred = x - np.log(shape)
        return _normalised(function(states[owner], x), shape * (centred - np.expm1(centred)), weights, owner)

    return _in_chunks(part, len(edges), cases, edges.shape[1])


def _beta_edges(least_a: Array, least_b: Array, total: Array, cases: int) -> Array:
    """(groups, any): edges that serve every Beta(a, total − a) with a ≥ `least_a` and total − a ≥ `least_b`."""
    divisions = np.ceil(np.pi / 3 * np.sqrt(total + 6 * cases + 16))[:, None]  # a product of scores narrows the peak
    width, reach = np.pi / 2 / divisions, REACH / 2 / np.sqrt(total)[:, None]
    first = np.floor((np.arcsin(np.sqrt(least_a / total))[:, None] - reach) / width)
    last = np.ceil((np.arccos(np.sqrt(least_b / total))[:, None] + reach) / width)
    low, high = np.maximum(first, 1), np.minimum(last, divisions - 1)
    edges = 2 * np.log(np.tan(width * np.minimum(low + np.arange((high - low).max() + 1), high)))
    if (first < 1).any():
        edges = np.hstack([edges[:, :1] - (first < 1) * _doublings(least_a.min())[::-1], edges])
    if (last >= divisions).any():
        edges = np.hstack([edges, edges[:, -1:] + (last >= divisions) * _doublings(least_b.min())])
    return np.asarray(edges)


def _exp(logs: Array) -> Array:
    """Clear of subnormal numbers, which are slow, even in a product of two."""
    return np.asarray(np.exp(np.maximum(logs, -330)))


def _doublings(decay: float) -> Array:
    return np.asarray(2.0 ** np.arange(max(np.log2(TAIL / decay), 3) + 1))


def _panels(own: Array, extra: Array) -> tuple[Array, Array, Array]:
    """Each panel's row, nodes and weights. Extra edges beyond a row's own are dropped."""
    edges = np.sort(np.hstack([own, np.minimum(np.maximum(extra, own[:, :1]), own[:, -1:])]))
    widths = edges[:, 1:] - edges[:, :-1]
    owner, column = np.nonzero(widths)
    half = widths[owner, column, None] / 2
    return owner, edges[owner, column, None] + half * (1 + _NODES), half * _WEIGHTS


def _normalised(values: Array, log_density: Array, weights: Array, owner: Array) -> Array:
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    weights = weights * np.exp(log_density - np.maximum.reduceat(log_density.max(axis=1), starts)[owner, None])
    sums = np.add.reduceat(np.einsum("vpn,pn->vp", values, weights), starts, axis=1)
    return np.asarray(sums / np.add.reduceat(weights.sum(axis=1), starts))


def _in_chunks(part: Callable[[Array], Array], states: int, cases: int, edges: int) -> Array:
    size = max(CHUNK // (len(_NODES) * (16 + edges) * cases), 1)
    return np.hstack([part(np.arange(start, min(start + size, states))) for start in range(0, states, size)])
