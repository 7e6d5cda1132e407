"""Truth-first futures: each draws a truth from today's cloud, and runs real trials against it.

Given a future's trials, its truth is one exact draw from its posterior. So values are paid on the truth, and are
unbiased for whatever rule is followed. The rule sees only the future's normal `Belief`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY
from dynamo_core.knowledge.design import Coded, coded, completed, own_noise
from dynamo_core.knowledge.groups import Groups
from dynamo_core.knowledge.protocol import Array, Information, Margins

from .belief import Belief, Observed
from .model import COEFFICIENTS, LOG_SIGMA, LOG_TAU, SHIFT
from .posterior import Posterior

MOST_COEFFICIENTS = 60  # each future has a covariance of its own
CACHE, PIECE = 2**16, 2**21  # numbers in the processor's cache, and in memory, at a time
OPEN_DRAWS = 8


class Truth(NamedTuple):
    parameters: Array  # (parameters, futures)
    oe: Array  # (cases, futures)
    misses: Array  # (1, futures): so far, if the outcome is a hit or a miss


@dataclass(frozen=True)
class SampledFutures:
    """A day's three normals choose the truth if there is none yet, the day's shift, and its mean error."""

    posterior: Posterior
    belief: Belief
    truth: Truth | None = None
    """None until the first day."""

    def __len__(self) -> int:
        return int(self.belief.mean.shape[1])

    @property
    def run_time(self) -> Array:
        return np.zeros(len(self))

    @property
    def misses(self) -> Array:
        """Since today."""
        return self.truth.misses[0] if self.truth else np.zeros(len(self), dtype=int)

    def day_width(self, settings: pd.DataFrame) -> int:
        return 3

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        design, rng, parts = self.posterior.model.design, np.random.default_rng(seed), []
        self.check_size()
        fixed = {name: values[:, None] for name, values in coded(design.event, settings).items()}
        # The same plan and seed give every outcome the same conditions, however its futures are cut into pieces.
        conditions = completed(design.event, fixed, (len(settings), len(self)), rng)
        rng = own_noise(design.event, rng)
        for piece in self._pieces(PIECE // (len(settings) * design.width)):
            today = self._at(piece).at_dawn(settings, normals[piece])
            some = {name: values if name in fixed else values[:, piece] for name, values in conditions.items()}
            parts.append(today.taught(settings, today.observed(some, len(settings), normals[piece], rng)))
        return parts[0].joined(parts[1:])

    def check_size(self) -> None:
        if (design := self.posterior.model.design).width > MOST_COEFFICIENTS:
            raise DynamoError(
                f"The model of '{design.outcome}' can look ahead with {MOST_COEFFICIENTS} coefficients, "
                f"not {design.width}. Remove some terms, or the plans."
            )

    def at_dawn(self, settings: pd.DataFrame, normals: Array) -> Self:
        """With a truth, and in it the day's shift."""
        if (truth := self.truth) is None:
            parameters = self.posterior.draws(normals[:, 0])
            truth = Truth(parameters, self.posterior.cases.oe(parameters), np.zeros((1, len(self)), dtype=int))
        if self._shifts_anew(settings):
            shift = np.exp(truth.parameters[LOG_TAU]) * normals[:, 1]
            truth = truth._replace(parameters=np.vstack([truth.parameters[:SHIFT], shift]))
        return replace(self, truth=truth)

    def observed(self, conditions: Coded, trials: int, normals: Array, rng: np.random.Generator) -> Observed:
        """What trials give, `at_dawn`. The conditions broadcast to (trials, futures)."""
        assert self.truth
        shape, truth = (trials, len(self)), self.truth.parameters
        x = np.ascontiguousarray(np.moveaxis(self.posterior.model.design.matrix(conditions, shape), -1, 0))
        errors = rng.standard_normal(shape)
        errors += normals[:, 2] / np.sqrt(trials) - errors.mean(axis=0)
        location = np.einsum("itf,if->tf", x, truth[COEFFICIENTS]) + truth[SHIFT]
        y, side = self.posterior.likelihood.simulate(location, np.exp(truth[LOG_SIGMA]), errors, rng)
        return Observed(x, y, side, np.ones(shape, dtype=bool))

    def taught(self, settings: pd.DataFrame, trials: Observed) -> Self:
        """After learning from those of a day's trials that were measured."""
        likelihood, new_shift = self.posterior.likelihood, self._shifts_anew(settings)
        pieces = self._pieces(2 * CACHE // self.posterior.model.width**2)
        beliefs = [self.belief.at(piece).taught(likelihood, trials.at(piece), new_shift=new_shift) for piece in pieces]
        assert self.truth
        truth = self.truth._replace(misses=self.truth.misses + ((trials.y == 0) & trials.measured).sum(axis=0))
        return replace(self, belief=_joined(beliefs), truth=truth)

    def draw_oe(self, normals: Array) -> Array:
        if self.truth:
            return np.repeat(self.truth.oe[..., None], normals.shape[1], axis=-1)
        return self._oe(self.posterior.draws(normals[..., 0]))

    def believed_oe(self, normals: Array) -> Array:
        return self._oe(self.belief.draws(normals)) if self.truth else self.draw_oe(normals)

    def margins(self) -> Margins:
        return self._margins

    def information(self, settings: pd.DataFrame, detector: Self | None = None) -> Information:
        """With a `detector`, each trial counts for its chance of being detected."""
        model, mean, root = self.posterior.model, self.belief.mean, self.belief.root.transpose(2, 0, 1)
        used = [*model.design.factors, *(detector.posterior.model.design.factors if detector else ())]
        shape = (1 if all(name in settings for name in used) else OPEN_DRAWS, len(settings))
        conditions = completed(model.design.event, coded(model.design.event, settings), shape, np.random.default_rng(0))
        x = model.design.matrix(conditions, shape).reshape(-1, model.design.width)
        matrices, measured = [], np.empty((len(self), 1))
        for piece in self._pieces(PIECE // x.size):
            chances = detector._at(piece)._hit_chances(conditions, shape) if detector else np.ones((1, len(x)))
            matrices.append(self._at(piece)._information(x, chances / shape[0]))
            measured[piece] = chances.sum(axis=1, keepdims=True) / shape[0]
        scale = np.sqrt(measured * self.posterior.likelihood.scale_information) * root[:, LOG_SIGMA]
        return Information(np.concatenate(matrices) + _outer(scale), Groups(np.ones(mean.shape[1], dtype=int)))

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        centre = self.belief.mean
        if at is not None:
            centre = self.belief.draws(at[:, None])[..., 0] if self.truth else self.posterior.draws(at[:, 0])
        sway, sketch = np.broadcast_to(sway, (len(sway), len(self))), self.posterior.cases.sketch
        slopes = [np.einsum("cf,fci->if", sway[:, piece], sketch(centre[:, piece]).slopes) for piece in self._by_case()]
        return np.asarray(np.einsum("if,ijf->fj", np.hstack(slopes), self.belief.root))

    def take(self, chosen: Array) -> Self:
        return self._at(chosen)

    def joined(self, others: Sequence[Self]) -> Self:
        if not others:
            return self
        truths = [part.truth for part in (self, *others) if part.truth]
        truth = Truth(*map(np.hstack, zip(*truths, strict=True))) if truths else None
        return replace(self, belief=_joined([part.belief for part in (self, *others)]), truth=truth)

    @cached_property
    def _margins(self) -> Margins:
        """The OE at the belief's centre, and its spread by the delta method."""
        cases, means, sds = self.posterior.cases, [], []
        for belief in map(self.belief.at, self._by_case()):
            rough, slopes = cases.sketch(belief.mean)
            exact = ndtri(cases.oe(belief.mean).clip(1e-4, 1 - 1e-4))
            root = np.ascontiguousarray(belief.root.transpose(2, 0, 1))
            blurring = cases.blurring(belief.mean, root[:, COEFFICIENTS])
            means.append(blurring * np.where((np.abs(exact) > 3.7) & (np.abs(rough) > 3.7), rough, exact))
            moves = slopes @ root
            sds.append(blurring * np.sqrt(np.einsum("fcj,fcj->cf", moves, moves) + 1e-12))
        return Margins(np.hstack(means), np.hstack(sds))

    def _hit_chances(self, conditions: Coded, shape: tuple[int, ...]) -> Array:
        """(futures, trials), at the belief's centre."""
        design = self.posterior.model.design
        return np.asarray(
            expit(design.matrix(conditions, shape).reshape(-1, design.width) @ self.belief.mean[COEFFICIENTS]).T
        )

    def _information(self, x: Array, shares: Array) -> Array:
        mean, root = self.belief.mean, self.belief.root.transpose(2, 0, 1)
        along = x @ root[:, COEFFICIENTS]
        location, sigma = (x @ mean[COEFFICIENTS]).T, np.exp(mean[LOG_SIGMA])[:, None]
        amounts = self.posterior.likelihood.information(location, sigma, np.square(along).sum(axis=-1)) * shares
        matrices = (along * amounts[..., None]).mT @ along
        if not self.posterior.model.outcome.day_shift:
            return np.asarray(matrices)
        # The day's own shift takes up part of what its trials share, and says a little about τ.
        total, expected = amounts.sum(axis=1), np.exp(2 * (mean[LOG_TAU] - mean[LOG_SIGMA]))
        shared = np.einsum("ft,ftj->fj", amounts, along) * np.sqrt(expected / (1 + expected * total))[:, None]
        about_tau = root[:, LOG_TAU] * (np.sqrt(2) * expected * total / (1 + expected * total))[:, None]
        return np.asarray(matrices - _outer(shared) + _outer(about_tau))

    def _shifts_anew(self, settings: pd.DataFrame) -> bool:
        begun = DAY in settings and settings[DAY].iloc[0] == self.posterior.latest_day
        return bool(self.posterior.model.outcome.day_shift) and not begun

    def _oe(self, parameters: Array) -> Array:
        return self.posterior.cases.oe(parameters.reshape(len(parameters), -1)).reshape(-1, *parameters.shape[1:])

    def _at(self, chosen: Array | slice) -> Self:
        truth = Truth(*(array[:, chosen] for array in self.truth)) if self.truth else None
        return replace(self, belief=self.belief.at(chosen), truth=truth)

    def _by_case(self) -> Iterator[slice]:
        return self._pieces(2 * CACHE // (len(self.posterior.cases.starts) * self.posterior.model.width))

    def _pieces(self, size: int) -> Iterator[slice]:
        size = max(size, 64)
        return (slice(start, start + size) for start in range(0, len(self), size))


def _joined(beliefs: Sequence[Belief]) -> Belief:
    return Belief(np.hstack([one.mean for one in beliefs]), np.concatenate([one.root for one in beliefs], axis=-1))


def _outer(vectors: Array) -> Array:
    return np.asarray(vectors[:, :, None] * vectors[:, None])
