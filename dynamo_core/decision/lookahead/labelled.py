"""A construction's figure for futures that are not conjugate, and so know one exact draw of OE: their own truth.

Among futures with like margins, those truths are spread as the posterior is. So the calibration is a regression of the
truths on the margins: for their mean or, under compliance, for their quantile. It takes many futures, and is exact only
as far as the margins hold all that a future knows of a case.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from dynamo_core.decision.sampling import REPLICATES, standard_error
from dynamo_core.decision.today.merit import Merit
from dynamo_core.knowledge import Array, Futures, Knowledge, Margins

from .calibration import Calibration, Scale, closed_form, features_of, nearness_of

ERROR = 1.4e-3  # in merit
MOST = 2**20  # futures
EFFORT = 2**29  # the cap on futures × the cost of one, in draws
MEMORY, EVENING_MEMORY = 2**23, 2**20  # likewise on futures × cases: over all evenings, and on one
PIECE = 512  # futures a replicate
ROUNDS, RIDGE = 6, 0.1
EDGES = (0.015, 0.03)  # of a future's sd: how far its figure may be off, however many futures there are


class Labelled(NamedTuple):
    """Each array is (cases, replicates, futures)."""

    mean: Array
    sd: Array
    oe: Array

    @classmethod
    def of(cls, futures: Futures, draw_width: int, rng: np.random.Generator, order: Array | None = None) -> Self:
        """`order` says which future each is, if they are not replicate by replicate."""
        oe = futures.draw_oe(rng.standard_normal((len(futures), 1, draw_width)))[..., 0]
        at = slice(None) if order is None else np.argsort(order)
        return cls(*(a[:, at].astype(np.float32).reshape(len(a), REPLICATES, -1) for a in (*futures.margins(), oe)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    @property
    def margins(self) -> Margins:
        return Margins(self.mean.reshape(len(self.mean), -1), self.sd.reshape(len(self.sd), -1))


def most_labelled(knowledge: Knowledge, scoring: Merit, evenings: int, trials: int) -> int:
    """How many futures a replicate can have, if each runs so many trials."""
    cases, cost = len(scoring.required), 2 * evenings * knowledge.draw_cost + trials * knowledge.draw_width
    return max(int(min(MOST, EFFORT / cost, min(MEMORY / evenings, EVENING_MEMORY) / cases)) // REPLICATES, PIECE)


def calibrated(scoring: Merit, labelled: Labelled) -> tuple[Calibration, Array]:
    """With (merits, replicates): how far each replicate alone would have moved the futures' mean merit."""
    margins, oe = labelled.margins, labelled.oe.reshape(len(labelled.oe), -1)
    rough = closed_form(scoring, margins).astype(float)
    care = nearness_of(scoring, rough)
    care /= care.mean(axis=1, keepdims=True)
    scales = Scale.of(rough, care), Scale.of(margins.sd, care)
    features = features_of(scales, rough, margins.sd)
    weights = np.zeros(features.shape[:2])
    for _ in range(ROUNDS):
        excess, slope = _excess(scoring, rough + np.einsum("cf,cfn->cn", weights, features), margins.sd, oe)
        curvature = (features * (care * slope)[:, None]) @ features.mT + RIDGE * np.eye(features.shape[1])
        by_replicate = (care * excess).reshape(labelled.oe.shape)
        pulls = np.einsum("cfrn,crn->cfr", features.reshape(*weights.shape, REPLICATES, -1), by_replicate)
        steps = np.linalg.solve(curvature, REPLICATES * pulls - RIDGE * weights[..., None])
        step = steps.mean(axis=-1)
        weights += step / np.maximum(np.abs(step).sum(axis=1, keepdims=True), 1)
    fit = Calibration(scoring, scales, weights, 0.0)
    moves = _moves(fit, steps - step[..., None], Labelled(*(array[..., : 2 * PIECE] for array in labelled)).margins)
    error = standard_error(moves)
    if scoring.event.utility.confidence:
        error = np.hypot(error, _lump(scoring, rough + np.einsum("cf,cfn->cn", weights, features), margins.sd))
    return replace(fit, error=float(error.max())), moves


def _lump(scoring: Merit, probits: Array, sd: Array) -> Array:
    """What rests on futures that sit together at the edge of complying, as a few hit/miss trials can leave them.

    Futures that are spread evenly across the edge cancel, as their errors do.
    """

    def merit(shift: float) -> Array:
        return np.asarray(scoring.of(ndtr(probits + shift * sd)).mean(axis=-1))

    bends = np.array([merit(-edge) + merit(edge) for edge in EDGES]) - 2 * merit(0)
    return np.asarray(np.abs(bends).max(axis=0) / 2)


def _excess(scoring: Merit, probits: Array, sd: Array, oe: Array) -> tuple[Array, Array]:
    """What averages to zero where the figure is right, and how fast it falls as the figure rises."""
    if not (confidence := scoring.event.utility.confidence):
        return oe - ndtr(probits), _density(probits)
    above = (ndtri(oe.astype(float).clip(1e-9, 1 - 1e-9)) - probits) / sd
    # Mostly the density that is seen. A little of a normal one keeps a step short where none is.
    density = 0.9 * _density(above / 0.3) / 0.3 + 0.1 * _density(ndtri(confidence))
    return (above >= 0) - confidence, density / sd


def _density(z: Array) -> Array:
    return np.asarray(np.exp(-np.square(z) / 2) / np.sqrt(2 * np.pi))


def _moves(fit: Calibration, deviations: Array, margins: Margins) -> Array:
    """Each replicate's deviation is tried at the size of the pooled error, since merit can be a step."""
    rough, size = closed_form(fit.scoring, margins), np.sqrt(REPLICATES)
    tried = (fit.weights[..., None] + deviations / size).mT @ features_of(fit.scales, rough, margins.sd)
    merits = fit.scoring.of(ndtr(rough[:, None] + tried)).mean(axis=-1)
    return np.asarray(size * (merits - merits.mean(axis=1, keepdims=True)))
