"""One outcome's trials beside what the model makes of them.

A trial's *rank* is the share of predicted trials that fall below it, and its *score* is Φ⁻¹(rank). Where the model is
right the scores are about standard normal, whatever the model. A hit, a miss or a censored value covers a span of
ranks, and takes one of them at random (Dunn and Smyth's randomised quantile residuals).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from dynamo_core.event import Event, Outcome, Trials, censoring
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.design import Design, coded

DRAWS = 4000
POOLED_ROWS = 250
HIT_NUMBERS = 4_000_000
BLOCK = 4096


@dataclass(frozen=True, eq=False)
class Fit:
    design: Design
    trials: Trials
    """Those that measured the outcome, shuffled: the first few are a fair sample."""
    predicted: Array
    """Each trial's median in real units, or its chance of a hit."""
    ranks: Array
    surprise: Array
    """The chance of a result at least so far out, on either side."""
    completed: Array
    """The values, with a plausible one in place of each that is censored."""
    errors: Array
    """Sorted draws of a trial's distance from its centre, on the `linear` scale."""

    @classmethod
    def of(cls, event: Event, name: str, trials: Trials, knowledge: Knowledge, rng: np.random.Generator) -> Self:
        design, outcome = Design(event, name), event.outcomes[name]
        values, coefficients = trials[name].to_numpy(dtype=float), knowledge.coefficient_draws(name, DRAWS, rng)
        if trials.empty:
            return cls(design, trials, values, values, values, values, values)
        if outcome.hit_miss:
            some = coefficients[: max(HIT_NUMBERS // len(trials), 128)]
            chance = np.concatenate([expit(x @ some.T).mean(axis=1) for x in _blocks(design, trials)])
            low, high = np.where(values, 1 - chance, 0), np.where(values, 1, 1 - chance)
            return cls(design, trials, chance, rng.uniform(low, high), high - low, values, values[:0])
        centres = np.concatenate([x @ coefficients.mean(axis=0) for x in _blocks(design, trials)])
        # Errors have one distribution in all conditions, so pooling them resolves ranks far into the tails.
        draws = knowledge.outcome_draws(name, conditions_of(event, trials.head(POOLED_ROWS)), DRAWS, rng)
        errors = np.sort(linear(outcome, draws) - centres[:POOLED_ROWS, None], axis=None)
        below = (np.searchsorted(errors, linear(outcome, values) - centres) + 0.5) / (len(errors) + 1)
        sides = censoring(trials, name)
        low, high = rank_span(below, sides)
        ranks = rng.uniform(low, high)
        guesses = real(outcome, centres + errors[(ranks * len(errors)).astype(int)])
        predicted = real(outcome, centres + (np.median(errors) if outcome.ignores_factors else 0))
        surprise = np.minimum(2 * np.minimum(high, 1 - low), 1)
        return cls(design, trials, predicted, ranks, surprise, np.where(sides, guesses, values), errors)

    @property
    def event(self) -> Event:
        return self.design.event

    @property
    def name(self) -> str:
        return self.design.outcome

    @property
    def outcome(self) -> Outcome:
        return self.event.outcomes[self.name]

    @property
    def randomised(self) -> bool:
        return self.outcome.hit_miss or bool(censoring(self.trials, self.name).any())

    @property
    def scores(self) -> Array:
        return np.asarray(ndtri(self.ranks.clip(1e-7, 1 - 1e-7)))


def has(outcome: Outcome, key: str) -> bool:
    """Whether the event file sets an option, such as `tails`, that only some models take."""
    return bool(getattr(outcome, key, None))


def on_log_scale(outcome: Outcome) -> bool:
    return outcome.positive or outcome.non_negative


def linear(outcome: Outcome, values: Array) -> Array:
    """Values on the scale of the coefficients. Hits stay as they are."""
    return np.log(np.maximum(values, 1e-300)) if on_log_scale(outcome) else values


def real(outcome: Outcome, values: Array) -> Array:
    return np.exp(np.clip(values, -200, 200)) if on_log_scale(outcome) else values


def rank_span(below: Array, sides: Array) -> tuple[Array, Array]:
    """The ranks that each value could have: one, unless it is censored."""
    return np.where(sides < 0, 0, below), np.where(sides > 0, 1, below)


def conditions_of(event: Event, trials: Trials) -> pd.DataFrame:
    return trials[list(event.factors)]


def matrix(design: Design, trials: Trials) -> Array:
    return design.matrix(coded(design.event, trials), (len(trials),))


def _blocks(design: Design, trials: Trials) -> Iterator[Array]:
    return (matrix(design, trials.iloc[start : start + BLOCK]) for start in range(0, len(trials), BLOCK))
