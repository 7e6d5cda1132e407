"""Where the misses come from, and what OE would be without each stage's."""

import numpy as np
from scipy.special import betaincinv

from dynamo_core.event import Event, Trials
from dynamo_core.event.stages import failed_stages, stage_columns, stages_of
from dynamo_core.event.trials import informing
from dynamo_core.knowledge import Array, Knowledge
from dynamo_core.knowledge.shares import drawn_shares, prior_counts, repaired, stage_counts

from .assessment import Misses, Spread, StageResult
from .sampling import REPLICATES, Stream
from .today.present import WEDGE, Draws

DRAWS = 2048  # a replicate
PIECE = 256


def misses_of(event: Event, trials: Trials, draws: Draws) -> dict[str, Misses]:
    """For each outcome that has stages."""
    return {outcome: _misses(event, outcome, trials, draws) for outcome in stages_of(event)}


def _misses(event: Event, outcome: str, trials: Trials, draws: Draws) -> Misses:
    counts = prior_counts(event, outcome) + stage_counts(event, outcome, trials)
    missed = informing(event, outcome, trials) & (trials[outcome] == 0).to_numpy()
    failed = failed_stages(event, trials)[stage_columns(event)[outcome]][missed]
    as_it_is, *fixed = _drawn_oe(event, outcome, counts, draws)
    stages = {
        name: StageResult(misses=int((failed == name).sum()), share=_share(own, counts.sum()), oe_if_fixed=_spread(oe))
        for name, own, oe in zip(stages_of(event)[outcome], counts, fixed, strict=True)
    }
    return Misses(stages=stages, unstaged=int((failed == "").sum()), oe=_spread(as_it_is))


def _drawn_oe(event: Event, outcome: str, counts: Array, draws: Draws) -> Array:
    """(1 + stages, draws): the weighted mean over the outcome's cases, as it is and then with each stage fixed."""
    cases = event.cases_of([outcome])
    weights = np.array([event.requirements[case].weight for case in cases])
    stream, pieces = _stream(draws, len(counts)), []
    for start in range(0, DRAWS, PIECE):
        own, rest = np.split(stream.normals(start, start + PIECE)[None], [len(counts)], axis=-1)
        oe, shares = _today(draws.knowledge, rest)[cases], drawn_shares(counts[:, None], own)[:, 0]
        rows = [oe, *(repaired(oe, shares, place) for place in range(len(counts)))]
        pieces.append(np.average(rows, axis=1, weights=weights if weights.any() else None))
    return np.hstack(pieces)


def _stream(draws: Draws, stages: int) -> Stream:
    """The shares' normals, and then the parameters' along today's axes."""
    axes = np.eye(stages + len(draws.stream.axes))
    axes[stages:, stages:] = draws.stream.axes
    return Stream(axes, (draws.stream.path[0], 21))


def _today(knowledge: Knowledge, normals: Array) -> Array:
    return knowledge.futures(1).draw_oe(normals).reshape(-1, REPLICATES * PIECE)


def _share(own: float, whole: float) -> Spread:
    mean, (low, high) = own / whole, betaincinv(own, whole - own, WEDGE)
    return Spread(mean=mean, sd=np.sqrt(mean * (1 - mean) / (whole + 1)), low=low, high=high)


def _spread(values: Array) -> Spread:
    low, high = np.quantile(values, WEDGE)
    return Spread(mean=values.mean(), sd=values.std(), low=low, high=high)
