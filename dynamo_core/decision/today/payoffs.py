"""The money of the terminal decisions."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.event import Event
from dynamo_core.knowledge import Array

from .merit import repair_of, repairs_of

REFERENCE_VARIANCE = 0.01  # `imprecision` is the money lost when OE has a standard deviation of 10 points


class Belief(NamedTuple):
    """All that money needs to know about a state of knowledge: E[merit | κ] and Var[event OE | κ].

    `merit` has a first axis, as `Merit.roll_up` gives it; the other axes are those of `variance`. Where it is simulated
    under a construction, the constructed merits come first and the intrinsic ones follow on the same axis.
    """

    merit: Array
    variance: Array

    def at(self, *index: int | slice | Array) -> "Belief":
        return Belief(self.merit[:, *index], self.variance[index])


@dataclass(frozen=True)
class Payoffs:
    """utility = if_fails + (if_meets − if_fails) · merit − imprecision · variance / 0.01

    Decisions are in order of falling `if_fails`, so that the first of equals is the one that wins a tie.
    """

    names: tuple[str, ...]
    floors: Array  # (decisions,)
    slopes: Array  # (decisions, merits)
    penalties: Array  # (decisions,)

    @classmethod
    def of(cls, event: Event) -> Self:
        names = tuple(sorted(event.decisions, key=lambda name: -event.decisions[name].if_fails))
        decisions = [event.decisions[name] for name in names]
        return cls(
            names,
            np.array([decision.if_fails for decision in decisions]),
            np.array(
                [[(d.if_meets - d.if_fails) * (repair_of(event, d) == r) for r in repairs_of(event)] for d in decisions]
            ),
            np.array([decision.imprecision / REFERENCE_VARIANCE for decision in decisions]),
        )

    def paid(self, merit: Array) -> Array:
        """The part of a belief's merit that decisions are priced on."""
        return merit[: self.slopes.shape[1]]

    def underlying(self, merit: Array) -> Array:
        """The intrinsic part, which is a martingale. With no construction it is the same."""
        return merit[-self.slopes.shape[1] :]

    def intrinsic(self, merit: Array) -> Array:
        """(decisions, ...): the utilities before the cost of imprecision."""
        merit = self.paid(merit)
        flat = self.floors[:, None] + self.slopes @ merit.reshape(len(merit), -1)
        return np.asarray(flat).reshape(len(self.names), *merit.shape[1:])

    def utilities(self, belief: Belief) -> Array:
        """(decisions, ...)"""
        utilities = self.intrinsic(belief.merit)
        return utilities - np.multiply.outer(self.penalties, belief.variance) if self.penalties.any() else utilities
