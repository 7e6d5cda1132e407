"""What the coefficients mean in real units, and how far the trials have moved them."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import scipy
from scipy.special import expit

from dynamo_core.event.terms import coefficients_of
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.design import Coded, Design, from_profile

from .fit import real

DRAWS = 40_000
HIT_DRAWS = 8000
PROFILE_POINTS = 512


class Interval(NamedTuple):
    """The median, inside the 80% and 95% intervals."""

    lowest: float
    low: float
    median: float
    high: float
    highest: float

    @classmethod
    def of(cls, draws: Array) -> Self:
        return cls(*np.quantile(draws, [0.025, 0.1, 0.5, 0.9, 0.975]).tolist())


class Effect(NamedTuple):
    """The change from `start` to `end`: a difference, a ratio where the outcome is positive, or a change in the chance
    of a hit. The other factors vary as in operation."""

    factor: str
    start: str | float | None
    """None for the factor's operational mix of levels."""
    end: str | float
    change: Interval


class Learned(NamedTuple):
    coefficient: str
    prior: Interval
    posterior: Interval


def effects(design: Design, knowledge: Knowledge, rng: np.random.Generator) -> list[Effect]:
    if not design.factors:
        return []
    outcome = design.event.outcomes[design.outcome]
    draws = knowledge.coefficient_draws(design.outcome, HIT_DRAWS if outcome.hit_miss else DRAWS, rng)
    points = scipy.stats.qmc.Sobol(len(design.factors), rng=rng).random(PROFILE_POINTS).T
    profile = {name: from_profile(f, u) for (name, f), u in zip(design.factors.items(), points, strict=True)}
    return [
        Effect(name, start, end, Interval.of(real(outcome, change)))
        for name in design.factors
        for start, end, change in _contrasts(design, name, profile, draws)
    ]


def learned(design: Design, prior: Knowledge, posterior: Knowledge, rng: np.random.Generator) -> list[Learned]:
    """On the scale of the event file's prior. A model's lone parameter is in real units."""
    outcome = design.event.outcomes[design.outcome]
    before, after = (knowledge.coefficient_draws(design.outcome, DRAWS, rng).T for knowledge in (prior, posterior))
    names = [coefficient.name for coefficient in coefficients_of(design.event, design.outcome)]
    if outcome.ignores_factors:
        names = [outcome.reading_label or "Chance of a hit"]
        before, after = (expit(draws) if outcome.hit_miss else real(outcome, draws) for draws in (before, after))
    return [Learned(name, Interval.of(b), Interval.of(a)) for name, b, a in zip(names, before, after, strict=True)]


def _contrasts(
    design: Design, name: str, profile: Coded, draws: Array
) -> Iterator[tuple[str | float | None, str | float, Array]]:
    def average(setting: float) -> Array:
        x = design.matrix(profile | {name: np.full(PROFILE_POINTS, setting)}, (PROFILE_POINTS,))
        hit_miss = design.event.outcomes[design.outcome].hit_miss
        return np.asarray(expit(draws @ x.T).mean(axis=1) if hit_miss else draws @ x.mean(axis=0))

    factor = design.factors[name]
    if factor.range:
        count = 3 if any(term.count(name) > 1 for term in design.terms) else 2
        stops, means = np.linspace(*factor.range, count).tolist(), [average(at) for at in np.linspace(-1, 1, count)]
        yield from zip(stops, stops[1:], np.diff(means, axis=0), strict=False)
        return
    means = [average(position) for position in range(len(factor.levels))]
    if len(means) == 2:
        yield factor.levels[0], factor.levels[1], means[1] - means[0]
    elif len(means) > 2:
        mix = np.array(factor.shares) @ means
        yield from ((None, level, mean - mix) for level, mean in zip(factor.levels, means, strict=True))
