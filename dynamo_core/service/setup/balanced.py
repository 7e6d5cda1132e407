"""A plain plan to start from: every setting equally often, each day as like the others as the numbers allow."""

import math

import numpy as np
import pandas as pd

from dynamo_core.errors import DynamoError
from dynamo_core.event import DAY, Event, Plan
from dynamo_core.event.plan import MAX_PLAN_DAYS, MAX_PLAN_ROWS
from dynamo_core.knowledge import Array

TRIES = 20


def check_size(days: int, per_day: int) -> None:
    if days > MAX_PLAN_DAYS or days * per_day > MAX_PLAN_ROWS:
        raise DynamoError(f"A plan has at most {MAX_PLAN_DAYS} days, and {MAX_PLAN_ROWS:,} trials in all.")


def balanced_plan(event: Event, days: int, per_day: int) -> Plan:
    """Factors are fully crossed while the trials last, levels first. The rest come in shuffled blocks."""
    check_size(days, per_day)
    rng, total = np.random.default_rng(0), days * per_day
    settings = {name: _settings(event, name) for name, factor in event.factors.items() if factor.controllable}
    turn, cells, picks = np.arange(total), 1, dict[str, Array]()
    for name in sorted(settings, key=lambda name: event.factors[name].range is not None):
        count = len(settings[name])
        if cells * count <= total:
            within = turn % (cells * count)
            picks[name], cells = (within + within // math.lcm(cells, count)) % count, cells * count
        else:
            blocks = np.tile(np.arange(count), (-(-total // count), 1))
            tries = [rng.permuted(blocks, axis=1).ravel()[:total] for _ in range(TRIES)]
            picks[name] = min(tries, key=lambda pick: _overlap(pick, list(picks.values())))
    order = rng.permuted(turn.reshape(days, per_day), axis=1).ravel()
    columns = {name: np.array(values, dtype=object)[picks[name][order]] for name, values in settings.items()}
    return pd.DataFrame({DAY: (turn // per_day + 1).astype(object), **columns})


def _settings(event: Event, name: str) -> list[str] | list[float]:
    """A number's ends and middle, and any value at which a requirement fixes it."""
    if (span := event.factors[name].range) is None:
        return list(event.factors[name].levels)
    fixed = [value for case in event.requirements if isinstance(value := case.where.get(name), float)]
    return sorted({*span, float(f"{sum(span) / 2:.12g}"), *fixed})


def _overlap(pick: Array, others: list[Array]) -> int:
    """Least when each pair of settings comes equally often."""
    return sum(int(np.square(np.bincount(other * (pick.max() + 1) + pick)).sum()) for other in others)
