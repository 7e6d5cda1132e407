"""The testing that is still allowed: steps of one or more trials, with a chance to stop after each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dynamo_core.errors import DynamoError
from dynamo_core.knowledge import Array

MAX_HORIZON = 100_000


@dataclass(frozen=True, eq=False)
class Steps:
    """Each step's number of trials and its cost, running time aside."""

    trials: Array
    costs: Array

    def __post_init__(self) -> None:
        if self.trials.shape != self.costs.shape or not np.all((self.trials >= 1) & (self.trials % 1 == 0)):
            raise DynamoError("Each step of a decision chart needs a cost, and a whole number of trials from 1 up.")
        if not np.all(np.isfinite(self.costs) & (self.costs >= 0)):
            raise DynamoError("The cost of a step must be a number from 0 up.")
        check_horizon(int(self.trials.sum(dtype=float)))
        object.__setattr__(self, "trials", self.trials.astype(int))

    @classmethod
    def of(cls, steps: "Self | Iterable[tuple[int, float]]") -> Self:
        """From (trials, cost) pairs. A lazy sequence is read no further than the limit."""
        if isinstance(steps, Steps):
            return steps
        pairs = np.array([pair for pair, _ in zip(steps, range(MAX_HORIZON + 1), strict=False)], dtype=float)
        return cls(*pairs.reshape(-1, 2).T)

    @classmethod
    def trial_by_trial(cls, horizon: int, cost: float) -> Self:
        check_horizon(horizon)
        return cls(np.ones(horizon, dtype=int), np.full(horizon, float(cost)))

    def __len__(self) -> int:
        return len(self.trials)

    @cached_property
    def counts(self) -> Array:
        """The trials run after 0, 1, 2, ... steps."""
        return np.concatenate([[0], np.cumsum(self.trials)])

    @cached_property
    def spends(self) -> Array:
        """The money spent after 0, 1, 2, ... steps."""
        return np.concatenate([[0.0], np.cumsum(self.costs)])

    @property
    def horizon(self) -> int:
        return int(self.counts[-1])


def check_horizon(horizon: int, limit: int = MAX_HORIZON, chart: str = "A decision chart") -> None:
    if not 0 <= horizon <= limit:
        raise DynamoError(f"{chart} can look 0 to {limit:,} trials ahead. Lower 'max_trials', or shorten the plan.")
