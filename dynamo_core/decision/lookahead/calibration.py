"""The figure that a construction scores, for any future, without drawing from each one's posterior.

For each case it is one number on the probit scale: of the mean OE or, under compliance, of the OE that is exceeded with
the stated confidence. A closed form in the future's margins comes close. A regression on pilot futures, each measured
with many evenly spread draws, corrects it. The result stands for the belief itself, so its error is kept for `se`.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from dynamo_core.decision.sampling import REPLICATES, Stream
from dynamo_core.decision.today.merit import Merit
from dynamo_core.knowledge import Array, Futures, Margins

MEASURED = 256  # futures
ERROR = 1.6e-4  # in merit: about half of what a value may have, which leaves room for the futures' own
REACH = 1.0  # probits from a requirement, within which accuracy counts most
DEGREE = 4


class Effort(NamedTuple):
    """Draws for each measured future. Both are powers of 2."""

    first: int
    most: int


class Scale(NamedTuple):
    """Where some values lie, for each case."""

    centre: Array
    width: Array

    @classmethod
    def of(cls, values: Array, weights: Array) -> Self:
        centre = np.average(values, axis=1, weights=weights, keepdims=True)
        variance = np.average(np.square(values - centre), axis=1, weights=weights, keepdims=True)
        return cls(centre, 3 * np.sqrt(variance) + 1e-6)

    def squashed(self, values: Array) -> Array:
        return np.asarray(np.tanh((values - self.centre) / self.width))


@dataclass(frozen=True)
class Calibration:
    scoring: Merit
    scales: tuple[Scale, Scale]
    weights: Array  # (cases, features)
    error: float
    """The standard error that it leaves in the mean merit of futures like the pilot's."""

    @classmethod
    def fitted(cls, scoring: Merit, futures: Futures, stream: Stream, effort: Effort) -> Self:
        """With more draws until it is precise. They are spread so evenly that its error falls as fast as they rise."""
        draws = effort.first
        while (fit := cls._on_draws(scoring, futures, stream, draws)).error > ERROR and draws < effort.most:
            draws = min(draws << int(np.ceil(np.log2(fit.error / ERROR))), effort.most)
        return fit

    @classmethod
    def _on_draws(cls, scoring: Merit, futures: Futures, stream: Stream, draws: int) -> Self:
        everyone = futures.margins()
        nearness = nearness_of(scoring, closed_form(scoring, everyone))
        chosen = np.sort(np.argsort(-nearness.mean(axis=0) * _spacing(len(futures)), kind="stable")[:MEASURED])
        margins, care = Margins(*(array[:, chosen] for array in everyone)), nearness[:, chosen]
        rough, measured = closed_form(scoring, margins), _measured(scoring, futures.take(chosen), stream, draws)
        care = care * np.where(np.abs(measured) < 4.5, 1, 1e-6)  # beyond this, OE is lost to rounding
        care /= care.mean(axis=1, keepdims=True)

        scales = Scale.of(rough, care), Scale.of(margins.sd, care)
        features = features_of(scales, rough, margins.sd)
        weighted = features * care[:, None]
        hat = np.linalg.solve(weighted @ features.mT + 1e-4 * np.eye(features.shape[1]), weighted)
        weights = np.einsum("cfn,cn->cf", hat, measured - rough)
        residuals = measured - rough - np.einsum("cf,cfn->cn", weights, features)
        fit = cls(scoring, scales, weights, 0.0)
        return cls(scoring, scales, weights, fit._error(everyone, hat * residuals[:, None], draws))

    def oe(self, margins: Margins) -> Array:
        """(cases, futures): the OE that the construction scores."""
        return np.asarray(ndtr(self._probits(margins)))

    def _probits(self, margins: Margins) -> Array:
        rough = closed_form(self.scoring, margins)
        return np.asarray(rough + np.einsum("cf,cfn->cn", self.weights, features_of(self.scales, rough, margins.sd)))

    def _error(self, margins: Margins, influences: Array, draws: int) -> float:
        """By the delta method, from each measured future's influence on the weights."""
        probits, scoring = self._probits(margins), self.scoring
        step = np.clip(0.25 * probits.std(axis=1, keepdims=True), 1e-4, 0.15)
        above, below = (scoring.scores(ndtr(probits + shift)) for shift in (step, -step))
        slopes = scoring.leverage((above + below) / 2)[0] * (above - below) / (2 * step)
        features = features_of(self.scales, closed_form(scoring, margins), margins.sd)
        pulls = np.einsum("cf,cfn->n", (features * slopes[:, None]).mean(axis=2), influences)
        # A quantile of so many draws is biased by up to about this much.
        bias = (slopes * margins.sd).sum(axis=0).mean() / draws if scoring.event.utility.confidence else 0
        return float(np.hypot(np.linalg.norm(pulls), bias))


def _spacing(count: int) -> Array:
    """Priorities that make a future's chance of being measured rise with its nearness, without shutting any out."""
    return np.asarray(1 / ((np.arange(1, count + 1) * (np.sqrt(5) - 1) / 2) % 1))


def nearness_of(scoring: Merit, rough: Array) -> Array:
    distance = (rough - ndtri(scoring.required)[:, None]) / REACH
    return np.asarray(1 / np.square(1 + np.square(distance)) + 1e-12)


def closed_form(scoring: Merit, margins: Margins) -> Array:
    if confidence := scoring.event.utility.confidence:
        return np.asarray(margins.mean - ndtri(confidence) * margins.sd)
    return np.asarray(margins.mean / np.sqrt(1 + np.square(margins.sd)))


def features_of(scales: tuple[Scale, Scale], rough: Array, sd: Array) -> Array:
    """(cases, features, futures)"""
    place, doubt = scales[0].squashed(rough), scales[1].squashed(sd)
    powers = [np.ones_like(place)]
    for _ in range(DEGREE):
        powers.append(powers[-1] * place)
    return np.stack([*powers, doubt, doubt * place], axis=1)


def _measured(scoring: Merit, futures: Futures, stream: Stream, draws: int) -> Array:
    figures, confidence = [], scoring.event.utility.confidence
    for turn, start in enumerate(range(0, len(futures), REPLICATES)):
        normals = stream.normals(turn * draws, (turn + 1) * draws).reshape(REPLICATES, draws, -1)
        oe = futures.take(np.arange(start, start + REPLICATES)).draw_oe(normals)
        figures.append(
            np.quantile(oe, 1 - confidence, axis=-1, method="hazen") if confidence else oe.mean(axis=-1, dtype=float)
        )
    return np.asarray(ndtri(np.hstack(figures).astype(float).clip(1e-9, 1 - 1e-9)))
