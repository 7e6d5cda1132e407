"""A requirement in real units: the value that its share of trials stays within, such as the 80th percentile of error.

It is the threshold at which the case would only just be met, so it is found from the OE at several thresholds. That
works for every model, and counts a non-detect as the OE does.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from dynamo_core.event import Event, Requirement, Trials, checked_trials
from dynamo_core.event.outcomes import Regression
from dynamo_core.knowledge import Array, Knowledge, prior_knowledge
from dynamo_core.knowledge.sobol import sobol_points

DRAWS = 2048
PREDICTIONS = 4096
STEPS = np.array([-6, -3, -2, -1.25, -0.6, 0, 0.6, 1.25, 2, 3, 6])
"""The thresholds tried, in spreads of the next trial from the likely level."""
AT_ONCE = 32  # levels
CERTAIN = 1e-7


class Level(NamedTuple):
    """The value that `share` of a case's trials are at most, or at least."""

    case: int
    side: str
    share: float


class Bounds(NamedTuple):
    """An estimate with its 80% interval. An end that has no limit is infinite."""

    value: float
    low: float
    high: float


def levels_of(event: Event, index: int) -> list[Level]:
    """A band has two, which leave the same share outside each."""
    case = event.requirements[index]
    if not isinstance(event.outcomes[event.outcome_of(case)], Regression):
        return []
    share = (1 + case.probability) / 2 if case.two_sided else case.probability
    return [Level(index, side, share) for side in case.bounds]


def believed_levels(event: Event, trials: Trials) -> dict[Level, Bounds]:
    """Each level's posterior median and 10% and 90% quantiles."""
    levels = [level for index in range(len(event.requirements)) for level in levels_of(event, index)]
    if not levels:
        return {}
    trials = checked_trials(event, trials)
    known, found = prior_knowledge(event).update(trials), {}
    for start in range(0, len(levels), AT_ONCE):
        some = levels[start : start + AT_ONCE]
        grids = [_grid(event, at, known.predict(at.case, PREDICTIONS, np.random.default_rng(0))) for at in some]
        for level, grid, oe in zip(some, grids, _oe_at(event, trials, some, grids), strict=True):
            found[level] = _bounds(event, level, _crossings(grid, oe, level.share))
    return found


def _in_logs(event: Event, level: Level) -> bool:
    return event.outcomes[event.outcome_of(event.requirements[level.case])].positive


def _grid(event: Event, level: Level, predicted: Array) -> Array:
    """Thresholds on the model's own scale, from the hardest to meet to the easiest."""
    stated = event.requirements[level.case].bounds[level.side]
    values = predicted[np.isfinite(predicted)]
    values = values if len(values) else np.array([stated])
    values = np.log(values.clip(1e-300)) if _in_logs(event, level) else values
    easier = 1 if level.side == "at_most" else -1
    low, high, centre = np.quantile(values, [0.16, 0.84, level.share if easier > 0 else 1 - level.share])
    grid = centre + easier * STEPS * ((high - low) / 2 or 1)
    return np.asarray(grid.clip(-600, 600) if _in_logs(event, level) else grid)


def _oe_at(event: Event, trials: Trials, levels: list[Level], grids: list[Array]) -> Array:
    """(levels, thresholds, draws)"""
    probes: list[Requirement] = []
    for level, grid in zip(levels, grids, strict=True):
        case, unbounded = event.requirements[level.case], {"at_most": None, "at_least": None}
        thresholds = np.exp(grid) if _in_logs(event, level) else grid
        probes += [case.model_copy(update=unbounded | {level.side: float(value)}) for value in thresholds]
    probed = {event.outcome_of(probe) for probe in probes}
    others = {name: case for case in event.requirements if (name := event.outcome_of(case)) not in probed}
    known = prior_knowledge(event.model_copy(update={"requirements": (*probes, *others.values())})).update(trials)
    return np.reshape(oe_draws(known)[: len(probes)], (len(levels), len(STEPS), DRAWS))


def _crossings(grid: Array, oe: Array, share: float) -> Array:
    """For each draw, the threshold at which OE reaches the share. Φ⁻¹(OE) is all but straight between two."""
    margins = ndtri(oe.astype(float).clip(CERTAIN, 1 - CERTAIN)) - ndtri(share)
    above = (margins < 0).sum(axis=0).clip(1, len(grid) - 1)
    before, after = (np.take_along_axis(margins, at[None], axis=0)[0] for at in (above - 1, above))
    crossings = grid[above - 1] - before / np.maximum(after - before, 1e-12) * (grid[above] - grid[above - 1])
    endless = np.copysign(np.inf, grid[-1] - grid[0])
    return np.asarray(np.where(margins[-1] < 0, endless, np.where(margins[0] >= 0, -endless, crossings)))


def _bounds(event: Event, level: Level, crossings: Array) -> Bounds:
    ends = np.quantile(crossings, [0.5, 0.1, 0.9], method="inverted_cdf")
    return Bounds(*(np.exp(ends) if _in_logs(event, level) else ends).tolist())


def oe_draws(known: Knowledge) -> Array:
    """(cases, draws), spread evenly, and the same each time."""
    points = sobol_points(known.draw_width, 0, DRAWS, np.random.default_rng(0))
    return np.asarray(known.futures(1).draw_oe(ndtri((points[None] + 0.5) / 2**32))[:, 0])
