"""Futures in which a trial informs a measurement only if that future's true detector detected it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr

from dynamo_core.knowledge.design import Coded, coded, completed, own_noise
from dynamo_core.knowledge.groups import Groups
from dynamo_core.knowledge.protocol import Array, Information, Margins
from dynamo_core.knowledge.sampled.futures import PIECE, SampledFutures

from .pairing import Pairing, probit

SURE = 8.0  # Φ⁻¹ of a chance that is all but 1


@dataclass(frozen=True)
class DetectionFutures:
    pairing: Pairing
    parts: tuple[SampledFutures, ...]
    """The detector, then its measurements. Their normals lie side by side."""
    true_oe: Array | None = None
    """(cases, futures), from the first day on."""

    def __len__(self) -> int:
        return len(self.parts[0])

    @property
    def run_time(self) -> Array:
        return np.zeros(len(self))

    def day_width(self, settings: pd.DataFrame) -> int:
        return sum(part.day_width(settings) for part in self.parts)

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        event, rng, pieces = self.pairing.event, np.random.default_rng(seed), []
        for part in self.parts:
            part.check_size()
        fixed = {name: values[:, None] for name, values in coded(event, settings).items()}
        conditions, noise = completed(event, fixed, (len(settings), len(self)), rng), own_noise(event, rng)
        step = max(PIECE // (len(settings) * sum(self._widths)), 64)
        for start in range(0, len(self), step):
            at = np.arange(start, min(start + step, len(self)))
            some = {name: values if name in fixed else values[:, at] for name, values in conditions.items()}
            pieces.append(self.take(at)._run(settings, some, normals[at], noise))
        return pieces[0].joined(pieces[1:])

    def draw_oe(self, normals: Array) -> Array:
        if self.true_oe is not None:
            return np.repeat(self.true_oe[..., None], normals.shape[1], axis=-1)
        return self.pairing.oe([part.posterior.draws(own[..., 0]) for part, own in self._with_draws(normals)])

    def believed_oe(self, normals: Array) -> Array:
        if self.true_oe is None:
            return self.draw_oe(normals)
        return self.pairing.oe([part.belief.draws(own) for part, own in self._with_draws(normals)])

    def margins(self) -> Margins:
        return self._margins

    def information(self, settings: pd.DataFrame) -> Information:
        detector, *measurements = self.parts
        blocks = [detector.information(settings), *(part.information(settings, detector) for part in measurements)]
        matrices, start = np.zeros((len(self), sum(self._widths), sum(self._widths))), 0
        for block in blocks:
            at = slice(start, start := start + block.matrices.shape[-1])
            matrices[:, at, at] = block.matrices
        return Information(matrices, Groups(np.ones(len(self), dtype=int)))

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        """Of the product of averages, which moves much as OE does."""
        draws: Sequence[Array | None] = [None] * len(self.parts)
        if at is None:
            probits = [part.margins().mean for part in self.parts]
        else:
            draws = [own for _, own in self._with_draws(at)]
            probits = [probit(part.believed_oe(own)[..., 0]) for part, own in self._with_draws(at[:, None])]
        _, by_detection, by_measurement = _product(probits[0], self.pairing.by_case(probits[1:], SURE))
        sways = [sway * by_detection, *((sway * by_measurement)[own] for own in self.pairing.cases)]
        return np.hstack([part.gradient(own, draw) for part, own, draw in zip(self.parts, sways, draws, strict=True)])

    def take(self, chosen: Array) -> Self:
        true_oe = None if self.true_oe is None else self.true_oe[:, chosen]
        return replace(self, parts=tuple(part.take(chosen) for part in self.parts), true_oe=true_oe)

    def joined(self, others: Sequence[Self]) -> Self:
        parts = tuple(part.joined([other.parts[at] for other in others]) for at, part in enumerate(self.parts))
        truths = [one.true_oe for one in (self, *others) if one.true_oe is not None]
        return replace(self, parts=parts, true_oe=np.hstack(truths) if truths else None)

    def _run(self, settings: pd.DataFrame, conditions: Coded, normals: Array, rng: np.random.Generator) -> Self:
        shares = np.hsplit(normals, len(self.parts))
        dawn = [part.at_dawn(settings, own) for part, own in zip(self.parts, shares, strict=True)]
        hits, *values = (
            part.observed(conditions, len(settings), own, rng) for part, own in zip(dawn, shares, strict=True)
        )
        seen = [hits, *(trials._replace(measured=hits.y == 1) for trials in values)]
        parts = tuple(part.taught(settings, trials) for part, trials in zip(dawn, seen, strict=True))
        if (true_oe := self.true_oe) is None:
            true_oe = self.pairing.oe([part.truth.parameters for part in dawn if part.truth])
        return replace(self, parts=parts, true_oe=true_oe)

    @cached_property
    def _margins(self) -> Margins:
        detection, *measurements = (part.margins() for part in self.parts)
        means, sds = zip(*measurements, strict=True)
        mean, by_detection, by_measurement = _product(detection.mean, self.pairing.by_case(means, SURE))
        sd = np.hypot(by_detection * detection.sd, by_measurement * self.pairing.by_case(sds, 0.0))
        return Margins(mean + self.pairing.lift, sd + 1e-6)

    @property
    def _widths(self) -> list[int]:
        return [part.posterior.model.width for part in self.parts]

    def _with_draws(self, normals: Array) -> list[tuple[SampledFutures, Array]]:
        return list(zip(self.parts, np.split(normals, np.cumsum(self._widths)[:-1], axis=-1), strict=True))


def _product(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Φ⁻¹(Φ(first) · Φ(second)), and its slope along each."""
    both = probit(ndtr(first.astype(float)) * ndtr(second.astype(float)))

    def slope(along: Array, other: Array) -> Array:
        return np.asarray(ndtr(other) * np.exp((np.square(both) - np.square(along)) / 2)).clip(0, 1)

    return both, slope(first, second), slope(second, first)
