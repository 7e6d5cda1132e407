"""What the solvers need to know of an event's scoring and money, beyond `Merit` and `Payoffs`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dynamo_core.decision.today.merit import Merit
from dynamo_core.decision.today.payoffs import REFERENCE_VARIANCE, Belief, Payoffs
from dynamo_core.event import Event
from dynamo_core.knowledge import Array

TIE = 1e-12  # of the stake: utilities closer than this differ only by rounding
NUDGE = 1e-13  # a probability that equals its threshold must not miss it by rounding
SOFT_BENDS = np.arange(-8.0, 9.0, 2.0)  # in softnesses from the requirement

# The most that a score's first and second derivatives in OE can be; for `soft`, at a softness of 1.
_DERIVATIVES = {"linear": (1, 0), "quadratic": (2, 2), "cubic": (1.5, 6), "soft": (0.399, 0.242)}


@dataclass(frozen=True, eq=False)
class Valuation:
    event: Event
    money: Payoffs | None = None
    """In place of the event's own."""

    @cached_property
    def merit(self) -> Merit:
        return Merit(self.event)

    @cached_property
    def payoffs(self) -> Payoffs:
        return self.money or Payoffs.of(self.event)

    @cached_property
    def margins(self) -> Payoffs:
        """The payoffs less a constant, so that a large `if_fails` cannot drown small differences."""
        return replace(self.payoffs, floors=self.payoffs.floors - self.payoffs.floors.max())

    @property
    def construction(self) -> str:
        return self.event.utility.construction

    @property
    def shape(self) -> str:
        return self.event.utility.shape

    @property
    def uses(self) -> int:
        """How many more outcomes the instantaneous score waits for."""
        return self.event.utility.uses or 0

    @property
    def cases(self) -> int:
        return len(self.event.requirements)

    @cached_property
    def intrinsic(self) -> "Valuation":
        """The utility that agrees with this one when the truth is known (equation 12).

        Compliance with the truth known is a step, whatever the `shape`.
        """
        if self.construction == "intrinsic":
            return self
        shape = "step" if self.construction == "compliance" else self.shape
        changes = {"construction": "intrinsic", "shape": shape, "confidence": None, "uses": None}
        return Valuation(self.event.model_copy(update={"utility": self.event.utility.model_copy(update=changes)}))

    @cached_property
    def tie(self) -> float:
        return TIE * float(np.abs(self.payoffs.slopes).sum(axis=1).max() + self.payoffs.penalties.max() / 4)

    @property
    def scale(self) -> float:
        """The stake; or where only imprecision is at stake, its cost."""
        return self.event.stake or float(self.payoffs.penalties.max()) * REFERENCE_VARIANCE or 1.0

    def best(self, belief: Belief) -> Array:
        """The best terminal decision, as an index into `payoffs.names`. The first of equals wins."""
        utilities = self.margins.utilities(belief)
        return np.asarray((utilities >= utilities.max(axis=0) - self.tie).argmax(axis=0))

    def merit_at(self, oe: Array) -> Array:
        """Merit where the cases, on the first axis, have this OE."""
        return self.merit.of(oe * (1 + NUDGE) if self.shape == "step" else oe)

    def complies(self, chances: Array) -> Array:
        """Merit under compliance, from each case's chance of being met."""
        confidence = self.event.utility.confidence or 0.0
        return self.merit.roll_up((chances >= confidence * (1 - NUDGE)).astype(float))

    @cached_property
    def bends(self) -> Array:
        """(cases, any): between these OEs a case's score is smooth enough for one panel of quadrature."""
        required = self.merit.required[:, None]
        if self.shape == "soft":
            return np.asarray(np.clip(required + self.merit.softness[:, None] * SOFT_BENDS, 1e-300, 1 - 1e-16))
        return required if self.shape == "step" else required[:, :0]

    @cached_property
    def is_cubic(self) -> bool:
        """Whether merit is a polynomial of degree 3 or less in an OE that all cases share."""
        averaged = self.event.utility.roll_up != "all" and not any(case.mandatory for case in self.event.requirements)
        return self.shape in ("linear", "quadratic", "cubic") and (self.cases == 1 or averaged)

    @cached_property
    def curvature(self) -> float:
        """A bound on |d² merit / dp²|, where all cases have the OE p. A roll-up's own derivatives are at most 1."""
        if self.shape == "step" or self.construction == "compliance":
            return np.inf
        widths = self.merit.softness if self.shape == "soft" else np.ones(self.cases)
        first, second = _DERIVATIVES[self.shape]
        return float((second / widths**2).sum() + (first / widths).sum() ** 2 - ((first / widths) ** 2).sum())

    def switches(self, merit_of: Callable[[Array], Array], grid: Array) -> Array:
        """The points, within an increasing grid of the true parameter, at which the right decision changes."""
        spans = grid[None, :]
        for _ in range(5):
            best = self.best(Belief(merit_of(spans), np.zeros(spans.shape)))
            rows, columns = np.nonzero(best[:, 1:] != best[:, :-1])
            if not len(rows):
                return grid[:0]
            spans = np.linspace(spans[rows, columns], spans[rows, columns + 1], 65, axis=1)
        return spans[:, 32]

    def wrong(self, merit: Array) -> Array:
        """(decisions, ...): whether another decision is better for a system of known merit."""
        utilities = self.margins.intrinsic(merit)
        return np.asarray(utilities < utilities.max(axis=0) - self.tie)

    def informed(self, merit: Array) -> Array:
        """(1, ...): the utility of the right decision for a system of known merit."""
        return np.asarray(self.payoffs.intrinsic(merit).max(axis=0, keepdims=True))
