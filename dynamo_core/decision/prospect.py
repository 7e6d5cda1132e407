"""The stopping rule as a picture can show it: for each evening to come, where to go on, and where futures go."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol, Self

import numpy as np

from dynamo_core.event import CONTINUE, Day, Event
from dynamo_core.knowledge import Array

from .today.payoffs import Belief, Payoffs

SHOWN_FUTURES = 40
RUNS = 256


class Preview(NamedTuple):
    """Futures that run on regardless, and what the rule says to each, as (evenings, futures)."""

    days: list[Day]
    belief: Belief
    going: Array
    stops: Array
    """The evening on which each future stops, or the one past the last shown."""


class Previewed(Protocol):
    def preview(self, event: Event) -> Preview: ...


class Band(NamedTuple):
    choice: str
    low: float
    high: float


@dataclass(frozen=True)
class Prospect:
    """Everything is in terms of the *edge*: the boldest decision's intrinsic worth over the safest."""

    days: list[Day]
    bands: list[list[Band]]
    """For each evening, the usual advice at each edge that futures reach. Other doubt blurs the borders a little."""
    fan: Array
    """(3, evenings): the 10%, 50% and 90% quantiles of the edge, if the test ran on regardless."""
    paths: list[Array]
    """The edge in some futures, each up to the evening on which it stops."""
    ended: Array
    """The chance of having stopped, by each evening."""

    @classmethod
    def of(cls, event: Event, outlook: Previewed) -> Self:
        payoffs, (days, belief, going, stops) = Payoffs.of(event), outlook.preview(event)
        utilities, names = payoffs.utilities(belief), (*payoffs.names, CONTINUE)
        intrinsic = payoffs.intrinsic(payoffs.underlying(belief.merit))
        edges = intrinsic[list(map(names.index, contenders(event)))].max(axis=0) - intrinsic[names.index(event.safest)]
        choices = np.where(going, len(names) - 1, utilities.argmax(axis=0))
        return cls(
            days,
            [_bands(*evening, names) for evening in zip(edges, choices, strict=True)],
            np.quantile(edges, [0.1, 0.5, 0.9], axis=1),
            [edges[: stop + 1, future] for future, stop in enumerate(stops[:SHOWN_FUTURES])],
            np.bincount(stops, minlength=len(edges))[: len(edges)].cumsum() / len(stops),
        )


def contenders(event: Event) -> list[str]:
    """The decisions whose best has the edge. The worth of repairing a stage does not follow from the boldest one's."""
    repairing = (name for name in event.by_boldness[1:-1] if event.decisions[name].repairs_stage)
    return [event.boldest, *repairing]


def _bands(edges: Array, choices: Array, names: tuple[str, ...]) -> list[Band]:
    """The commonest choice in each run of neighbouring futures, with like runs joined."""
    usual, borders = (_by_state if len(np.unique(edges)) <= RUNS else _by_run)(edges, np.eye(len(names))[choices])
    cuts = [0, *np.flatnonzero(np.diff(usual)) + 1, len(usual)]
    return [Band(names[usual[start]], float(borders[start]), float(borders[stop])) for start, stop in pairwise(cuts)]


def _by_run(edges: Array, ballots: Array) -> tuple[Array, Array]:
    order = np.argsort(edges)
    votes = ballots[order].reshape(RUNS, -1, ballots.shape[1]).sum(axis=1)
    for _ in range(2):
        votes[1:-1] = votes[:-2] + votes[1:-1] + votes[2:]
    return votes.argmax(axis=1), np.append(edges[order][:: len(edges) // RUNS], edges.max())


def _by_state(edges: Array, ballots: Array) -> tuple[Array, Array]:
    """Where futures share a few edges, as counts of hits do, borders fall midway between them."""
    states, which = np.unique(edges, return_inverse=True)
    votes = np.array([np.bincount(which, ballot) for ballot in ballots.T])
    padded = np.pad(states, 1, mode="reflect", reflect_type="odd")
    return votes.argmax(axis=0), (padded[1:] + padded[:-1]) / 2
