"""One outcome's trials beside what the model makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from dynamo_core.event import DAY, Event, Outcome, Trials, censoring
from dynamo_core.event.trials import weights_of
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.design import Design, coded

from .ranks import normal_scores, ranked, ranked_within_days

DRAWS = 4000
POOLED_ROWS = 250
HIT_NUMBERS = 4_000_000
BLOCK = 4096
MOST_SAMPLED = 2000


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
    day_ranks: Array
    """As `ranks`, but given each day's shift, where the model has one."""

    @classmethod
    def of(cls, event: Event, name: str, trials: Trials, knowledge: Knowledge, rng: np.random.Generator) -> Self:
        design, outcome = Design(event, name), event.outcomes[name]
        if trials.empty:
            return cls(design, trials, *[np.empty(0)] * 6)
        fitted = cls._of_hits if outcome.hit_miss else cls._of_values
        return fitted(design, trials, knowledge, rng)

    @classmethod
    def _of_hits(cls, design: Design, trials: Trials, knowledge: Knowledge, rng: np.random.Generator) -> Self:
        count = min(max(HIT_NUMBERS // len(trials), 128), DRAWS)
        draws, hits = knowledge.coefficient_draws(design.outcome, count, rng), trials[design.outcome].to_numpy()
        chance = np.concatenate([expit(x @ draws.T).mean(axis=1) for x in _blocks(design, trials)])
        low, high = np.where(hits, 1 - chance, 0), np.where(hits, 1, 1 - chance)
        ranks = rng.uniform(low, high)
        return cls(design, trials, chance, ranks, high - low, hits, np.empty(0), ranks)

    @classmethod
    def _of_values(cls, design: Design, trials: Trials, knowledge: Knowledge, rng: np.random.Generator) -> Self:
        """Errors have one distribution in all conditions, so pooling their draws resolves ranks far into the tails."""
        name, outcome = design.outcome, design.event.outcomes[design.outcome]
        values, sides = trials[name].to_numpy(), censoring(trials, name)
        coefficients = knowledge.coefficient_draws(name, DRAWS, rng).mean(axis=0)
        centres = np.concatenate([x @ coefficients for x in _blocks(design, trials)])
        pooled = np.arange(POOLED_ROWS) % len(trials)
        draws = knowledge.outcome_draws(name, conditions_of(design.event, trials.iloc[pooled]), DRAWS, rng)
        draws, offsets = linear(outcome, draws) - centres[pooled, None], linear(outcome, values) - centres
        errors = np.sort(draws, axis=None)
        overall = daily = ranked(offsets, sides, errors, rng)
        if has(outcome, "day_shift"):
            daily = ranked_within_days(offsets, sides, draws, pd.factorize(trials[DAY])[0], rng)
        predicted = real(outcome, centres + (np.median(errors) if outcome.ignores_factors else 0))
        completed = np.where(sides, real(outcome, centres + daily.offsets), values)
        return cls(design, trials, predicted, overall.ranks, overall.surprise, completed, errors, daily.ranks)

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
        return normal_scores(self.ranks)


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


def quick(prior: Knowledge, posterior: Knowledge, trials: Trials) -> Knowledge:
    """Sampling a posterior takes time in step with the trials, so the checks make do with a fair sample of them."""
    return posterior if posterior.conjugate or len(trials) <= MOST_SAMPLED else prior.update(trials.head(MOST_SAMPLED))


def judged(trials: Trials, name: str) -> Trials:
    """Those that measured the outcome and count in full. A discounted build is not expected to fit."""
    return trials[trials[name].notna() & (weights_of(trials) == 1)]


def conditions_of(event: Event, trials: Trials) -> pd.DataFrame:
    return trials[list(event.factors)]


def matrix(design: Design, trials: Trials) -> Array:
    return design.matrix(coded(design.event, trials), (len(trials),))


def _blocks(design: Design, trials: Trials) -> Iterator[Array]:
    return (matrix(design, trials.iloc[start : start + BLOCK]) for start in range(0, len(trials), BLOCK))
