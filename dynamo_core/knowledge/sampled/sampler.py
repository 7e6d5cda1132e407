"""From a posterior's density to a cloud of weighted draws, by the cheapest of three means that proves good enough.

1. Importance sampling on Sobol points, from a Student-t proposal that starts at Laplace's approximation and adapts.
2. Where the weights are poor, or there may be several peaks, tempering finds the proposal instead.
3. Where the weights are still poor, the tempered population goes on moving, as many short Markov chains.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from dynamo_core.errors import DynamoError
from dynamo_core.knowledge.protocol import Array
from dynamo_core.knowledge.sobol import sobol_points

from .model import LOG_SIGMA
from .proposal import Proposal, effective_size, normalised
from .target import FURTHEST, Target
from .tempering import Population

PILOT, BATCH = 2048, 2**14
GOOD, FAIR, POOR = 0.7, 0.25, 0.04  # effective draws, as shares of those made
FEWEST = 10_000  # effective draws; with these, a mean merit is good to 0.005 at worst
EFFORT = 2**29  # the cap on draws × (trials + unknowns)
MEMORY = 2**24  # likewise on draws × parameters
SWEEPS = 24


class Cloud(NamedTuple):
    parameters: Array
    """Columns, as `model` lays them out."""
    weights: Array
    effective_draws: float


def sample(target: Target, wanted: int) -> Cloud:
    """About `wanted` effective draws, or as many as the caps on effort allow."""
    rng, fewest = np.random.default_rng(0), min(wanted, FEWEST)
    pilot = max(min(PILOT, wanted // 2), 32 * target.width)
    most = max(min(8 * wanted, EFFORT // target.cost, MEMORY // target.model.width), 4 * fewest)
    concave, population = target.model.likelihood().concave, None
    proposal, share = _adapted(target, pilot, rng) if concave else (_wide(target.width), 0.0)
    if share < FAIR:
        population = _tempered(target, proposal, pilot, rng)
        proposal = population.shape
    cloud = _weighted(target, proposal, wanted, most, rng)
    if cloud.effective_draws < max(fewest, POOR * len(cloud.weights)):
        cloud = _chained(target, population or _tempered(target, proposal, pilot, rng), min(wanted, most), rng)
    far = np.abs(cloud.parameters[LOG_SIGMA] - np.log(target.peak.sigma)) > FURTHEST / 2
    if not (cloud.effective_draws >= fewest and cloud.weights @ far < 1e-3):
        raise _unconverged(target)
    return cloud


def _unconverged(target: Target) -> DynamoError:
    return DynamoError(
        f"The posterior of '{target.model.design.outcome}' did not converge, so there are no numbers to show. "
        "Give it fewer terms, or a prior with smaller 'sd' values or a larger 'sigma_weight', "
        "and check the trials for wrong values."
    )


def _wide(width: int) -> Proposal:
    """Wide enough to reach another peak, such as the one that believes a different trial to be the wild one."""
    return replace(Proposal.standard(width), root=3 * np.eye(width), dof=4.0)


def _adapted(target: Target, count: int, rng: np.random.Generator) -> tuple[Proposal, float]:
    """A proposal, and the share of effective draws that it or its forerunner gave."""
    proposal = Proposal.standard(target.width)
    for _ in range(3):
        points = proposal.points(rng.standard_normal((target.width + 1, count)))
        weights = normalised(target.log_density(points) - proposal.log_density(points))
        if (size := effective_size(weights)) < 4 * target.width + 20:
            return proposal, 0.0
        proposal = Proposal.fitted(points, weights)
        if size > GOOD * count or size > 40 * target.width:
            break
    return proposal, size / count


def _tempered(target: Target, start: Proposal, count: int, rng: np.random.Generator) -> Population:
    population = Population.tempered(target.log_density, start, count, rng)
    if population.heat < 1:
        raise _unconverged(target)
    return population


def _weighted(target: Target, proposal: Proposal, wanted: int, most: int, rng: np.random.Generator) -> Cloud:
    size = min(BATCH, 2 ** int(np.log2(wanted)))
    parameters, logs = [], np.empty(0)
    while True:
        points = proposal.points(ndtri((sobol_points(target.width + 1, 0, size, rng).T + 0.5) / 2.0**32))
        parameters.append(target.parameters(points))
        logs = np.append(logs, target.log_density(points) - proposal.log_density(points))
        effective = effective_size(weights := normalised(logs))
        hopeless = len(parameters) >= 4 and effective < POOR * len(logs)
        if effective >= wanted or len(logs) >= most or hopeless:
            return Cloud(np.hstack(parameters), weights, effective)


def _chained(target: Target, population: Population, wanted: int, rng: np.random.Generator) -> Cloud:
    """The chains' worth follows from how their means differ. If they still drift, they are worth nothing."""
    for _ in range(4):
        population = population.mixed(rng)
    sweeps = []
    for _ in range(max(SWEEPS, wanted // len(population.logs))):
        population = population.mixed(rng)
        sweeps.append(np.vstack([target.parameters(population.points), population.logs]))
    draws = np.stack(sweeps, axis=1)  # (parameters, sweeps, chains)
    varying = draws[np.ptp(draws, axis=(1, 2)) > 0]
    early, late = (half.mean(axis=1) for half in np.array_split(varying, 2, axis=1))
    drift = np.abs((late - early).mean(axis=1)) / (late - early).std(axis=1) * np.sqrt(draws.shape[2])
    a_chain = min((varying.var(axis=(1, 2)) / varying.mean(axis=1).var(axis=1)).min(), len(sweeps))
    effective = a_chain * draws.shape[2] if drift.max() < 5 and a_chain > 4 else 0.0
    return Cloud(draws[:-1].reshape(len(draws) - 1, -1), np.full(draws[0].size, 1 / draws[0].size), effective)
