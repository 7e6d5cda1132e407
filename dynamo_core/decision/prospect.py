"""The stopping rule as a picture can show it: for each evening to come, where to go on, and where futures go."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.event import CONTINUE, Day, Event
from dynamo_core.knowledge import Array

from .outlook import Outlook
from .payoffs import Payoffs

MOST_FUTURES = 8192
SHOWN_FUTURES = 40


class Band(NamedTuple):
    choice: str
    low: float
    high: float


@dataclass(frozen=True)
class Prospect:
    """Everything is in terms of the *edge*: what the boldest decision is worth over the safest."""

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
    def of(cls, event: Event, outlook: Outlook) -> Self:
        payoffs, rule, paths = Payoffs.of(event), outlook.rule(event), outlook.valuing
        belief = paths.belief.at(slice(None), slice(MOST_FUTURES))
        utilities, names = payoffs.utilities(belief), (*payoffs.names, CONTINUE)
        edges = utilities[names.index(event.boldest)] - utilities[names.index(event.safest)]
        bands = []
        for evening, edge in enumerate(edges):
            choices = np.where(
                rule.goes_on(evening, belief.at(evening)), len(names) - 1, utilities[:, evening].argmax(axis=0)
            )
            bands.append(_bands(edge, choices, names))
        stops = outlook.stops(rule, paths)
        return cls(
            [next(day.day for day in options if day) for options in outlook.simulator.menu],
            bands,
            np.quantile(edges, [0.1, 0.5, 0.9], axis=1),
            [edges[: stop + 1, future] for future, stop in enumerate(stops[:SHOWN_FUTURES])],
            np.bincount(stops, minlength=len(edges)).cumsum() / len(stops),
        )


def _bands(edges: Array, choices: Array, names: tuple[str, ...]) -> list[Band]:
    """The commonest choice in each run of neighbouring futures, with like runs joined."""
    order = np.argsort(edges)
    votes = np.eye(len(names))[choices[order]].reshape(256, -1, len(names)).sum(axis=1)
    for _ in range(2):
        votes[1:-1] = votes[:-2] + votes[1:-1] + votes[2:]
    usual = votes.argmax(axis=1)
    cuts = [0, *np.flatnonzero(np.diff(usual)) + 1, len(usual)]
    borders = np.append(edges[order][:: len(edges) // len(usual)], edges.max())
    return [Band(names[usual[start]], float(borders[start]), float(borders[stop])) for start, stop in pairwise(cuts)]
