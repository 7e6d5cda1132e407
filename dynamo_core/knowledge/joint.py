"""Several outcomes in one event. Given the conditions they are independent, so the posterior is a product of parts.

Each part knows only its own outcomes and cases. Their normals lie side by side, in the order of the parts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from dynamo_core.event import Event, Trials

from .groups import Groups
from .protocol import Array, Futures, Information, Knowledge, Margins


def parts_of(event: Event) -> list[tuple[str, ...]]:
    """The outcomes that are modelled together: a detector, with the measurements that are given it."""
    return [(name, *event.given(name)) for name, outcome in event.outcomes.items() if outcome.given is None]


@dataclass(frozen=True)
class JointKnowledge:
    event: Event
    parts: tuple[Knowledge, ...]
    """One for each of `parts_of(event)`."""

    @property
    def draw_width(self) -> int:
        return sum(part.draw_width for part in self.parts)

    @property
    def draw_cost(self) -> float:
        return sum(part.draw_cost for part in self.parts)

    @property
    def expected_run_time(self) -> float:
        return sum(part.expected_run_time for part in self.parts)

    @property
    def conjugate(self) -> bool:
        return all(part.conjugate for part in self.parts)

    @property
    def effective_draws(self) -> float:
        """The errors of the parts' samples are independent, so their variances add."""
        noise = sum(1 / part.effective_draws for part in self.parts)
        return 1 / noise if noise else np.inf

    def part_of(self, outcome: str) -> Knowledge:
        return next(part for names, part in zip(parts_of(self.event), self.parts, strict=True) if outcome in names)

    def update(self, trials: Trials) -> Self:
        measured = (trials[trials[list(names)].notna().any(axis=1)] for names in parts_of(self.event))
        return replace(self, parts=tuple(part.update(own) for part, own in zip(self.parts, measured, strict=True)))

    def summary(self) -> dict[str, dict[str, Any]]:
        found = {name: summary for part in self.parts for name, summary in part.summary().items()}
        return {name: found[name] for name in self.event.outcomes}

    def predict(self, case: int, count: int, rng: np.random.Generator) -> Array:
        part, cases = next((part, cases) for part, cases in zip(self.parts, self._cases, strict=True) if case in cases)
        return part.predict(cases.index(case), count, rng)

    def coefficient_draws(self, outcome: str, count: int, rng: np.random.Generator) -> Array:
        return self.part_of(outcome).coefficient_draws(outcome, count, rng)

    def outcome_draws(self, outcome: str, conditions: pd.DataFrame, count: int, rng: np.random.Generator) -> Array:
        return self.part_of(outcome).outcome_draws(outcome, conditions, count, rng)

    def futures(self, count: int) -> "JointFutures":
        widths = tuple(part.draw_width for part in self.parts)
        return JointFutures(tuple(part.futures(count) for part in self.parts), self._cases, widths)

    @cached_property
    def _cases(self) -> tuple[list[int], ...]:
        return tuple(self.event.cases_of(names) for names in parts_of(self.event))


@dataclass(frozen=True)
class JointFutures:
    """Every planned trial measures every outcome."""

    parts: tuple[Futures, ...]
    cases: tuple[list[int], ...]
    """Where each part's cases are among the event's."""
    draw_widths: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.parts[0])

    @property
    def run_time(self) -> Array:
        return np.asarray(np.sum([part.run_time for part in self.parts], axis=0))

    def day_width(self, settings: pd.DataFrame) -> int:
        return sum(part.day_width(settings) for part in self.parts)

    def after(self, settings: pd.DataFrame, normals: Array, seed: int) -> Self:
        shares = _shared_out(normals, [part.day_width(settings) for part in self.parts])
        parts = (part.after(settings, own, seed) for part, own in zip(self.parts, shares, strict=True))
        return replace(self, parts=tuple(parts))

    def margins(self) -> Margins:
        return Margins(*map(self._in_order, zip(*(part.margins() for part in self.parts), strict=True)))

    def information(self, settings: pd.DataFrame) -> Information:
        blocks = [part.information(settings) for part in self.parts]
        ends = np.unique(np.concatenate([np.cumsum(block.groups.sizes) for block in blocks]))
        width, start = sum(block.matrices.shape[-1] for block in blocks), 0
        matrices = np.zeros((len(ends), width, width))
        for own, groups in blocks:
            at = slice(start, start := start + own.shape[-1])
            matrices[:, at, at] = own[np.searchsorted(np.cumsum(groups.sizes), ends)]
        return Information(matrices, Groups(np.diff(ends, prepend=0)))

    def gradient(self, sway: Array, at: Array | None = None) -> Array:
        draws = [None] * len(self.parts) if at is None else _shared_out(at, self.draw_widths)
        shares = zip(self.parts, self.cases, draws, strict=True)
        return np.hstack([part.gradient(sway[cases], draw) for part, cases, draw in shares])

    def draw_oe(self, normals: Array) -> Array:
        shares = _shared_out(normals, self.draw_widths)
        return self._in_order(part.draw_oe(own) for part, own in zip(self.parts, shares, strict=True))

    def believed_oe(self, normals: Array) -> Array:
        shares = _shared_out(normals, self.draw_widths)
        return self._in_order(part.believed_oe(own) for part, own in zip(self.parts, shares, strict=True))

    def take(self, chosen: Array) -> Self:
        return replace(self, parts=tuple(part.take(chosen) for part in self.parts))

    def joined(self, others: Sequence[Self]) -> Self:
        parts = (part.joined([other.parts[at] for other in others]) for at, part in enumerate(self.parts))
        return replace(self, parts=tuple(parts))

    def _in_order(self, by_part: Iterable[Array]) -> Array:
        return np.asarray(np.concatenate(list(by_part))[np.argsort(np.concatenate(self.cases))])


def _shared_out(normals: Array, widths: Sequence[int]) -> list[Array]:
    return np.split(normals, np.cumsum(widths)[:-1], axis=-1)
