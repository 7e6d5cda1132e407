"""The mid-term construction: what instantaneous merit is expected to be, after `uses` more outcomes in each case.

Cases with the same conditions share their outcomes, and every outcome teaches every case.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from dynamo_core.decision.lookahead.calibration import Calibration, Effort
from dynamo_core.decision.sampling import Stream
from dynamo_core.errors import DynamoError
from dynamo_core.event import Event
from dynamo_core.knowledge import Array, Futures, Margins

from .merit import Merit

MAX_OUTCOMES = 10_000
MAX_SAMPLED_OUTCOMES = 240  # futures that are not conjugate run them one by one
OUTCOMES_COST = 8  # of one day of uses, in draws of the parameters


@dataclass(frozen=True)
class Used:
    """Futures whose draws are not of the true OE, but of the mean OE once the uses have been seen."""

    futures: Futures
    uses: list[pd.DataFrame]
    calibration: Calibration
    rng: np.random.Generator

    @classmethod
    def of(cls, scoring: Merit, futures: Futures, stream: Stream, effort: Effort, rng: np.random.Generator) -> Self:
        uses = _merged(uses_of(scoring.event, MAX_OUTCOMES))
        return cls(futures, uses, Calibration.fitted(scoring, after_uses(futures, uses, rng), stream, effort), rng)

    @property
    def width(self) -> int:
        return _width(self.futures, self.uses)

    @property
    def cost(self) -> int:
        return OUTCOMES_COST * len(self.uses)

    def __len__(self) -> int:
        return len(self.futures)

    def take(self, chosen: Array) -> Self:
        return replace(self, futures=self.futures.take(chosen))

    def draw_oe(self, normals: Array) -> Array:
        count, draws, width = normals.shape
        copies = self.futures.take(np.repeat(np.arange(count), draws))
        later = _after(copies, self.uses, normals.reshape(-1, width), self.rng)
        return self.calibration.oe(later.margins()).reshape(-1, count, draws)


def margins_after_uses(event: Event, margins: Margins) -> Margins:
    """A rough normal belief about the later mean OE's probit, if each outcome told of it with a variance of 1."""
    variance = np.square(margins.sd)
    left = variance / (1 + (event.utility.uses or 0) * variance)
    return Margins(margins.mean / np.sqrt(1 + left), np.sqrt((variance - left) / (1 + left)))


def uses_of(event: Event, most_outcomes: int) -> list[pd.DataFrame]:
    """A day's settings for each distinct case. There are none under another construction."""
    if not (count := event.utility.uses):
        return []
    conditions = dict.fromkeys(tuple(sorted(event.conditions(case).items())) for case in event.requirements)
    if count * len(conditions) > most_outcomes:
        most = most_outcomes // len(conditions)
        raise DynamoError(f"'uses' can be at most {most:,} here. Lower it, or choose the intrinsic utility.")
    return [pd.DataFrame(dict(fixed), index=range(count)) for fixed in conditions]


def _merged(uses: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Conjugate knowledge takes no account of days, and one long day is far cheaper than many short ones."""
    alike: dict[tuple[str, ...], list[pd.DataFrame]] = {}
    for settings in uses:
        alike.setdefault(tuple(settings), []).append(settings)
    return [pd.concat(days, ignore_index=True) for days in alike.values()]


def after_uses(futures: Futures, uses: list[pd.DataFrame], rng: np.random.Generator) -> Futures:
    return _after(futures, uses, rng.standard_normal((len(futures), _width(futures, uses))), rng) if uses else futures


def _width(futures: Futures, uses: list[pd.DataFrame]) -> int:
    return sum(map(futures.day_width, uses))


def _after(futures: Futures, uses: list[pd.DataFrame], normals: Array, rng: np.random.Generator) -> Futures:
    edges = np.cumsum([futures.day_width(settings) for settings in uses])
    for settings, own in zip(uses, np.split(normals, edges[:-1], axis=1), strict=True):
        futures = futures.after(settings, own, int(rng.integers(2**63)))
    return futures
