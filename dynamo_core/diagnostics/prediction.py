"""The next trial, in conditions that the analyst chooses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from dynamo_core.decision.today.coverage import Coverage
from dynamo_core.event import Event, Factor, Requirement
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.design import from_profile

from .effects import Interval
from .fit import Fit, matrix

POINTS = 256
DRAWS = 8000


class Prediction(NamedTuple):
    interval: Interval
    """Of one trial's value, or of the chance of a hit."""
    chance: float | None
    """That the next trial hits."""
    trials: int
    """Run at the chosen levels."""
    gaps: list[str]


def predict(fit: Fit, knowledge: Knowledge, chosen: Mapping[str, str | float]) -> Prediction:
    """The factors that are not chosen vary as in operation."""
    rng = np.random.default_rng(0)
    conditions = _conditions(fit.event, chosen, rng)
    if fit.outcome.hit_miss:
        draws = expit(matrix(fit.design, conditions) @ knowledge.coefficient_draws(fit.name, DRAWS, rng).T).mean(axis=0)
    else:
        draws = knowledge.outcome_draws(fit.name, conditions, DRAWS, rng)
    alike = np.ones(len(fit.trials), dtype=bool)
    for name in chosen:
        if fit.event.factors[name].levels:
            alike &= (fit.trials[name] == chosen[name]).to_numpy()
    case = Requirement(name="Chosen", probability=0.5, where=dict(chosen), outcome=fit.name)
    chance = float(draws.mean()) if fit.outcome.hit_miss else None
    return Prediction(
        Interval.of(draws), chance, int(alike.sum()), list(Coverage(fit.event, fit.name, fit.trials).gaps(case))
    )


def _conditions(event: Event, chosen: Mapping[str, str | float], rng: np.random.Generator) -> pd.DataFrame:
    columns = {name: chosen[name] if name in chosen else _spread(f, rng) for name, f in event.factors.items()}
    return pd.DataFrame(columns, index=range(POINTS))


def _spread(factor: Factor, rng: np.random.Generator) -> Array:
    shares = (rng.permutation(POINTS) + 0.5) / POINTS
    if factor.range:
        return np.asarray(np.interp(shares, [0, 1], factor.range))
    return np.asarray(np.array(factor.levels)[from_profile(factor, shares)])
