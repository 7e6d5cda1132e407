"""What is believed today: each case's OE, and the merit that the terminal decisions are priced on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dynamo_core.decision.sampling import (
    PRECISION,
    REPLICATES,
    Stream,
    first_count,
    generator,
    gradient,
    principal_axes,
    standard_error,
)
from dynamo_core.knowledge import Array, Knowledge

from .constructed import constructed_merit
from .merit import Merit
from .payoffs import Belief, Payoffs
from .unknown import OneUnknown, exact_cases, exact_hindsight, whole_belief

FIRST_DRAWS = 1024  # a replicate
PIECE = 2**21  # numbers in memory at a time
WEDGE = (0.1, 0.9)
OE_EFFORT = 2**24  # caps on draws, times the cost of one
MERIT_EFFORT = 2**27
OE_ERRORS = {"mean": 3e-4, "sd": 3e-4, "low": 7e-4, "high": 7e-4, "met": 1.2e-3}


@dataclass(frozen=True)
class Draws:
    """Parameters drawn from today's posterior, as (..., replicates, draws)."""

    knowledge: Knowledge
    scoring: Merit
    stream: Stream

    @classmethod
    def of(cls, knowledge: Knowledge, scoring: Merit, seed: int) -> Self:
        """Find the directions in parameter space that move merit and OE, so as to spread the draws along them."""
        normals = generator(seed, 0).standard_normal((1024 + 8 * knowledge.draw_width, knowledge.draw_width))
        oe = knowledge.futures(1).draw_oe(normals[None])[:, 0]
        directions = gradient(normals, np.vstack([3 * scoring.of(oe), oe / np.sqrt(len(oe))]))
        return cls(knowledge, scoring, Stream(principal_axes(directions), (seed, 1)))

    def oe(self, start: int, stop: int) -> Array:
        normals = self.stream.normals(start, stop)
        return self.knowledge.futures(1).draw_oe(normals[None]).reshape(-1, REPLICATES, stop - start)

    def pieces(self, start: int, stop: int) -> list[tuple[int, int]]:
        size = REPLICATES * max(self.knowledge.draw_width, len(self.scoring.required))
        step = 2 ** max(int(np.log2(PIECE / size)), 4)
        return [(at, min(at + step, stop)) for at in range(start, stop, step)]

    def affordable(self, count: int, effort: float) -> bool:
        return count * REPLICATES * self.knowledge.draw_cost <= effort


class Hindsight(NamedTuple):
    """How one decision would look with the truth known."""

    regrets: Array
    """By replicate: what it loses to the right decision, on average."""
    chance_wrong: float


@dataclass(frozen=True)
class Present:
    draws: Draws
    oe: dict[str, Array]
    """Each statistic in `OE_ERRORS`, for every case and then for the event."""
    scores: tuple[Array, Array]
    """The mean and the variance of each case's score."""
    merit: Array  # (merits, replicates, draws)
    event_oe: Array  # (replicates, draws)
    precision: float
    """The standard error that was asked for, as a share of the stake."""
    constructed: Array | None = None
    """(merits, replicates): what decisions are priced on, unless that is expected merit."""

    @classmethod
    def of(cls, knowledge: Knowledge, scoring: Merit, seed: int, precision: float) -> "Present":
        if isinstance(knowledge, OneUnknown):
            return ExactPresent._drawn(knowledge, scoring, seed, precision)._with_exact_cases()
        present = cls._drawn(knowledge, scoring, seed, precision)
        if not scoring.constructed:
            return present
        return replace(present, constructed=constructed_merit(knowledge, scoring, present.draws.stream, seed))

    @classmethod
    def _drawn(cls, knowledge: Knowledge, scoring: Merit, seed: int, precision: float) -> Self:
        """Draw until the OE figures are good to their last shown digit."""
        draws, count = Draws.of(knowledge, scoring, seed), first_count(FIRST_DRAWS, precision)
        oe, slack = np.empty((len(scoring.required), REPLICATES, 0), dtype=np.float32), precision / PRECISION
        while True:
            oe = np.concatenate([oe, *(draws.oe(*piece) for piece in draws.pieces(oe.shape[-1], count))], axis=-1)
            figures = _statistics(scoring, oe)
            precise = all(standard_error(figures[name]).max() <= error * slack for name, error in OE_ERRORS.items())
            if precise or not draws.affordable(count := 2 * count, OE_EFFORT):
                means = {name: values.mean(axis=-1) for name, values in figures.items()}
                scores = scoring.scores(oe)
                moments = scores.mean(axis=(1, 2)), scores.var(axis=(1, 2))
                return cls(draws, means, moments, scoring.roll_up(scores), scoring.event_oe(oe), precision)

    def doubled(self) -> Self:
        """With twice the draws of merit."""
        count, scoring = self.merit.shape[-1], self.draws.scoring
        merit, event_oe = [self.merit], [self.event_oe]
        for piece in self.draws.pieces(count, 2 * count):
            oe = self.draws.oe(*piece)
            merit.append(scoring.of(oe))
            event_oe.append(scoring.event_oe(oe))
        return replace(self, merit=np.concatenate(merit, axis=-1), event_oe=np.concatenate(event_oe, axis=-1))

    def can_double(self, effort: float) -> bool:
        return self.draws.affordable(2 * self.merit.shape[-1], effort * MERIT_EFFORT)

    @cached_property
    def belief(self) -> Belief:
        """By replicate."""
        deviations = self.event_oe - self.event_oe.mean(dtype=float).astype(np.float32)
        merit = self.merit.mean(axis=-1, dtype=float)
        merit = merit if self.constructed is None else np.vstack([self.constructed, merit])
        return Belief(merit, np.square(deviations).mean(axis=-1, dtype=float))

    @cached_property
    def merit_covariance(self) -> Array:
        return np.atleast_2d(np.cov(self.merit.reshape(len(self.merit), -1)))

    def hindsight(self, payoffs: Payoffs, decision: int) -> Hindsight:
        intrinsic = payoffs.intrinsic(self.merit)
        regrets = intrinsic.max(axis=0) - intrinsic[decision]
        return Hindsight(regrets.mean(axis=1), float(np.count_nonzero(regrets) / regrets.size))


class ExactPresent(Present):
    """With one unknown, all that money depends on is exact, and every replicate is the same."""

    def can_double(self, effort: float) -> bool:
        return False

    @cached_property
    def belief(self) -> Belief:
        return whole_belief(self.draws.scoring.event, self._known).at(np.zeros(REPLICATES, dtype=int))

    def hindsight(self, payoffs: Payoffs, decision: int) -> Hindsight:
        informed, wrong = exact_hindsight(self.draws.scoring.event, self._known, payoffs)
        regrets = informed - payoffs.intrinsic(payoffs.underlying(self.belief.merit))[decision]
        return Hindsight(np.maximum(regrets, 0), float(wrong[decision]))

    @property
    def _known(self) -> OneUnknown:
        assert isinstance(self.draws.knowledge, OneUnknown)
        return self.draws.knowledge

    def _with_exact_cases(self) -> Self:
        """A construction turns on these figures, so those shown must be those used."""
        scoring = self.draws.scoring
        mean, met = exact_cases(scoring.event, self._known)
        exact = {"mean": np.append(mean, scoring.event_oe(mean)), "met": np.append(met, self.oe["met"][-1])}
        return replace(self, oe=self.oe | exact)


def _statistics(scoring: Merit, oe: Array) -> dict[str, Array]:
    met = scoring.met(oe)
    met = np.concatenate([met, met.all(axis=0, keepdims=True)])
    ordered = np.sort(np.concatenate([oe, scoring.event_oe(oe)[None]]), axis=-1)
    low, high = (ordered[..., int(level * ordered.shape[-1])].astype(float) for level in WEDGE)
    mean = ordered.mean(axis=-1, dtype=float)
    sd = np.sqrt(np.square(ordered - mean.mean(axis=-1).astype(np.float32)[:, None, None]).mean(axis=-1, dtype=float))
    return {"mean": mean, "sd": sd, "low": low, "high": high, "met": met.mean(axis=-1)}
