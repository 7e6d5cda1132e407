"""The NNIG regression as the paper writes it: in floating point, and in exact fractions."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np


class Nnig(NamedTuple):
    """The paper's κ = (μ, V, α, β). Leading axes, if any, are futures."""

    mean: np.ndarray
    v: np.ndarray
    alpha: float
    beta: np.ndarray


def outcome(tables):
    ((name, table),) = tables["outcomes"].items()
    return name, table


def terms(tables):
    return outcome(tables)[1].get("terms", list(tables.get("factors", {})))


def columns(tables):
    """Each coefficient's name, its term, and the (factor, level) pairs that it multiplies."""
    found = [("intercept", "intercept", ())]
    for term in terms(tables):
        choices = [[(f, level) for level in tables["factors"][f].get("levels", [None])] for f in term.split(":")]
        for parts in product(*choices):
            found.append((":".join(f if level is None else f"{f}[{level}]" for f, level in parts), term, parts))
    return found


def design(tables, settings, shape):
    x = np.ones((*shape, len(columns(tables))))
    for column, (_, _, parts) in enumerate(columns(tables)):
        for name, level in parts:
            if level is None:
                low, high = tables["factors"][name]["range"]
                x[..., column] *= 2 * (np.asarray(settings[name], dtype=float) - low) / (high - low) - 1
            else:
                x[..., column] *= np.asarray(settings[name]) == level
    return x


def on_model_scale(tables, values):
    return np.log(values) if outcome(tables)[1]["model"] == "lognormal" else np.asarray(values, dtype=float)


def observations(tables, trials):
    return design(tables, trials, (len(trials),)), on_model_scale(tables, trials[outcome(tables)[0]].to_numpy(float))


def prior(tables):
    stated = outcome(tables)[1]["prior"]
    means, sds, sigma, weight = stated.get("mean", {}), stated["sd"], stated["sigma"], stated["sigma_weight"]
    mean = np.array([means.get(name, 0) for name, _, _ in columns(tables)], dtype=float)
    sd = np.array([sds.get(name, sds.get(term, sds.get("default"))) for name, term, _ in columns(tables)], dtype=float)
    return Nnig(mean, np.diag((sd / sigma) ** 2), weight, np.float64(weight * sigma**2))


def equation_18(known, x, y):
    v = np.linalg.inv(np.linalg.inv(known.v) + x.T @ x)
    surprise = y - x @ known.mean
    beta = known.beta + surprise @ np.linalg.solve(np.eye(len(y)) + x @ known.v @ x.T, surprise)
    return Nnig((known.mean @ np.linalg.inv(known.v) + y @ x) @ v, v, known.alpha + len(y), beta)


def equation_19(known, x, y, inverse=np.linalg.inv):
    w = inverse(known.v)
    nu = known.mean @ w
    gamma = known.beta + known.mean @ nu
    w, nu, gamma = w + x.T @ x, nu + y @ x, gamma + y @ y
    v = inverse(w)
    return Nnig(nu @ v, v, known.alpha + len(y), gamma - nu @ v @ nu)


def exactly(known, x, y):
    """Equation (19) in rational arithmetic, where cancellation costs nothing."""
    exact = np.frompyfunc(Fraction, 1, 1)
    start = Nnig(exact(known.mean), exact(known.v), known.alpha, Fraction(known.beta))
    mean, v, alpha, beta = equation_19(start, exact(x), exact(y), _gauss_jordan)
    return Nnig(mean.astype(float), v.astype(float), alpha, float(beta))


def _gauss_jordan(matrix):
    size = len(matrix)
    rows = np.hstack([matrix, np.eye(size, dtype=int).astype(object)])
    for pivot in range(size):
        rows[pivot] = rows[pivot] / rows[pivot, pivot]
        for other in set(range(size)) - {pivot}:
            rows[other] = rows[other] - rows[other, pivot] * rows[pivot]
    return rows[:, size:]


def posterior(tables, trials):
    return equation_18(prior(tables), *observations(tables, trials)) if len(trials) else prior(tables)


def after(known, x, y):
    """Equation (18) in many futures at once: y is (futures, trials). β is rearranged into a sum of squares."""
    w = np.linalg.inv(known.v)
    v = np.linalg.inv(w + x.mT @ x)
    step = np.matvec(v, np.vecmat(y - np.matvec(x, known.mean), x))
    residuals = y - np.matvec(x, known.mean + step)
    beta = known.beta + np.vecdot(residuals, residuals) + np.vecdot(step, np.matvec(w, step))
    return Nnig(known.mean + step, v, known.alpha + y.shape[-1], beta)


def parameters(known, chi_squares, normals):
    """c, (..., draws, coefficients), and σ, (..., draws), by equation (17)."""
    sigma = np.sqrt(np.asarray(known.beta)[..., None] / chi_squares)
    return known.mean[..., None, :] + sigma[..., None] * (normals @ np.linalg.cholesky(known.v).mT), sigma


def random_parameters(known, shape, rng):
    return parameters(known, rng.chisquare(known.alpha, shape), rng.standard_normal((*shape, known.mean.shape[-1])))


def shares(factor):
    weights = np.array(factor.get("profile", [1] * len(factor["levels"])), dtype=float)
    return weights / weights.sum()


def run_day(tables, known, truth, rows, rng):
    """Every future runs each trial on its own true (c, σ), at open factors of its own."""
    (c, sigma), settings = truth, dict(rows.items())
    shape = (len(rows),)
    for name, factor in tables.get("factors", {}).items():
        if name not in rows:
            shape = (len(sigma), len(rows))
            if "levels" in factor:
                settings[name] = rng.choice(factor["levels"], shape, p=shares(factor))
            else:
                settings[name] = rng.uniform(*factor["range"], shape)
    x = design(tables, settings, shape)
    return after(known, x, np.matvec(x, c) + sigma[:, None] * rng.standard_normal((len(sigma), len(rows))))
