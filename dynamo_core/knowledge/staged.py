"""Knowledge for an event in which a decision repairs a stage.

It wraps what is known of the outcomes, and adds the stages' shares of the misses. Arrays of OE gain the
`repaired_rows` after the cases' own, and the shares' normals follow the outcomes'.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from dynamo_core.event import Event, Trials
from dynamo_core.event.stages import Stage, repaired_rows, repaired_stages

from .hit_miss import HitMissFutures
from .joint import JointFutures, parts_of
from .protocol import Array, Futures, Information, Knowledge, Margins
from .sampled.futures import SampledFutures
from .shares import drawn_shares, prior_counts, repaired, shared_out, stage_counts


def with_stage_repairs(event: Event, prior: Knowledge) -> Knowledge:
    """Only an event that repairs a stage pays for the wrapping."""
    outcomes = dict.fromkeys(stage.outcome for stage in repaired_stages(event))
    return StagedKnowledge(event, prior, {name: prior_counts(event, name) for name in outcomes}) if outcomes else prior


@dataclass(frozen=True)
class StagedKnowledge:
    event: Event
    inner: Knowledge
    counts: Mapping[str, Array]
    """The Dirichlet's parameters, by outcome."""

    @property
    def conjugate(self) -> bool:
        return self.inner.conjugate

    @property
    def effective_draws(self) -> float:
        return self.inner.effective_draws

    @property
    def draw_width(self) -> int:
        return self.inner.draw_width + sum(map(len, self.counts.values()))

    @property
    def draw_cost(self) -> float:
        return self.inner.draw_cost + sum(map(len, self.counts.values())) + len(repaired_rows(self.event))

    @property
    def expected_run_time(self) -> float:
        return self.inner.expected_run_time

    def update(self, trials: Trials) -> Self:
        counts = {name: own + stage_counts(self.event, name, trials) for name, own in self.counts.items()}
        return replace(self, inner=self.inner.update(trials), counts=counts)

    def summary(self) -> dict[str, dict[str, Any]]:
        return self.inner.summary()

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        return self.inner.predict(case, count, rng)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self.inner.coefficient_draws(outcome, count, rng)

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        return self.inner.outcome_draws(outcome, conditions, count, rng)

    def futures(self, count: int) -> "StagedFutures":
        counts = {name: np.repeat(own[:, None], count, axis=1) for name, own in self.counts.items()}
        return StagedFutures(self.event, repaired_rows(self.event), self.inner.futures(count), counts)

    def at_mean_shares(self, oe: Array) -> Array:
        """Every row, if every case had each of these OE for certain."""
        shares = {name: own / own.sum() for name, own in self.counts.items()}
        rows = [repaired(oe, shares[stage.outcome], stage.place) for stage, _ in repaired_rows(self.event)]
        return np.array([*[oe] * len(self.event.requirements), *rows])


class Sketch(NamedTuple):
    """A repaired row's Φ⁻¹(OE), taken as linear in its case's and in the normals of its outcome's shares."""

    mean: Array  # (futures,)
    by_case: Array  # for one standard deviation of the case's
    by_shares: Array  # (stages, futures)


@dataclass(frozen=True)
class StagedFutures:
    """Every future miss records its stage."""

    event: Event
    rows: Sequence[tuple[Stage, int]]
    inner: Futures
    counts: Mapping[str, Array]  # (stages, futures)

    def __len__(self) -> int:
        return len(self.inner)

    @property
    def run_time(self) -> Array:
        return self.inner.run_time

    def day_width(self, settings: pd.DataFrame) -> int:
        return self.inner.day_width(settings) + sum(len(own) - 1 for own in self.counts.values())

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        own, by_outcome = self._split(normals, fewer=1)
        later, counts = self.inner.after(settings, own, seed), {}
        for name, before in self.counts.items():
            misses = self._misses(later, name) - self._misses(self.inner, name)
            counts[name] = before + shared_out(misses, before, by_outcome[name])
        return replace(self, inner=later, counts=counts)

    def draw_oe(self, normals: Array) -> Array:
        own, by_outcome = self._split(normals)
        return self._with_repairs(self.inner.draw_oe(own), by_outcome)

    def believed_oe(self, normals: Array) -> Array:
        own, by_outcome = self._split(normals)
        return self._with_repairs(self.inner.believed_oe(own), by_outcome)

    def margins(self) -> Margins:
        mean, sd = self._inner_margins
        sds = [np.sqrt(row.by_case**2 + np.square(row.by_shares).sum(axis=0) + 1e-12) for row in self._sketches]
        return Margins(np.vstack([mean, *(row.mean for row in self._sketches)]), np.vstack([sd, *sds]))

    def information(self, settings: pd.DataFrame) -> Information:
        own, groups = self.inner.information(settings)
        start, added = own.shape[-1], sum(map(len, self.counts.values()))
        matrices = np.pad(own, ((0, 0), (0, added), (0, added)))
        for name, counts in self.counts.items():
            at = slice(start, start := start + len(counts))
            sums = np.add.reduceat(self._taught_by_a_trial(name), np.cumsum(groups.sizes) - groups.sizes)
            matrices[:, at, at] = len(settings) * sums / groups.sizes[:, None, None]
        return Information(matrices, groups)

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        sd = self._inner_margins.sd
        on_cases = np.array(np.broadcast_to(sway[: len(sd)], sd.shape), dtype=float)
        on_shares = {name: np.zeros(counts.shape) for name, counts in self.counts.items()}
        for (stage, case), row, own in zip(self.rows, self._sketches, sway[len(sd) :], strict=True):
            on_cases[case] += own * row.by_case / sd[case]
            on_shares[stage.outcome] += own * row.by_shares
        slopes = self.inner.gradient(on_cases, None if at is None else self._split(at)[0])
        return np.hstack([slopes, *(own.T for own in on_shares.values())])

    def take(self, chosen: Array) -> Self:
        counts = {name: own[:, chosen] for name, own in self.counts.items()}
        return replace(self, inner=self.inner.take(chosen), counts=counts)

    def joined(self, others: Sequence[Self]) -> Self:
        counts = {name: np.hstack([part.counts[name] for part in (self, *others)]) for name in self.counts}
        return replace(self, inner=self.inner.joined([other.inner for other in others]), counts=counts)

    def _split(self, normals: Array, fewer: int = 0) -> tuple[Array, dict[str, Array]]:
        """The outcomes' normals, and those of each one's shares."""
        widths = [len(own) - fewer for own in self.counts.values()]
        own, *rest = np.split(normals, np.cumsum([normals.shape[-1] - sum(widths), *widths[:-1]]), axis=-1)
        return own, dict(zip(self.counts, rest, strict=True))

    def _misses(self, futures: Futures, outcome: str) -> Array:
        part = futures.parts[parts_of(self.event).index((outcome,))] if isinstance(futures, JointFutures) else futures
        assert isinstance(part, HitMissFutures | SampledFutures)
        return part.misses

    def _with_repairs(self, oe: Array, normals: Mapping[str, Array]) -> Array:
        shares = {name: drawn_shares(own, normals[name]) for name, own in self.counts.items()}
        rows = [repaired(oe[case], shares[stage.outcome], stage.place) for stage, case in self.rows]
        return np.concatenate([oe, rows], dtype=oe.dtype)

    def _taught_by_a_trial(self, outcome: str) -> Array:
        """(futures, stages, stages): a trial teaches the shares only if it misses."""
        counts, (mean, sd), cases = self.counts[outcome], self._inner_margins, self.event.cases_of([outcome])
        miss = ndtr(-mean[cases] / np.sqrt(1 + np.square(sd[cases]))).mean(axis=0)
        roots = np.sqrt(counts / counts.sum(axis=0)).T
        across = np.eye(len(counts)) - roots[:, :, None] * roots[:, None]
        return np.asarray((miss / counts.sum(axis=0))[:, None, None] * across)

    @cached_property
    def _inner_margins(self) -> Margins:
        return self.inner.margins()

    @cached_property
    def _sketches(self) -> list[Sketch]:
        return [sketch for outcome in self.counts for sketch in self._sketched(outcome)]

    def _sketched(self, outcome: str) -> Iterator[Sketch]:
        """From the centre, and a step each way along the case's margin and along each share's normal."""
        states = np.vstack([self.counts[outcome], *self._inner_margins])
        # Hits and misses leave most futures in the same few states.
        _, first, which = np.unique(
            np.sqrt(np.arange(len(states)) + np.pi) @ states, return_index=True, return_inverse=True
        )
        counts, mean, sd = (array[:, first] for array in (self.counts[outcome], *self._inner_margins))
        axes = np.eye(1 + len(counts))
        points = np.vstack([np.zeros(len(axes)), axes, -axes])
        shares = drawn_shares(counts, np.broadcast_to(points[:, 1:], (len(first), len(points), len(counts))))
        for stage, case in self.rows:
            if stage.outcome == outcome:
                oe = ndtr(mean[case, :, None] + sd[case, :, None] * points[:, 0])
                probits = ndtri(repaired(oe, shares, stage.place).clip(1e-12, 1 - 1e-12)).T
                centre, up, down = np.split(probits, [1, 1 + len(axes)])
                middle, slopes = centre[0] + ((up + down) / 2 - centre).sum(axis=0), (up - down) / 2
                yield Sketch(middle[which], slopes[0, which], slopes[1:, which])
